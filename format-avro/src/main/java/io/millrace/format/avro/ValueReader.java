package io.millrace.format.avro;

import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.MessageReader;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.ValueWriter;

/// A node of a compiled writer schema, which reads the binary encoding of one type. It is used by one thread.
abstract class ValueReader implements MessageReader {
    private final Type type;

    ValueReader(Type type) {
        this.type = type;
    }

    /// Redeclared so that readers call each other virtually, which is cheaper than through the interface.
    @Override
    public abstract void read(BinaryInput in, ValueWriter out);

    /// Advances past one value, and validates only what determines its length.
    abstract void skip(BinaryInput in);

    /// Returns the type of a column that holds every value.
    final Type getType() {
        return type;
    }

    /// Returns the description of a field that this reader reads.
    RowSchema.Field describeField(String name) {
        return new RowSchema.Field(name, type, isNullable());
    }

    boolean isNullable() {
        return false;
    }

    /// Returns whether a value takes no bytes, so that the message's size does not bound the number of values.
    boolean isZeroSized() {
        return false;
    }

    static int readInt(BinaryInput in) {
        long value = in.readZigzag();
        if ((int) value != value) {
            throw new InvalidMessageException("The value %d is out of range for an Avro int.".formatted(value));
        }
        return (int) value;
    }

    /// Reads the item count of the next block of an array or a map, which is 0 after the last block.
    static int readItemCount(BinaryInput in) {
        long itemCount = in.readZigzag();
        if (itemCount < 0) {
            // The block's size follows. Skipping by it would hide nested items from the limits.
            var _ = in.readVarint();
            itemCount = -itemCount;
        }
        in.countItems(itemCount);
        return (int) itemCount;
    }

    /// @param typeName `union` or `enum`
    static InvalidMessageException createIndexError(String typeName, long index, int count) {
        return new InvalidMessageException(
                "The %s index %d is out of range: the schema declares %d.".formatted(typeName, index, count));
    }
}
