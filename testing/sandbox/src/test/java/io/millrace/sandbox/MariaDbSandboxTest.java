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
import org.junit.jupiter.api.Test;

final class MariaDbSandboxTest {
    @Test
    void listensOnLoopbackAndCleansUpAfterAKilledJvm() throws IOException, SQLException {
        Process owner = OwnerProcess.start(SandboxOwner.class);
        String url = owner.inputReader().readLine();
        Path dataDirectory = Path.of(queryVariable(url, "datadir"));
        assertThat(queryVariable(url, "bind_address")).isEqualTo("127.0.0.1");

        owner.destroyForcibly();

        await().atMost(Duration.ofSeconds(30)).until(() -> Files.notExists(dataDirectory.getParent()));
        assertThatThrownBy(() -> queryVariable(url, "datadir")).hasMessageContaining("refused");
    }

    /// Keeps a sandbox running until standard input is closed.
    static final class SandboxOwner {
        private SandboxOwner() {}

        static void main() {
            IO.readln(MariaDbSandbox.start().newDatabase() + "\n");
        }
    }

    private static String queryVariable(String url, String name) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT @@" + name)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }
}
