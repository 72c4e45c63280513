package io.millrace.benchmarks.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/// The format and charset of the rows in messages and files.
public enum MessageEncoding {
    CSV,
    /// CSV in the GBK charset.
    GBK,
    JSON,
    /// JSON without the keys that a row of [TableSchema#DEFAULTS] can omit.
    SPARSE_JSON,
    /// JSON as Kafka Connect's `JsonConverter` writes it for flat rows: dates and local timestamps are numbers, and a
    /// nested object is a string.
    CONNECT_JSON,
    /// Supported only for [TableSchema#EVENTS].
    AVRO,
    /// Like [#CONNECT_JSON], in Avro. Supported only for [TableSchema#EVENTS].
    CONNECT_AVRO,
    /// Supported only for [TableSchema#EVENTS].
    PROTOBUF;

    public Charset getCharset() {
        return this == GBK ? Charset.forName("GBK") : UTF_8;
    }

    /// Returns the name of Millrace's format, which is also the registry's schema type.
    public String getFormatType() {
        return switch (this) {
            case CSV, GBK -> "CSV";
            case JSON, SPARSE_JSON, CONNECT_JSON -> "JSON";
            case AVRO, CONNECT_AVRO -> "AVRO";
            case PROTOBUF -> name();
        };
    }

    /// Returns the options of Millrace's format. Only a format with schemas calls `registryUrl`.
    public Map<String, String> getFormatOptions(Supplier<String> registryUrl) {
        return switch (this) {
            case CSV, GBK -> getCsvOptions();
            case JSON, SPARSE_JSON, CONNECT_JSON -> Map.of();
            case AVRO, CONNECT_AVRO, PROTOBUF -> Map.of("schema_registry_url", registryUrl.get());
        };
    }

    /// Returns the options for CSV according to RFC 4180.
    public Map<String, String> getCsvOptions() {
        return Map.of(
                "FIELD_DELIMITER", ",",
                "FIELD_OPTIONALLY_ENCLOSED_BY", "\"",
                "ESCAPE", "",
                "EMPTY_FIELD_AS_NULL", "TRUE",
                "ENCODING", getCharset().name());
    }

    /// Returns the text of the writer schema, if the format has one.
    public Optional<String> findSchemaText() {
        return switch (this) {
            case AVRO -> Optional.of(readResource("event.avsc"));
            case CONNECT_AVRO -> Optional.of(readResource("event-connect.avsc"));
            case PROTOBUF -> Optional.of(readResource("event.proto"));
            default -> Optional.empty();
        };
    }

    /// Returns the prefix of a message in Confluent's framing, or no bytes if the format has no schema.
    public byte[] createPrefix(int schemaId) {
        return switch (this) {
            case AVRO, CONNECT_AVRO ->
                ByteBuffer.allocate(5).putInt(1, schemaId).array();
            // The last byte selects the schema's first message type.
            case PROTOBUF -> ByteBuffer.allocate(6).putInt(1, schemaId).array();
            default -> new byte[0];
        };
    }

    /// Returns the row `id`, without a prefix or line terminator.
    public byte[] encodeRow(TableSchema schema, long id) {
        return switch (this) {
            case CSV, GBK -> schema.formatCsvRow(id).getBytes(getCharset());
            case JSON, SPARSE_JSON, CONNECT_JSON -> JsonEncoder.encodeRow(this, schema, id);
            case AVRO -> AvroEncoder.encodeEvent(EventGenerator.generateValues(id));
            case CONNECT_AVRO -> AvroEncoder.encodeFlatEvent(EventGenerator.generateValues(id));
            case PROTOBUF -> ProtobufEncoder.encodeEvent(EventGenerator.generateValues(id));
        };
    }

    private static String readResource(String name) {
        try {
            return Resources.toString(Resources.getResource(MessageEncoding.class, name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
