package io.millrace.format.avro;

import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.RecordType;
import io.millrace.schema.value.ValueWriter;
import java.util.List;
import java.util.SequencedMap;

/// Reads a record. Its fields are set after it is created, because they may refer to it.
final class RecordReader extends ValueReader {
    private RecordType recordType;
    private ValueReader[] fieldReaders = {};
    private int zeroSizedFieldCount;
    private boolean isZeroSized;

    RecordReader(String name) {
        super(ColumnTypes.JSON);
        recordType = new RecordType(new RowSchema(name, List.of()));
    }

    void setFields(SequencedMap<String, ValueReader> readersByName) {
        List<RowSchema.Field> fields = readersByName.entrySet().stream()
                .map(field -> field.getValue().describeField(field.getKey()))
                .toList();
        recordType = new RecordType(new RowSchema(recordType.getSchema().name(), fields));
        fieldReaders = readersByName.values().toArray(ValueReader[]::new);
        zeroSizedFieldCount = (int)
                readersByName.values().stream().filter(ValueReader::isZeroSized).count();
        isZeroSized = zeroSizedFieldCount == fieldReaders.length;
    }

    @Override
    public void read(BinaryInput in, ValueWriter out) {
        enterRecord(in);
        RecordType type = recordType;
        ValueReader[] readers = fieldReaders;
        out.beginRecord(type);
        for (int index = 0; index < readers.length; index++) {
            ValueWriter fieldWriter = out.beginField(type.getField(index));
            if (fieldWriter == null) {
                readers[index].skip(in);
            } else {
                readers[index].read(in, fieldWriter);
            }
        }
        out.endObject();
        in.exitNested();
    }

    @Override
    void skip(BinaryInput in) {
        enterRecord(in);
        for (ValueReader reader : fieldReaders) {
            reader.skip(in);
        }
        in.exitNested();
    }

    @Override
    boolean isZeroSized() {
        return isZeroSized;
    }

    /// Records of zero-sized fields can expand exponentially without consuming a byte, so those fields are counted.
    private void enterRecord(BinaryInput in) {
        in.enterNested();
        if (zeroSizedFieldCount > 0) {
            in.countItems(zeroSizedFieldCount);
        }
    }
}
