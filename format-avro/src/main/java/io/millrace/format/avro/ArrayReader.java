package io.millrace.format.avro;

import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.ValueWriter;

/// Reads an array.
final class ArrayReader extends ValueReader {
    private final ValueReader elementReader;

    ArrayReader(ValueReader elementReader) {
        super(ColumnTypes.JSON);
        this.elementReader = elementReader;
    }

    @Override
    RowSchema.Field describeField(String name) {
        return new RowSchema.Field(name, getType(), false, "", elementReader.describeField(name), false);
    }

    @Override
    public void read(BinaryInput in, ValueWriter out) {
        in.enterNested();
        out.beginArray();
        for (int itemCount = readItemCount(in); itemCount > 0; itemCount = readItemCount(in)) {
            for (int index = 0; index < itemCount; index++) {
                ValueWriter elementWriter = out.beginElement();
                if (elementWriter == null) {
                    elementReader.skip(in);
                } else {
                    elementReader.read(in, elementWriter);
                }
            }
        }
        out.endArray();
        in.exitNested();
    }

    @Override
    void skip(BinaryInput in) {
        in.enterNested();
        for (int itemCount = readItemCount(in); itemCount > 0; itemCount = readItemCount(in)) {
            for (int index = 0; index < itemCount; index++) {
                elementReader.skip(in);
            }
        }
        in.exitNested();
    }
}
