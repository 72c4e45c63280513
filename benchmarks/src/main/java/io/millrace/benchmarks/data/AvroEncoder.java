package io.millrace.benchmarks.data;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/// Encodes events with Apache Avro's writer.
public final class AvroEncoder {
    public static final Schema SCHEMA =
            new Schema.Parser().parse(MessageEncoding.AVRO.findSchemaText().orElseThrow());

    private static final GenericDatumWriter<Object> WRITER = new GenericDatumWriter<>(SCHEMA);

    private static final Schema FLAT_SCHEMA = new Schema.Parser()
            .parse(MessageEncoding.CONNECT_AVRO.findSchemaText().orElseThrow());
    private static final GenericDatumWriter<Object> FLAT_WRITER = new GenericDatumWriter<>(FLAT_SCHEMA);

    private AvroEncoder() {}

    static byte[] encodeEvent(Map<String, Object> event) {
        return encodeRecord(WRITER, convertValue(event, SCHEMA));
    }

    static byte[] encodeFlatEvent(Map<String, Object> event) {
        return encodeRecord(FLAT_WRITER, convertValue(event, FLAT_SCHEMA));
    }

    private static byte[] encodeRecord(GenericDatumWriter<Object> writer, @Nullable Object record) {
        var bytes = new ByteArrayOutputStream(512);
        try {
            var encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            writer.write(record, encoder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /// Writes a container file with the encoded `events`.
    static void writeContainer(Iterator<byte[]> events, OutputStream out) throws IOException {
        try (var container = new DataFileWriter<>(WRITER).create(SCHEMA, out)) {
            while (events.hasNext()) {
                container.appendEncoded(ByteBuffer.wrap(events.next()));
            }
        }
    }

    private static @Nullable Object convertValue(@Nullable Object value, Schema declaredType) {
        Schema type = declaredType.isUnion() ? declaredType.getTypes().getLast() : declaredType;
        return switch (value) {
            case Map<?, ?> object when type.getType() == Schema.Type.STRING -> JsonEncoder.formatValue(object);
            case OffsetDateTime time
            when type.getType() == Schema.Type.STRING -> DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time);
            case Map<?, ?> object -> {
                var record = new GenericData.Record(type);
                for (Schema.Field field : type.getFields()) {
                    record.put(field.pos(), convertValue(object.get(field.name()), field.schema()));
                }
                yield record;
            }
            case List<?> array ->
                Lists.transform(array, element -> requireNonNull(convertValue(element, type.getElementType())));
            case UUID uuid -> uuid.toString();
            case OffsetDateTime time -> time.toInstant().toEpochMilli();
            case BigDecimal decimal -> ByteBuffer.wrap(decimal.unscaledValue().toByteArray());
            case String symbol when type.getType() == Schema.Type.ENUM -> new GenericData.EnumSymbol(type, symbol);
            case null, default -> value;
        };
    }
}
