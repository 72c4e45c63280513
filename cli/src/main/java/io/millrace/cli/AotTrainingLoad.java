package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.StubSchemaRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/// A script that loads a CSV, a JSON, an Avro, a Protobuf and a change event from Kafka. One message of each is
/// sufficient, because the ahead-of-time cache stores the classes that a load uses, and no method profiles.
final class AotTrainingLoad {
    private static final String CSV_EVENT = "1|1970-01-01 00:00:01|CLICK|[]|{}";
    private static final String JSON_EVENT = """
            {"id": 1, "created": "1970-01-01T00:00:01Z", "kind": "CLICK", "tags": ["a"], "device": {"os": "b"}}""";
    private static final String AVRO_SCHEMA = """
            {"type": "record", "name": "Event", "fields": [
              {"name": "id", "type": ["null", "long"], "default": null},
              {"name": "created", "type": {"type": "long", "logicalType": "timestamp-millis"}},
              {"name": "kind", "type": {"type": "enum", "name": "Kind", "symbols": ["VIEW", "CLICK"]}},
              {"name": "tags", "type": {"type": "array", "items": "string"}},
              {"name": "device", "type": {"type": "record", "name": "Device", "fields": [{"name": "os", "type": "string"}]}}]}
            """;
    private static final String PROTOBUF_SCHEMA = """
            syntax = "proto3";
            import "google/protobuf/timestamp.proto";
            message Event {
              optional int64 id = 1;
              google.protobuf.Timestamp created = 2;
              Kind kind = 3;
              repeated string tags = 4;
              Device device = 5;
            }
            enum Kind { VIEW = 0; CLICK = 1; }
            message Device { string os = 1; }
            """;

    private static final String CHANGE_EVENT = """
            {"schema": {"type": "struct", "fields": [{"field": "after", "type": "struct", "fields": [
                {"field": "id", "type": "int64"}]}]},
             "payload": {"op": "c", "after": {"id": 1}, "source": {"name": "shop", "table": "events", "file": "binlog.1"}}}""";

    /// The values of [#JSON_EVENT] in hexadecimal, with one literal for each field.
    private static final String AVRO_EVENT = "0202" + "d00f" + "02" + "02026100" + "0262";
    /// As [#AVRO_EVENT], after the index of the message type.
    private static final String PROTOBUF_EVENT = "00" + "0801" + "12020801" + "1801" + "220161" + "2a030a0162";

    private final KafkaSandbox kafka;
    private final StubSchemaRegistry registry;

    AotTrainingLoad(KafkaSandbox kafka, StubSchemaRegistry registry) {
        this.kafka = kafka;
        this.registry = registry;
    }

    /// Starts the servers, prints the path of a script in the directory `arguments[0]`, and runs until its input ends.
    static void main(String[] arguments) throws IOException {
        try (KafkaSandbox kafka = KafkaSandbox.start();
                StubSchemaRegistry registry = StubSchemaRegistry.start()) {
            Path script = new AotTrainingLoad(kafka, registry).prepareScript(Path.of(arguments[0]));
            System.out.writeBytes((script + "\n").getBytes(UTF_8));
            System.out.flush();
            System.in.transferTo(OutputStream.nullOutputStream());
        }
        System.exit(0);
    }

    /// Sends the events, and writes the script that loads them into the table `events` to `directory`.
    Path prepareScript(Path directory) throws IOException {
        return Files.writeString(
                directory.resolve("events.sql"),
                "CREATE TABLE events (id BIGINT, created TIMESTAMP, kind TEXT, tags JSON, device JSON);\n"
                        + prepareJob("CSV", ", FIELD_DELIMITER = '|'", CSV_EVENT.getBytes(UTF_8))
                        + prepareJob("JSON", "", JSON_EVENT.getBytes(UTF_8))
                        + prepareJob("JSON", ", ENVELOPE = 'DEBEZIUM'", CHANGE_EVENT.getBytes(UTF_8))
                        + prepareRegistryJob("AVRO", AVRO_SCHEMA, AVRO_EVENT)
                        + prepareRegistryJob("PROTOBUF", PROTOBUF_SCHEMA, PROTOBUF_EVENT));
    }

    private String prepareRegistryJob(String format, String schema, String hexPayload) {
        return prepareJob(
                format,
                ", schema_registry_url = '%s'".formatted(registry.getUrl()),
                StubSchemaRegistry.addPrefix(
                        registry.register(format, schema), HexFormat.of().parseHex(hexPayload)));
    }

    /// Sends `message` to a new topic, and returns the statement that creates its job.
    private String prepareJob(String format, String formatOptions, byte[] message) {
        String topic = kafka.newTopic(1);
        try (Producer<byte[], byte[]> producer = kafka.createProducer()) {
            var _ = producer.send(new ProducerRecord<>(topic, message));
        }
        return """
                CREATE ROUTINE LOAD `%s` ON events FROM STREAM (
                    'bootstrap.servers' = '%s', 'kafka_topic' = '%s', 'kafka_offsets' = 'OFFSET_BEGINNING',
                    FORMAT = (TYPE = '%s'%s));
                """.formatted(topic, kafka.getBootstrapServers(), topic, format, formatOptions);
    }
}
