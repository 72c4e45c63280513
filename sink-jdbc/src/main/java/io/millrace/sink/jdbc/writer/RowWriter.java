package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/// Writes rows by a database's fastest method, in a transaction that the caller controls.
public interface RowWriter extends AutoCloseable {
    /// Sends the rows `[startRow, endRow)`. An error that they cause may be thrown by a later call.
    void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException;

    /// Deletes the stored rows that have the keys of `rows`, subject to the plan's sequence column, and returns
    /// their count. The caller has flushed all previous rows.
    long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException;

    /// Returns how many bytes of changes the caller should buffer for one [#deleteRows] and one [#flush].
    default long getChangeBufferBytes() {
        return 0;
    }

    /// Waits for the rows sent since the last flush, and returns the number that the database dropped.
    long flush() throws SQLException;

    /// Discards the rows sent since the last flush, after an error.
    void discardPendingRows() throws SQLException;

    /// Prepares to locate failing rows. It is called at most once, before any row is written.
    default void enableRowErrorTracking() throws SQLException {}

    /// Writes and flushes the rows `[startRow, endRow)`, and returns the number that the database dropped.
    ///
    /// @throws io.millrace.sink.jdbc.connection.RowValidationException if the writer detects an invalid row before
    ///     sending it
    default long tryWriteRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        writeRows(chunk, startRow, endRow);
        long droppedCount = flush();
        checkDeferredConstraints();
        return droppedCount;
    }

    /// Describes the data error `e` of the rows that were sent from index `startRow`, after they are rolled back.
    RowError describeRowError(SQLException e, int startRow) throws SQLException;

    /// Implements [io.millrace.api.sink.SinkWriter#findSimilarErrors] for the `rows` of `chunk`, which are not
    /// empty. It may modify `rows`.
    ///
    /// @param cause the error of the last failed attempt
    default Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        return Map.of();
    }

    /// Throws the constraint violation that the commit would throw for the rows written so far.
    default void checkDeferredConstraints() throws SQLException {}

    @Override
    default void close() throws SQLException {
        discardPendingRows();
    }

    /// Returns whether the value at `row` is the column's default: it is absent, and `REPLACE` does not keep it
    /// unchanged.
    static boolean takesDefault(WritePlan plan, ColumnVector vector, int row) {
        return vector.isAbsent(row) && !(plan.mode() == WriteMode.REPLACE && vector.isUnchanged(row));
    }
}
