package io.millrace.benchmarks;

import com.google.common.base.Verify;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.data.TableSchema;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.Report;
import io.millrace.benchmarks.harness.Sql;
import io.millrace.benchmarks.loader.ServerProcess;
import io.millrace.server.ApiClient;
import io.millrace.server.StatementResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "show", description = "Measures SHOW ROUTINE LOAD on a server with many jobs, with Kafka up and down.")
final class ShowBenchmark implements Callable<Integer> {
    private static final String STATEMENT = "SHOW ROUTINE LOAD";
    private static final Duration STARTUP_TIME = Duration.ofSeconds(15);
    /// Longer than the time for which the server reuses a lag, so that each request causes a refresh.
    private static final Duration REQUEST_INTERVAL = Duration.ofMillis(1100);

    @Option(names = "--jobs")
    private int jobCount = 200;

    @Option(names = "--requests", description = "The number of requests for each protocol and state of Kafka.")
    private int requestCount = 15;

    @Override
    public Integer call() throws Exception {
        try (var environment = new BenchmarkEnvironment()) {
            String url = environment.databases.createTable(Scenario.EMPTY_LINE_ITEMS);
            var script = new StringBuilder();
            for (int index = 0; index < jobCount; index++) {
                String topic = environment.kafka.newTopic(2);
                environment.kafka.send(topic, 0, TableSchema.LINEITEM.formatCsvRow(0));
                script.append(environment.formatCreateJob(topic, topic, "", MessageEncoding.CSV));
            }
            ProcessBuilder command = environment
                    .getLauncher()
                    .withoutJvmOptions()
                    .buildScriptCommand(url, script.toString(), "serve", "--port=0", "--mysql-port=0");
            try (var server = ServerProcess.start(environment, command);
                    ApiClient http = server.createClient();
                    Handle mySql = Jdbi.open(findMySqlUrl(environment), "root", server.token())) {
                var _ = Sql.waitForRows(url, jobCount);
                Thread.sleep(STARTUP_TIME);
                measureProtocols("up", http, mySql);
                environment.kafka.stop();
                measureProtocols("down", http, mySql);
            }
        }
        return 0;
    }

    private static String findMySqlUrl(BenchmarkEnvironment environment) throws IOException {
        return environment
                .processes
                .readLog()
                .replaceFirst("(?s).*MySQL clients connect to (\\S+),.*", "jdbc:mariadb://$1/?sslMode=disable");
    }

    private void measureProtocols(String kafkaState, ApiClient http, Handle mySql) throws InterruptedException {
        measureRequests(
                "Kafka %s, MySQL".formatted(kafkaState),
                () -> mySql.createQuery(STATEMENT).mapToMap().list().size());
        measureRequests("Kafka %s, HTTP".formatted(kafkaState), () -> {
            var responses = new ArrayList<StatementResponse>();
            http.execute(STATEMENT, responses::add);
            return responses.getFirst().result().rows().size();
        });
    }

    /// @param request executes the statement, and returns the number of rows
    private void measureRequests(String label, IntSupplier request) throws InterruptedException {
        var millis = new long[requestCount];
        for (int index = 0; index < requestCount; index++) {
            Thread.sleep(REQUEST_INTERVAL);
            long startNanos = System.nanoTime();
            int rowCount = request.getAsInt();
            millis[index] = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            Verify.verify(rowCount == jobCount, "Expected %s rows, but received %s.", jobCount, rowCount);
        }
        long[] sorted = Arrays.stream(millis).sorted().toArray();
        Report.printLine(
                "%s, %d jobs: median %d ms, maximum %d ms; in order %s",
                label, jobCount, sorted[requestCount / 2], sorted[requestCount - 1], Arrays.toString(millis));
    }
}
