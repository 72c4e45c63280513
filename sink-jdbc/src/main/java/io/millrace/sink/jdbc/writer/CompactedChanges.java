package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.WritePlan;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/// The net effect of a range of upserts and deletions: for each key at most one deletion, followed by at most one row.
/// Applying it is equivalent to applying the changes one by one, whatever the table contains.
///
/// Rows with [unchanged][ColumnVector#isUnchanged] values are the exception: the previous rows that still contribute a
/// value are kept, and so is the first, which may insert the row. They are not merged, because with a sequence column
/// the stored version determines which of them apply.
///
/// Keys are compared by their bytes.
final class CompactedChanges {
    /// The approximate heap size of one key's state.
    static final long BYTES_PER_KEY = 128;

    private static final int NONE = -1;

    private static final class KeyState {
        int deletion = NONE;
        int row = NONE;

        /// The rows that precede `row`, in order. Only tracked if any row has unchanged values.
        List<Integer> earlierRows = List.of();
    }

    private final Chunk chunk;
    private final @Nullable ColumnVector sequence;
    private final Map<Object, KeyState> statesByKey = new HashMap<>();

    CompactedChanges(WritePlan plan, Chunk chunk, int startRow, int endRow) {
        this.chunk = chunk;
        sequence = plan.sequenceColumn() == null
                ? null
                : chunk.vector(plan.getColumnNames().indexOf(plan.sequenceColumn()));
        List<ColumnVector> keyColumns =
                plan.getColumnIndexes(plan.key()).stream().map(chunk::vector).toList();
        boolean hasUnchanged = chunk.hasUnchanged(startRow, endRow);
        for (int row = startRow; row < endRow; row++) {
            KeyState state = statesByKey.computeIfAbsent(extractKey(keyColumns, row), _ -> new KeyState());
            if (state.row != NONE && !isAtLeastAsNew(row, state.row)) {
                continue;
            }
            if (hasUnchanged && state.row != NONE) {
                state.earlierRows = chunk.isDeletion(row) ? List.of() : findContributingRows(state, row);
            }
            state.row = chunk.isDeletion(row) ? NONE : row;
            if (chunk.isDeletion(row) && (state.deletion == NONE || isAtLeastAsNew(row, state.deletion))) {
                state.deletion = row;
            }
        }
    }

    List<Integer> listDeletions() {
        return listSortedRows(state -> state.deletion);
    }

    /// Returns the deletions that are not followed by a row with the same key.
    List<Integer> listFinalDeletions() {
        return listSortedRows(state -> state.row == NONE ? state.deletion : NONE);
    }

    List<Integer> listRows() {
        return listRounds().stream().flatMap(List::stream).sorted().toList();
    }

    /// Groups the rows so that round `n` has the `n`th row of each key. The round count is at most the column count
    /// plus 2.
    List<List<Integer>> listRounds() {
        var rounds = new ArrayList<List<Integer>>();
        for (KeyState state : statesByKey.values()) {
            for (int index = 0; state.row != NONE && index <= state.earlierRows.size(); index++) {
                if (index == rounds.size()) {
                    rounds.add(new ArrayList<>());
                }
                rounds.get(index).add(index < state.earlierRows.size() ? state.earlierRows.get(index) : state.row);
            }
        }
        rounds.forEach(Collections::sort);
        return rounds;
    }

    /// Returns the previous rows of a key that still contribute a value after `nextRow`.
    private List<Integer> findContributingRows(KeyState state, int nextRow) {
        var rows = new ArrayList<>(state.earlierRows);
        rows.add(state.row);
        BitSet unchangedColumns = findUnchangedColumns(nextRow);
        for (int index = rows.size() - 1; index > 0; index--) {
            int unchangedCount = unchangedColumns.cardinality();
            unchangedColumns.and(findUnchangedColumns(rows.get(index)));
            if (unchangedColumns.cardinality() == unchangedCount) {
                rows.remove(/* index */ index);
            }
        }
        return rows;
    }

    private BitSet findUnchangedColumns(int row) {
        var columns = new BitSet();
        for (int column = 0; column < chunk.width(); column++) {
            columns.set(column, chunk.vector(column).isUnchanged(row));
        }
        return columns;
    }

    private List<Integer> listSortedRows(ToIntFunction<KeyState> rowSelector) {
        return statesByKey.values().stream()
                .mapToInt(rowSelector)
                .filter(row -> row != NONE)
                .sorted()
                .boxed()
                .toList();
    }

    /// A key with a NULL equals no other.
    private static Object extractKey(List<ColumnVector> columns, int row) {
        if (columns.size() == 1
                && columns.getFirst().type() instanceof Type.Int
                && !columns.getFirst().isNull(row)) {
            return columns.getFirst().getLong(row);
        }
        var values = new ArrayList<Object>(columns.size());
        for (ColumnVector column : columns) {
            if (column.isNull(row)) {
                return row;
            } else if (column.getLiteral(row) != null) {
                values.add(ValueText.of(column, row));
                continue;
            }
            values.add(
                    column.type().isBytes()
                            ? ByteBuffer.wrap(column.bytes(), column.start(row), column.end(row) - column.start(row))
                            : column.getLong(row));
        }
        return values;
    }

    /// Compares by the sequence column. If that is NULL, a deletion is the newest change and an upsert the oldest.
    private boolean isAtLeastAsNew(int row, int otherRow) {
        if (sequence == null) {
            return true;
        } else if (sequence.isNull(row) || sequence.isNull(otherRow)) {
            return getNullRank(sequence, row) >= getNullRank(sequence, otherRow);
        } else if (sequence.type().isBytes()) {
            if (sequence.getLiteral(row) != null || sequence.getLiteral(otherRow) != null) {
                // As in PostgreSQL, NaN is greater than infinity.
                return Double.valueOf(ValueText.of(sequence, row))
                                .compareTo(Double.valueOf(ValueText.of(sequence, otherRow)))
                        >= 0;
            }
            return new BigDecimal(ValueText.of(sequence, row))
                            .compareTo(new BigDecimal(ValueText.of(sequence, otherRow)))
                    >= 0;
        }
        return sequence.type() instanceof Type.Real
                ? Double.compare(sequence.getDouble(row) + 0.0, sequence.getDouble(otherRow) + 0.0) >= 0
                : sequence.getLong(row) >= sequence.getLong(otherRow);
    }

    private int getNullRank(ColumnVector values, int row) {
        return !values.isNull(row) ? 0 : chunk.isDeletion(row) ? 1 : -1;
    }
}
