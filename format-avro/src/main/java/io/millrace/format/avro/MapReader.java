package io.millrace.format.avro;

import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.ValueWriter;

/// Reads a map, whose keys are strings.
final class MapReader extends ValueReader {
    private final ValueReader valueReader;

    MapReader(ValueReader valueReader) {
        super(ColumnTypes.JSON);
        this.valueReader = valueReader;
    }

    @Override
    public void read(BinaryInput in, ValueWriter out) {
        in.enterNested();
        out.beginMap();
        for (int itemCount = readItemCount(in); itemCount > 0; itemCount = readItemCount(in)) {
            for (int index = 0; index < itemCount; index++) {
                int keyStart = in.advance(in.readZigzag());
                ValueWriter entryWriter = out.beginEntry(in.getBytes(), keyStart, in.getPosition());
                if (entryWriter == null) {
                    valueReader.skip(in);
                } else {
                    valueReader.read(in, entryWriter);
                }
            }
        }
        out.endObject();
        in.exitNested();
    }

    @Override
    RowSchema.Field describeField(String name) {
        return super.describeField(name).withItem(valueReader.describeField(name));
    }

    @Override
    void skip(BinaryInput in) {
        in.enterNested();
        for (int itemCount = readItemCount(in); itemCount > 0; itemCount = readItemCount(in)) {
            for (int index = 0; index < itemCount; index++) {
                var _ = in.advance(in.readZigzag());
                valueReader.skip(in);
            }
        }
        in.exitNested();
    }
}
