package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The shell on a real terminal.
final class ShellTest {
    @TempDir
    Path directory;

    @Test
    void supportsCompletionAndMultiLineInputAndOmitsSecretsFromHistory() throws IOException {
        var launcher = new CliProcess.Launcher(directory, TestDatabase.SQLITE.createDatabase(directory));
        try (CliProcess shell = launcher.startOnTerminal("sql")) {
            shell.awaitStdout("millrace> ");
            shell.typeKeys("SELECT 6 *\r7 AS answer\\G\r");
            shell.awaitStdout("answer: 42");
            shell.typeKeys("SHOW ROUTI\tLOAD;\r");
            shell.awaitStdout("(no rows)");
            shell.typeKeys("CREATE DATASOURCE d ('url' = 'nowhere', 'password' = 'hunter2');\r");
            shell.awaitStdout("must start with jdbc:");
            shell.typeKeys("exit\r");

            assertThat(shell.awaitExit().exitCode()).isZero();
        }
        assertThat(launcher.home().resolve("history"))
                .content(UTF_8)
                .contains("7 AS answer", "SHOW ROUTINE LOAD;")
                .doesNotContain("hunter2");
    }

    @Test
    void controlCCancelsStatementWithoutExiting() throws IOException {
        String url = TestDatabase.POSTGRES.createDatabase(directory);
        try (var fixture = new MillraceFixture(url);
                CliProcess shell = new CliProcess.Launcher(directory, url).startOnTerminal("sql")) {
            shell.awaitStdout("millrace> ");
            shell.typeKeys("SELECT pg_sleep(200);\r");
            MillraceFixture.waitUntilAsserted(() -> assertThat(
                            fixture.queryRows(
                                    "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"))
                    .isNotEmpty());
            shell.typeKeys("\003");
            shell.awaitStdout("canceling statement");
            shell.typeKeys("SELECT 6 * 7 AS answer\\G\r");
            shell.awaitStdout("answer: 42");
        }
    }
}
