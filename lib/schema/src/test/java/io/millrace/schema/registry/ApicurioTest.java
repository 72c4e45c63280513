package io.millrace.schema.registry;

import static io.millrace.schema.registry.Registries.createRegistry;
import static io.millrace.schema.registry.Registries.fetchText;
import static io.millrace.schema.registry.Registries.parseHex;
import static io.millrace.schema.registry.Registries.resolveMessage;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.json.JsonValue;
import io.millrace.sandbox.ApicurioSandbox;
import io.millrace.sandbox.ApicurioSerializers;
import io.millrace.sandbox.ConfluentSerializers;
import io.millrace.sandbox.ConfluentSerializers.Destination;
import io.millrace.sandbox.SerializedMessage;
import io.millrace.sandbox.StubSchemaRegistry;
import io.millrace.schema.value.InvalidMessageException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/// Resolves the messages of real serializers in a real Apicurio Registry.
final class ApicurioTest {
    private static final ConfluentSerializers SERIALIZERS = new ConfluentSerializers();
    private static final ApicurioSandbox APICURIO = ApicurioSandbox.start();

    /// `message A {} message B { message C { int32 id = 1; } }` in `a.proto`.
    private static final byte[] DESCRIPTOR_SET = parseHex(
            "0a2c 0a07612e70726f746f 22030a0141 22140a0142 1a0f0a0143 120a0a026964180120012805 620670726f746f33");

    @BeforeAll
    static void registerFirstSchema() throws Exception {
        registerSchema("initial", formatRecord("Initial", "\"int\""), "");
    }

    @AfterAll
    static void stopProcesses() {
        SERIALIZERS.close();
        APICURIO.close();
    }

    @Test
    void resolvesConfluentAvro() {
        SerializedMessage message = SERIALIZERS.serializeAvro(
                Destination.ofValues(APICURIO.getUrl(), "avro"), formatRecord("Order", "\"int\""), "{\"id\":1}");

        Registries.Resolved resolved = resolveMessage(createContentIdRegistry(), SchemaType.AVRO, message);

        assertThat(resolved.schema().text()).contains("\"Order\"");
        assertThat(resolved.payload()).isEqualTo("02");
    }

    @Test
    void resolvesConfluentProtobufWithMessageIndexes() {
        SerializedMessage message = SERIALIZERS.serializeProtobuf(
                Destination.ofValues(APICURIO.getUrl(), "protobuf"), DESCRIPTOR_SET, "B.C", "{\"id\":7}");

        Registries.Resolved resolved = resolveMessage(createContentIdRegistry(), SchemaType.PROTOBUF, message);

        assertThat(resolved.schema().messageIndexes()).containsExactly(1, 0);
        assertThat(resolved.payload()).isEqualTo("0807");
    }

    @Test
    void refusesJsonSchemaInAvroJob() {
        SerializedMessage message = SERIALIZERS.serializeJson(
                Destination.ofValues(APICURIO.getUrl(), "json"),
                "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"type\":\"object\"}",
                "{}");

        assertThat(resolveMessage(createContentIdRegistry(), SchemaType.JSON, message)
                        .payload())
                .isEqualTo("7b7d");
        assertThatThrownBy(() -> resolveMessage(createContentIdRegistry(), SchemaType.AVRO, message))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("has the type 'JSON', but the job's format is AVRO");
    }

    /// Apicurio 2 has no GUIDs.
    @Test
    void resolvesConfluentGuidHeaderInStub() {
        SerializedMessage message =
                SERIALIZERS.serializeProtobuf(Destination.ofGuidValues("guid"), DESCRIPTOR_SET, "B.C", "{\"id\":7}");
        ByteBuffer header = ByteBuffer.wrap(requireNonNull(message.headers().get("__value_schema_id")));
        try (var stub = StubSchemaRegistry.start()) {
            stub.assignGuid(stub.register("PROTOBUF", "text"), new UUID(header.getLong(1), header.getLong(9)));

            assertThat(resolveMessage(createRegistry(stub.getUrl()), SchemaType.PROTOBUF, message))
                    .isEqualTo(new Registries.Resolved(
                            WriterSchema.of("text").withMessageType(List.of(1, 0), null), "0807"));
        }
    }

    @Test
    void resolvesEachFramingOfApicurioConverter() {
        String json = """
                {"schema": {"type": "struct", "name": "Row", "fields": [{"field": "id", "type": "int32"}]}, "payload": {"id": 1}}""";
        record Case(Map<String, String> settings, String idType) {}
        String headers = "apicurio.registry.headers.enabled";
        String useId = "apicurio.registry.use-id";
        try (var converter = new ApicurioSerializers()) {
            for (Case framing : List.of(
                    // A header names its sequence, so the option does not apply to it.
                    new Case(Map.of(), "content_id"),
                    new Case(Map.of(useId, "contentId"), "global_id"),
                    new Case(Map.of(headers, "false"), "global_id"),
                    new Case(
                            Map.of(headers, "false", "apicurio.registry.as-confluent", "true", useId, "contentId"),
                            "content_id"))) {
                SerializedMessage message = converter.convertToAvro(
                        APICURIO, "connect-" + framing.settings().hashCode(), false, json, framing.settings());

                Registries.Resolved resolved = resolveMessage(
                        createRegistry(APICURIO.getUrl(), "schema_id_type", framing.idType()),
                        SchemaType.AVRO,
                        message);

                assertThat(resolved.schema().text()).as("%s", framing).contains("\"connect.name\":\"Row\"");
                assertThat(resolved.payload()).as("%s", framing).isEqualTo("02");
            }
        }
    }

    @Test
    void resolvesTransitiveReferencesThroughBothApis() throws Exception {
        registerSchema("shop.country", formatRecord("Country", "\"string\""), "");
        registerSchema(
                "shop/address", formatRecord("Address", "\"Country\""), formatReference("Country", "shop.country"));
        int id = registerSchema(
                "customer", formatRecord("Customer", "\"Address\""), formatReference("Address", "shop/address"));
        var schemaId = new SchemaId(SchemaId.Sequence.PREFIX, Integer.toString(id));

        WriterSchema schema = createContentIdRegistry().getSchema(schemaId, SchemaType.AVRO);

        assertThat(schema.references().keySet()).containsExactly("Country", "Address");
        try (var connection = new RegistryConnection(
                RegistryUrl.parseList(APICURIO.getUrl()).getFirst(),
                io.millrace.api.Settings.NONE,
                Duration.ofMinutes(1))) {
            assertThat(new ConfluentApi(connection).fetchSchema(schemaId))
                    .contains(new RegisteredSchema("AVRO", schema));
        }
    }

    @Test
    void needsNoOptionIfSequencesAgreeAboutId() {
        assertThat(fetchText(createRegistry(APICURIO.getUrl()), 1)).contains("Initial");
    }

    @Test
    void pausesIfSequencesDisagreeAboutId() throws Exception {
        // The same content under two subjects has one contentId and two globalIds, so the sequences diverge.
        registerSchema("first", formatRecord("Shared", "\"int\""), "");
        registerSchema("second", formatRecord("Shared", "\"int\""), "");
        int id = registerSchema("third", formatRecord("Third", "\"int\""), "");

        assertThatThrownBy(() -> fetchText(createRegistry(APICURIO.getUrl()), id))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("schema_id_type = 'content_id'");
        assertThat(fetchText(createContentIdRegistry(), id)).contains("Third");
    }

    @Test
    void distinguishesUnknownIdFromWrongBasePath() {
        assertThatNoException().isThrownBy(createRegistry(APICURIO.getUrl())::checkConnection);
        assertThatThrownBy(() -> fetchText(createRegistry(APICURIO.getUrl()), 999_999))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("has no schema with id 999999");
        for (String url : List.of(
                APICURIO.getNativeUrl(),
                APICURIO.getUrl().replace("/apis/ccompat/v6", ""),
                APICURIO.getUrl().replace("v6", "v8"))) {
            assertThatThrownBy(createRegistry(url)::checkConnection)
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContaining("/apis/ccompat/");
            assertThatThrownBy(() -> fetchText(createRegistry(url), 1)).isInstanceOf(InvalidJobException.class);
        }
    }

    private static SchemaRegistry createContentIdRegistry() {
        return createRegistry(APICURIO.getUrl(), "schema_id_type", "content_id");
    }

    private static String formatRecord(String name, String idType) {
        return "{\"type\":\"record\",\"name\":\"%s\",\"fields\":[{\"name\":\"id\",\"type\":%s}]}"
                .formatted(name, idType);
    }

    private static String formatReference(String name, String subject) {
        return "{\"name\":\"%s\",\"subject\":\"%s\",\"version\":1}".formatted(name, subject);
    }

    private static int registerSchema(String subject, String schema, String references)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(
                        "%s/subjects/%s/versions".formatted(APICURIO.getUrl(), RegistryUrl.encodeSegment(subject))))
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"schema\":%s,\"references\":[%s]}"
                        .formatted(JsonValue.Scalar.ofString(schema).json(), references)))
                .build();
        try (var client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
            return Integer.parseInt(response.body().replaceAll("\\D", ""));
        }
    }
}
