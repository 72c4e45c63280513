package io.millrace.benchmarks.mirror;

import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.Report;
import io.millrace.benchmarks.harness.Sql;
import io.millrace.benchmarks.harness.Usage;
import io.millrace.benchmarks.loader.ConnectLoaders;
import java.util.List;
import java.util.concurrent.FutureTask;

/// Loads one backlog of change events with Millrace and with Debezium's JDBC sink.
record MirrorThroughput(BenchmarkEnvironment environment, CapturedSource source) {
    private static final double GOAL = 3;

    private interface Load {
        Usage measureLoad(String url) throws Exception;
    }

    void compareLoaders(boolean skipsBaseline) throws Exception {
        long messageCount = source.countTableMessages();
        Report.printLine("%,d messages in the topics of 5 tables", messageCount);
        Report.printLine(" wall s  startup s  CPU s  database s  harness s  messages/s after startup");
        double unconstrainedSeconds = runTrial("Millrace without foreign keys", false, this::measureMillrace);
        double constrainedSeconds = runTrial("Millrace with foreign keys", true, this::measureMillrace);
        if (!skipsBaseline) {
            double baselineSeconds = runTrial(
                    "Debezium's sink without foreign keys",
                    false,
                    url -> ConnectLoaders.measureDebeziumMirror(
                            environment, source.getTableTopicPattern(), source.getEncoding(), messageCount, url));
            Report.printLine(
                    "speed after startup relative to Debezium's sink: %.2f without foreign keys, %.2f with them (goal %.0f)",
                    baselineSeconds / unconstrainedSeconds, baselineSeconds / constrainedSeconds, GOAL);
        }
    }

    private Usage measureMillrace(String url) throws Exception {
        return environment.measureCommand(environment
                .getLauncher()
                .buildScriptCommand(url, source.formatCreateJob(), "run", "--until-caught-up"));
    }

    /// Verifies and prints one load, and returns its seconds from the first written row.
    private double runTrial(String name, boolean hasForeignKeys, Load load) throws Exception {
        String url = environment.databases.createPostgresDatabase();
        ShopTables.createTables(url, hasForeignKeys);
        Sql.executeStatements(url, List.of("CHECKPOINT"));
        var startup = new FutureTask<>(() -> Sql.waitForValue(url, ShopTables.SIZE_QUERY, 1));
        Thread.ofPlatform().daemon().start(startup);
        Usage usage = load.measureLoad(url);
        environment.saveProfile(name);
        ShopTables.verifyTables(source.getUrl(), url);
        double loadSeconds = usage.wall() - startup.get();
        Report.printLine(
                "%7.2f %10.2f %6.2f %11.2f %10.2f %,25.0f  %s",
                usage.wall(),
                startup.get(),
                usage.loaderCpu(),
                usage.databaseCpu(),
                usage.harnessCpu(),
                source.countTableMessages() / loadSeconds,
                name);
        return loadSeconds;
    }
}
