package io.millrace.server.mysql;

import static io.millrace.fixtures.MillraceFixture.FROM_MEMORY;
import static io.millrace.server.mysql.TestServer.assertFailure;
import static io.millrace.server.mysql.TestServer.executeUpdate;
import static io.millrace.server.mysql.TestServer.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fixtures.TestDatabase;
import io.millrace.server.mysql.TestServer.JdbcDriver;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// The behavior that depends on the target.
final class TargetDatabaseTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void useSelectsTheSchemaOfJobsAndSql(TestDatabase database) throws SQLException {
        try (var server = new TestServer(database.createDatabase(directory))) {
            server.fixture.execute("CREATE SCHEMA other_db");
            try (Connection connection =
                    server.connect(JdbcDriver.MYSQL, TestServer.TOKEN, "other_db?sslMode=DISABLED")) {
                executeUpdate(connection, "CREATE TABLE t (id INT, name VARCHAR(20))");
                executeUpdate(connection, "CREATE ROUTINE LOAD j ON t" + FROM_MEMORY);
                server.fixture.load("1,a");
                executeUpdate(connection, "INSERT INTO t VALUES (2, 'it\\'s \\\\ \\';')");

                assertThat(queryRows(connection, "SHOW DATABASES LIKE 'other%'"))
                        .containsExactly("other_db");
                assertThat(queryRows(connection, "SHOW FULL TABLES")).containsExactly("t|BASE TABLE");
                assertThat(server.fixture.queryRows("SELECT * FROM other_db.t ORDER BY id"))
                        .containsExactly("1|a", "2|it's \\ ';");
            }
            assertFailure(
                    1049,
                    "42000",
                    () -> server.connect(JdbcDriver.MYSQL, TestServer.TOKEN, "missing?sslMode=DISABLED"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "SQLITE"})
    void negativeParameterAfterMinusSignStartsNoComment(TestDatabase database) throws SQLException {
        try (var server = new TestServer(database.createDatabase(directory));
                Connection connection = server.connect(JdbcDriver.MARIADB);
                var update =
                        connection.prepareStatement("UPDATE t SET n = n-?, s = '--x' WHERE id = ? -- it's one row")) {
            server.fixture.execute(
                    "CREATE TABLE t (id INT, n INT, s TEXT); INSERT INTO t VALUES (1, 5, ''), (2, 5, '')");
            update.setInt(1, -1);
            update.setInt(2, 1);

            assertThat(update.executeUpdate()).isEqualTo(1);
            assertThat(server.fixture.queryRows("SELECT * FROM t ORDER BY id")).containsExactly("1|6|--x", "2|5|");
        }
    }

    @ParameterizedTest
    @EnumSource(JdbcDriver.class)
    void queryResultsAreTypedUnlessMySqlCannotRepresentThem(JdbcDriver driver) throws SQLException {
        try (var server = new TestServer(TestDatabase.POSTGRES.createDatabase(directory));
                Connection connection = server.connect(driver);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("""
                        SELECT true, 7::int2, 1.50, 2.5::float8, DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03.5',
                            'NaN'::numeric, 'infinity'::timestamp""")) {
            assertThat(row.next()).isTrue();
            assertThat(List.of(
                            row.getObject(1),
                            row.getObject(2),
                            row.getObject(3),
                            row.getObject(4),
                            row.getObject(7),
                            row.getObject(8)))
                    .containsExactly(true, 7, new BigDecimal("1.50"), 2.5, "NaN", "infinity");
            assertThat(row.getObject(5, LocalDate.class)).isEqualTo("2024-02-29");
            assertThat(row.getObject(6, LocalDateTime.class)).isEqualTo("2024-02-29T01:02:03.5");
        }
    }

    @Test
    void failureRollsBackTheTransactionAndALostConnectionIsReopened() throws SQLException {
        try (var server = new TestServer(TestDatabase.POSTGRES.createDatabase(directory));
                Connection connection = server.connect(JdbcDriver.MYSQL)) {
            queryRows(connection, "CREATE TABLE t (id INT PRIMARY KEY)");
            queryRows(connection, "START TRANSACTION");
            queryRows(connection, "INSERT INTO t VALUES (1)");
            assertThat(assertFailure(1105, "23505", () -> queryRows(connection, "INSERT INTO t VALUES (1)")))
                    .endsWith("The transaction was rolled back.");
            queryRows(connection, "INSERT INTO t VALUES (2)");
            queryRows(connection, "ROLLBACK");

            assertFailure(1297, "HY000", () -> queryRows(connection, "SELECT pg_terminate_backend(pg_backend_pid())"));
            assertThat(queryRows(connection, "SELECT count(*) FROM t")).containsExactly("0");
        }
    }

    @Test
    void statementsAccessFilesOnlyInTheFileRoot() throws IOException, SQLException {
        Path root = Files.createDirectory(directory.resolve("root"));
        Path inside = Files.writeString(root.resolve("inside.csv"), "1\n");
        Path outside = Files.writeString(directory.resolve("outside.csv"), "1\n");
        Path link = Files.createSymbolicLink(root.resolve("link.csv"), outside);
        String url = TestDatabase.SQLITE.createDatabase(directory);
        try (var server = new TestServer(url, root, null, MySqlOptions.Limits.DEFAULT);
                var rootless = new TestServer(url);
                Connection connection = server.connect(JdbcDriver.MARIADB);
                Connection rootlessConnection = rootless.connect(JdbcDriver.MARIADB)) {
            executeUpdate(connection, "CREATE TABLE t (id INT)");

            assertThatThrownBy(() -> createFileJob(rootlessConnection, inside)).hasMessageContaining("--file-root");
            assertThatThrownBy(() -> createFileJob(connection, outside)).hasMessageContaining("outside the file root");
            assertThatThrownBy(() -> createFileJob(connection, link)).hasMessageContaining("outside the file root");
            assertThatThrownBy(() ->
                            queryRows(connection, "ATTACH '%s' AS other".formatted(directory.resolve("other.db"))))
                    .hasMessageContaining("cannot be sent to the server");
            createFileJob(connection, inside);
            assertThat(server.fixture.getMillrace().catchUp("j").loaded()).isOne();
        }
    }

    private static void createFileJob(Connection connection, Path file) throws SQLException {
        executeUpdate(
                connection, "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'file', 'path' = '%s')".formatted(file));
    }
}
