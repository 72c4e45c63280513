package io.millrace.cli;

import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.Run;
import io.millrace.server.ApiServer;
import io.millrace.server.ApiToken;
import io.millrace.server.PrometheusExporter;
import io.millrace.server.ServerAccess;
import io.millrace.server.mysql.MySqlOptions;
import io.millrace.server.mysql.MySqlServer;
import io.millrace.sql.Script;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = "Run every job that the target stores, and serve the console, the metrics and the HTTP API.",
        footer = "  millrace serve jobs.sql --port 7450")
final class ServeCommand extends Subcommand implements Callable<Integer> {

    @Parameters(paramLabel = "FILE", description = "Scripts to run first.")
    private List<Path> files = List.of();

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
    private String address = "127.0.0.1";

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port, or 0 for any free port. Default: ${DEFAULT-VALUE}.")
    private int port = 7450;

    @Option(names = "--public-metrics", description = "Serve /metrics without the token.")
    private boolean publicMetrics;

    @Option(
            names = "--file-root",
            paramLabel = "DIR",
            description =
                    "Allow statements that are sent to the server to access files in this directory. Default: no file access.")
    private @Nullable Path fileRoot;

    @Mixin
    private MySqlOptionsMixin mySqlOptions = new MySqlOptionsMixin();

    @Mixin
    @SuppressWarnings("UnusedVariable") // It only declares the flag.
    private LogOptionsMixin logOptions = new LogOptionsMixin();

    @Override
    public Integer call() {
        List<Script> scripts = files.stream().map(ScriptFiles::read).toList();
        ApiToken token = commonOptions.findToken().orElseGet(() -> ApiToken.create(commonOptions.getHome()));
        var access = new ServerAccess(token, commonOptions.findReadToken(), Optional.ofNullable(fileRoot));
        Optional<MySqlOptions> mySql = mySqlOptions.createOptions(address);
        var metrics = new PrometheusExporter(publicMetrics);
        try (var scriptRunner = new ScriptRunner(
                output, (listener, logger) -> commonOptions.openTarget(output, listener.andThen(metrics), logger))) {
            Millrace millrace = scriptRunner.getMillrace();
            // An invalid URL or login fails at startup. Later connection failures are retried.
            var _ = millrace.getDatasources()
                    .getTargetSink()
                    .getLedgerStore()
                    .readLedger(LedgerQuery.ofKind(LedgerKey.Kind.JOB));
            scripts.forEach(scriptRunner::executeScript);
            try (metrics;
                    var server = new ApiServer(millrace, access, metrics, address, port);
                    var mySqlServer = mySql.map(options -> new MySqlServer(millrace, access, options))
                            .orElse(null);
                    var runner = new ForegroundRunner(output)) {
                var _ = scriptRunner.runJobs(runner, () -> {
                    Run run = millrace.startAll();
                    // Before the run starts, the metrics would report the jobs as unassigned.
                    metrics.watch(millrace);
                    if (mySqlServer != null) {
                        output.printMessage("MySQL clients connect to %s, with any user name and the token as password."
                                .formatted(mySqlServer.formatAddress()));
                    }
                    // A caller that waits for this line may send a signal immediately, so the handlers must be
                    // installed.
                    output.printMessage(
                            "Listening on %s. The console has the same address. The token is MILLRACE_TOKEN if that is set, or else in %s."
                                    .formatted(
                                            server.getUrl(),
                                            commonOptions.getHomeDirectory().resolve("token")));
                    return run;
                });
                return runner.wasSignalled() ? 0 : Main.EXIT_FAILURE;
            }
        }
    }
}
