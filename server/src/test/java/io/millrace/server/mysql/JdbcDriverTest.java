package io.millrace.server.mysql;

import static io.millrace.fixtures.MillraceFixture.FROM_MEMORY;
import static io.millrace.server.mysql.TestServer.assertFailure;
import static io.millrace.server.mysql.TestServer.executeUpdate;
import static io.millrace.server.mysql.TestServer.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.server.mysql.TestServer.JdbcDriver;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// The features of the protocol, with each JDBC driver.
@ParameterizedClass
@EnumSource(JdbcDriver.class)
final class JdbcDriverTest {
    private final JdbcDriver driver;
    private TestServer server;
    private Connection connection;

    JdbcDriverTest(JdbcDriver driver) {
        this.driver = driver;
    }

    @BeforeEach
    void setUp(@TempDir Path directory) throws SQLException {
        server = new TestServer(TestDatabase.SQLITE.createDatabase(directory));
        server.fixture.createJob("id INT PRIMARY KEY, name TEXT", "");
        connection = server.connect(driver);
    }

    @AfterEach
    void tearDown() throws SQLException {
        connection.close();
        server.close();
    }

    @Test
    void showHasTypedColumns() throws SQLException {
        server.fixture.load("1,a");
        server.fixture.memorySource.append("s", "2,b", "3,c");

        try (Statement statement = connection.createStatement();
                ResultSet job = statement.executeQuery("SHOW ROUTINE LOAD FOR j")) {
            assertThat(job.next()).isTrue();
            assertThat(job.getObject("TotalLag")).isEqualTo(2L);
            assertThat(job.getObject("Name")).isEqualTo("j");
            assertThat(job.getObject("PauseTime")).isNull();
            assertThat(job.getMetaData().getColumnType(job.findColumn("CreateTime")))
                    .isEqualTo(Types.TIMESTAMP);
            assertThat(job.getObject("CreateTime", LocalDateTime.class)).isAfter("2020-01-01T00:00");
        }
    }

    @Test
    void errorsHaveNumbersAndKeepTheConnection() throws SQLException {
        assertThat(assertFailure(1064, "42000", () -> queryRows(connection, "SHOW ROUTINE LOAD FOR")))
                .containsIgnoringCase("line 1");
        assertFailure(1305, "42000", () -> queryRows(connection, "PAUSE ROUTINE LOAD FOR missing"));
        assertFailure(1146, "42S02", () -> queryRows(connection, "CREATE ROUTINE LOAD k ON missing" + FROM_MEMORY));
        assertFailure(1304, "42000", () -> queryRows(connection, "CREATE ROUTINE LOAD j ON t IGNORE" + FROM_MEMORY));
        assertFailure(1049, "42000", () -> connection.setCatalog("missing"));

        assertThat(queryRows(connection, "SHOW ERRORS"))
                .singleElement()
                .asString()
                .startsWith("Error|1049|");
        assertThat(connection.isValid(10)).isTrue();
    }

    @Test
    void warningsAreCountedAndListed() throws SQLException {
        executeUpdate(connection, "STOP ROUTINE LOAD FOR j");
        assertThat(queryRows(connection, "SHOW WARNINGS"))
                .singleElement()
                .asString()
                .startsWith("Note|");

        try (Statement statement = connection.createStatement()) {
            assertThat(TestServer.readRows(statement.executeQuery("SHOW ROUTINE LOAD FOR j")))
                    .isEmpty();
            assertThat((Throwable) statement.getWarnings()).hasMessageContaining("The job is stopped");
        }
    }

    @Test
    void multipleStatementsNeedTheClientsOption() throws SQLException {
        String sql = "INSERT INTO t VALUES (1, ';'), (2, 'b'); SELECT count(*) FROM t";
        assertFailure(1064, "42000", () -> queryRows(connection, sql));

        try (Connection multi =
                        server.connect(driver, TestServer.TOKEN, "?allowMultiQueries=true&" + driver.plainTextOption);
                Statement statement = multi.createStatement()) {
            assertThat(statement.execute(sql)).isFalse();
            assertThat(statement.getUpdateCount()).isEqualTo(2);
            assertThat(statement.getMoreResults()).isTrue();
            assertThat(TestServer.readRows(statement.getResultSet())).containsExactly("2");

            assertFailure(
                    1305,
                    "42000",
                    () -> statement.execute("DELETE FROM t WHERE id = 1; STOP ROUTINE LOAD FOR k; DELETE FROM t"));
            assertThat(queryRows(multi, "SELECT id FROM t")).containsExactly("2");
        }
    }

    @Test
    void boundParametersStayText() throws SQLException {
        String text = "\\'); DELETE FROM t; -- \"é😀\"\n\\n 100\\%";
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (1, ?)");
                PreparedStatement create =
                        connection.prepareStatement("CREATE ROUTINE LOAD k ON t" + FROM_MEMORY + " COMMENT ?")) {
            insert.setString(1, text);
            assertThat(insert.executeUpdate()).isOne();
            create.setString(1, text);
            assertThat(create.execute()).isFalse();
        }

        assertThat(queryRows(connection, "SELECT name FROM t")).containsExactly(text);
        assertThat(server.fixture.showJob("SHOW ROUTINE LOAD FOR k")).containsEntry("Comment", text);
    }

    @Test
    void transactionsApplyToTheTarget() throws SQLException {
        connection.setAutoCommit(false);
        executeUpdate(connection, "INSERT INTO t VALUES (1, 'rolled back')");
        connection.rollback();
        executeUpdate(connection, "INSERT INTO t VALUES (2, 'committed')");
        connection.commit();
        executeUpdate(connection, "INSERT INTO t VALUES (3, 'committed implicitly')");
        executeUpdate(connection, "PAUSE ROUTINE LOAD FOR j");
        connection.rollback();

        assertThat(server.fixture.selectRows()).containsExactly("2|committed", "3|committed implicitly");
        assertThat(server.fixture.showJob()).containsEntry("State", "PAUSED");
    }

    @Test
    void transactionInTheTargetsOwnSyntaxIsCommitted() throws SQLException {
        for (String sql : List.of("BEGIN IMMEDIATE", "INSERT INTO t VALUES (1, 'a')", "COMMIT")) {
            executeUpdate(connection, sql);
        }

        assertThat(server.fixture.selectRows()).containsExactly("1|a");
        assertFailure(1231, "42000", () -> executeUpdate(connection, "SET foreign_key_checks = 0, autocommit = 0"));
    }

    @Test
    void sessionSettingsOfPoolsAndToolsSucceed() throws SQLException {
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        connection.setReadOnly(false);
        connection.setCatalog("main");

        assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
        assertThat(connection.isReadOnly()).isFalse();
        assertThat(queryRows(connection, "SELECT DATABASE()")).containsExactly("main");
        try (Statement statement = connection.createStatement()) {
            statement.setMaxRows(2);
            assertThat(TestServer.readRows(statement.executeQuery("SHOW VARIABLES")))
                    .hasSize(2);
        }
    }

    @Test
    void wrongTokenIsDenied() {
        for (String password : List.of("", "wrong")) {
            assertFailure(1045, "28000", () -> server.connect(driver, password, "?" + driver.plainTextOption));
        }
    }

    @Test
    void readTokenCanOnlyShow() throws SQLException {
        String writerId = queryRows(connection, "SELECT CONNECTION_ID()").getFirst();
        try (Connection reader = server.connect(
                driver, TestServer.READ_TOKEN, "main?allowMultiQueries=true&" + driver.plainTextOption)) {
            assertThat(queryRows(reader, "SHOW ROUTINE LOAD")).hasSize(1);
            assertThat(queryRows(reader, "SELECT 1")).containsExactly("1");
            for (String sql : List.of(
                    "PAUSE ROUTINE LOAD FOR j",
                    "SELECT * FROM t",
                    "SHOW TABLES",
                    "SHOW ROUTINE LOAD; DROP TABLE t",
                    "SET foreign_keys = 0",
                    "KILL " + writerId,
                    "KILL QUERY " + writerId)) {
                assertFailure(1227, "42000", () -> queryRows(reader, sql));
            }
        }
        assertThat(server.fixture.showJob()).containsEntry("State", "RUNNING");
    }

    @Test
    void cancellationInterruptsAQuery() throws SQLException {
        try (Statement statement = connection.createStatement();
                ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<String> failure = executor.submit(() -> assertThatExceptionOfType(SQLException.class)
                    .isThrownBy(
                            () -> statement.execute(
                                    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e9) SELECT count(*) FROM n"))
                    .actual()
                    .getMessage());
            MillraceFixture.waitUntilAsserted(() -> {
                statement.cancel();
                assertThat(failure).isDone();
            });
            assertThat(failure.resultNow()).containsIgnoringCase("cancelled");
        }
    }
}
