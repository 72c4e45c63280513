package io.millrace.format.avro;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema;
import io.millrace.schema.value.BinaryInput;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.ValueWriter;
import java.util.List;
import java.util.Set;

/// Reads a union as the value of its branch, without a wrapper.
final class UnionReader extends ValueReader {
    private final ValueReader[] branches;
    /// The index of the branch `null`, or -1.
    private final int nullIndex;

    UnionReader(List<ValueReader> branches) {
        super(findCommonType(branches));
        this.branches = branches.toArray(ValueReader[]::new);
        nullIndex = branches.indexOf(PrimitiveReaders.NULL);
    }

    @Override
    public void read(BinaryInput in, ValueWriter out) {
        int index = readIndex(in);
        if (index == nullIndex) {
            out.writeNull();
        } else if (out.trySkipValue()) {
            branches[index].skip(in);
        } else {
            branches[index].read(in, out);
        }
    }

    @Override
    void skip(BinaryInput in) {
        int index = readIndex(in);
        if (index != nullIndex) {
            branches[index].skip(in);
        }
    }

    /// A default has the type of the first branch, so Connect's converter puts `null` last only for a default.
    @Override
    RowSchema.Field describeField(String name) {
        if (branches.length != 2 || nullIndex < 0) {
            return super.describeField(name);
        }
        RowSchema.Field value = branches[1 - nullIndex].describeField(name);
        return new RowSchema.Field(
                name, getType(), true, value.logicalType(), value.element(), nullIndex == 1, value.item());
    }

    @Override
    boolean isNullable() {
        return nullIndex >= 0;
    }

    private int readIndex(BinaryInput in) {
        long index = in.readZigzag();
        if (index < 0 || index >= branches.length) {
            throw createIndexError("union", index, branches.length);
        }
        return (int) index;
    }

    private static Type findCommonType(List<ValueReader> branches) {
        Set<Type> types = branches.stream()
                .filter(branch -> !branch.isNullable())
                .map(ValueReader::getType)
                .collect(toSet());
        if (types.size() == 1) {
            return types.iterator().next();
        } else if (types.equals(Set.of(ColumnTypes.INT32, ColumnTypes.INT64))) {
            return ColumnTypes.INT64;
        }
        boolean fitsDouble = !types.isEmpty()
                && Set.of(ColumnTypes.INT32, ColumnTypes.FLOAT, ColumnTypes.DOUBLE)
                        .containsAll(types);
        return fitsDouble ? ColumnTypes.DOUBLE : ColumnTypes.TEXT;
    }
}
