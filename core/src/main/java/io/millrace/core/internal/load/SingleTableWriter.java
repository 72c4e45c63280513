package io.millrace.core.internal.load;

import io.millrace.api.MillraceException;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.WritePlan;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/// Writes the changes of one table to a [SinkWriter]. A key change becomes a deletion and a new row.
public final class SingleTableWriter implements MultiTableSinkWriter {
    private final SinkWriter<Chunk> delegate;
    private final WritePlan plan;
    /// The rows of a range of changes that are not consecutive in their chunk.
    private @Nullable Chunk copiedRows;

    public SingleTableWriter(SinkWriter<Chunk> delegate, WritePlan plan) {
        this.delegate = delegate;
        this.plan = plan;
    }

    @Override
    public void limitStatementRows(int rowCount) {
        delegate.limitStatementRows(rowCount);
    }

    /// Expects that `changes` refer to all rows of their chunk.
    @Override
    public void write(MultiTableChunk changes) {
        checkNoTruncation(changes);
        delegate.write(changes.getTable(0).getChunk());
    }

    @Override
    public Optional<RowError> tryWrite(MultiTableChunk changes, int start, int end) {
        checkNoTruncation(changes);
        Chunk chunk = changes.getTable(start).getChunk();
        if (isConsecutive(changes, start, end)) {
            int offset = changes.getRow(start) - start;
            return delegate.tryWrite(chunk, start + offset, end + offset).map(error -> shiftRow(error, -offset));
        }
        Chunk rows = copyRows(changes, start, end);
        // The index of a copied row identifies its change only if no change has two rows.
        return delegate.tryWrite(rows, 0, rows.size())
                .map(error -> rows.size() == end - start ? shiftRow(error, start) : error.withRow(OptionalInt.empty()));
    }

    @Override
    public Map<Integer, RowError> findSimilarErrors(MultiTableChunk changes, int start, int end) {
        return hasSameIndexes(changes, start, end)
                ? delegate.findSimilarErrors(changes.getTable(start).getChunk(), start, end)
                : Map.of();
    }

    @Override
    public BitSet findSuspectRows(MultiTableChunk changes, int start, int end) {
        return hasSameIndexes(changes, start, end)
                ? delegate.findSuspectRows(changes.getTable(start).getChunk(), start, end)
                : new BitSet();
    }

    @Override
    public long flush() {
        return delegate.flush();
    }

    private static boolean hasSameIndexes(MultiTableChunk changes, int start, int end) {
        return changes.getRow(start) == start && isConsecutive(changes, start, end);
    }

    private static boolean isConsecutive(MultiTableChunk changes, int start, int end) {
        return changes.getRow(end - 1) - changes.getFirstRow(start) == end - 1 - start;
    }

    private Chunk copyRows(MultiTableChunk changes, int start, int end) {
        if (copiedRows == null) {
            copiedRows = plan.createChunk();
        }
        copiedRows.truncate(0);
        for (int runStart = start, runEnd; runStart < end; runStart = runEnd) {
            runEnd = runStart + 1;
            while (runEnd < end && changes.getFirstRow(runEnd) == changes.getRow(runEnd - 1) + 1) {
                runEnd++;
            }
            copiedRows.add(
                    changes.getTable(runStart).getChunk(),
                    changes.getFirstRow(runStart),
                    changes.getRow(runEnd - 1) + 1);
        }
        return copiedRows;
    }

    private static RowError shiftRow(RowError error, int offset) {
        if (offset == 0 || error.row().isEmpty()) {
            return error;
        }
        RowError shifted = error.withRow(OptionalInt.of(error.row().getAsInt() + offset));
        return error.isRowVerified() ? shifted.withVerifiedRow() : shifted;
    }

    private void checkNoTruncation(MultiTableChunk changes) {
        if (changes.hasTruncation()) {
            throw new MillraceException(
                    "The source truncated the table of %s, but the target cannot delete all rows in a transaction. Truncate the table, and alter the job to start after the event."
                            .formatted(plan.table().name()));
        }
    }
}
