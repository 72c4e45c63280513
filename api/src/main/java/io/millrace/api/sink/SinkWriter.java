package io.millrace.api.sink;

import java.util.BitSet;
import java.util.Map;
import java.util.Optional;

/// Writes the rows of a [Transaction], on its thread. Only [#write] is required.
///
/// A transaction uses either [#write] or [#tryWrite], never both. The caller reuses the chunk after each call.
///
/// @param <R> the container of the rows
@FunctionalInterface
public interface SinkWriter<R> {
    /// Writes all rows of `chunk` in order, with the fastest method. It need not wait for the target's response.
    ///
    /// @throws RowRejectedException from this or a later call up to [#flush], if the target rejects a row because
    ///     of its data. The transaction is then rolled back
    void write(R chunk);

    /// Waits for all writes, and returns the number of rows that the target has discarded in this transaction, as
    /// duplicates or by a trigger. More writes may follow.
    default long flush() {
        return 0;
    }

    /// Limits each statement that writes rows to `rowCount` of them. It is called before the first write, and only
    /// after a [statement timeout][io.millrace.api.OutageException.Kind#STATEMENT_TIMEOUT].
    default void limitStatementRows(int rowCount) {}

    /// Writes the rows `[start, end)`, or none of them if the target rejects one. The transaction remains usable.
    /// It is called only if the sink [supports row-level errors][Sink#supportsRowErrors].
    default Optional<RowError> tryWrite(R chunk, int start, int end) {
        throw new UnsupportedOperationException("A sink that supports row-level errors must implement tryWrite.");
    }

    /// After a failed [#tryWrite], returns by row index the errors of rows in `[start, end)` that the target
    /// rejects for a similar reason. It writes nothing, and may miss rows. Each returned row would also be rejected
    /// if the range were written one row at a time, so the caller omits it without another attempt.
    default Map<Integer, RowError> findSimilarErrors(R chunk, int start, int end) {
        return Map.of();
    }

    /// After a failed [#tryWrite], returns the indexes of rows in `[start, end)` that the target probably rejects
    /// for a similar reason. It writes nothing. The caller attempts each of them alone, so a wrong result only
    /// costs time.
    default BitSet findSuspectRows(R chunk, int start, int end) {
        return new BitSet();
    }
}
