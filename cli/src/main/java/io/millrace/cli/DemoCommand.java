package io.millrace.cli;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.api.Wording;
import io.millrace.core.Millrace;
import io.millrace.core.job.Home;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.server.ApiServer;
import io.millrace.server.ApiToken;
import io.millrace.server.PrometheusExporter;
import io.millrace.sql.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Load rows from an embedded Kafka broker into a temporary SQLite file.",
        footer = {"  millrace demo", "  millrace demo --console"})
final class DemoCommand extends Subcommand implements Callable<Integer> {
    private static final int ORDER_COUNT = 200_000;
    private static final String SCRIPT = """
            CREATE TABLE orders (
                id INTEGER PRIMARY KEY, city TEXT NOT NULL, amount DECIMAL(10, 2), placed DATE);

            CREATE ROUTINE LOAD load_orders ON orders
                WHERE amount > 0
                FROM STREAM (
                    'bootstrap.servers' = 'BROKER',
                    'kafka_topic' = 'orders',
                    'kafka_offsets' = 'OFFSET_BEGINNING',
                    FORMAT = (TYPE = 'CSV', FIELD_DELIMITER = ',', FIELD_OPTIONALLY_ENCLOSED_BY = '"', ESCAPE = ''));
            """;
    private static final String ERROR_LIMIT_CLAUSE = "PROPERTIES ('max_error_number' = '100')\n    ";
    private static final String QUERY =
            "SELECT city, count(*) AS orders, printf('%.2f', sum(amount)) AS amount FROM orders GROUP BY city ORDER BY city;";

    @Option(names = "--console", description = "Keep loading, and show the job in the web console until Ctrl-C.")
    private boolean showsConsole;

    @Override
    public Integer call() throws IOException {
        // A signal during startup takes effect when the job starts, so the temporary files are always deleted.
        try (var runner = new ForegroundRunner(output)) {
            return runDemo(runner);
        }
    }

    private int runDemo(ForegroundRunner runner) throws IOException {
        output.printMessage("Starting a Kafka broker in this process.");
        Path directory = Files.createTempDirectory("millrace-demo");
        String target = "jdbc:sqlite:" + directory.resolve("shop.db");
        try (KafkaSandbox kafka = KafkaSandbox.start();
                var orders = new DemoOrderProducer(kafka)) {
            output.printMessage("Target: " + target);
            String fromClause = (showsConsole ? ERROR_LIMIT_CLAUSE : "") + "FROM STREAM";
            String script =
                    SCRIPT.replace("BROKER", kafka.getBootstrapServers()).replace("FROM STREAM", fromClause);
            return showsConsole
                    ? serveConsole(runner, target, script, orders)
                    : loadOrders(runner, target, script, orders);
        } finally {
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private int loadOrders(ForegroundRunner runner, String target, String script, DemoOrderProducer orders) {
        orders.send(ORDER_COUNT);
        output.printMessage("Sent %s to the topic orders, such as: %s"
                .formatted(Wording.formatCount(ORDER_COUNT, "message"), DemoOrderProducer.formatOrder(3)));
        try (ScriptRunner scriptRunner = createScriptRunner(target, _ -> {})) {
            output.printResult("\n" + script);
            scriptRunner.executeScript(Script.parse(script));
            int exitCode = scriptRunner.runJobs(
                    runner, () -> scriptRunner.getMillrace().startUntilCaughtUp(scriptRunner.getJobNames()));
            output.printResult("\n" + QUERY + "\n");
            scriptRunner.executeScript(Script.parse(QUERY));
            output.printMessage("\nFor your own data, save such a script and run: millrace run FILE --target JDBC_URL");
            return exitCode;
        }
    }

    private int serveConsole(ForegroundRunner runner, String target, String script, DemoOrderProducer orders) {
        var metrics = new PrometheusExporter(true);
        try (ScriptRunner scriptRunner = createScriptRunner(target, metrics);
                metrics;
                var server = new ApiServer(
                        scriptRunner.getMillrace(), ApiToken.create(Home.inMemory()), metrics, "127.0.0.1", 0)) {
            output.printResult("\n" + script);
            scriptRunner.executeScript(Script.parse(script));
            metrics.watch(scriptRunner.getMillrace());
            orders.startSending();
            var _ = scriptRunner.runJobs(runner, () -> {
                Run run = scriptRunner.getMillrace().startAll();
                if (!runner.wasSignalled()) {
                    output.printResult(
                            "\nOpen the console at %s\nCtrl-C ends the demo.\n".formatted(server.getConsoleUrl()));
                }
                return run;
            });
            return runner.wasSignalled() ? 0 : Main.EXIT_FAILURE;
        }
    }

    private ScriptRunner createScriptRunner(String target, Consumer<JobEvent> listener) {
        return new ScriptRunner(
                output,
                (progress, logger) -> Millrace.builder(target)
                        .logger(logger)
                        .listener(progress)
                        .listener(listener)
                        .open());
    }
}
