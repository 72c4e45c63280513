package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.StubSchemaRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// `infer`, `check` and `load` with change events.
@SuppressWarnings("NullAway.Init")
final class ChangeEventCommandTest {
    private static final String EVENT = """
            {"op":"c","after":{"id":1,"name":"ann"},"source":{"connector":"postgresql","schema":"public","table":"%s"}}""";

    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    /// The connector's topic prefix, which contains a dot.
    private final String prefix = "shop." + Long.toHexString(System.nanoTime());

    @BeforeEach
    void openTarget() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
    }

    @Test
    void inferredMirrorLoadsAllTopicsOfTheConnector() throws IOException {
        for (String table : List.of("customers", "orders")) {
            sendMessage(
                    table, "{\"id\":1}".getBytes(UTF_8), EVENT.formatted(table).getBytes(UTF_8));
        }

        CliProcess.Result result = inferTopic("orders");

        assertThat(result.stdout())
                .contains("'kafka_topic_pattern' = '%s[.].*'".formatted(prefix.replace(".", "[.]")))
                .doesNotContain("CREATE TABLE", " ON ");
        assertThat(result.stderr()).contains("change events of DEBEZIUM", "skipped.operations", "declare no types");
        String script = result.stdout().replace("PROPERTIES (", "PROPERTIES ('infer_column_types' = 'true',");
        assertThat(runCommand(0, "check", new CliProcess.Launcher(directory, fixture.url).writeScript(script))
                        .stdout()
                        .replaceAll(" +", " "))
                .containsSubsequence(
                        "2 tables",
                        "customers 1 0 0 0 REPLACE",
                        "orders 1 0 0 0 REPLACE",
                        "would run",
                        "CREATE TABLE",
                        "PRIMARY KEY",
                        "2 rows would be written",
                        "Table Location id name",
                        "offset 0 1 ann");
        assertThat(fixture.queryRows("SELECT name FROM sqlite_master")).isEmpty();
        fixture.execute(script);
        String job = "mirror_" + prefix.replace('.', '_');
        String definition = requireNonNull(
                fixture.showJob("SHOW CREATE ROUTINE LOAD FOR " + job).get("CreateStmt"));
        fixture.execute(definition.replaceFirst("CREATE", "CREATE OR REPLACE"));
        assertThat(fixture.showJob("SHOW CREATE ROUTINE LOAD FOR " + job)).containsEntry("CreateStmt", definition);
        assertThat(fixture.getMillrace().catchUp(job).loaded()).isEqualTo(2);
        assertThat(fixture.queryRows("SELECT * FROM customers UNION ALL SELECT * FROM orders"))
                .containsExactly("1|ann", "1|ann");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            AVRO     | 0263020274             | {"type":"record","name":"Envelope","fields":[{"name":"op","type":"string"},{"name":"after","type":{"type":"record","name":"Value","fields":[{"name":"id","type":"int"}]}},{"name":"source","type":{"type":"record","name":"Source","fields":[{"name":"table","type":"string"}]}}]}
            PROTOBUF | 000a0163120208011a030a0174 | syntax = "proto3"; message Envelope { string op = 1; Value after = 2; Source source = 3; } message Value { int32 id = 1; } message Source { string table = 1; }
            """)
    void binaryEventsAreRecognized(String format, String hexPayload, String schema) {
        try (var registry = StubSchemaRegistry.start()) {
            sendMessage(
                    "t",
                    null,
                    StubSchemaRegistry.addPrefix(
                            registry.register(format, schema), HexFormat.of().parseHex(hexPayload)));

            CliProcess.Result result = inferTopic("t", "--schema-registry-url", registry.getUrl());

            assertThat(result.stdout())
                    .contains(
                            "TYPE = '%s'".formatted(format),
                            "ENVELOPE = 'DEBEZIUM'",
                            "kafka_topic_pattern",
                            registry.getUrl());
            assertThat(result.stderr()).doesNotContain("declare no types");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DEBEZIUM | {"schema":{"type":"struct","fields":[{"field":"op","type":"string"},{"field":"after","type":"struct","fields":[{"field":"id","type":"int32"}]}]},"payload":{"op":"r","after":{"id":1}}}
            CANAL    | {"type":"INSERT","database":"d","table":"t","data":[{"id":"1"}],"pkNames":["id"],"mysqlType":{"id":"int"}}
            MAXWELL  | {"type":"insert","database":"d","table":"t","data":{"id":1}}
            """)
    void envelopeOfAFileIsRecognizedAndTableIsKept(String envelope, String event) throws IOException {
        String script =
                runCommand(0, "infer", writeFile(event), "--table", "copy").stdout();

        assertThat(script)
                .startsWith("CREATE ROUTINE LOAD `load_copy` ON `copy`")
                .contains("ENVELOPE = '%s'".formatted(envelope), "'create_tables' = 'true'", "'add_columns'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"op":"c","id":1}
            {"type":"insert","table":"t","data":"text"}
            {"type":"click","table":"t","data":{"id":1}}
            """)
    void rowThatResemblesAnEventIsARow(String row) throws IOException {
        assertThat(runCommand(0, "infer", writeFile(row)).stdout()).startsWith("CREATE TABLE");
    }

    @Test
    void jsonRootLoadsEachEventAsARow() throws IOException {
        assertThat(runCommand(0, "infer", writeFile(EVENT), "--json-root", "$").stdout())
                .startsWith("CREATE TABLE")
                .contains("\"after\"");
    }

    @Test
    void flattenedEventsMustBeDeclared() throws IOException {
        String file = writeFile("{\"id\":1,\"__deleted\":\"false\"}");

        assertThat(runCommand(0, "infer", file).stderr()).contains("add -o flattened=TRUE");
        assertThat(runCommand(0, "infer", file, "--table", "t", "-o", "flattened=TRUE")
                        .stdout())
                .contains("ENVELOPE = 'DEBEZIUM'", "flattened = 'TRUE'");
    }

    @Test
    void declaredEnvelopeMustMatchTheMessages() throws IOException {
        assertThat(runCommand(2, "infer", writeFile(EVENT), "-o", "envelope=canal")
                        .stderr())
                .contains("no row of ENVELOPE = 'CANAL'");
    }

    @Test
    void loadRefusesAnEnvelopeBeforeItCreatesATable() throws IOException {
        assertThat(runCommand(2, "load", writeFile(EVENT), "--table", "t", "--create", "-o", "envelope=debezium")
                        .stderr())
                .contains("does not apply change events");
        assertThat(fixture.queryRows("SELECT name FROM sqlite_master")).isEmpty();
    }

    private void sendMessage(String table, byte @Nullable [] key, byte[] value) {
        String topic = prefix + ".public." + table;
        KafkaSandbox.getShared().createTopic(topic, 1);
        try (Producer<byte[], byte[]> producer = KafkaSandbox.getShared().createProducer()) {
            var _ = producer.send(new ProducerRecord<>(topic, key, value));
        }
    }

    private CliProcess.Result inferTopic(String table, String... flags) {
        Stream<String> command = Stream.of(
                "infer",
                "--brokers",
                KafkaSandbox.getShared().getBootstrapServers(),
                "--topic",
                prefix + ".public." + table);
        return runCommand(0, Stream.concat(command, Stream.of(flags)).toArray(String[]::new));
    }

    private String writeFile(String line) throws IOException {
        return Files.writeString(directory.resolve("events.jsonl"), (line + "\n").repeat(2))
                .toString();
    }

    private CliProcess.Result runCommand(int expectedExitCode, String... arguments) {
        CliProcess.Result result = InProcessCli.runCommand(new CliProcess.Launcher(directory, fixture.url), arguments);
        assertThat(result.exitCode()).as("%s", result).isEqualTo(expectedExitCode);
        return result;
    }
}
