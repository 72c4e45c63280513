package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.RowValidationException;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Applies upserts and deletions in order per key, with two statements however they are interleaved: first all
/// deletions, then the rows that no later deletion removes.
public final class ChangeWriter extends ForwardingRowWriter {
    private interface RangeWriter {
        long writeRange(Chunk chunk, int startRow, int endRow) throws SQLException;
    }

    /// A boolean that is queried from the database.
    public interface SqlBooleanSupplier {
        boolean getAsBoolean() throws SQLException;
    }

    private final WritePlan plan;
    private final SqlBooleanSupplier hasCascadeCycle;

    private final PartialRowWriter partialRowWriter;
    private final Chunk bufferedChanges;
    private final Chunk compactedRows;
    /// Whether the database may consider keys with different bytes equal, such as `a` and `A`.
    private final boolean hasNonBinaryKey;

    private @Nullable Boolean needsStrictOrder;
    private long droppedCount;
    /// Whether `delegate` received compacted rows, so that its row indexes do not refer to the caller's chunk.
    private boolean isCompacted;

    private boolean isSingleRowAttempt;

    /// Whether the last statement was a deletion. Its foreign key violation is a referenced row, not a missing parent,
    /// but some databases report both with the same code.
    private boolean isDeleting;

    /// Wraps a dialect's writer.
    ///
    /// @param hasCascadeCycle whether a deletion can affect other keys, so that the order across keys matters too
    public ChangeWriter(
            WritePlan plan, RowWriter delegate, PartialRowWriter partialRowWriter, SqlBooleanSupplier hasCascadeCycle) {
        super(delegate);
        this.partialRowWriter = partialRowWriter;
        this.hasCascadeCycle = hasCascadeCycle;
        this.plan = plan;

        bufferedChanges = plan.createChunk();
        compactedRows = plan.createChunk();
        hasNonBinaryKey = plan.getColumnIndexes(plan.key()).stream()
                .map(column -> plan.columns().get(column).type())
                .anyMatch(type -> type.isBytes() || type instanceof Type.Real);
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        isCompacted = bufferedChanges.size() > 0 || needsCompaction(chunk, startRow, endRow);
        isSingleRowAttempt = bufferedChanges.size() + endRow - startRow == 1;
        isDeleting = false;
        if (!isCompacted) {
            delegate.writeRows(chunk, startRow, endRow);
            return;
        }
        bufferedChanges.add(chunk, startRow, endRow);
        if (bufferedChanges.estimateSizeBytes() + bufferedChanges.size() * CompactedChanges.BYTES_PER_KEY
                >= delegate.getChangeBufferBytes()) {
            flushBufferedChanges();
        }
    }

    /// Flushes the rows that were sent, then applies the changes that were buffered after them.
    private void flushBufferedChanges() throws SQLException {
        droppedCount += delegate.flush();
        droppedCount += applyChanges(bufferedChanges, 0, bufferedChanges.size(), (rows, startRow, endRow) -> {
            delegate.writeRows(rows, startRow, endRow);
            return delegate.flush();
        });
        bufferedChanges.truncate(0);
    }

    @Override
    public long tryWriteRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        isCompacted = needsCompaction(chunk, startRow, endRow);
        isSingleRowAttempt = endRow - startRow == 1;
        isDeleting = false;
        if (!isCompacted) {
            return getReportedCount(delegate.tryWriteRows(chunk, startRow, endRow));
        }
        try {
            long count = applyChanges(chunk, startRow, endRow, delegate::tryWriteRows);
            delegate.checkDeferredConstraints();
            return getReportedCount(count);
        } catch (RowValidationException e) {
            throw new RowValidationException(e.getRowError().withRow(OptionalInt.empty()), true);
        }
    }

    private static boolean needsCompaction(Chunk chunk, int startRow, int endRow) {
        return chunk.hasDeletion(startRow, endRow) || chunk.hasUnchanged(startRow, endRow);
    }

    private long applyChanges(Chunk chunk, int startRow, int endRow, RangeWriter completeRowWriter)
            throws SQLException {
        RangeWriter rangeWriter = (rows, start, end) -> {
            isDeleting = false;
            return rows.hasUnchanged(start, end)
                    ? partialRowWriter.writeRows(rows, start, end)
                    : completeRowWriter.writeRange(rows, start, end);
        };
        if (!chunk.hasDeletion(startRow, endRow)) {
            return startRow == endRow ? 0 : rangeWriter.writeRange(chunk, startRow, endRow);
        }
        if (needsStrictOrder == null) {
            needsStrictOrder = hasCascadeCycle.getAsBoolean();
        }
        if (Boolean.TRUE.equals(needsStrictOrder)) {
            return applyInRuns(chunk, startRow, endRow, rangeWriter);
        }
        var changes = new CompactedChanges(plan, chunk, startRow, endRow);
        var _ = deleteRows(chunk, changes.listDeletions());
        compactedRows.truncate(0);
        changes.listRows().forEach(row -> compactedRows.add(chunk, row));
        if (compactedRows.size() == 0) {
            return 0;
        }
        long count = rangeWriter.writeRange(compactedRows, 0, compactedRows.size());
        // If a deleted key exists again, a row with an equal key of different bytes was inserted, and only the original
        // order gives the right result. With a sequence column, that row may also have blocked a row with the deleted
        // bytes.
        List<Integer> deletionsToRecheck =
                plan.sequenceColumn() == null ? changes.listFinalDeletions() : changes.listDeletions();
        return hasNonBinaryKey && deleteRows(chunk, deletionsToRecheck) > 0
                ? applyInRuns(chunk, startRow, endRow, rangeWriter)
                : count;
    }

    private long applyInRuns(Chunk chunk, int startRow, int endRow, RangeWriter rangeWriter) throws SQLException {
        long count = 0;
        for (int start = startRow, end = startRow; start < endRow; start = end) {
            while (end < endRow && chunk.isDeletion(end) == chunk.isDeletion(start)) {
                end++;
            }
            if (chunk.isDeletion(start)) {
                var _ = deleteRows(chunk, IntStream.range(start, end).boxed().toList());
            } else {
                count += rangeWriter.writeRange(chunk, start, end);
            }
        }
        return count;
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        isDeleting |= !rows.isEmpty();
        return rows.isEmpty() ? 0 : delegate.deleteRows(chunk, rows);
    }

    @Override
    public long flush() throws SQLException {
        flushBufferedChanges();
        long count = droppedCount;
        droppedCount = 0;
        return getReportedCount(count);
    }

    /// With a sequence column, whether a stale row reaches the database depends on batch boundaries, so none is
    /// counted.
    private long getReportedCount(long count) {
        return plan.sequenceColumn() == null ? count : 0;
    }

    @Override
    public void discardPendingRows() throws SQLException {
        droppedCount = 0;
        bufferedChanges.truncate(0);
        partialRowWriter.close();
        delegate.discardPendingRows();
    }

    /// The outcome of a deletion or a partial row depends on the stored row, which earlier rows may change.
    @Override
    public Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
            if (chunk.isDeletion(row) || hasUnchangedValue(chunk, row)) {
                rows.clear(row);
            }
        }
        return rows.isEmpty() ? Map.of() : delegate.findSimilarErrors(chunk, rows, cause);
    }

    private static boolean hasUnchangedValue(Chunk chunk, int row) {
        for (int column = 0; column < chunk.width(); column++) {
            if (chunk.vector(column).isUnchanged(row)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) throws SQLException {
        if (isCompacted && isSingleRowAttempt) {
            partialRowWriter.checkNoConcurrentInsert();
        }
        RowError error = delegate.describeRowError(e, startRow);
        boolean isColumnMissing =
                plan.getMissingRequiredColumns().stream().anyMatch(name -> name.equalsIgnoreCase(error.column()));
        return new RowError(
                error.reason()
                        + (isColumnMissing
                                ? " The job does not load that column, so it can only change a row that exists."
                                : ""),
                isCompacted ? OptionalInt.empty() : error.row(),
                error.column(),
                isDeleting ? RowError.Kind.INVALID_DATA : error.kind());
    }

    @Override
    public void close() throws SQLException {
        try (partialRowWriter) {
            delegate.close();
        }
    }
}
