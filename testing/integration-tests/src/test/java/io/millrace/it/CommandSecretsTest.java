package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Puts a [CanarySecret] in flags, job files and shell input, and checks the CLI's output and files for leaks.
final class CommandSecretsTest {
    private static final String JOB_FILE = """
            {"job": {"content": [{
              "reader": {"name": "postgresqlreader", "parameter": {"username": "<user>", "password": "<json>",
                "connection": [{"jdbcUrl": ["<postgres>"], "querySql": ["SELECT 1"]}]}},
              "writer": {"name": "postgresqlwriter", "parameter": {"username": "<user>", "password": "$pw",
                "pasword": "<json>", "column": ["id"], "postSql": ["ALTER ROLE <user> PASSWORD $word"],
                "connection": [{"jdbcUrl": "<postgres>?sslpassword=<encoded>", "table": ["t"]}]}}}]}}
            """;

    private final Map<String, String> values = new HashMap<>();

    @TempDir
    Path directory;

    private CliProcess.Launcher launcher;

    @BeforeEach
    void setUpLauncher() throws IOException {
        launcher = new CliProcess.Launcher(directory, TestDatabase.SQLITE.createDatabase(directory))
                .withEnvironmentVariable("LC_ALL", "C.UTF-8");
        values.put("unreachable", CanarySecret.getUnreachableAddress());
        values.put("url", "jdbc:postgresql://<unreachable>/db?user=ann&password=<encoded>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            refused           | load --verbose --target <url> --table t pom.xml
            not expected      | sql --traget <url>
            not expected      | sql -p<plain>
            not expected      | sql --target jdbc:sqlite:db?password=two <plain>
            Expected          | sql --home --target=<url>
            --target          | check <url>
            KEY=VALUE         | infer --brokers <unreachable> --topic t -k sasl.password:<raw>
            """)
    void invalidFlagErrorOmitsSecret(String expectedError, String commandLine) throws IOException {
        CliProcess.Result result = launcher.run(Stream.of(commandLine.split(" ", -1))
                .map(this::expandPlaceholders)
                .toArray(String[]::new));

        CanarySecret.assertNotLeaked(result);
        assertThat(result.stderr()).contains(expectedError);
    }

    @Test
    void driverDoesNotLogPassThroughStatement() throws IOException {
        CliProcess.Result result = launcher.run(
                "sql",
                "--verbose",
                "--target",
                TestDatabase.MARIADB.createDatabase(directory),
                "-e",
                expandPlaceholders("CREAT USER a IDENTIFIED BY '<plain>'"));

        CanarySecret.assertNotLeaked(result);
        assertThat(result.stderr()).contains("SQL syntax");
    }

    @Test
    void checkRedactsSkippedStatements() throws IOException {
        CliProcess.Result result = launcher.run("check", launcher.writeScript(expandPlaceholders("""
                CREATE USER ann IDENTIFIED BY '<standard>';
                CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'JDBC', 'url' = '<url>', 'table' = 't');""")));

        CanarySecret.assertNotLeaked(result);
        assertThat(result.stderr()).contains("Not executed", "CREATE USER ann");
    }

    @Test
    void failedJobFileRunStoresPasswordsOnlyInHome() throws IOException {
        try (var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory))) {
            values.put("postgres", fixture.url.replaceFirst("\\?.*", ""));
            values.put("user", "u" + UUID.randomUUID().toString().replace("-", ""));
            fixture.execute(expandPlaceholders(
                    "CREATE ROLE <user> SUPERUSER LOGIN PASSWORD '<standard>'; CREATE TABLE t (id INT)"));
            Path file = Files.writeString(directory.resolve("job.json"), expandPlaceholders(JOB_FILE));

            CliProcess.Result result = launcher.run(
                    "run",
                    file.toString(),
                    "--verbose",
                    "-D",
                    expandPlaceholders("pw=<raw>"),
                    "-p",
                    expandPlaceholders("-Dword=<plain>"));

            assertThat(fixture.selectRows()).as(result.stderr()).containsExactly("1");
            CanarySecret.assertNotLeaked(
                    result,
                    fixture.queryRows("SELECT * FROM millrace_jobs"),
                    fixture.queryRows("SELECT * FROM millrace_progress"),
                    fixture.queryRows("SELECT * FROM millrace_rejects"));
            assertThat(result.stderr()).contains("'pasword'", "syntax error");
            assertThat(CanarySecret.listFilesWithSecret(launcher.home()))
                    .isNotEmpty()
                    .allMatch(name -> name.startsWith("secrets/"));
        }
    }

    @Test
    void shellHistoryOmitsSecrets() throws IOException {
        try (CliProcess shell = launcher.startOnTerminal("sql")) {
            shell.awaitStdout("millrace> ");
            shell.typeKeys(expandPlaceholders("CREATE USER ann IDENTIFIED\rBY '<plain>';\r"));
            shell.awaitStdout("syntax error");
            shell.typeKeys(expandPlaceholders("ALTER ROUTINE LOAD FOR j FROM STREAM (passord =\r'<sql>');\r"));
            shell.awaitStdout("There is no job");
            shell.typeKeys("exit\r");
            assertThat(shell.awaitExit().exitCode()).isZero();
        }

        assertThat(launcher.home().resolve("history")).content(UTF_8).contains("exit");
        assertThat(CanarySecret.listFilesWithSecret(launcher.home())).isEmpty();
    }

    private String expandPlaceholders(String text) {
        return CanarySecret.expandPlaceholders(text, values);
    }
}
