package io.millrace.sink.jdbc;

import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.store.JdbcLedgerAccess;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// The database transaction of one batch.
final class JdbcTransaction implements MultiTableTransaction {
    final TransactionContext context;
    final JdbcSession session;
    final long jobId;
    private final LedgerAccess ledger;

    /// The ledger writes that precede the rows, which [#beginAgain] repeats.
    private final List<LedgerWrite> initialWrites = new ArrayList<>();

    private @Nullable JdbcSinkWriter<?> writer;
    private boolean hasCheckedTables;

    private JdbcTransaction(TransactionContext context, JdbcSession session, long jobId) {
        this.context = context;
        this.session = session;
        this.jobId = jobId;
        ledger = new JdbcLedgerAccess(session, context.ledgerTables());
    }

    /// Begins a transaction within the connection quota of its table or, if it has several, of its job.
    static JdbcTransaction beginTransaction(TransactionContext context, TransactionScope scope) {
        JdbcSession session =
                context.sessions().openSession(Objects.<Object>requireNonNullElse(scope.table(), scope.jobId()));
        try {
            return session.runCallback(_ -> {
                session.begin();
                return new JdbcTransaction(context, session, scope.jobId());
            });
        } catch (RuntimeException | Error e) {
            session.close();
            throw e;
        }
    }

    @Override
    public List<LedgerRecord> readLedger(LedgerQuery query) {
        return runAfterTableCheck(_ -> ledger.readLedger(query));
    }

    @Override
    public boolean writeLedger(List<LedgerWrite> writes) {
        if (writer == null) {
            initialWrites.addAll(writes);
        }
        return runAfterTableCheck(_ -> ledger.writeLedger(writes));
    }

    @Override
    public SinkWriter<Chunk> openWriter(WritePlan plan) {
        SingleTableJdbcWriter opened = session.runCallback(_ -> new SingleTableJdbcWriter(this, plan));
        writer = opened;
        return opened;
    }

    @Override
    public MultiTableSinkWriter openMultiTableWriter() {
        MultiTableJdbcWriter opened = session.runCallback(_ -> new MultiTableJdbcWriter(this));
        writer = opened;
        return opened;
    }

    /// Begins the transaction again after a rollback. Another process may have claimed the splits in between.
    void beginAgain() throws SQLException {
        session.begin();
        if (!ledger.writeLedger(initialWrites)) {
            throw new WriterFencedException();
        }
    }

    @Override
    public void commit() {
        var _ = runAfterTableCheck(_ -> {
            session.commit();
            return true;
        });
        if (writer != null) {
            writer.onCommit();
        }
    }

    @Override
    public void close() {
        try {
            if (writer != null) {
                writer.close();
            }
        } finally {
            session.close();
        }
    }

    /// Checks the tables once after the rows are written, so that the check of the fencing token is the last
    /// statement.
    private <T> T runAfterTableCheck(SessionManager.SessionCallback<T> callback) {
        return session.runCallback(_ -> {
            if (writer != null && !hasCheckedTables) {
                hasCheckedTables = true;
                writer.checkLockedTables();
            }
            return callback.apply(session);
        });
    }
}
