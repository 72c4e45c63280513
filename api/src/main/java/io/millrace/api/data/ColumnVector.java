package io.millrace.api.data;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/// One column of a [Chunk]. A row that was not set is NULL. Not thread-safe.
public final class ColumnVector {
    private final Type type;
    private final boolean isBytes;
    private final BitSet absentRows = new BitSet();
    private final BitSet unchangedRows = new BitSet();
    private boolean[] present = new boolean[0];
    // For a byte type, the high 32 bits are the value's start index and the low 32 bits its end index.
    private long[] values = new long[0];
    private byte[] bytes = new byte[0];
    private int usedByteCount;
    // Allocated when the first literal is set.
    private @Nullable String @Nullable [] literals;

    ColumnVector(Type type) {
        this.type = type;
        isBytes = type.isBytes();
    }

    /// Returns [Type#isBytes] of the type, without the cost of a type switch for each value.
    public boolean isBytes() {
        return isBytes;
    }

    /// Returns the type, which determines the applicable getters and setters.
    public Type type() {
        return type;
    }

    /// Returns whether `row` is NULL. The result of the getters is then undefined.
    public boolean isNull(int row) {
        return !present[row];
    }

    /// Returns whether `row` [is NULL][#isNull] only because its field was absent. The column then gets its default,
    /// unless the row [is unchanged][#isUnchanged] and a row with its key is stored.
    public boolean isAbsent(int row) {
        return absentRows.get(row);
    }

    /// Returns whether `row` is absent and keeps the stored value of this column.
    public boolean isUnchanged(int row) {
        return unchangedRows.get(row);
    }

    /// Returns how many of the rows `[startIndex, endIndex)` are absent.
    public int countAbsent(int startIndex, int endIndex) {
        return absentRows.isEmpty() ? 0 : absentRows.get(startIndex, endIndex).cardinality();
    }

    /// Marks a row that has not been set as [absent][#isAbsent].
    public void setAbsent(int row) {
        absentRows.set(row);
    }

    /// Marks a row that has not been set as [unchanged][#isUnchanged].
    public void setUnchanged(int row) {
        absentRows.set(row);
        unchangedRows.set(row);
    }

    /// Returns the value of `row`, for a type that is not [bytes][Type#isBytes].
    public long getLong(int row) {
        return values[row];
    }

    /// Returns the value of `row`, for a [Type.Real].
    public double getDouble(int row) {
        return Double.longBitsToDouble(values[row]);
    }

    /// Returns the SQL text of a value that the other getters cannot represent, or else `null`. Such values exist
    /// only for a [Type] that declares them: `NaN`, `infinity`, `0044-03-15 (BC)`, `10000-01-01`, `0000-00-00`,
    /// `24:00:00`, or more than six fractional digits of a second. [#getLong] then returns the nearest value, or
    /// `±Long.MAX_VALUE` for a value that is not finite.
    public @Nullable String getLiteral(int row) {
        return literals == null ? null : literals[row];
    }

    /// Returns the buffer that holds each row's bytes, from [#start] to [#end]. Setting a value may replace the buffer.
    public byte[] bytes() {
        return bytes;
    }

    /// Returns the index in [#bytes] of the first byte of `row`.
    public int start(int row) {
        return (int) (values[row] >>> 32);
    }

    /// Returns the index in [#bytes] after the last byte of `row`.
    public int end(int row) {
        return (int) values[row];
    }

    /// Sets `row`, for a type that is not bytes.
    public void setLong(int row, long value) {
        values[row] = value;
        present[row] = true;
        if (literals != null) {
            literals[row] = null;
        }
    }

    /// Sets `row`, for a [Type.Real].
    public void setDouble(int row, double value) {
        setLong(row, Double.doubleToRawLongBits(value));
    }

    /// Adds a [literal][#getLiteral] to a row that has been set.
    public void setLiteral(int row, String literal) {
        if (literals == null) {
            literals = new String[values.length];
        }
        literals[row] = literal;
    }

    /// Sets `row` to a copy of `source[startIndex, endIndex)`.
    public void setBytes(int row, byte[] source, int startIndex, int endIndex) {
        int end = usedByteCount + endIndex - startIndex;
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, end + end / 2);
        }
        System.arraycopy(source, startIndex, bytes, usedByteCount, endIndex - startIndex);
        setLong(row, (long) usedByteCount << 32 | end);
        usedByteCount = end;
    }

    boolean hasUnchanged(int startIndex, int endIndex) {
        int first = unchangedRows.nextSetBit(startIndex);
        return first >= 0 && first < endIndex;
    }

    void copy(int row, ColumnVector source, int sourceRow) {
        if (source.isNull(sourceRow)) {
            if (source.isAbsent(sourceRow)) {
                absentRows.set(row);
                unchangedRows.set(row, source.isUnchanged(sourceRow));
            }
            return;
        }
        if (isBytes) {
            setBytes(row, source.bytes, source.start(sourceRow), source.end(sourceRow));
        } else {
            setLong(row, source.values[sourceRow]);
        }
        String literal = source.getLiteral(sourceRow);
        if (literal != null) {
            setLiteral(row, literal);
        }
    }

    void copy(int row, ColumnVector source, int startIndex, int endIndex) {
        if (isBytes || source.literals != null) {
            for (int sourceRow = startIndex; sourceRow < endIndex; sourceRow++) {
                copy(row + sourceRow - startIndex, source, sourceRow);
            }
        } else {
            System.arraycopy(source.present, startIndex, present, row, endIndex - startIndex);
            System.arraycopy(source.values, startIndex, values, row, endIndex - startIndex);
            Chunk.copyBits(source.absentRows, startIndex, endIndex, absentRows, row);
            Chunk.copyBits(source.unchangedRows, startIndex, endIndex, unchangedRows, row);
        }
    }

    int getUsedByteCount() {
        return usedByteCount;
    }

    void resize(int rowCount) {
        present = Arrays.copyOf(present, rowCount);
        values = Arrays.copyOf(values, rowCount);
        literals = literals == null ? null : Arrays.copyOf(literals, rowCount);
    }

    void clear(int startIndex, int endIndex) {
        Arrays.fill(present, startIndex, endIndex, false);
        if (literals != null) {
            Arrays.fill(literals, startIndex, endIndex, null);
        }
        absentRows.clear(startIndex, endIndex);
        unchangedRows.clear(startIndex, endIndex);
        if (startIndex == 0) {
            usedByteCount = 0;
        }
    }
}
