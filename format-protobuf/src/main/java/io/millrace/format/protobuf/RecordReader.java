package io.millrace.format.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.RecordType;
import io.millrace.schema.value.ValueWriter;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads a message as a record of its fields, and skips those that the writer does not need.
class RecordReader extends TypeReader {
    private @Nullable RecordType recordType;

    RecordReader(Descriptor type, ReaderRegistry readers) {
        super(type, readers);
    }

    @Override
    final void read(WireMessage message, ValueWriter out) {
        FieldReader[] fieldReaders = getFieldReaders();
        if (recordType == null) {
            recordType = createRecordType();
        }
        RecordType record = recordType;
        out.beginRecord(record);
        for (int fieldIndex = 0; fieldIndex < fieldReaders.length; fieldIndex++) {
            ValueWriter value = out.beginField(record.getField(fieldIndex));
            if (value != null) {
                readField(fieldReaders[fieldIndex], message, value);
            }
        }
        out.endObject();
    }

    void readField(FieldReader reader, WireMessage message, ValueWriter out) {
        reader.read(message, out);
    }

    Type getFieldType(FieldReader reader) {
        return reader.getColumnType();
    }

    private RowSchema.Field describeField(FieldReader reader) {
        String name = reader.field.getName();
        return new RowSchema.Field(name, getFieldType(reader), reader.isNullIfUnset())
                .withItem(reader.findItemType()
                        .map(itemType -> new RowSchema.Field(name, itemType, false))
                        .orElse(null));
    }

    private RecordType createRecordType() {
        return new RecordType(new RowSchema(
                type.getFullName(),
                Stream.of(getFieldReaders()).map(this::describeField).toList()));
    }
}
