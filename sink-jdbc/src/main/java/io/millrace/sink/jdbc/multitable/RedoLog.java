package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.Savepoints;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/// Emulates savepoints for a database that has none: a rollback restarts the transaction, and writes the accepted
/// changes again.
final class RedoLog {

    /// Above this size the log is discarded, unless it is [required][#setRequired].
    private static final long MAX_OPTIONAL_BYTES = 16 << 20;

    private final JdbcSession session;
    private final TransactionControl transaction;
    private final SegmentWriter writer;
    private final List<Integer> rangeEnds = new ArrayList<>();
    private ChangeBuffer buffer = new ChangeBuffer();
    private boolean isRequired;
    private boolean isDiscarded;

    RedoLog(JdbcSession session, TransactionControl transaction, SegmentWriter writer) {
        this.session = session;
        this.transaction = transaction;
        this.writer = writer;
    }

    /// Keeps the log regardless of its size, for a caller that relies on rollbacks.
    void setRequired() {
        isRequired = true;
    }

    boolean canRollBack() {
        return !isDiscarded;
    }

    /// Records that the changes `[start, end)` were written with one call.
    void addRange(MultiTableChunk changes, int start, int end) {
        if (!isDiscarded) {
            buffer.addChanges(changes, start, end);
            rangeEnds.add(buffer.getChanges().size());
            if (!isRequired && buffer.estimateSizeBytes() > MAX_OPTIONAL_BYTES) {
                isDiscarded = true;
                buffer = new ChangeBuffer();
            }
        }
    }

    Savepoints createSavepoints() {
        return new Savepoints() {
            private int rangeCount;

            @Override
            public void setSavepoint() {
                rangeCount = rangeEnds.size();
            }

            @Override
            public Savepoints createNested() {
                return createSavepoints();
            }

            @Override
            public void rollBackToSavepoint() throws SQLException {
                rangeEnds.subList(rangeCount, rangeEnds.size()).clear();
                buffer.getChanges().truncate(rangeEnds.isEmpty() ? 0 : rangeEnds.getLast());
                redoChanges();
            }
        };
    }

    private void redoChanges() throws SQLException {
        try {
            redoRanges(List.of(buffer.getChanges().size()));
        } catch (SQLException e) {
            if (!session.isDataError(e)) {
                throw e;
            }
            // The changes were written in several ranges because they conflict in one.
            redoRanges(rangeEnds);
        }
    }

    private void redoRanges(List<Integer> ends) throws SQLException {
        transaction.restartTransaction();
        int start = 0;
        for (int end : ends) {
            var _ = writer.writeRange(buffer.getChanges(), start, end);
            start = end;
        }
    }
}
