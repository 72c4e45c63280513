package io.millrace.format.protobuf;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TimestampProto;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Format;
import io.millrace.api.source.MessageMetadata;
import io.millrace.sandbox.ApicurioSandbox;
import io.millrace.sandbox.ApicurioSerializers;
import io.millrace.sandbox.SerializedMessage;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/// Decodes the messages of Apicurio's Protobuf serializer, with a real Apicurio Registry.
@ParameterizedClass
@EnumSource(RealSerializerTest.Framing.class)
final class RealSerializerTest {
    enum Framing {
        GLOBAL_ID_HEADER("content_id", "true", "globalId", "false"),
        CONTENT_ID_HEADER("global_id", "true", "contentId", "false"),
        LONG_GLOBAL_ID_PREFIX("global_id", "false", "globalId", "false"),
        LONG_CONTENT_ID_PREFIX("content_id", "false", "contentId", "false"),
        CONFLUENT_PREFIX("content_id", "false", "contentId", "true");

        /// The job's `schema_id_type`. It does not apply to a header, which names its sequence.
        private final String idType;

        @SuppressWarnings("ImmutableEnumChecker") // Map.of returns an immutable map.
        private final Map<String, String> serializerSettings;

        Framing(String idType, String usesHeaders, String useId, String asConfluent) {
            this.idType = idType;
            serializerSettings = Map.of(
                    "apicurio.registry.headers.enabled", usesHeaders,
                    "apicurio.registry.use-id", useId,
                    "apicurio.registry.as-confluent", asConfluent,
                    // The serializer's validation rejects a nested type.
                    "apicurio.registry.serde.validation-enabled", "false");
        }
    }

    private static final byte[] DESCRIPTOR_SET = FileDescriptorSet.newBuilder()
            .addFile(TimestampProto.getDescriptor().toProto())
            .addFile(ProtoTextParser.parse("common/money.proto", """
                    syntax = "proto3";
                    package common;
                    message Money { int64 cents = 1; }
                    """))
            .addFile(ProtoTextParser.parse("order.proto", """
                    syntax = "proto3";
                    package shop;
                    import "common/money.proto";
                    import "google/protobuf/timestamp.proto";
                    message Refund { string id = 1; }
                    message Order {
                      enum State { NEW = 0; PAID = 1; }
                      message Item { fixed32 id = 1; }
                      sint64 id = 1;
                      .common.Money total = 2;
                      .google.protobuf.Timestamp created = 3;
                      State state = 4;
                      map<string, int32> counts = 5;
                      optional string note = 6;
                      repeated Item items = 7;
                    }
                    message Key { int32 id = 1; }
                    """))
            .build()
            .toByteArray();

    @AutoClose
    private static final ApicurioSerializers SERIALIZERS = new ApicurioSerializers();

    @AutoClose
    private static final ApicurioSandbox REGISTRY = ApicurioSandbox.start();

    @Parameter
    Framing framing;

    @Test
    void decodesValueWithImportedTypes() {
        String order = """
                id: -3 total { cents: 5 } created { seconds: 1 } state: PAID counts { key: 'a' value: 2 } items { id: 7 }""";

        assertThat(decodeMessage(false, "Order", order, "id", "total", "created", "state", "counts", "note", "items"))
                .isEqualTo(Row.of(
                        "-3", "{\"cents\":5}", "1970-01-01 00:00:01+00:00", "PAID", "{\"a\":2}", null, "[{\"id\":7}]"));
    }

    @Test
    void decodesValueOfNestedType() {
        assertThat(decodeMessage(false, "Order.Item", "id: 7", "id")).isEqualTo(Row.of("7"));
    }

    @Test
    void decodesKey() {
        assertThat(decodeMessage(true, "Key", "id: 9", "id")).isEqualTo(Row.of("9"));
    }

    private Row decodeMessage(boolean isKey, String messageType, String text, String... names) {
        SerializedMessage message = SERIALIZERS.serializeProtobuf(
                REGISTRY, framing.name(), isKey, DESCRIPTOR_SET, messageType, text, framing.serializerSettings);
        var headers = new HashMap<String, ByteBuffer>();
        message.headers().forEach((name, value) -> headers.put(name, ByteBuffer.wrap(value)));
        var fields = new RecordingFields(List.of(names));
        try (Format format = SchemaFixture.createFormat(Protobuf.fromRegistry(REGISTRY.getUrl())
                        .option("schema_id_type", framing.idType)
                        .settings());
                Decoder decoder = isKey ? format.openKeys(fields) : format.open(fields)) {
            decoder.decode(
                    message.bytes(),
                    0,
                    message.bytes().length,
                    new MessageMetadata(null, null, null, null, null, headers, false));
        }
        assertThat(fields.getRows()).hasSize(1);
        return fields.getRows().getFirst();
    }
}
