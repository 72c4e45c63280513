package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.writer.BackgroundWrites;
import java.sql.SQLException;

/// Collects changes, and passes them to a [MultiTableWriter] on a background thread while the next are decoded.
public final class PipelinedWriter implements AutoCloseable {
    /// Large enough that a statement has many rows even if the changes are spread over many tables.
    private static final long BUFFER_BYTES = 2 << 20;

    private final MultiTableWriter writer;
    private final BackgroundWrites<ChangeBuffer> backgroundWrites = new BackgroundWrites<>();
    private ChangeBuffer buffer = new ChangeBuffer();

    /// A rejected change and those after it. They are attempted once more with the next changes, which may be the
    /// rest of their source statement.
    private ChangeBuffer remainder = new ChangeBuffer();

    /// Wraps `writer`, which the caller may use directly only after [#flush].
    public PipelinedWriter(MultiTableWriter writer) {
        this.writer = writer;
    }

    /// Implements [io.millrace.api.sink.SinkWriter#write].
    public void writeChanges(MultiTableChunk changes) throws SQLException {
        if (ChangeBuffer.estimateSizeBytes(changes) > 2 * BUFFER_BYTES) {
            // A copy would take too much memory.
            submitBuffer();
            awaitBackgroundWrite();
            remainder = writeAfterRemainder(changes, false);
            return;
        }
        buffer.addChanges(changes, 0, changes.size());
        if (buffer.estimateSizeBytes() >= BUFFER_BYTES) {
            submitBuffer();
        }
    }

    /// Writes all changes.
    public void flush() throws SQLException {
        awaitBackgroundWrite();
        remainder = writeAfterRemainder(takeBuffer(), true);
    }

    /// Waits until the connection is no longer used by the background thread.
    private void awaitBackgroundWrite() throws SQLException {
        if (backgroundWrites.getPendingCount() > 0) {
            remainder = backgroundWrites.awaitOldestWrite();
        }
    }

    private void submitBuffer() throws SQLException {
        awaitBackgroundWrite();
        MultiTableChunk changes = takeBuffer();
        if (changes.size() > 0) {
            backgroundWrites.submitWrite(() -> writeAfterRemainder(changes, false));
        }
    }

    private MultiTableChunk takeBuffer() {
        MultiTableChunk changes = buffer.getChanges();
        buffer = new ChangeBuffer();
        return changes;
    }

    /// Writes [#remainder] and `nextChanges`, and returns the new remainder.
    private ChangeBuffer writeAfterRemainder(MultiTableChunk nextChanges, boolean isLast) throws SQLException {
        boolean isRetry = remainder.getChanges().size() > 0;
        if (isRetry) {
            remainder.addChanges(nextChanges, 0, nextChanges.size());
        }
        MultiTableChunk changes = isRetry ? remainder.getChanges() : nextChanges;
        var nextRemainder = new ChangeBuffer();
        RowError error =
                changes.size() == 0 ? null : writer.writeUntilError(changes).orElse(null);
        if (error != null) {
            int index = error.row().orElseThrow();
            if (isLast || (isRetry && index == 0)) {
                throw new RowValidationException(error);
            }
            nextRemainder.addChanges(changes, index, changes.size());
        }
        return nextRemainder;
    }

    @Override
    public void close() {
        backgroundWrites.close();
    }
}
