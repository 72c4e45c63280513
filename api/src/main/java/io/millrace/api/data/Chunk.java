package io.millrace.api.data;

import java.util.BitSet;
import java.util.List;

/// A few thousand rows, stored by column in reused buffers. Not thread-safe.
///
/// To add a row, set the index [#size] in the vectors, then call [#endRow].
public final class Chunk {
    private static final int BYTES_PER_CELL = Long.BYTES + 1;

    private final ColumnVector[] vectors;
    private final BitSet deletions = new BitSet();
    private final BitSet updateOnlyRows = new BitSet();
    private int size;
    private int capacity;

    /// Creates an empty chunk with a column for each of `types`.
    public Chunk(List<Type> types) {
        vectors = types.stream().map(ColumnVector::new).toArray(ColumnVector[]::new);
        resize(16);
    }

    private Chunk(ColumnVector[] vectors, int size) {
        this.vectors = vectors;
        this.size = size;
    }

    /// Returns a read-only view of `columns`, which is valid until this chunk changes.
    public Chunk selectColumns(List<Integer> columns) {
        return new Chunk(columns.stream().map(this::vector).toArray(ColumnVector[]::new), size);
    }

    /// Returns the number of columns.
    public int width() {
        return vectors.length;
    }

    /// Returns the number of rows.
    public int size() {
        return size;
    }

    /// Returns the vector of `column`. It is not a copy.
    public ColumnVector vector(int column) {
        return vectors[column];
    }

    /// Completes the current row.
    public void endRow() {
        if (++size == capacity) {
            resize(capacity * 2);
        }
    }

    /// Completes the current row as a deletion of the stored row with the same key.
    public void endDeletion() {
        deletions.set(size);
        endRow();
    }

    /// Returns whether `row` deletes the stored row with the same key.
    public boolean isDeletion(int row) {
        return deletions.get(row);
    }

    /// Returns whether any of the rows `[start, end)` is a deletion.
    public boolean hasDeletion(int start, int end) {
        int first = deletions.nextSetBit(start);
        return first >= 0 && first < end;
    }

    /// Marks the current row as [update-only][#isUpdateOnly].
    public void markUpdateOnly() {
        updateOnlyRows.set(size);
    }

    /// Returns whether `row` is valid only if a row with its key is stored. Such a row has a change event's
    /// placeholder, which represents a stored value and never a default.
    public boolean isUpdateOnly(int row) {
        return updateOnlyRows.get(row);
    }

    /// Returns whether any of the rows `[start, end)` has an [unchanged][ColumnVector#isUnchanged] value.
    public boolean hasUnchanged(int start, int end) {
        for (ColumnVector vector : vectors) {
            if (vector.hasUnchanged(start, end)) {
                return true;
            }
        }
        return false;
    }

    /// Appends a copy of `row` of `other`, which has the same types.
    public void add(Chunk other, int row) {
        for (int column = 0; column < vectors.length; column++) {
            vectors[column].copy(size, other.vectors[column], row);
        }
        deletions.set(size, other.isDeletion(row));
        updateOnlyRows.set(size, other.isUpdateOnly(row));
        endRow();
    }

    /// Appends copies of the rows `[start, end)` of `other`, which has the same types.
    public void add(Chunk other, int start, int end) {
        if (size + end - start >= capacity) {
            resize(Math.max(capacity * 2, size + end - start + 1));
        }
        for (int column = 0; column < vectors.length; column++) {
            vectors[column].copy(size, other.vectors[column], start, end);
        }
        copyBits(other.deletions, start, end, deletions, size);
        copyBits(other.updateOnlyRows, start, end, updateOnlyRows, size);
        size += end - start;
    }

    /// Keeps the first `rowCount` rows, and discards the others and the current incomplete row.
    public void truncate(int rowCount) {
        for (ColumnVector vector : vectors) {
            vector.clear(rowCount, size + 1);
        }
        deletions.clear(rowCount, size);
        updateOnlyRows.clear(rowCount, size + 1);
        size = rowCount;
    }

    /// Returns the approximate memory size of the rows.
    public long estimateSizeBytes() {
        long bytes = (long) size * vectors.length * BYTES_PER_CELL;
        for (ColumnVector vector : vectors) {
            bytes += vector.getUsedByteCount();
        }
        return bytes;
    }

    static void copyBits(BitSet source, int start, int end, BitSet target, int targetIndex) {
        for (int index = source.nextSetBit(start); index >= 0 && index < end; index = source.nextSetBit(index + 1)) {
            target.set(targetIndex + index - start);
        }
    }

    private void resize(int rowCount) {
        capacity = rowCount;
        for (ColumnVector vector : vectors) {
            vector.resize(rowCount);
        }
    }
}
