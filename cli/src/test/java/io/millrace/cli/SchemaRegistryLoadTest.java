package io.millrace.cli;

import static io.millrace.fixtures.MillraceFixture.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.StructProto;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TimestampProto;
import io.millrace.core.job.Job;
import io.millrace.fixtures.CliProcess;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestTopic;
import io.millrace.format.avro.Avro;
import io.millrace.format.protobuf.Protobuf;
import io.millrace.sandbox.ApicurioSandbox;
import io.millrace.sandbox.ConfluentSerializers;
import io.millrace.sandbox.ConfluentSerializers.Destination;
import io.millrace.sandbox.PostgresSandbox;
import io.millrace.sandbox.SerializedMessage;
import io.millrace.sandbox.StubSchemaRegistry;
import io.millrace.source.kafka.Kafka;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Loads framed messages from Kafka into PostgreSQL. The registry is Apicurio, or a stub for logins, GUIDs and outages.
@SuppressWarnings("NullAway.Init")
final class SchemaRegistryLoadTest {
    private static final String ROW = """
            {"type": "record", "name": "Row", "fields": [{"name": "id", "type": "int"}, {"name": "name", "type": "string"}]}""";
    private static final String PROTO_FILE = """
            name: 'order.proto' package: 'shop' syntax: 'proto3'
            dependency: ['google/protobuf/struct.proto', 'google/protobuf/timestamp.proto']
            message_type { name: 'Refund' }
            message_type {
              name: 'Order'
              field { name: 'id' number: 1 type: TYPE_UINT64 }
              field { name: 'created' number: 2 type: TYPE_MESSAGE type_name: '.google.protobuf.Timestamp' }
              field { name: 'extra' number: 3 type: TYPE_MESSAGE type_name: '.google.protobuf.Struct' }
              field { name: 'tags' number: 4 label: LABEL_REPEATED type: TYPE_MESSAGE type_name: '.shop.Order.TagsEntry' }
              nested_type { name: 'TagsEntry' options { map_entry: true }
                field { name: 'key' number: 1 type: TYPE_STRING } field { name: 'value' number: 2 type: TYPE_BOOL } }
              nested_type { name: 'Key' field { name: 'id' number: 1 type: TYPE_SINT32 } }
            }
            """;
    private static final String LOGIN = "key:Canary-7391";

    @AutoClose
    private static final ConfluentSerializers SERIALIZERS = new ConfluentSerializers();

    @AutoClose
    private static final ApicurioSandbox APICURIO = ApicurioSandbox.start();

    @TempDir
    Path directory;

    @AutoClose
    private final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @AutoClose
    private final StubSchemaRegistry stub = StubSchemaRegistry.start();

    private final TestTopic topic = TestTopic.of(1);
    private final Destination destination = Destination.ofValues(APICURIO.getUrl(), topic.name());

    @Test
    void infersTheUnionOfAvroSchemas() throws IOException {
        send(SERIALIZERS.serializeAvro(destination, ROW, "{\"id\": 1, \"name\": \"2024-01-05\"}"));
        send(SERIALIZERS.serializeAvro(
                destination, """
                {"type": "record", "name": "Row", "fields": [{"name": "id", "type": "double"}, {"name": "name", "type": "string"},
                 {"name": "data", "type": "bytes", "default": ""}, {"name": "Count", "type": ["null", "long"], "default": null}]}""", "{\"id\": 2.5, \"name\": \"2024-01-06\", \"data\": \"\\u00ff\", \"Count\": null}"));

        assertThat(runInfer(2).stderr()).contains("schema registry wire format", "add --schema-registry-url URL");
        assertThat(loadInferredScript("--schema-registry-url", APICURIO.getUrl(), "--schema-id-type", "content_id"))
                .contains(
                        "\"id\" DOUBLE PRECISION NOT NULL,",
                        "\"name\" TEXT NOT NULL,",
                        "\"data\" BYTEA,",
                        "\"count\" BIGINT)",
                        "'AVRO'");
        assertThat(fixture.queryRows("SELECT id, name, data::text FROM t ORDER BY id"))
                .containsExactly("1|2024-01-05|NULL", "2.5|2024-01-06|\\xff");
    }

    @Test
    void infersTopLevelAndNestedProtobufTypes() throws IOException {
        byte[] descriptorSet = FileDescriptorSet.newBuilder()
                .addFile(StructProto.getDescriptor().toProto())
                .addFile(TimestampProto.getDescriptor().toProto())
                .addFile(TextFormat.parse(PROTO_FILE, FileDescriptorProto.class))
                .build()
                .toByteArray();
        send(SERIALIZERS.serializeProtobuf(destination, descriptorSet, "shop.Order", """
                {"id": "18446744073709551615", "created": "2024-01-05T10:00:00.5Z",
                 "extra": {"sizes": [1, null]}, "tags": {"new": true}}"""));
        send(SERIALIZERS.serializeProtobuf(destination, descriptorSet, "shop.Order.Key", "{\"id\": -3}"));

        assertThat(loadInferredScript("--schema-registry-url", APICURIO.getUrl(), "--schema-id-type", "content_id"))
                .contains("\"id\" NUMERIC NOT NULL", "\"extra\" JSONB", "'PROTOBUF'");
        assertThat(fixture.queryRows("SELECT id, (created AT TIME ZONE 'UTC')::text, extra, tags FROM t ORDER BY id"))
                .containsExactly(
                        "-3|NULL|NULL|NULL",
                        "18446744073709551615|2024-01-05 10:00:00.5|{\"sizes\": [1, null]}|{\"new\": true}");
    }

    @Test
    void loadsProtobufWithReferencesAndDeletesByItsKey() throws IOException {
        byte[] descriptorSet = FileDescriptorSet.newBuilder()
                .addFile(TextFormat.parse("""
                        name: 'money.proto' package: 'common' syntax: 'proto3'
                        message_type { name: 'Money' field { name: 'cents' number: 1 type: TYPE_INT32 } }
                        """, FileDescriptorProto.class))
                .addFile(TextFormat.parse("""
                        name: 'invoice.proto' package: 'billing' syntax: 'proto3' dependency: 'money.proto'
                        message_type {
                          name: 'Invoice'
                          field { name: 'id' number: 1 type: TYPE_INT32 }
                          field { name: 'total' number: 2 type: TYPE_MESSAGE type_name: '.common.Money' }
                        }
                        message_type { name: 'Key' field { name: 'id' number: 1 type: TYPE_INT32 } }
                        """, FileDescriptorProto.class))
                .build()
                .toByteArray();
        for (String invoice : List.of("{\"id\": 1, \"total\": {\"cents\": 5}}", "{\"id\": 2}")) {
            send(SERIALIZERS.serializeProtobuf(destination, descriptorSet, "billing.Invoice", invoice));
        }
        SerializedMessage key = SERIALIZERS.serializeProtobuf(
                Destination.ofKeys(APICURIO.getUrl(), topic.name()), descriptorSet, "billing.Key", "{\"id\": 2}");
        send(key.bytes(), null, key.headers());
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, total JSONB)");

        fixture.getMillrace()
                .create(createJobBuilder()
                        .format(Protobuf.fromRegistry(APICURIO.getUrl()).option("schema_id_type", "content_id"))
                        .property("tombstones", "delete")
                        .build());

        assertThat(fixture.load().loaded()).isEqualTo(3);
        assertThat(fixture.selectRows()).containsExactly("1|{\"cents\": 5}");
    }

    @Test
    void infersFramedJsonAndConnectWrappers() throws IOException {
        send(SERIALIZERS.serializeJson(destination, """
                {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"id": {"type": "integer"}}}""", "{\"id\": 1}"));
        assertThat(runInfer(2).stderr()).contains("add --schema-registry-url URL");
        assertThat(runInfer(0, "--schema-registry-url", APICURIO.getUrl(), "--schema-id-type", "content_id")
                        .stdout())
                .contains("'JSON'", "\"id\" BIGINT");

        Path file = Files.writeString(directory.resolve("rows.json"), """
                {"schema": {"type": "struct", "fields": [{"field": "day", "type": "int32", "optional": false, "name": "org.apache.kafka.connect.data.Date"}, \
                {"field": "n", "type": "int64", "optional": true}]}, "payload": {"day": 1, "n": null}}
                """);
        assertThat(runCommand(0, "infer", file.toString()).stdout())
                .contains("\"day\" DATE NOT NULL,", "\"n\" BIGINT)");
        assertThat(runCommand(0, "infer", file.toString(), "--jsonpaths", "$.n").stdout())
                .contains("\"n\" BIGINT)");
    }

    @Test
    void infersTheDeclaredTypesOfPaths() throws IOException {
        int schemaId = stub.register("AVRO", """
                {"type": "record", "name": "Row", "fields": [{"name": "buyer", "type": {"type": "record", "name": "Buyer", "fields": [
                  {"name": "code", "type": "string"}, {"name": "score", "type": ["null", "long"]},
                  {"name": "sizes", "type": {"type": "array", "items": "double"}}]}}]}""");
        send(StubSchemaRegistry.addPrefix(schemaId, "\10true\0\0".getBytes(UTF_8)));

        assertThat(loadInferredScript(
                        "--schema-registry-url",
                        stub.getUrl(),
                        "--jsonpaths",
                        "[\"$.buyer.code\", \"$.buyer.score\", \"$.buyer.sizes[0]\"]"))
                .contains("\"code\" TEXT,", "\"score\" BIGINT,", " DOUBLE PRECISION)");
    }

    @Test
    void infersTheDeclaredTypesWithinRepeatedFieldsAndMaps() throws IOException {
        Path file = Files.writeString(
                directory.resolve("row.proto"),
                "syntax = 'proto3'; message Row { repeated string codes = 1; map<string, bool> flags = 2; message Size { int32 widthMm = 1; } Size size = 3; }");
        send("\12\4true\32\2\10\7".getBytes(UTF_8));

        assertThat(loadInferredScript(
                        "--schema-file", file.toString(), "--jsonpaths", "[\"$.codes[0]\", \"$.flags.paid\"]"))
                .contains("\"c1\" TEXT,", "\"paid\" BOOLEAN)");
        assertThat(runInfer(0, "--schema-file", file.toString(), "--flatten").stdout())
                .contains("\"codes\" JSONB,", "\"flags\" JSONB,", "\"size_width_mm\" BIGINT)");
    }

    @Test
    void infersJsonForTheValueOfAny() throws IOException {
        Path file = Files.writeString(
                directory.resolve("row.proto"),
                "syntax = 'proto3'; import 'google/protobuf/any.proto'; message Row { int32 id = 1; google.protobuf.Any detail = 2; }");
        send("\22\12\12\4/Row\22\2\10\7".getBytes(UTF_8));

        assertThat(loadInferredScript("--schema-file", file.toString(), "--json-root", "$.detail"))
                .contains("\"value\" JSONB");
        assertThat(fixture.queryRows("SELECT value->>'id' FROM t")).containsExactly("7");
    }

    @Test
    void infersFromSchemaFileAndJavaBuilderReadsIt() throws IOException {
        Path file = Files.writeString(
                directory.resolve("row.proto"),
                "syntax = \"proto3\"; message Row { int32 id = 1; optional float ratio = 2; }");
        send(new byte[] {8, 7});

        assertThat(loadInferredScript("--schema-file", file.toString()))
                .contains("\"id\" BIGINT NOT NULL,", "\"ratio\" DOUBLE PRECISION)");
        fixture.getMillrace()
                .create(createJobBuilder().format(Protobuf.fromSchemaFile(file)).build());
        fixture.load();
        assertThat(fixture.selectRows()).containsExactly("7|NULL", "7|NULL");
    }

    @Test
    void inferPrintsNoLogin() throws IOException {
        String url = requireLogin();
        send(encodeRow(stub.register("AVRO", ROW), 1));

        assertThat(runInfer(2, "--schema-registry-url", url).stderr())
                .contains("would contain the secret")
                .doesNotContain("Canary");
        assertThat(runInfer(2, "--schema-registry-url", stub.getUrl()).stderr()).contains("add --schema-registry-user");
        Path secret = Files.writeString(directory.resolve("url"), url);
        assertThat(loadInferredScript("--schema-registry-url", "${file:%s}".formatted(secret)))
                .doesNotContain("Canary");
        assertThat(fixture.selectRows()).containsExactly("1|a");
    }

    @Test
    void starRocksStatementKeepsItsLoginSecret() {
        String url = requireLogin();
        int schemaId = stub.register("AVRO", ROW);
        send(encodeRow(schemaId, 1));
        fixture.execute("CREATE TABLE t (n INT CHECK (n <> 2), label TEXT)");
        fixture.execute(formatCreate(
                "COLUMNS (label, n)",
                ", \"jsonpaths\" = \"[\\\"$.name\\\", \\\"$.id\\\"]\", \"max_error_number\" = \"5\"",
                url));
        fixture.load();
        String shown = requireNonNull(fixture.execute("SHOW CREATE ROUTINE LOAD FOR j")
                .rows()
                .getFirst()
                .getLast());

        assertThat(List.of(
                                shown,
                                fixture.showJob(),
                                fixture.queryRows("SELECT j::text FROM millrace_jobs j"),
                                fixture.events)
                        .toString())
                .doesNotContain("Canary");
        assertThatThrownBy(() -> fixture.execute(formatCreate("COLUMNS (,,", "", url)))
                .hasMessageNotContaining("Canary");
        fixture.execute(shown.replace("******", url));
        send(encodeRow(schemaId, 2));
        fixture.load();
        assertThat(listRejectedRows()).containsExactly("{\"id\":2,\"name\":\"a\"}");

        try (var other = StubSchemaRegistry.start()) {
            fixture.execute("""
                    PAUSE ROUTINE LOAD FOR j;
                    ALTER ROUTINE LOAD FOR j FROM KAFKA ("confluent.schema.registry.url" = "%s");
                    RESUME ROUTINE LOAD FOR j""".formatted(other.getUrl()));
            stub.setFailure(StubSchemaRegistry.Response.of(403, ""));
            send(encodeRow(other.register("AVRO", ROW), 3));
            fixture.load();
        }
        assertThat(fixture.selectRows()).containsExactly("1|a", "3|a");
    }

    @Test
    void rejectsAreShownAsJsonOrHexadecimal() throws IOException {
        int schemaId = stub.register("AVRO", ROW);
        send(encodeRow(schemaId, 2), encodeRow(99, 3), StubSchemaRegistry.addPrefix(schemaId, new byte[] {2}));
        fixture.execute("CREATE TABLE t (id INT CHECK (id <> 2), name TEXT)");
        String script = createLauncher().writeScript(formatCreate("WHERE id <> 2", "", stub.getUrl()));
        assertThat(runCommand(1, "check", script).stdout())
                .contains("{\"id\":2,\"name\":\"a\"}", "\\x0000000063060261", "\\x000000000102");

        fixture.getMillrace()
                .create(createJobBuilder()
                        .format(Avro.fromRegistry(stub.getUrl()))
                        .build());
        assertThat(fixture.loadUntilFailure()).contains("the database rejected the row '{\"id\":2,\"name\":\"a\"}'");
        fixture.execute("ALTER ROUTINE LOAD FOR j PROPERTIES ('max_error_number' = '9'); RESUME ROUTINE LOAD FOR j");
        fixture.load();
        assertThat(listRejectedRows())
                .containsExactly("{\"id\":2,\"name\":\"a\"}", "\\x0000000063060261", "\\x000000000102");

        stub.setFailure(StubSchemaRegistry.Response.of(503, ""));
        int requestCount = stub.listRequests().size();
        assertThat(listRejectedRows()).containsExactly("\\x0000000001040261", "\\x0000000063060261", "\\x000000000102");
        assertThat(stub.listRequests()).hasSize(requestCount + 1);
    }

    @Test
    void replaysHeaderFramedMessagesAndTombstoneKeys() {
        SerializedMessage value = SERIALIZERS.serializeAvro(
                Destination.ofGuidValues("guid"), ROW, "{\"id\": 2, \"name\": \"<b>\\u001b\"}");
        ByteBuffer header = ByteBuffer.wrap(requireNonNull(value.headers().get("__value_schema_id")));
        int schemaId = stub.register("AVRO", ROW);
        stub.assignGuid(schemaId, new UUID(header.getLong(1), header.getLong(9)));
        send(value);
        send(new byte[] {2, 2, 'a'}, null, Map.of("__key_schema_id", header.array()));
        fixture.execute("""
                CREATE TABLE t (id INT PRIMARY KEY CONSTRAINT allowed CHECK (id <> 2), name TEXT);
                INSERT INTO t VALUES (1, 'a'); CREATE TABLE child (id INT REFERENCES t); INSERT INTO child VALUES (1)""");
        fixture.execute(formatCreate("", ", \"max_error_number\" = \"5\", \"tombstones\" = \"delete\"", stub.getUrl()));
        fixture.load();

        assertThat(listRejectedRows())
                .map(row -> row.replace("001B", "001b"))
                .containsExactly("{\"id\":2,\"name\":\"<b>\\u001b\"}", "{\"id\":1,\"name\":\"a\"}");
        fixture.execute(
                "DROP TABLE child; ALTER TABLE t DROP CONSTRAINT allowed; REPLAY ROUTINE LOAD ERRORS FOR j FORCE");
        assertThat(fixture.queryRows("SELECT id FROM t")).containsExactly("2");
        assertThat(listRejectedRows()).isEmpty();
    }

    @Test
    void registryOutageRejectsAndDuplicatesNothing() {
        int firstId = stub.register("AVRO", ROW);
        int secondId = stub.register("AVRO", ROW);
        send(IntStream.range(0, 60)
                .mapToObj(id -> encodeRow(id < 30 ? firstId : secondId, id))
                .toArray(byte[][]::new));
        fixture.execute("CREATE TABLE t (id INT, name TEXT)");
        fixture.execute(formatCreate("", ", \"max_error_number\" = \"100\"", stub.getUrl()));
        String path = "/schemas/ids/" + secondId;
        stub.setResponse(path, StubSchemaRegistry.Response.of(503, ""));

        var load = CompletableFuture.supplyAsync(fixture::load, Thread.ofVirtual()::start);
        waitUntilAsserted(() -> assertThat(stub.listRequests()).anyMatch(request -> request.startsWith(path)));
        stub.setResponse(
                path, StubSchemaRegistry.Response.of(200, "{\"schema\": \"%s\"}".formatted(ROW.replace("\"", "\\\""))));

        assertThat(load.orTimeout(1, TimeUnit.MINUTES).join().rejected()).isZero();
        assertThat(fixture.queryRows("SELECT count(*), count(DISTINCT id) FROM t"))
                .containsExactly("60|60");
    }

    private String requireLogin() {
        stub.requireAuthorization("Basic " + Base64.getEncoder().encodeToString(LOGIN.getBytes(UTF_8)));
        return stub.getUrl().replace("//", "//" + LOGIN + "@");
    }

    private String formatCreate(String clauses, String properties, String url) {
        return """
                CREATE ROUTINE LOAD j ON t %s PROPERTIES ("format" = "avro"%s)
                FROM KAFKA ("kafka_broker_list" = "%s", "confluent.schema.registry.url" = "%s", "kafka_topic" = "%s",
                    "property.kafka_default_offsets" = "OFFSET_BEGINNING")""".formatted(clauses, properties, topic.kafka().getBootstrapServers(), url, topic.name());
    }

    private Job.Builder createJobBuilder() {
        return Job.builder("j", "t")
                .source(Kafka.topic(topic.kafka().getBootstrapServers(), topic.name())
                        .fromBeginning());
    }

    private List<String> listRejectedRows() {
        var result = fixture.execute("SHOW ROUTINE LOAD ERRORS FOR j");
        return result.rows().stream()
                .map(row -> requireNonNull(row.get(result.columns().indexOf("Row"))))
                .toList();
    }

    /// Returns the script, which has created and loaded the table `t`.
    private String loadInferredScript(String... flags) throws IOException {
        String script = runInfer(0, flags).stdout();
        fixture.execute(script);
        runCommand(0, "check", createLauncher().writeScript(script));
        assertThat(fixture.getMillrace().catchUp("load_t").rejected()).isZero();
        return script;
    }

    private CliProcess.Result runInfer(int expectedExitCode, String... flags) {
        Stream<String> command = Stream.of(
                "infer", "--brokers", topic.kafka().getBootstrapServers(), "--topic", topic.name(), "--table", "t");
        return runCommand(
                expectedExitCode, Stream.concat(command, Stream.of(flags)).toArray(String[]::new));
    }

    private CliProcess.Result runCommand(int expectedExitCode, String... arguments) {
        CliProcess.Result result = InProcessCli.runCommand(createLauncher(), arguments);
        assertThat(result.exitCode()).as("%s", result).isEqualTo(expectedExitCode);
        return result;
    }

    private CliProcess.Launcher createLauncher() {
        return new CliProcess.Launcher(directory, fixture.url);
    }

    /// Encodes a [#ROW] with an `id` below 64 and the name `a`.
    private static byte[] encodeRow(int schemaId, int id) {
        return StubSchemaRegistry.addPrefix(schemaId, new byte[] {(byte) (2 * id), 2, 'a'});
    }

    private void send(byte[]... values) {
        try (Producer<byte[], byte[]> producer = topic.kafka().createProducer()) {
            for (byte[] value : values) {
                var _ = producer.send(new ProducerRecord<>(topic.name(), value));
            }
        }
    }

    private void send(SerializedMessage value) {
        send(null, value.bytes(), value.headers());
    }

    private void send(byte @Nullable [] key, byte @Nullable [] value, Map<String, byte[]> headers) {
        try (Producer<byte[], byte[]> producer = topic.kafka().createProducer()) {
            var message = new ProducerRecord<>(topic.name(), key, value);
            headers.forEach(message.headers()::add);
            var _ = producer.send(message);
        }
    }
}
