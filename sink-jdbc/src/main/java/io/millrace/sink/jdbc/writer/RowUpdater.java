package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.WritePlan;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/// Updates individual columns of stored rows by key, for rows that have unchanged values. An upsert cannot do that,
/// because constraints are checked on the row that it would insert, which is missing the stored values.
public interface RowUpdater extends AutoCloseable {
    /// Returns the subset of `rows` whose key exists in the table.
    ///
    /// Of several keys that are equal in the column's collation, such as `a` and `A`, it must return only the
    /// first. The others then fail as duplicates, and the rows are retried in smaller ranges, which preserves their
    /// order.
    BitSet findStoredRows(Chunk chunk, List<Integer> rows) throws SQLException;

    /// Applies all rows of `chunk`, whose keys exist and are distinct, subject to the plan's sequence column.
    ///
    /// @return the number of rows that a trigger dropped, if the plan has no sequence column
    long updateRows(Chunk chunk) throws SQLException;

    /// Updates the stored row that has the key in row 0 of `chunk` with row 1, including its key, subject to the
    /// plan's sequence column. Returns whether it has updated a row.
    boolean changeKey(Chunk chunk) throws SQLException;

    @Override
    void close() throws SQLException;

    /// Returns the indexes of the loaded non-key columns that any of `rows` changes.
    static List<Integer> findChangedColumns(WritePlan plan, Chunk chunk, List<Integer> rows) {
        return IntStream.range(0, chunk.width())
                .filter(column ->
                        !plan.key().contains(plan.columns().get(column).name()))
                .filter(column -> !rows.stream().allMatch(chunk.vector(column)::isUnchanged))
                .boxed()
                .toList();
    }

    /// Returns the indexes of the columns that [#changeKey] sets.
    static List<Integer> findKeyChangeColumns(Chunk chunk) {
        return IntStream.range(0, chunk.width())
                .filter(column -> !chunk.vector(column).isUnchanged(1))
                .boxed()
                .toList();
    }
}
