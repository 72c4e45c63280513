package io.millrace.api.sink;

import io.millrace.api.data.Chunk;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;

/// A sequence of changes to several tables. Each change refers to a row of its table's [Chunk], and does not copy it.
/// Not thread-safe.
public final class MultiTableChunk {
    /// What a change does to its table.
    public enum Operation {
        /// Writes the row in the mode of the table's plan.
        WRITE,
        /// Deletes the stored row that has the row's key.
        DELETE,
        /// Updates the stored row whose key is in the preceding row of the chunk, including that key. If there is
        /// no such stored row, it is a [#WRITE].
        CHANGE_KEY,
        /// Deletes all rows, inside the transaction. The change has no row.
        TRUNCATE
    }

    /// The buffered rows of one table. Instances with the same plan refer to the same table.
    public static final class TableChunk {
        private final WritePlan plan;
        private final Chunk chunk;

        public TableChunk(WritePlan plan, Chunk chunk) {
            this.plan = plan;
            this.chunk = chunk;
        }

        /// Returns the plan, which is the same for a table throughout a transaction.
        public WritePlan getPlan() {
            return plan;
        }

        /// Returns the rows.
        public Chunk getChunk() {
            return chunk;
        }
    }

    private final BitSet keyChanges = new BitSet();
    private final BitSet truncations = new BitSet();
    private TableChunk[] tables = {};
    private int[] rows = {};
    private int size;

    /// Returns the number of changes.
    public int size() {
        return size;
    }

    /// Returns the operation of the change `index`.
    public Operation getOperation(int index) {
        if (truncations.get(index)) {
            return Operation.TRUNCATE;
        } else if (keyChanges.get(index)) {
            return Operation.CHANGE_KEY;
        }
        return tables[index].chunk.isDeletion(rows[index]) ? Operation.DELETE : Operation.WRITE;
    }

    /// Returns the table of the change `index`.
    public TableChunk getTable(int index) {
        return tables[index];
    }

    /// Returns the row of the change `index` in its table's chunk. For a truncation, it is the next row.
    public int getRow(int index) {
        return rows[index];
    }

    /// Like [#getRow], but for a key change it returns the row with the previous key.
    public int getFirstRow(int index) {
        return keyChanges.get(index) ? rows[index] - 1 : rows[index];
    }

    /// Returns whether any change is a truncation.
    public boolean hasTruncation() {
        return !truncations.isEmpty();
    }

    /// Appends a write or a [deletion][Chunk#isDeletion].
    public void addRow(TableChunk table, int row) {
        if (size == rows.length) {
            tables = Arrays.copyOf(tables, 2 * size + 16);
            rows = Arrays.copyOf(rows, tables.length);
        }
        tables[size] = table;
        rows[size++] = row;
    }

    /// Appends a key change. The row before `row` is a deletion that has the previous key.
    public void addKeyChange(TableChunk table, int row) {
        keyChanges.set(size);
        addRow(table, row);
    }

    /// Appends a truncation.
    public void addTruncation(TableChunk table) {
        truncations.set(size);
        addRow(table, table.chunk.size());
    }

    /// Appends the changes `[start, end)` of `other`.
    public void add(MultiTableChunk other, int start, int end) {
        for (int index = start; index < end; index++) {
            keyChanges.set(size, other.keyChanges.get(index));
            truncations.set(size, other.truncations.get(index));
            addRow(other.tables[index], other.rows[index]);
        }
    }

    /// Appends the changes `[start, end)` of `other` with copies of their rows.
    ///
    /// @param copiedTables the chunks that receive the rows. Missing ones are added
    public void addCopies(MultiTableChunk other, int start, int end, Map<TableName, TableChunk> copiedTables) {
        for (int index = start; index < end; index++) {
            WritePlan plan = other.tables[index].plan;
            TableChunk copy =
                    copiedTables.computeIfAbsent(plan.table().name(), _ -> new TableChunk(plan, plan.createChunk()));
            if (other.truncations.get(index)) {
                addTruncation(copy);
            } else {
                copy.chunk.add(other.tables[index].chunk, other.getFirstRow(index), other.rows[index] + 1);
                keyChanges.set(size, other.keyChanges.get(index));
                addRow(copy, copy.chunk.size() - 1);
            }
        }
    }

    /// Keeps the first `changeCount` changes. The tables' chunks are unchanged.
    public void truncate(int changeCount) {
        Arrays.fill(tables, changeCount, size, null);
        keyChanges.clear(changeCount, size);
        truncations.clear(changeCount, size);
        size = changeCount;
    }
}
