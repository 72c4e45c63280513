package io.millrace.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class PostgresSandboxTest {
    @AutoClose
    private static final PostgresSandbox POSTGRES = PostgresSandbox.start();

    @Test
    void isDurableAndUsesUtf8() throws SQLException {
        String url = POSTGRES.newDatabase();

        assertThat(queryValue(url, "SHOW fsync")).isEqualTo("on");
        assertThat(queryValue(url, "SHOW synchronous_commit")).isEqualTo("on");
        assertThat(queryValue(url, "SHOW server_encoding")).isEqualTo("UTF8");
    }

    @Test
    void checksPasswords() throws SQLException {
        executeSql(POSTGRES.newDatabase(), "CREATE USER ann PASSWORD 'a&b =+%'");

        assertThat(queryValue(POSTGRES.getJdbcUrl("postgres", "ann", "a&b =+%"), "SELECT user"))
                .isEqualTo("ann");
        assertThatThrownBy(() -> executeSql(POSTGRES.getJdbcUrl("postgres", "ann", "wrong"), "SELECT 1"))
                .hasMessageContaining("password authentication failed");
    }

    @Test
    void keepsItsPortAndDataAcrossARestart() throws SQLException {
        String url = POSTGRES.newDatabase();
        executeSql(url, "CREATE TABLE t AS SELECT 7 AS n");

        POSTGRES.stop();
        assertThatThrownBy(() -> executeSql(url, "SELECT 1")).hasMessageContaining("refused");
        POSTGRES.restart();

        assertThat(queryValue(url, "SELECT n FROM t")).isEqualTo("7");
    }

    @Test
    void cleansUpAfterAKilledJvm() throws IOException, SQLException {
        Process owner = OwnerProcess.start(SandboxOwner.class);
        String url = owner.inputReader().readLine();
        Path dataDirectory = Path.of(queryValue(url, "SHOW data_directory"));

        owner.destroyForcibly();

        await().atMost(Duration.ofSeconds(30)).until(() -> Files.notExists(dataDirectory.getParent()));
        assertThatThrownBy(() -> executeSql(url, "SELECT 1")).hasMessageContaining("refused");
    }

    /// Keeps a sandbox running until standard input is closed.
    static final class SandboxOwner {
        private SandboxOwner() {}

        static void main() {
            IO.readln(PostgresSandbox.start().newDatabase() + "\n");
        }
    }

    private static void executeSql(String url, String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static String queryValue(String url, String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }
}
