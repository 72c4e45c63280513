package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.runtime.CreateMode;
import io.millrace.fixtures.CliProcess;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/// No server listens at the addresses in these tests.
final class ConnectConfigCommandTest {
    private static final String TARGET = "jdbc:postgresql://127.0.0.1:1/shop?user=ann";
    private static final String CREATE =
            "CREATE ROUTINE LOAD j ON t FROM STREAM ('bootstrap.servers' = '127.0.0.1:1', 'kafka_topic' = 'orders')";

    @TempDir
    Path directory;

    @Test
    void printsOnlyTheConfigurationToStandardOutput() throws IOException {
        String script = "CREATE TABLE t (id INT);\n"
                + CREATE.replace("CREATE", "CREATE OR REPLACE")
                        .replace("ON t", "ON `t\n é` PROPERTIES ('parallel' = '3')");

        CliProcess.Result result = runCommand(script, TARGET, "--ledger-schema", "ops", "--name", "orders");

        Map<String, String> config = parseConfig(result);
        assertThat(config)
                .containsEntry("name", "orders")
                .containsEntry("tasks.max", "3")
                .containsEntry("topics", "orders")
                .containsEntry("target", TARGET)
                .containsEntry("target.ledger_schema", "ops")
                .doesNotContainKeys("topics.regex", "transforms");
        var create = (Statement.Create)
                Script.parse(config.get("statement")).entries().getFirst().statement();
        assertThat(create.createMode()).isEqualTo(CreateMode.REPLACE);
        assertThat(create.job().table().name()).isEqualTo("t\n é");
        assertThat(result.stderr()).contains("does not run the statement on line 1");
    }

    @Test
    void mirrorHasOneTaskAndRefreshesItsMetadata() throws IOException {
        String script = """
                CREATE ROUTINE LOAD m PROPERTIES ('parallel' = '3') FROM STREAM ('bootstrap.servers' = '127.0.0.1:1',
                    'kafka_topic_pattern' = 'shop[.].*', FORMAT = (TYPE = 'JSON', envelope = 'debezium'))""";

        assertThat(parseConfig(runCommand(script, TARGET)))
                .containsEntry("tasks.max", "1")
                .containsEntry("topics.regex", "shop[.].*")
                .containsEntry("consumer.override.metadata.max.age.ms", "10000")
                .doesNotContainKeys("topics", "name");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'ssl.key.password' = 'hunter2'                                                 | ${env:MILLRACE_J_SSL_KEY_PASSWORD}
            'ssl.key.password' = '${secret:hunter2}'                                       | ${env:MILLRACE_J_SSL_KEY_PASSWORD}
            'ssl.key.password' = '${file:/run/unread}'                                     | ${file:/run/unread}
            'sasl.jaas.config' = 'M required username="a" password="${env:UNSET}";'        | password="${env:UNSET}"
            'sasl.jaas.config' = 'M required username="${env:UNSET}" password="hunter2";'  | ${env:MILLRACE_J_SASL_JAAS_CONFIG}
            FORMAT = (TYPE = 'AVRO', schema_registry_url = 'http://a:hunter2@127.0.0.1:1') | ${env:MILLRACE_J_SCHEMA_REGISTRY_URL}
            """)
    void secretOfTheStatementIsAReference(String setting, String expectedReference) throws IOException {
        CliProcess.Result result = runCommand(CREATE.replace("'orders'", "'orders', " + setting), TARGET);

        assertThat(parseConfig(result).get("statement")).contains(expectedReference);
        assertThat(result.stdout() + result.stderr()).doesNotContain("hunter2");
        assertThat(result.stderr().contains("Set the environment variable"))
                .isEqualTo(expectedReference.contains("MILLRACE"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://127.0.0.1:1/shop?password=x           | ${env:MILLRACE_TARGET}
            jdbc:mysql://ann:hunter2@127.0.0.1:1/shop               | ${env:MILLRACE_TARGET}
            jdbc:oracle:thin:ann/hunter2@//127.0.0.1:1/shop         | ${env:MILLRACE_TARGET}
            jdbc:postgresql://127.0.0.1:1/shop?password=${env:SHOP} | jdbc:postgresql://127.0.0.1:1/shop?password=${env:SHOP}
            ${env:SHOP_URL}                                         | ${env:SHOP_URL}
            jdbc:oceanbase://127.0.0.1:1/shop                       | jdbc:oceanbase://127.0.0.1:1/shop
            """)
    void secretOfTheTargetIsAReference(String target, String expectedValue) throws IOException {
        assertThat(parseConfig(runCommand(CREATE, target))).containsEntry("target", expectedValue);
    }

    @Test
    void scriptWithSeveralJobsRequiresAName() throws IOException {
        String script = CREATE + ";" + CREATE.replace(" j ", " k ").replace("orders", "items");

        assertThat(runCommand(script, TARGET).stderr()).contains("'j', 'k'", "--job");
        assertThat(runCommand(script, TARGET, "--job", "items").stderr()).contains("no job 'items'", "j, k");
        assertThat(parseConfig(runCommand(script, TARGET, "--job", "k"))).containsEntry("topics", "items");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ON t                     | ON t PROPERTIES ('datasource' = 'other')    | no datasources
            ON t                     | ON t PROPERTIES ('max_error_number' = 'x')  | max_error_number
            'orders'                 | 'orders', 'kafka_ofsets' = '1'              | Did you mean
            'orders'                 | 'orders', FORMAT = (SKIP_HEADER = 'x')      | SKIP_HEADER
            CREATE ROUTINE LOAD j ON | CREATE TABLE                                | no CREATE ROUTINE LOAD
            """)
    void invalidScriptPrintsNoConfiguration(String original, String replacement, String expectedError)
            throws IOException {
        CliProcess.Result result = runCommand(CREATE.replace(original, replacement), TARGET);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stdout()).isEmpty();
        assertThat(result.stderr()).contains(expectedError);
    }

    @Test
    void listsWhatEachWorkerNeeds() throws IOException {
        String script = CREATE.replace("ON t", "ON t WHERE is_valid(upper(name))")
                .replace("'orders'", "'orders', 'ssl.key.password' = '${file:/run/unread}'");

        assertThat(runCommand(script, TARGET + "&password=${env:SHOP}").stderr())
                .contains("function 'is_valid'", "file '/run/unread'", "variable 'SHOP'")
                .doesNotContain("upper");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop", "postgres://ann:hunter2@127.0.0.1:1/shop"})
    void targetWithAnUnknownSchemeIsRejected(String target) throws IOException {
        CliProcess.Result result = runCommand(CREATE, target);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("must start with jdbc:").doesNotContain("hunter2");
    }

    @Test
    void targetIsRequired() throws IOException {
        assertThat(runCommand(CREATE, "").stderr()).contains("--target");
    }

    private CliProcess.Result runCommand(String script, String target, String... options) throws IOException {
        Path file = Files.writeString(directory.resolve("job.sql"), script);
        return InProcessCli.runCommand(
                new CliProcess.Launcher(directory, target),
                Stream.concat(Stream.of("connect-config", file.toString()), Stream.of(options))
                        .toArray(String[]::new));
    }

    private static Map<String, String> parseConfig(CliProcess.Result result) {
        assertThat(result.exitCode()).as(result.stderr()).isZero();
        return JsonMapper.shared().readValue(result.stdout(), new TypeReference<>() {});
    }
}
