package io.millrace.sink.jdbc;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.writer.AsyncRowWriter;
import io.millrace.sink.jdbc.writer.DeletionVersionWriter;
import io.millrace.sink.jdbc.writer.RedoBuffer;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.toolkit.SinkOptions;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/// Writes the rows of one table.
final class SingleTableJdbcWriter extends JdbcSinkWriter<Chunk> {
    private final WritePlan plan;
    private final @Nullable Savepoints savepoints;
    /// The rows to write again after a row error, if the database has no savepoints.
    private final RedoBuffer redoBuffer;

    private @Nullable RowWriter writer;
    private @Nullable SQLException lastRowError;
    private long totalDroppedCount;
    private int maxStatementRows = Integer.MAX_VALUE;
    private long unflushedRowCount;
    private boolean hasSavepoint;

    SingleTableJdbcWriter(JdbcTransaction transaction, WritePlan plan) throws SQLException {
        super(transaction, false);
        this.plan = plan;
        savepoints = dialect.sessionControl().createSavepoints(session).orElse(null);
        redoBuffer = new RedoBuffer(plan);
        lockTables(List.of(plan));
    }

    private RowWriter getWriter() throws SQLException {
        if (writer == null) {
            writer = dialect.writerFactory()
                    .createChangeWriter(
                            session,
                            plan,
                            () -> catalog.hasCascadeCycle(plan.table().name()));
            if (plan.properties().get(SinkOptions.PARTIAL_COLUMNS)) {
                // Key lookups block on the database, so the next chunk is decoded concurrently.
                writer = new AsyncRowWriter(writer, plan);
            }
            writer = addDeletionVersions(plan, writer);
        }
        return writer;
    }

    @Override
    public void limitStatementRows(int rowCount) {
        // Without savepoints, an attempt with several statements could not be rolled back.
        if (savepoints != null) {
            maxStatementRows = rowCount;
        }
    }

    @Override
    public void write(Chunk chunk) {
        session.runCallback(_ -> {
            prepareWrite(() -> DeletionVersionWriter.hasVersionedDeletion(plan, chunk, 0, chunk.size()));
            for (int start = 0, end; start < chunk.size(); start = end) {
                if (unflushedRowCount >= maxStatementRows) {
                    flushWriter();
                }
                end = (int) Math.min(chunk.size(), maxStatementRows - unflushedRowCount + start);
                getWriter().writeRows(chunk, start, end);
                unflushedRowCount += end - start;
            }
            return true;
        });
    }

    @Override
    public Optional<RowError> tryWrite(Chunk chunk, int startRow, int endRow) {
        return session.runCallback(_ -> {
            prepareWrite(() -> DeletionVersionWriter.hasVersionedDeletion(plan, chunk, startRow, endRow));
            if (savepoints != null && !hasSavepoint) {
                getWriter().enableRowErrorTracking();
                savepoints.setSavepoint();
                hasSavepoint = true;
            }
            int start = startRow;
            try {
                long droppedCount = 0;
                for (int end; start < endRow; start = end) {
                    end = start + Math.min(endRow - start, maxStatementRows);
                    droppedCount += getWriter().tryWriteRows(chunk, start, end);
                }
                totalDroppedCount += droppedCount;
            } catch (SQLException e) {
                if (!session.isDataError(e)) {
                    throw e;
                }
                lastRowError = e;
                if (savepoints != null) {
                    discardAttempt(savepoints, e);
                } else if (!(e instanceof RowValidationException validationError)
                        || validationError.hasPartialChanges()) {
                    redoWrittenRows();
                }
                return Optional.of(
                        e instanceof RowValidationException validationError
                                ? validationError.getRowError()
                                : getWriter().describeRowError(e, start));
            }
            if (savepoints != null) {
                savepoints.advanceSavepoint();
            } else {
                redoBuffer.addRows(chunk, startRow, endRow);
            }
            return Optional.empty();
        });
    }

    @Override
    public Map<Integer, RowError> findSimilarErrors(Chunk chunk, int startRow, int endRow) {
        SQLException cause = lastRowError;
        if (cause == null || startRow == endRow || endRow - startRow > maxStatementRows) {
            return Map.of();
        }
        var rows = new BitSet();
        rows.set(startRow, endRow);
        return session.runCallback(_ -> {
            try {
                Map<Integer, RowError> errors = getWriter().findSimilarErrors(chunk, rows, cause);
                if (savepoints != null) {
                    savepoints.advanceSavepoint();
                }
                return errors;
            } catch (SQLException | JdbiException e) {
                // The search may fail on an invalid value, or need a privilege that the attempts do not need.
                if (sessions.classifyError(e).isTransient()) {
                    throw e;
                }
                if (savepoints != null) {
                    discardAttempt(savepoints, cause);
                } else {
                    redoWrittenRows();
                }
                return Map.of();
            }
        });
    }

    @Override
    public BitSet findSuspectRows(Chunk chunk, int startRow, int endRow) {
        SQLException cause = lastRowError;
        if (cause == null || endRow - startRow > maxStatementRows) {
            return new BitSet();
        }
        return session.runCallback(_ -> {
            try {
                return dialect.writerFactory().findSuspectRows(session, plan, chunk, startRow, endRow, cause);
            } catch (SQLException | JdbiException e) {
                // The query may need a privilege or a function that the attempts do not need.
                if (sessions.classifyError(e).isTransient()) {
                    throw e;
                }
                return new BitSet();
            }
        });
    }

    /// Restores a transaction that an error has aborted, by writing its accepted rows again.
    private void redoWrittenRows() throws SQLException {
        restartTransaction();
        try {
            redoBuffer.writeAsOneRange(getWriter());
        } catch (SQLException e) {
            if (!session.isDataError(e)) {
                throw e;
            }
            // A row depends on a previous row already being in the table.
            restartTransaction();
            redoBuffer.writeInOriginalRanges(getWriter());
        }
    }

    private void discardAttempt(Savepoints savepoints, SQLException rowError) throws SQLException {
        getWriter().discardPendingRows();
        rollBackAttempt(savepoints, rowError);
    }

    @Override
    public long flush() {
        return session.runCallback(_ -> flushWriter());
    }

    private long flushWriter() throws SQLException {
        unflushedRowCount = 0;
        totalDroppedCount += writer == null ? 0 : writer.flush();
        return totalDroppedCount;
    }

    @Override
    void checkUnaltered(List<Table> tables) throws SQLException {
        catalog.checkUnaltered(plan.table());
    }

    @Override
    void closeWriters() throws SQLException {
        try (RowWriter _ = writer) {
            writer = null;
        }
    }
}
