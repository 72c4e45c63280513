package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.MySqlClients;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ServeMySqlTest {
    private static final String TOKEN = "api-token";
    private static final String READ_TOKEN = "read-token";

    @TempDir
    Path directory;

    @Test
    void oceanBaseExampleRunsFromTheShell() throws IOException {
        try (KafkaSandbox kafka = KafkaSandbox.startSecured();
                var fixture = new MillraceFixture(TestDatabase.POSTGRES.createDatabase(directory));
                CliProcess server = new CliProcess.Launcher(
                                directory,
                                directory.resolve("home"),
                                fixture.url,
                                Map.of("MILLRACE_TOKEN", TOKEN, "MILLRACE_READ_TOKEN", READ_TOKEN))
                        .start("serve", "--port=0", "--mysql-port=0")) {
            kafka.createTopic("test-topic", 3);
            kafka.send("test-topic", 0, " 1 , ann ", "0,out");
            int port = Integer.parseInt(server.awaitStderr("Listening on")
                    .replaceFirst("(?s).*MySQL clients connect to 127\\.0\\.0\\.1:(\\d+).*", "$1"));
            var reader = new MySqlClients(port, READ_TOKEN);

            MySqlClients.Result created = new MySqlClients(port, TOKEN)
                    .runShell("CREATE SCHEMA test_db; CREATE TABLE test_db.test_tbl1 (id INT, name VARCHAR(3));\n"
                            + CommandLineTest.formatOceanBaseExample(kafka).replace("obclient> ", ""));

            assertThat(created.exitCode()).as(created.output()).isZero();
            MillraceFixture.waitUntilAsserted(() -> assertThat(reader.runShell("SHOW ROUTINE LOAD FOR load_job_0\\G")
                            .output())
                    .contains("State: RUNNING", "\"loadedRows\":1", "TotalLag: 0")
                    .doesNotContain(KafkaSandbox.PASSWORD));
            assertThat(fixture.queryRows("SELECT * FROM test_db.test_tbl1")).containsExactly("1|ann");
            assertThat(reader.runShell("STOP ROUTINE LOAD FOR load_job_0").output())
                    .contains("ERROR 1227 (42000)");
            server.sendSignal("TERM");
            CliProcess.Result result = server.awaitExit();
            assertThat(result.exitCode()).isZero();
            assertThat(result.stderr()).doesNotContain(KafkaSandbox.PASSWORD, TOKEN);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "--mysql-tls-cert=cert.pem, require --mysql-port",
        "--mysql-port=65536, from 0 to 65535",
        "--mysql-port=0 --mysql-tls-key=key.pem, requires --mysql-tls-cert",
        "--mysql-port=0 --mysql-tls-cert=missing.pem, Cannot read the PEM file missing.pem"
    })
    void invalidOptionsAreRejected(String arguments, String expectedMessage) {
        MySqlOptionsMixin options =
                picocli.CommandLine.populateCommand(new MySqlOptionsMixin(), arguments.split(" ", -1));

        assertThatThrownBy(() -> options.createOptions("127.0.0.1")).hasMessageContaining(expectedMessage);
    }
}
