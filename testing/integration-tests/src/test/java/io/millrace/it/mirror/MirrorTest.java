package io.millrace.it.mirror;

import static io.millrace.fixtures.TestDatabase.MARIADB;
import static io.millrace.fixtures.TestDatabase.POSTGRES;
import static io.millrace.fixtures.TestDatabase.SQLITE;

import com.google.common.collect.Maps;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.ApicurioSandbox;
import io.millrace.sandbox.MariaDbSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/// Follows `docs/mirroring.md` with real Debezium, while Millrace and the Connect worker are killed.
@Execution(ExecutionMode.CONCURRENT)
final class MirrorTest {
    private static final int ROUND_COUNT = Integer.getInteger("millrace.mirror.rounds", 3);
    private static final long SEED = Long.getLong("millrace.seed", 0);
    /// By default, Debezium provides no transaction metadata.
    private static final boolean HAS_METADATA = !Boolean.getBoolean("millrace.mirror.without_metadata");

    private static final List<TestDatabase> TARGETS = List.of(POSTGRES, MARIADB, SQLITE);

    private static final String CASCADED_VALUES = "(orders|order_items|sample_tags).*|.*(customer|parent)_id";

    @TempDir
    Path directory;

    @Test
    void mirrorsPostgres() throws Exception {
        try (var server = PostgresSandbox.start();
                var feeds = new DebeziumFeeds(directory, HAS_METADATA);
                var registry = ApicurioSandbox.start()) {
            var source = new ShopDatabase(POSTGRES, server.newDatabase());
            source.createTables(POSTGRES);
            source.executeScript(MirroringPage.readBlock("PostgreSQL", "sql"));
            server.restart();
            try (ShopWorkload workload = createWorkload(source)) {
                var run = new MirrorRun(directory, source, feeds);
                String statement = feeds.startConnector(source, "postgres", Map.of());
                for (TestDatabase target : TARGETS) {
                    run.addMirror(formatName("existing", target), target, statement);
                    run.addMirrorWithoutTables(formatName("created", target), target, statement, "");
                }
                run.addMirror("schemaless", POSTGRES, startSchemalessConnector(feeds, source));
                // Apicurio's converter always replaces NULL with the column's default.
                run.addMirror("avro", POSTGRES, startAvroConnector(feeds, source, registry), "customers.*tier");
                run.runRounds(workload, ROUND_COUNT, SEED);
                feeds.assertEventsWereRepeated("postgres");
            }
        }
    }

    @Test
    void mirrorsMariaDb() throws Exception {
        // With the system property millrace.mysql.home, the source and the MARIADB target are MySQL.
        String product = MariaDbSandbox.isMySql() ? "MySQL" : "MariaDB";
        List<String> command = List.of(MirroringPage.readBlock(product, "sh").split(" ", -1));
        try (var feeds = new DebeziumFeeds(directory, HAS_METADATA);
                var server = MariaDbSandbox.startWithOptions(command.subList(1, command.size()))) {
            var source = new ShopDatabase(MARIADB, server.newDatabase());
            source.createTables(MARIADB);
            source.executeScript(MirroringPage.readBlock(product, "sql"));
            try (ShopWorkload workload = createWorkload(source)) {
                var run = new MirrorRun(directory, source, feeds);
                String statement = feeds.startConnector(
                        source,
                        "mariadb",
                        MariaDbSandbox.isMySql() ? MirroringPage.readSettings("MySQL connector") : Map.of());
                for (TestDatabase target : TARGETS) {
                    run.addMirror(formatName("existing", target), target, statement);
                }
                // A created table has no foreign key, and MariaDB logs no events for the actions of the source's.
                run.addMirrorWithoutTables("created", POSTGRES, statement, CASCADED_VALUES);
                run.runRounds(workload, ROUND_COUNT, SEED);
                feeds.assertEventsWereRepeated("mariadb");
            }
        }
    }

    private static ShopWorkload createWorkload(ShopDatabase source) throws SQLException {
        var workload = new ShopWorkload(source, SEED);
        workload.insertInitialRows(5 * ROUND_COUNT);
        return workload;
    }

    private static String startSchemalessConnector(DebeziumFeeds feeds, ShopDatabase source) throws SQLException {
        String heading = "JSON without schemas";
        return replaceFormat(feeds.startConnector(source, "schemaless", MirroringPage.readSettings(heading)), heading)
                .replace("PROPERTIES (", "PROPERTIES ('infer_column_types' = 'true', ");
    }

    private static String startAvroConnector(DebeziumFeeds feeds, ShopDatabase source, ApicurioSandbox registry)
            throws SQLException {
        Map<String, String> settings = Maps.transformValues(
                MirroringPage.readSettings("Avro"),
                value -> value.replace("http://localhost:8080/apis/registry/v2", registry.getNativeUrl()));
        return replaceFormat(feeds.startConnector(source, "avro", settings), "Avro")
                .replace("http://localhost:8080/apis/ccompat/v6", registry.getUrl());
    }

    private static String replaceFormat(String statement, String heading) {
        return statement.replaceFirst("FORMAT = \\(.*?\\)", MirroringPage.readBlock(heading, "sql"));
    }

    private static String formatName(String tableOrigin, TestDatabase target) {
        return tableOrigin + "_" + target.name().toLowerCase(Locale.ROOT);
    }
}
