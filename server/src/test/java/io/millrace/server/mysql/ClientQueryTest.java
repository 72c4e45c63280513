package io.millrace.server.mysql;

import static io.millrace.server.mysql.TestServer.assertFailure;
import static io.millrace.server.mysql.TestServer.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.MySqlClients;
import io.millrace.server.mysql.TestServer.JdbcDriver;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The `mariadb` shell, `mysql2`, and the queries that other clients send by themselves.
final class ClientQueryTest {
    private TestServer server;

    @BeforeEach
    void setUp(@TempDir Path directory) {
        server = new TestServer(TestDatabase.SQLITE.createDatabase(directory));
    }

    @AfterEach
    void tearDown() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql_native_password", "caching_sha2_password"})
    void shellRunsAScript(String plugin) {
        String script = """
                -- A comment is sent as a statement.
                use main
                status
                CREATE TABLE t (id INT, name TEXT);
                CREATE ROUTINE LOAD j ON t %s COMMENT 'é;';
                SHOW ROUTINE LOAD\\G
                STOP ROUTINE LOAD FOR j;
                SHOW ROUTINE LOAD FOR j;
                RESUME ROUTINE LOAD FOR j;
                """.formatted(MillraceFixture.FROM_MEMORY);

        MySqlClients.Result result = server.createClients()
                .runShell(script, "--default-auth=" + plugin, "--comments", "--show-warnings", "-vvv");

        assertThat(result.output())
                .containsSubsequence("main", "8.4.0-millrace Millrace", "Created", "State: RUNNING", "Comment: é;")
                .contains("Warning (Code 1105): The job is stopped", "ERROR 1198 (HY000) at line 9");
        assertThat(result.exitCode()).isOne();
    }

    @Test
    void mysql2RunsQueries() {
        server.fixture.createJob("id INT, name TEXT", "");

        MySqlClients.Result result = server.createClients().runNodeScript("""
                const connection = await connect({ multipleStatements: true });
                const text = `'); DELETE FROM t; -- \\\\ "\\n`;
                const [[insert, rows, jobs]] = await connection.query(
                    'INSERT INTO t VALUES (1, ?); SELECT * FROM t; SHOW ROUTINE LOAD', [text]);
                console.log(insert.affectedRows, rows[0].name === text, typeof jobs[0].Id, jobs[0].CreateTime instanceof Date);
                await connection.execute('SHOW ROUTINE LOAD').catch(error => console.log(error.code));
                await connection.query('STOP ROUTINE LOAD FOR k').catch(error => console.log(error.errno, error.sqlState));
                await connection.query('BEGIN; DELETE FROM t');
                await connection.reset();
                await connection.ping();
                console.log((await connection.query('SELECT count(*) AS n FROM t'))[0][0].n);
                await connection.end();
                """);

        assertThat(result.output().lines())
                .containsExactly("1 true number true", "ER_UNSUPPORTED_PS", "1305 42000", "1");
    }

    @Test
    void queriesOfDBeaverAndOfMySqlsShellSucceedWithTheReadToken() throws SQLException {
        Map<String, List<String>> expectedRows = Map.ofEntries(
                Map.entry("SHOW ENGINES", List.of()),
                Map.entry("SHOW PLUGINS", List.of()),
                Map.entry("SHOW CHARSET", List.of("utf8mb4|UTF-8 Unicode|utf8mb4_general_ci|4")),
                Map.entry("SHOW COLLATION", List.of("utf8mb4_general_ci|utf8mb4|45|Yes|Yes|1")),
                Map.entry(
                        "SELECT @@GLOBAL.character_set_server,@@GLOBAL.collation_server",
                        List.of("utf8mb4|utf8mb4_general_ci")),
                Map.entry("SHOW VARIABLES LIKE 'lower_case_table_names'", List.of("lower_case_table_names|0")),
                Map.entry("SHOW VARIABLES LIKE 'partial_revokes'", List.of()),
                Map.entry("show databases", List.of("main")),
                Map.entry("use `main`", List.of()),
                Map.entry("SET SQL_SELECT_LIMIT=DEFAULT", List.of()),
                Map.entry(
                        "SELECT * FROM information_schema.TABLES t\nWHERE\n\tt.TABLE_SCHEMA = 'information_schema'\n\tAND t.TABLE_NAME = 'CHECK_CONSTRAINTS'",
                        List.of()),
                Map.entry("select @@version_comment limit 1", List.of("Millrace")),
                Map.entry("select USER()", List.of("root@127.0.0.1")),
                Map.entry("-- note", List.of()));

        try (Connection connection = server.connect(JdbcDriver.MYSQL, TestServer.READ_TOKEN, "?sslMode=DISABLED")) {
            for (Map.Entry<String, List<String>> query : expectedRows.entrySet()) {
                assertThat(queryRows(connection, "/* ApplicationName=DBeaver - Metadata */ " + query.getKey()))
                        .as(query.getKey())
                        .isEqualTo(query.getValue());
            }
            // MySQL's shell reads no result of this query.
            assertFailure(1064, "42000", () -> queryRows(connection, "select $$"));
        }
    }

    @Test
    void settingsWithoutEffectAreReported() throws SQLException {
        try (Connection connection = server.connect(JdbcDriver.MARIADB)) {
            queryRows(connection, "SET time_zone = '+08:00'");

            assertThat(queryRows(connection, "SHOW WARNINGS"))
                    .singleElement()
                    .asString()
                    .contains("time_zone is ignored");
            assertFailure(1115, "42000", () -> queryRows(connection, "SET NAMES latin1"));
            assertFailure(1231, "42000", () -> queryRows(connection, "SET autocommit = 2"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1 + 1",
                "SELECT 1.5",
                "SELECT 1 FROM t",
                "SELECT 'a' 'b'",
                "SELECT @@unknown",
                "SET search_path = a",
                "SET GLOBAL autocommit = 0",
                "ROLLBACK TO s",
                "SHOW search_path"
            })
    void otherStatementsAreLeftToTheTarget(String sql) {
        assertThat(SessionStatementParser.parse(sql)).isEmpty();
    }
}
