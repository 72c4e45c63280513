package io.millrace.format.json;

import static io.millrace.format.json.Formats.createFormat;
import static io.millrace.format.json.Formats.decodeAndReplay;
import static io.millrace.format.json.Formats.toJsonBytes;
import static io.millrace.sandbox.StubSchemaRegistry.addPrefix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.Settings;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser;
import io.millrace.api.format.MessageContext;
import io.millrace.sandbox.ConfluentSerializers;
import io.millrace.sandbox.SerializedMessage;
import io.millrace.sandbox.StubSchemaRegistry;
import io.millrace.testkit.MemoryInput;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests messages with schema registry framing.
final class FramingTest {
    private static final String DATE =
            "{'type':'integer','title':'org.apache.kafka.connect.data.Date','connect.type':'int32'}";

    /// As Connect's `JsonSchemaConverter` writes it.
    private static final String SCHEMA = """
            {'type':'object','title':'Row','properties':{
              'day':{'connect.index':1,'oneOf':[{'type':'null'},%s]},
              'id':{'type':'integer','connect.index':0,'connect.type':'int64'}}}
            """.formatted(DATE).replace('\'', '"');

    private static final byte[] PAYLOAD = toJsonBytes("{'id':1,'day':19727}");
    private static final List<String> NAMES = List.of("id", "day");
    private static final Row TYPED_ROW = Row.of("text 1", "date 2024-01-05");
    private static final Row PLAIN_ROW = Row.of("text 1", "text 19727");

    @AutoClose
    private final StubSchemaRegistry registry = StubSchemaRegistry.start();

    private final Format format =
            createFormat(Json.objects().schemaRegistry(registry.getUrl()).settings());

    private record Headers(Map<String, byte[]> values) implements MessageContext {
        @Override
        public String getTopic() {
            return "t";
        }

        @Override
        public ByteBuffer findHeader(String name) {
            return values.containsKey(name) ? ByteBuffer.wrap(values.get(name)) : null;
        }
    }

    @Test
    void framedMessagesGetTheTypesOfTheirSchemaAndOthersArePlain() {
        int id = registry.register("JSON", SCHEMA);
        int arrayId = registry.register("JSON", "{\"type\":\"array\",\"items\":%s}".formatted(SCHEMA));
        byte[] array = toJsonBytes("[{'id':1,'day':19727},{'id':2,'day':null}]");

        assertThat(decodeAndReplay(
                        format, NAMES, MessageContext.NONE, addPrefix(id, PAYLOAD), PAYLOAD, addPrefix(arrayId, array)))
                .containsExactly(TYPED_ROW, PLAIN_ROW, TYPED_ROW, Row.of("text 2", null));
        assertThat(registry.listRequests()).hasSize(2);
    }

    @Test
    void headerOfConfluentsSerializerSelectsTheSchema() {
        SerializedMessage message;
        try (var serializers = new ConfluentSerializers()) {
            message = serializers.serializeJson(
                    ConfluentSerializers.Destination.ofGuidValues("t"), SCHEMA, "{\"id\":1,\"day\":19727}");
        }
        var headers = new Headers(message.headers());
        ByteBuffer guid = headers.findHeader("__value_schema_id");
        registry.assignGuid(registry.register("JSON", SCHEMA), new UUID(guid.getLong(1), guid.getLong(9)));

        assertThat(decodeAndReplay(format, NAMES, headers, message.bytes())).containsExactly(TYPED_ROW);
        var warnings = new ArrayList<String>();
        Format plainFormat = JsonPlugin.FACTORY.create(new Context("test", Settings.NONE, warnings::add));
        assertThat(decodeAndReplay(plainFormat, NAMES, MessageContext.NONE, message.bytes()))
                .containsExactly(PLAIN_ROW);
        assertThat(warnings).isEmpty();
        assertThat(decodeAndReplay(plainFormat, NAMES, headers, message.bytes()))
                .containsExactly(PLAIN_ROW);
        assertThat(warnings).singleElement().asString().contains("encrypts", "schema_registry_url");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'type':'number','title':'org.apache.kafka.connect.data.Decimal','connect.type':'bytes','connect.parameters':{'scale':'2'}} | '+y4=' | decimal -12.34
            {'type':'string','connect.type':'bytes'}                         | 'AP8=' | bytes \\x00ff
            {'type':['null','integer'],'title':'io.debezium.time.Date'}      | 0      | date 1970-01-01
            {'$ref':'#/$defs/a~1b'}                                          | 0      | date 1970-01-01
            {'$ref':'other.json#/definitions/day'}                           | 0      | date 1970-01-01
            {'type':'object','connect.type':'map','additionalProperties':DATE} | {'a':0} | text {"a":"1970-01-01"}
            {'type':'array','items':{'anyOf':[DATE,{'type':'null'}]}}        | [0]    | text ["1970-01-01"]
            {'oneOf':[DATE,{'type':'number'}]}                               | 0      | text 0
            {'$ref':'#'}                                                     | {'v':1} | text {"v":1}
            {'$ref':'unregistered.json'}                                     | 0      | text 0
            true                                                             | 0      | text 0
            """)
    void valueGetsTheTypeOfItsProperty(String property, String value, String expected) {
        int otherId = registerSchema("{'definitions':{'day':{'$ref':'#/definitions/date'},'date':DATE}}");
        int id = registerSchema(
                "{'$defs':{'a/b':DATE},'properties':{'v':%s}}".formatted(property),
                new StubSchemaRegistry.Reference("other.json", otherId));

        assertThat(decodeAndReplay(
                        format,
                        List.of("v"),
                        MessageContext.NONE,
                        addPrefix(id, toJsonBytes("{'v':%s}".formatted(value)))))
                .containsExactly(Row.of(expected));
    }

    @Test
    void fieldsOfTheSchemaAreInTheOrderOfTheirConnectIndex() {
        byte[] message = addPrefix(registry.register("JSON", SCHEMA), PAYLOAD);
        Decoder decoder = format.open(new RecordingFields(NAMES));

        decoder.decode(message, 0, message.length);

        assertThat(decoder.getSchema().orElseThrow().fields())
                .map(field -> field.name() + " " + field.isNullable())
                .containsExactly("id false", "day true");
    }

    @Test
    void framedKeyIsAnObjectOrASingleValue() {
        byte[] objectKey = addPrefix(registry.register("JSON", SCHEMA), PAYLOAD);
        byte[] scalarKey = addPrefix(registerSchema("DATE"), toJsonBytes("19727"));

        assertThat(Formats.decodeKey(format, NAMES, MessageContext.NONE, objectKey))
                .containsExactly(TYPED_ROW);
        assertThat(Formats.decodeKey(format, List.of("day"), MessageContext.NONE, scalarKey))
                .containsExactly(Row.of("date 2024-01-05"));
    }

    @Test
    void unusableFrameIsOneInvalidRow() {
        int id = registry.register("JSON", SCHEMA);
        registry.setResponse("/schemas/ids/50", StubSchemaRegistry.Response.of(200, """
                {"schemaType":"JSON","schema":"{}","ruleSet":{"domainRules":[{"name":"r","kind":"TRANSFORM","type":"ENCRYPT","mode":"WRITEREAD"}]}}
                """));

        assertThat(decodeAndReplay(
                        format,
                        NAMES,
                        MessageContext.NONE,
                        addPrefix(99, PAYLOAD),
                        addPrefix(50, PAYLOAD),
                        addPrefix(registry.register("AVRO", "\"long\""), PAYLOAD),
                        addPrefix(registry.register("JSON", "{"), PAYLOAD),
                        addPrefix(id, new byte[0]),
                        addPrefix(id, toJsonBytes("{'id':")),
                        new byte[] {0, 0}))
                .map(row -> ((RecordingFields.InvalidRow) row).reason())
                .zipSatisfy(
                        List.of(
                                "no schema with",
                                "encrypt",
                                "'AVRO'",
                                "schema is not valid JSON",
                                "no value",
                                "document is not valid JSON",
                                "truncated"),
                        (reason, expected) -> assertThat(reason).contains(expected));
    }

    @Test
    void outageEmitsNoRow() {
        byte[] message = addPrefix(registry.register("JSON", SCHEMA), PAYLOAD);
        var recorded = new RecordingFields(NAMES);
        registry.setFailure(StubSchemaRegistry.Response.of(503, ""));

        assertThatThrownBy(() -> format.open(recorded).decode(message, 0, message.length))
                .isInstanceOf(OutageException.class);
        assertThat(recorded.getRows()).isEmpty();
    }

    @Test
    void wrongLoginFailsTheConnectionCheck() {
        registry.requireAuthorization("Bearer abc");

        assertThatThrownBy(format::checkConnection).isInstanceOf(InvalidJobException.class);
    }

    @Test
    void withoutARegistryAPrefixIsInvalidBecauseItsSchemaMayDeclareEncryption() {
        Format plainFormat = createFormat(Settings.NONE);
        byte[] withLongId = ByteBuffer.allocate(9 + PAYLOAD.length)
                .put((byte) 0)
                .putLong('{')
                .put(PAYLOAD)
                .array();

        assertThat(decodeAndReplay(
                        plainFormat,
                        NAMES,
                        MessageContext.NONE,
                        addPrefix('\n', PAYLOAD),
                        addPrefix(0, PAYLOAD),
                        withLongId))
                .hasSize(3)
                .allSatisfy(row -> assertThat(row).asString().contains("schema_registry_url"));
        assertThat(plainFormat.renderAsJson(withLongId, null, MessageContext.NONE, false))
                .contains("{\"id\":1,\"day\":19727}");
    }

    @Test
    void withoutARegistryAFramedKeyIsInvalid() {
        // Avro encodes the long 25 as the character 2.
        assertThat(Formats.decodeKey(
                        createFormat(Settings.NONE), List.of("id"), MessageContext.NONE, addPrefix(77, new byte[] {'2'
                        })))
                .singleElement()
                .asString()
                .contains("schema id 77", "schema_registry_url");
    }

    @Test
    void detectorRecognizesFramedJson() {
        var detector = (Guesser) createFormat(Settings.NONE);
        registerSchema("{}");
        registerSchema("{}");
        byte[] messages = toJsonBytes("\0\0\0\0\1{'id':1,'day':2}\n\0\0\0\0\2{'note':1}");

        assertThatThrownBy(() -> detector.guess(MemoryInput.ofMessages(messages), List.of(), Settings.NONE))
                .hasMessageContaining("schema_registry_url");
        assertThat(((Guesser) format)
                        .guess(MemoryInput.ofMessages(messages), List.of(), Settings.NONE)
                        .orElseThrow()
                        .columns())
                .containsExactly("id", "day", "note");
        assertThat(detector.guess(MemoryInput.ofMessages(addPrefix(1, new byte[] {2, 4})), List.of(), Settings.NONE))
                .isEmpty();
    }

    private int registerSchema(String schema, StubSchemaRegistry.Reference... references) {
        return registry.register("JSON", schema.replace("DATE", DATE).replace('\'', '"'), references);
    }
}
