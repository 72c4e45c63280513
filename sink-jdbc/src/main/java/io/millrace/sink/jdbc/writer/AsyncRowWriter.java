package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/// Runs a blocking writer on a background thread, so that one chunk is written while the next is decoded. Every method
/// except [#writeRows] waits for that thread, so the connection is never used concurrently.
public final class AsyncRowWriter implements RowWriter {
    /// With chunks queued, the background thread does not idle between two writes.
    private static final int MAX_PENDING_CHUNKS = 3;

    /// A larger chunk is written synchronously, because its copy would take too much memory.
    private static final long MAX_COPY_BYTES = 1 << 20;

    private final RowWriter delegate;
    private final WritePlan plan;
    private final BackgroundWrites<Chunk> pendingWrites = new BackgroundWrites<>();

    /// Whether rows have been written since the last wait. The first write is synchronous, so small batches start no
    /// thread.
    private boolean hasRecentWrite;

    public AsyncRowWriter(RowWriter delegate, WritePlan plan) {
        this.delegate = delegate;
        this.plan = plan;
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        if (hasRecentWrite && chunk.estimateSizeBytes() <= MAX_COPY_BYTES) {
            Chunk copy = pendingWrites.getPendingCount() < MAX_PENDING_CHUNKS
                    ? plan.createChunk()
                    : pendingWrites.awaitOldestWrite();
            copy.add(chunk, startRow, endRow);
            pendingWrites.submitWrite(() -> writeAndClear(copy));
        } else {
            awaitPendingWrites().writeRows(chunk, startRow, endRow);
            hasRecentWrite = true;
        }
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return awaitPendingWrites().deleteRows(chunk, rows);
    }

    @Override
    public long getChangeBufferBytes() {
        return delegate.getChangeBufferBytes();
    }

    @Override
    public long flush() throws SQLException {
        return awaitPendingWrites().flush();
    }

    @Override
    public void discardPendingRows() throws SQLException {
        cancelPendingWrites().discardPendingRows();
    }

    @Override
    public void enableRowErrorTracking() throws SQLException {
        awaitPendingWrites().enableRowErrorTracking();
    }

    @Override
    public long tryWriteRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        return awaitPendingWrites().tryWriteRows(chunk, startRow, endRow);
    }

    @Override
    public Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        return awaitPendingWrites().findSimilarErrors(chunk, rows, cause);
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) throws SQLException {
        return cancelPendingWrites().describeRowError(e, startRow);
    }

    @Override
    public void checkDeferredConstraints() throws SQLException {
        awaitPendingWrites().checkDeferredConstraints();
    }

    @Override
    public void close() throws SQLException {
        try (pendingWrites) {
            cancelPendingWrites().close();
        }
    }

    private Chunk writeAndClear(Chunk copy) throws SQLException {
        delegate.writeRows(copy, 0, copy.size());
        copy.truncate(0);
        return copy;
    }

    private RowWriter awaitPendingWrites() throws SQLException {
        hasRecentWrite = false;
        while (pendingWrites.getPendingCount() > 0) {
            var _ = pendingWrites.awaitOldestWrite();
        }
        return delegate;
    }

    private RowWriter cancelPendingWrites() {
        pendingWrites.cancelPendingWrites();
        hasRecentWrite = false;
        return delegate;
    }
}
