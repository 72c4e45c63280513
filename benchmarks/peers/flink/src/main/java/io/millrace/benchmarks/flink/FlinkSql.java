package io.millrace.benchmarks.flink;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.jspecify.annotations.NullMarked;

/// Runs SQL statements on an embedded Flink cluster that listens only on loopback.
@NullMarked
final class FlinkSql {
    private static final String LOOPBACK = "127.0.0.1";

    private FlinkSql() {}

    /// The arguments are the parallelism followed by the statements.
    static void main(String[] arguments) throws InterruptedException, ExecutionException {
        TableEnvironment flink = TableEnvironment.create(Configuration.fromMap(Map.of(
                "parallelism.default",
                arguments[0],
                "pipeline.object-reuse",
                "true",
                "table.exec.sink.upsert-materialize",
                "NONE",
                "table.exec.sink.keyed-shuffle",
                "NONE",
                "rest.bind-address",
                LOOPBACK,
                "jobmanager.bind-host",
                LOOPBACK,
                "taskmanager.bind-host",
                LOOPBACK,
                "taskmanager.host",
                LOOPBACK)));
        for (String statement : List.of(arguments).subList(1, arguments.length)) {
            flink.executeSql(statement).await();
        }
        System.exit(0);
    }
}
