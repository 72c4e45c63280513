package io.millrace.core.internal.load;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.RowError;
import java.util.BitSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Writes a chunk in order, and finds the rows that the target rejects.
///
/// It bisects a rejected range until one row is left, or goes directly to the row that the target reports. If such rows
/// are frequent, it lets the target search for the others at once. It omits the rows that the target [knows to be
/// invalid][MultiTableSinkWriter#findSimilarErrors], and attempts each
/// [suspect][MultiTableSinkWriter#findSuspectRows] alone.
final class BisectingWriter {
    private static final int INITIAL_RANGE_SIZE = 1024;

    /// The target's search reads all remaining rows, which costs more than isolating one of them.
    private static final int FAILURES_BEFORE_SEARCH = 2;

    private static final int SEARCH_BACKOFF_FACTOR = 8;
    /// The number of later changes that a multi-table transaction may need in order to accept a change.
    private static final int LOOKAHEAD_SIZE = 1024;

    /// A valid suspect costs two attempts, and bisection costs about ten for each invalid row.
    private static final int VALID_SUSPECTS_PER_INVALID_SUSPECT = 4;

    private final MultiTableSinkWriter transaction;
    private final MultiTableChunk chunk;
    private final boolean isMultiTable;
    /// The rejected rows that have not been returned yet, by row index.
    private final NavigableMap<Integer, RowError> errors = new TreeMap<>();
    /// The rows of an attempt that omits rejected rows.
    private final MultiTableChunk retainedRows = new MultiTableChunk();

    private final BitSet suspects = new BitSet();
    /// The number of suspects that may still be valid before the remaining ones are ignored.
    private int validSuspectBudget = 2 * VALID_SUSPECTS_PER_INVALID_SUSPECT;

    private boolean hasStarted;
    private int nextRow;
    private int rangeSize = INITIAL_RANGE_SIZE;
    private int nextSearchFailureCount = FAILURES_BEFORE_SEARCH;
    /// The number of rows that were isolated since `sampleStartRow`.
    private int failureCount;

    private int sampleStartRow;
    private int lastFailureEndRow;
    private boolean isRowReported;

    BisectingWriter(MultiTableSinkWriter transaction, MultiTableChunk chunk, boolean isMultiTable) {
        this.transaction = transaction;
        this.isMultiTable = isMultiTable;
        this.chunk = chunk;
    }

    record FailedRow(int rowIndex, RowError error) {}

    /// Writes at least up to the next rejected row, and returns it. Returns `null` once all rows are written.
    @Nullable
    FailedRow writeUntilFailure() {
        if (!hasStarted && chunk.size() > INITIAL_RANGE_SIZE) {
            writeFirstRange();
        }
        hasStarted = true;
        while (nextRow < chunk.size() && errors.lowerKey(nextRow) == null) {
            int suspect = validSuspectBudget > 0 ? suspects.nextSetBit(nextRow) : -1;
            if (suspect == nextRow) {
                validSuspectBudget += writeRange(suspect + 1, false) ? VALID_SUSPECTS_PER_INVALID_SUSPECT : -1;
            } else {
                writeNextRange(suspect < 0 ? chunk.size() : suspect);
            }
        }
        Map.Entry<Integer, RowError> first = errors.pollFirstEntry();
        return first == null ? null : new FailedRow(first.getKey(), first.getValue());
    }

    /// An error within the first rows indicates that there are many, so the search precedes any bisection.
    private void writeFirstRange() {
        if (tryWriteRange(INITIAL_RANGE_SIZE) == null) {
            nextRow = INITIAL_RANGE_SIZE;
            rangeSize *= 2;
        } else {
            searchRemainingRows();
        }
    }

    private void writeNextRange(int maxEnd) {
        if (writeRange(Math.min(maxEnd, nextRow + rangeSize), true)) {
            failureCount++;
            lastFailureEndRow = nextRow;
        }
        rangeSize = failureCount == 0 ? Math.min(chunk.size(), rangeSize * 2) : estimateRangeSize();
        if (failureCount == nextSearchFailureCount && nextRow < chunk.size()) {
            searchRemainingRows();
        }
    }

    /// Bisection writes a failed range twice more, so without a reported row most ranges should succeed.
    private int estimateRangeSize() {
        int failureDistance = Math.max((nextRow - sampleStartRow) / failureCount, nextRow - lastFailureEndRow);
        return isRowReported ? 2 * failureDistance : Math.ceilDiv(failureDistance, 3);
    }

    private void searchRemainingRows() {
        int knownRowCount = errors.size() + suspects.cardinality();
        errors.putAll(transaction.findSimilarErrors(chunk, nextRow, chunk.size()));
        suspects.or(transaction.findSuspectRows(chunk, nextRow, chunk.size()));
        if (errors.size() + suspects.cardinality() - knownRowCount < Math.max(1, failureCount)) {
            nextSearchFailureCount *= SEARCH_BACKOFF_FACTOR;
        } else {
            failureCount = 0;
            sampleStartRow = nextRow;
            rangeSize = chunk.size();
        }
    }

    /// Writes the rows before `end`. Stops after the first one that is rejected, and returns whether there is one.
    ///
    /// @param usesReportedRow `false` directly after a reported row was used, so that wrong reports alternate with
    ///     bisection and cannot make the search linear
    private boolean writeRange(int end, boolean usesReportedRow) {
        RowError error = tryWriteRange(end);
        if (error == null) {
            nextRow = end;
            return false;
        } else if (usesReportedRow && mayNeedLaterRows(error, end)) {
            return writeRange(Math.min(chunk.size(), error.row().orElseThrow() + LOOKAHEAD_SIZE), true);
        } else if (end - nextRow == 1) {
            return rejectNextRow(error);
        }
        int reportedRow = error.row().orElse(-1);
        isRowReported = reportedRow >= nextRow && reportedRow < end;
        return (usesReportedRow && isRowReported && writeThroughReportedRow(reportedRow, error)) || bisectRange(end);
    }

    /// Returns whether `end` may divide a source statement, whose changes satisfy the foreign keys only together.
    private boolean mayNeedLaterRows(RowError error, int end) {
        int row = error.row().orElse(-1);
        return error.isRowVerified()
                && isMultiTable
                && end < Math.min(chunk.size(), row + LOOKAHEAD_SIZE)
                && (error.kind() == RowError.Kind.MISSING_PARENT
                        || chunk.getOperation(row) != MultiTableChunk.Operation.WRITE);
    }

    /// A target may detect a later error first, so the earlier rows are written before `reportedRow` is considered.
    private boolean writeThroughReportedRow(int reportedRow, RowError error) {
        return writeRange(reportedRow, false)
                || (error.isRowVerified() ? rejectNextRow(error) : writeRange(reportedRow + 1, false));
    }

    /// Like [#writeRange], for a range that is expected to fail as a whole.
    private boolean bisectRange(int end) {
        return end - nextRow <= 1 ? writeRange(end, false) : writeRange((nextRow + end) / 2, true) || bisectRange(end);
    }

    private boolean rejectNextRow(RowError error) {
        errors.put(nextRow++, error);
        return true;
    }

    /// Attempts the rows before `end` that are not known to be rejected. The error's row is an index in `chunk`.
    private @Nullable RowError tryWriteRange(int end) {
        Set<Integer> omittedRows = errors.subMap(nextRow, end).keySet();
        if (omittedRows.size() == end - nextRow) {
            return null;
        } else if (omittedRows.isEmpty()) {
            return transaction.tryWrite(chunk, nextRow, end).orElse(null);
        }
        retainedRows.truncate(0);
        int start = nextRow;
        for (int omittedRow : omittedRows) {
            retainedRows.add(chunk, start, omittedRow);
            start = omittedRow + 1;
        }
        retainedRows.add(chunk, start, end);
        RowError error =
                transaction.tryWrite(retainedRows, 0, retainedRows.size()).orElse(null);
        if (error == null || error.row().isEmpty()) {
            return error;
        }
        int reportedRow = nextRow + error.row().getAsInt();
        for (int omittedRow : omittedRows) {
            reportedRow += omittedRow <= reportedRow ? 1 : 0;
        }
        return error.withRow(OptionalInt.of(reportedRow));
    }
}
