package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.millrace.api.Factory;
import io.millrace.api.format.Format;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.Millrace;
import io.millrace.core.MillraceBuilder;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.fixtures.TestTopic;
import io.millrace.format.csv.Csv;
import io.millrace.format.json.Json;
import io.millrace.sink.jdbc.Jdbc;
import io.millrace.sink.jdbc.JdbcPlugin;
import io.millrace.source.kafka.Kafka;
import io.millrace.sql.Expressions;
import io.millrace.testkit.MemorySource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Tests Millrace embedded in an application, with the application's connection pool, plugins and listeners.
final class EmbeddingTest {
    private static final Csv CSV_FORMAT = Csv.delimitedBy(",");

    private final MemorySource stream = new MemorySource();

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(TestDatabase.class)
    void pooledConnectionIsReturnedWithItsOriginalState(TestDatabase db) throws SQLException {
        try (HikariDataSource pool = createPool(db.createDatabase(directory), 1)) {
            executeSql(pool, "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9) CHECK (name <> 'bad'))");
            if (db == TestDatabase.MARIADB) {
                executeSql(pool, "SET time_zone = '+05:00', wait_timeout = 77, foreign_key_checks = 0");
            }
            List<String> stateBefore = readConnectionState(db, pool);
            stream.append("s", "1,a", "2,bad", "1,b", "3,c");

            try (Millrace millrace = createBuilder(pool).open()) {
                millrace.create(createJobBuilder()
                        .mode(WriteMode.REPLACE)
                        .maxErrors(1)
                        .timezone(ZoneId.of("Asia/Tokyo"))
                        .build());
                assertThat(millrace.catchUp("j").rejected()).isEqualTo(1);
                assertThat(queryValues(pool, "SELECT name FROM t ORDER BY id")).containsExactly("b", "c");
                assertThatThrownBy(() -> MillraceFixture.execute(millrace, "BEGIN"))
                        .hasMessageContaining("your own connection");
                assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
            }

            assertThat(readConnectionState(db, pool)).isEqualTo(stateBefore);
        }
    }

    @Test
    void pooledPostgresConnectionUsesCopy() throws SQLException {
        try (HikariDataSource pool = createPool(TestDatabase.POSTGRES.createDatabase(directory), 2);
                Millrace millrace = createBuilder(pool).open()) {
            executeSql(pool, "CREATE TABLE t (id INT, name TEXT, write_statement TEXT DEFAULT current_query())");
            stream.append("s", "1,a");

            millrace.create(createJobBuilder().columns("id", "name").build());
            millrace.catchUp("j");

            assertThat(queryValues(pool, "SELECT write_statement FROM t"))
                    .singleElement()
                    .asString()
                    .startsWith("COPY ");
        }
    }

    @Test
    void driverTimeZoneConversionDoesNotShiftValues() throws SQLException {
        String url =
                TestDatabase.MARIADB.createDatabase(directory) + "&connectionTimeZone=+05:00&preserveInstants=true";
        try (HikariDataSource pool = createPool(url, 2);
                Millrace millrace = createBuilder(pool).open()) {
            executeSql(pool, "CREATE TABLE t (a DATETIME(6), b TIMESTAMP(6), c TIME, d DATE)");
            stream.append("s", "2024-03-31 02:30:00.5,2024-01-01 00:00:00Z,01:02:03,2024-01-01");

            millrace.create(createJobBuilder().build());
            millrace.catchUp("j");

            assertThat(queryValues(pool, "SELECT concat_ws('|', a, unix_timestamp(b), c, d) FROM t"))
                    .containsExactly("2024-03-31 02:30:00.500000|1704067200.000000|01:02:03|2024-01-01");
        }
    }

    @Test
    void poolWithUseAffectedRowsIsRejected() {
        try (HikariDataSource pool =
                createPool(TestDatabase.MARIADB.createDatabase(directory) + "&useAffectedRows=true", 1)) {
            assertThatThrownBy(() -> Jdbc.on(pool)).hasMessageContaining("useAffectedRows");
        }
    }

    @Test
    void jobSurvivesPoolExhaustionAndTerminatedConnections() throws SQLException {
        var events = new CopyOnWriteArrayList<JobEvent>();
        String url = TestDatabase.POSTGRES.createDatabase(directory);
        try (HikariDataSource pool = createPool(url, 1);
                var fixture = new MillraceFixture(url);
                Millrace millrace = createBuilder(pool).listener(events::add).open()) {
            fixture.execute("CREATE TABLE t (id INT, name TEXT)");
            stream.append("s");
            millrace.create(createJobBuilder().build());
            millrace.start(List.of("j"));
            try (Connection _ = pool.getConnection()) {
                stream.append("s", "1,a");
                MillraceFixture.waitUntilAsserted(() ->
                        assertThat(events.toString()).contains("Cannot get a connection from the application's pool"));
            }
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isEqualTo(1));

            fixture.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
            stream.append("s", "2,b");

            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.selectRows()).containsExactly("1|a", "2|b"));
        }
    }

    @Test
    void listenersReceiveEventsAndCannotFailTheJob() {
        var received = new CopyOnWriteArrayList<String>();
        stream.append("s", "1,a", "x,b", "3,c");
        try (Millrace millrace = Millrace.builder(TestDatabase.SQLITE.createDatabase(directory))
                .plugin(() -> List.of(stream.factory()))
                .onCommit(event ->
                        received.addAll(Collections.nCopies((int) event.batch().loaded(), "row")))
                .onReject(_ -> {
                    throw new AssertionError("Injected listener failure");
                })
                .onReject(event -> received.add(event.reject().location()))
                .onChange(event -> received.add(event.state().name()))
                .open()) {
            MillraceFixture.execute(millrace, "CREATE TABLE t (id INT, name TEXT)");
            millrace.create(createJobBuilder().maxErrorRatio(0.5).build());

            millrace.catchUp("j");
        }

        assertThat(received).containsExactly("LOADING", "row", "row", "offset 1", "CAUGHT_UP");
    }

    @Test
    void explicitPluginOverridesDiscoveredPluginOfSameName() {
        var customFactory = new Factory<Format>(Format.class, "csv", List.of(), _ -> _ -> (_, _, _) -> {});
        MillraceBuilder builder =
                Millrace.builder(TestDatabase.SQLITE.createDatabase(directory)).plugin(() -> List.of(customFactory));

        try (Millrace millrace = builder.open()) {
            assertThat(millrace.getPlugins().find(Format.class, "CSV")).isSameAs(customFactory);
        }
        try (Millrace millrace =
                builder.plugin(new JdbcPlugin()).withoutDiscovery().open()) {
            assertThat(millrace.getPlugins().listFactories())
                    .extracting(Factory::name)
                    .containsExactly("csv", "jdbc");
        }
        assertThatThrownBy(builder.plugin(() -> List.of(customFactory))::open)
                .hasMessageContaining("has that name already");
    }

    @Test
    void listenerCanCloseMillrace() {
        var opened = new CompletableFuture<Millrace>();
        stream.append("s", "1,a");
        try (Millrace millrace = Millrace.builder(TestDatabase.SQLITE.createDatabase(directory))
                .plugin(() -> List.of(stream.factory()))
                .onCommit(_ -> opened.join().close())
                .open()) {
            opened.complete(millrace);
            MillraceFixture.execute(millrace, "CREATE TABLE t (id INT, name TEXT)");
            millrace.create(createJobBuilder().build());

            assertThat(millrace.startAll().await(Duration.ofMinutes(1))).isTrue();
        }
    }

    @Test
    void closeLeavesNoThreadsOrSystemProperties() throws SQLException {
        TestTopic topic = TestTopic.of(2);
        topic.send(1, "{\"order\": {\"no\": 1}}", "{\"order\": {\"no\": -2}}");
        try (HikariDataSource pool = createPool(TestDatabase.POSTGRES.createDatabase(directory), 3)) {
            executeSql(pool, "CREATE TABLE t (id INT)");
            var group = new ThreadGroup("embedded");
            Object properties = System.getProperties().clone();
            Runnable application = () -> {
                try (Millrace millrace = Millrace.builder(Jdbc.on(pool)).open()) {
                    millrace.create(Job.builder("j", "t")
                            .source(Kafka.topic(topic.kafka().getBootstrapServers(), topic.name())
                                    .partitions(0, 1)
                                    .fromBeginning())
                            .format(Json.objects().root("$.order").paths("$.no"))
                            .where(Expressions.parse("id > 0"))
                            .parallel(2)
                            .build());
                    millrace.startAll();
                    MillraceFixture.waitUntilAsserted(() ->
                            assertThat(millrace.getCounters("j").filtered()).isEqualTo(1));
                }
            };

            CompletableFuture.runAsync(application, Thread.ofPlatform().group(group)::start)
                    .join();

            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(Thread.getAllStackTraces().keySet())
                            .filteredOn(thread -> group.equals(thread.getThreadGroup()))
                            .extracting(Thread::getName)
                            .allMatch(name -> name.startsWith("HikariPool")));
            assertThat(System.getProperties()).isEqualTo(properties);
        }
    }

    private MillraceBuilder createBuilder(DataSource pool) {
        return Millrace.builder(Jdbc.on(pool)).plugin(() -> List.of(stream.factory()));
    }

    private static Job.Builder createJobBuilder() {
        return Job.builder("j", "t").source("memory", Map.of()).format(CSV_FORMAT);
    }

    /// The pool has auto-commit disabled, as frameworks often configure it, although Millrace requires it.
    private static HikariDataSource createPool(String url, int size) {
        var config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(size);
        config.setConnectionTimeout(500);
        config.setAutoCommit(false);
        return new HikariDataSource(config);
    }

    /// Returns the identity of the pool's connection, and all session state that Millrace could have changed.
    private static List<String> readConnectionState(TestDatabase db, DataSource pool) throws SQLException {
        var state = new ArrayList<>(queryValues(
                pool,
                switch (db) {
                    case POSTGRES -> """
                    SELECT name || setting FROM pg_settings UNION ALL SELECT pg_backend_pid()::text
                    UNION ALL SELECT relname::text FROM pg_class WHERE relpersistence = 't' ORDER BY 1""";
                    case MARIADB -> """
                    SELECT concat_ws('|', connection_id(), @@sql_mode, @@time_zone, @@wait_timeout, @@foreign_key_checks,
                        @@net_read_timeout, @@lock_wait_timeout, @@tx_isolation, @@autocommit, @millrace_conflicts)""";
                    case DUCKDB ->
                        "SELECT current_setting('TimeZone') || count(*) FROM duckdb_tables() WHERE temporary";
                    case SQLITE -> "SELECT count(*) FROM sqlite_temp_schema";
                    case H2 -> "SELECT session_id()";
                }));
        try (Connection connection = pool.getConnection()) {
            Connection physicalConnection = connection.unwrap(Connection.class);
            state.add(physicalConnection.getAutoCommit() + " " + physicalConnection.getTransactionIsolation());
        }
        return state;
    }

    private static void executeSql(DataSource pool, String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.createStatement().execute(sql);
            connection.commit();
        }
    }

    private static List<String> queryValues(DataSource pool, String sql) throws SQLException {
        var values = new ArrayList<String>();
        try (Connection connection = pool.getConnection();
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }
}
