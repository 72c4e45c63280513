package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.runtime.JobLogContext;
import io.millrace.core.runtime.LogEntry;
import io.millrace.fixtures.CliProcess;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

final class LogFormatTest {
    @TempDir
    Path directory;

    @Test
    void eachTextLineOfAFailedRunNamesItsJob() throws IOException {
        CliProcess.Result result = runScript();

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr().lines().dropWhile(line -> !line.contains("orders")))
                .hasSize(3)
                .allMatch(line -> line.matches("\\S+Z orders: .*"));
        assertThat(result.stderr())
                .containsOnlyOnce("reated")
                .containsOnlyOnce("paused by an error")
                .contains("SKIP ERROR");
    }

    @Test
    void jsonRunPrintsOnlyObjects() throws IOException {
        CliProcess.Result result = runScript("--log-format=json");

        assertThat(result.stdout()).isEmpty();
        assertThat(listValues(result.stderr(), "event"))
                .containsSubsequence("message", "created", "statement", "loading", "failed", "summary");
    }

    @ParameterizedTest
    @CsvSource({"--no-such-flag, SYNTAX_ERROR", "missing.sql, INVALID_JOB"})
    void startupErrorIsJson(String argument, String expectedErrorCode) {
        CliProcess.Result result = InProcessCli.runCommand(createLauncher(), "serve", "--log-format", "json", argument);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(listValues(result.stderr(), "level")).containsExactly("ERROR");
        assertThat(listValues(result.stderr(), "error_code")).containsExactly(expectedErrorCode);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run   | CREATE ROUTINE LOAD orders ON missing FROM STREAM (TYPE = 'FILE', 'path' = 'rows.csv')
            serve | PAUSE ROUTINE LOAD FOR orders
            """)
    void startupErrorNamesTheJobOfItsStatement(String command, String statement) throws IOException {
        CliProcess.Launcher launcher = createLauncher();
        String script = launcher.writeScript("CREATE TABLE IF NOT EXISTS t (id INT);\n" + statement);

        CliProcess.Result textResult = InProcessCli.runCommand(launcher, command, script);
        CliProcess.Result jsonResult = InProcessCli.runCommand(launcher, command, script, "--log-format=json");

        assertThat(textResult.exitCode()).isEqualTo(2);
        assertThat(textResult.stderr()).contains("Error: Job orders: Line 2: ");
        assertThat(jsonResult.stderr().lines().toList().getLast()).contains("\"job\":\"orders\",\"event\":\"error\"");
    }

    @Test
    void unknownFormatListsTheValidOnes() throws IOException {
        CliProcess.Result result = runScript("--log-format", "xml");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("--log-format", "text", "json");
    }

    @Test
    void directWriteToStandardErrorBecomesEntriesOfTheCurrentJob() {
        var log = new StringWriter();
        var output = new ConsoleOutput(new PrintWriter(new StringWriter()), new PrintWriter(log), true, LogFormat.JSON);
        var stream = new PrintStream(new LoggingOutputStream(output), true, UTF_8);

        output.setStatusLine("status");
        JobLogContext.runForJob("j\"1", () -> stream.print("é\u001B\u007F\nsecond\n"));

        assertThat(listValues(log.toString(), "job")).containsExactly("j\"1", "j\"1");
        assertThat(listValues(log.toString(), "message")).containsExactly("é\u001B\u007F", "second");
        assertThat(log.toString()).matches("[ -~\n]*");
    }

    @Test
    void continuationLineNamesItsJobExceptOnATerminal() {
        var entry = new LogEntry(Instant.EPOCH, System.Logger.Level.INFO, "j", "warning", "first\nsecond");

        assertThat(LogFormat.TEXT.formatEntry(entry, false))
                .isEqualTo("1970-01-01T00:00:00Z j: first\n1970-01-01T00:00:00Z j: second");
        assertThat(LogFormat.TEXT.formatEntry(entry, true)).isEqualTo("j: first\nsecond");
    }

    private CliProcess.Result runScript(String... flags) throws IOException {
        Path file = Files.writeString(directory.resolve("rows.csv"), "1\nx\n");
        CliProcess.Launcher launcher = createLauncher();
        String script = launcher.writeScript(
                "CREATE TABLE t (id BIGINT); CREATE ROUTINE LOAD orders ON t FROM STREAM (TYPE = 'FILE', 'path' = '%s')"
                        .formatted(file));
        return InProcessCli.runCommand(
                launcher,
                Stream.concat(Stream.of("run", script, "--until-caught-up"), Stream.of(flags))
                        .toArray(String[]::new));
    }

    private CliProcess.Launcher createLauncher() {
        return new CliProcess.Launcher(directory, "jdbc:sqlite:" + directory.resolve("target.db"));
    }

    private static List<String> listValues(String log, String name) {
        return log.lines()
                .map(line -> JsonMapper.shared().readTree(line).get(name).asString())
                .toList();
    }
}
