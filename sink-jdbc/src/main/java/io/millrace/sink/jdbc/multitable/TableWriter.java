package io.millrace.sink.jdbc.multitable;

import io.millrace.api.MillraceException;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.DeletionVersionWriter;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Writes the rows of one table. Each call waits for its statements, so the writers of a connection never overlap.
final class TableWriter implements AutoCloseable {
    /// An estimate for the prepared statements and the empty buffers of a writer.
    private static final long FIXED_BYTES = 16 << 10;

    /// The number of buffers that a row can pass through, each of which keeps its capacity.
    private static final int BUFFER_COUNT = 4;

    private final JdbcSession session;
    private final RowWriterFactory factory;
    private final WritePlan plan;
    private final RowWriter writer;
    private final Chunk rows;
    private @Nullable RowUpdater updater;
    private long maxChunkBytes;

    TableWriter(JdbcSession session, RowWriterFactory factory, TransactionControl transaction, WritePlan plan)
            throws SQLException {
        this.session = session;
        this.factory = factory;
        this.plan = plan;
        rows = plan.createChunk();
        // A segment never mixes upserts and deletions of a table that has a cascade cycle.
        writer = transaction.addDeletionVersions(plan, factory.createChangeWriter(session, plan, () -> false));
    }

    long estimateRetainedBytes() {
        return FIXED_BYTES + BUFFER_COUNT * maxChunkBytes;
    }

    /// Writes `changes`, which are upserts and deletions, and returns the number of rows that the database dropped.
    long writeChanges(MultiTableChunk changes) throws SQLException {
        rows.truncate(0);
        for (int index = 0; index < changes.size(); index++) {
            rows.add(changes.getTable(index).getChunk(), changes.getRow(index));
        }
        return writeRows(0);
    }

    /// Applies the key change whose new row is `row` of `chunk`, and returns the number of dropped rows.
    long changeKey(Chunk chunk, int row) throws SQLException {
        rows.truncate(0);
        rows.add(chunk, row - 1, row + 1);
        if (plan.mode() != WriteMode.REPLACE) {
            throw new MillraceException("A key change in table %s requires mode REPLACE, but the job's mode is %s."
                    .formatted(plan.table().name(), plan.mode()));
        }
        if (updater == null) {
            updater = factory.createUpdater(session, plan);
        }
        if (plan.sequenceColumn() == null) {
            return updater.changeKey(rows) ? 0 : writeRows(1);
        }
        // Versions may arrive in any order, so the new key may already have a newer row or a newer deletion.
        if (updater.findStoredRows(rows, List.of(1)).isEmpty()
                && !(writer instanceof DeletionVersionWriter versions && versions.isStale(rows, 1))) {
            var _ = updater.changeKey(rows);
        }
        return writeRows(0);
    }

    private long writeRows(int startRow) throws SQLException {
        maxChunkBytes = Math.max(maxChunkBytes, rows.estimateSizeBytes());
        writer.writeRows(rows, startRow, rows.size());
        return writer.flush();
    }

    /// Must precede the rollback after an error.
    void discardPendingRows() throws SQLException {
        writer.discardPendingRows();
        closeUpdater();
    }

    /// Describes the error `e` of the last call, after the rollback.
    RowError describeRowError(SQLException e) throws SQLException {
        RowError error = writer.describeRowError(e, 0);
        String column = error.column() == null
                ? factory.findInvalidColumn(session, plan, rows, e).orElse(null)
                : error.column();
        return new RowError(error.reason(), error.row(), column, error.kind());
    }

    private void closeUpdater() throws SQLException {
        try (RowUpdater _ = updater) {
            updater = null;
        }
    }

    @Override
    public void close() throws SQLException {
        try (writer) {
            closeUpdater();
        }
    }
}
