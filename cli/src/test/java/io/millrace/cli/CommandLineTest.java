package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class CommandLineTest {
    private static final String CREATE_TABLE = "CREATE TABLE IF NOT EXISTS t (id INT, name TEXT);\n";

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    CliProcess.Launcher launcher;

    @BeforeEach
    void setUp() {
        fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory));
        launcher = new CliProcess.Launcher(directory, fixture.url);
    }

    @Test
    void demoPrintsStatementAndResult() throws IOException {
        CliProcess.Result result = launcher.run("demo");

        assertThat(result.exitCode()).isZero();
        assertThat(result.stdout()).contains("CREATE ROUTINE LOAD", "196,000 loaded, 4,000 filtered", "杭州");
        assertThat(result.stderr())
                .as("a library's complaint about an excluded dependency")
                .doesNotContain("ERROR");
    }

    @Test
    void bashCompletesCommandsAndOptions() throws IOException {
        String script = launcher.writeScript(
                InProcessCli.runCommand(launcher, "completion").stdout() + """
                COMP_WORDS=(millrace infer --bro) COMP_CWORD=2 COMP_LINE='millrace infer --bro'
                _complete_millrace 2>/dev/null
                echo "${COMPREPLY[@]}"
                """);

        Process bash = new ProcessBuilder("bash", script).start();

        assertThat(bash.getInputStream()).asString(UTF_8).isEqualTo("--brokers\n");
    }

    @Test
    void subcommandHelpHasItsOwnExamples() throws IOException {
        assertThat(InProcessCli.runCommand(launcher, "check", "--help").stdout())
                .contains("Examples:\n  millrace check ")
                .doesNotContain("millrace demo");
    }

    @Test
    void oceanBaseExampleRunsWithSaslAndNeverPrintsPassword() throws IOException {
        try (KafkaSandbox kafka = KafkaSandbox.startSecured()) {
            kafka.createTopic("test-topic", 3);
            kafka.send("test-topic", 0, " 1 , ann ", "0,out");
            kafka.send("test-topic", 2, "2,bob\n3,cy\n");
            fixture.execute("CREATE SCHEMA test_db; CREATE TABLE test_db.test_tbl1 (id INT, name VARCHAR(3))");
            String script = launcher.writeScript(formatOceanBaseExample(kafka));

            CliProcess.Result first = launcher.run("run", script, "--until-caught-up");
            kafka.send("test-topic", 1, "4,di");
            CliProcess.Result withEmptyHome = launcher.withEmptyHome().run("run", script, "--until-caught-up");
            CliProcess.Result showResult = launcher.run("sql", "-e", """
                    SHOW ROUTINE LOAD; SHOW CREATE ROUTINE LOAD FOR load_job_0; SELECT * FROM millrace_jobs""");

            assertThat(fixture.queryRows("SELECT * FROM test_db.test_tbl1 ORDER BY id"))
                    .containsExactly("1|ann", "2|bob", "3|cy", "4|di");
            assertThat(withEmptyHome.stderr()).contains("exists already", "keeps its progress");
            assertThat(showResult.stdout()).contains("\"sasl.password\":\"******\"", "\"1\":0");
            String databasePassword = fixture.url.replaceFirst(".*password=", "");
            assertThat(List.of(first, withEmptyHome, showResult)).allSatisfy(result -> {
                assertThat(result.exitCode()).isZero();
                assertThat(result.stdout() + result.stderr()).doesNotContain(KafkaSandbox.PASSWORD, databasePassword);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "TERM"})
    void signalCommitsAndExitsWithZero(String signal) throws IOException {
        TestTopic topic = TestTopic.of(1);
        topic.sendNumberedRows(0, 1000);
        try (CliProcess process = launcher.start(
                "run", launcher.writeScript(CREATE_TABLE + "CREATE ROUTINE LOAD j ON t" + topic.formatFromClause()))) {
            process.awaitStderr("j: loading");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isEqualTo(1000));

            process.sendSignal(signal);

            CliProcess.Result result = process.awaitExit();
            assertThat(result.exitCode()).isZero();
            assertThat(result.stdout()).startsWith("j: interrupted.").contains("1,000 loaded");
            assertThat(result.stderr()).doesNotContain("\033");
            assertThat(fixture.getMillrace().getJobRecord("j").lease()).isNull();
        }
    }

    @Test
    void invalidRowExitsWithOneAndIsEscapedForTerminal() throws IOException {
        TestTopic topic = TestTopic.of(1);
        topic.send(0, "1,a", "\033[2J,b");

        CliProcess.Result result = InProcessCli.runCommand(
                launcher,
                "run",
                launcher.writeScript(CREATE_TABLE + "CREATE ROUTINE LOAD j ON t" + topic.formatFromClause()));

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr()).contains(topic.name() + "-0 offset 1, line 1, column id: '\\x1B[2J'", "SKIP ERROR");
        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @Test
    void syntaxErrorExitsWithTwoBeforeAnyStatementRuns() throws IOException {
        CliProcess.Result result = InProcessCli.runCommand(
                launcher, "run", launcher.writeScript(CREATE_TABLE + "CREATE ROUTINE LOAD j ON t FORM STREAM ()"));

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("Line 2, column 28", "^");
        assertThat(fixture.queryRows("SELECT to_regclass('t')")).containsExactly("NULL");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                   | Usage: millrace
            run absent.sql                       | absent.sql does not exist
            run orders.csv                       | millrace load FILE
            load orders.csv --tabel t            | Did you mean --table?
            load orders.csv                      | For the options, run: millrace load --help
            sql --targt=jdbc:x://u:hunter2@h/d   | Did you mean --target?
            sql --target jdbc:x://u:hunter2@h/d  | jdbc:postgresql://host
            sql --target jdbc:x://u:hunter2@h/d  | --plugins DIR
            """)
    void invalidArgumentsExitWithTwo(String arguments, String expectedMessage) throws IOException {
        CliProcess.Result result = InProcessCli.runCommand(
                launcher,
                Splitter.on(' ').omitEmptyStrings().splitToStream(arguments).toArray(String[]::new));

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains(expectedMessage).doesNotContain("hunter2");
    }

    @Test
    void inaccessibleHomeDirectorySuggestsFlag() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));

        CliProcess.Result result = InProcessCli.runCommand(
                launcher.withEnvironmentVariable("MILLRACE_TARGET", ""),
                "sql",
                "--home",
                file + "/home",
                "-e",
                "SELECT 1");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr()).contains("--home DIR");
    }

    @Test
    void resultsGoToStdoutAndDefaultTargetIsInHomeDirectory() throws IOException {
        CliProcess.Result result = launcher.withEnvironmentVariable("MILLRACE_TARGET", "")
                .run("sql", "--json", "-e", "SELECT 'é' AS a, NULL AS b");

        assertThat(result.stdout()).isEqualTo("[{\"a\":\"\\u00E9\",\"b\":null}]\n");
        assertThat(result.stderr())
                .isEqualTo("Target: jdbc:sqlite:" + launcher.home().resolve("millrace.db") + "\n");
    }

    @Test
    void sqlCommandAuthenticatesWithTokenOfSharedHomeDirectory() throws IOException {
        try (CliProcess server = launcher.start("serve", "--port", "0")) {
            String url = server.awaitServerUrl();

            assertThat(url).startsWith("http://127.0.0.1:");
            assertThat(InProcessCli.runCommand(launcher, "sql", "--url", url, "-e", "SELECT 7 AS n\\G")
                            .stdout())
                    .contains("1. row", "n: 7");
            assertThat(InProcessCli.runCommand(
                                    launcher.withEnvironmentVariable("MILLRACE_TOKEN", "wrong"),
                                    "sql",
                                    "--url",
                                    url,
                                    "-e",
                                    "SELECT 7")
                            .exitCode())
                    .isEqualTo(2);
            assertThat(Files.getPosixFilePermissions(launcher.home().resolve("token")))
                    .allMatch(permission -> permission.name().startsWith("OWNER"));
        }
    }

    /// Returns the example of OceanBase's manual, with its prompt.
    static String formatOceanBaseExample(KafkaSandbox kafka) {
        return """
                obclient> CREATE ROUTINE LOAD load_job_0 ON test_db.test_tbl1
                    PARALLEL = 3
                    WHERE id > 0
                    FROM STREAM (
                        TYPE = 'KAFKA',
                        'bootstrap.servers' = '%s',
                        'security.protocol' = 'sasl_plaintext',
                        'sasl.mechanism' = 'PLAIN',
                        'sasl.username' = '%s',
                        'sasl.password' = '%s',
                        'kafka_topic' = 'test-topic',
                        'kafka_partitions' = '0,1,2',
                        'kafka_offsets' = '0,0,OFFSET_BEGINNING',
                        'max_batch_interval' = '3000000',
                        'max_batch_rows' = '200000',
                        'max_batch_size' = '104857600',
                        FORMAT = (
                            TYPE = 'CSV',
                            FIELD_DELIMITER = ',',
                            TRIM_SPACE = TRUE)
                        );
                """.formatted(
                kafka.getBootstrapServers(SecurityProtocol.SASL_PLAINTEXT), KafkaSandbox.USER, KafkaSandbox.PASSWORD);
    }
}
