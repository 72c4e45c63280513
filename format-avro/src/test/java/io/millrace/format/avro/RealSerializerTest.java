package io.millrace.format.avro;

import static io.millrace.format.avro.AvroFixture.decodeRows;
import static io.millrace.format.avro.AvroFixture.formatRecord;
import static io.millrace.format.avro.AvroFixture.toJson;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.ApicurioSandbox;
import io.millrace.sandbox.ApicurioSerializers;
import io.millrace.sandbox.ConfluentSerializers;
import io.millrace.sandbox.ConfluentSerializers.Destination;
import io.millrace.testkit.RecordingFields.Row;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/// Decodes the messages of Confluent's serializer and of Apicurio's converter, with a real Apicurio Registry.
final class RealSerializerTest {
    private static final String CHANGE_EVENT = toJson("""
            {'schema': {'type': 'struct', 'name': 'shop.Envelope', 'fields': [
              {'field': 'after', 'type': 'struct', 'name': 'shop.Value', 'optional': true, 'fields': [
                {'field': 'total', 'type': 'bytes', 'name': 'org.apache.kafka.connect.data.Decimal', 'parameters': {'scale': '2'}},
                {'field': 'day', 'type': 'int32', 'name': 'io.debezium.time.Date', 'optional': true, 'default': 0},
                {'field': 'created', 'type': 'int64', 'name': 'io.debezium.time.MicroTimestamp', 'optional': true},
                {'field': 'ratio', 'type': 'struct', 'name': 'io.debezium.data.VariableScaleDecimal', 'fields': [
                  {'field': 'scale', 'type': 'int32'}, {'field': 'value', 'type': 'bytes'}]}]}]},
             'payload': {'after': {'total': '+y4=', 'day': 19727, 'created': 1500000, 'ratio': {'scale': 5, 'value': 'BMsv'}}}}""");
    private static final Map<String, String> CONFLUENT_FRAMING = Map.of(
            "apicurio.registry.headers.enabled", "false",
            "apicurio.registry.as-confluent", "true",
            "apicurio.registry.use-id", "contentId");

    @Test
    void decodesOrderAndChangeEvent() {
        try (var serializers = new ConfluentSerializers();
                var converter = new ApicurioSerializers();
                var registry = ApicurioSandbox.start()) {
            Avro avro = Avro.fromRegistry(registry.getUrl()).option("schema_id_type", "content_id");
            byte[] order = serializers
                    .serializeAvro(
                            Destination.ofValues(registry.getUrl(), "orders"),
                            toJson(formatRecord(
                                    "shop.Order", "id", "'long'", "tags", "{'type':'array','items':'string'}")),
                            toJson("{'id':-3,'tags':['東京']}"))
                    .bytes();
            byte[] change = converter
                    .convertToAvro(registry, "changes", false, CHANGE_EVENT, CONFLUENT_FRAMING)
                    .bytes();

            assertThat(decodeRows(avro, List.of("id", "tags"), order))
                    .containsExactly(Row.of("long -3", "text [\"東京\"]"));
            assertThat(decodeRows(avro.root("$.after"), List.of("total", "day", "created", "ratio"), change))
                    .containsExactly(Row.of(
                            "decimal -12.34", "date 2024-01-05", "timestamp 1970-01-01 00:00:01.5", "decimal 3.14159"));
        }
    }
}
