package io.millrace.sink.jdbc;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.sink.jdbc.multitable.TransactionControl;
import io.millrace.sink.jdbc.store.DeletionStore;
import io.millrace.sink.jdbc.writer.DeletionVersionWriter;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/// Locks the tables of a transaction, and manages its deletion versions and restarts. Subclasses write the rows.
abstract class JdbcSinkWriter<R> implements SinkWriter<R>, TransactionControl {
    private enum DeletionVersions {
        /// No table keeps deletion versions.
        UNUSED,
        /// The job has not deleted anything yet, so it does no lookups, and its workers do not wait for each other.
        AWAITING_FIRST_DELETION,
        ENABLED
    }

    final SessionManager sessions;
    final JdbcDialect dialect;
    final JdbcSession session;
    final TableCatalog catalog;

    private final JdbcTransaction transaction;
    private final DeletionStore deletions;

    private final boolean defersConstraints;
    private final List<WritePlan> lockedPlans = new ArrayList<>();

    private DeletionVersions deletionVersions = DeletionVersions.UNUSED;
    private boolean hasWritten;

    /// Creates a writer in `transaction`.
    ///
    /// @param defersConstraints whether deferrable constraints are checked only at the commit
    JdbcSinkWriter(JdbcTransaction transaction, boolean defersConstraints) throws SQLException {
        this.transaction = transaction;
        this.defersConstraints = defersConstraints;
        dialect = transaction.context.dialect();
        sessions = transaction.context.sessions();
        session = transaction.session;
        catalog = dialect.openCatalog(session);
        deletions = new DeletionStore(session, transaction.context.ledgerTables(), transaction.jobId);
    }

    /// Closes the row writers. They are created again on demand.
    abstract void closeWriters() throws SQLException;

    /// Throws an [OutageException] if the definition of any of `tables` has changed.
    abstract void checkUnaltered(List<Table> tables) throws SQLException;

    @Override
    public final void lockTables(List<WritePlan> plans) throws SQLException {
        if (deletionVersions == DeletionVersions.UNUSED && plans.stream().anyMatch(DeletionVersionWriter::appliesTo)) {
            deletionVersions =
                    deletions.acquireLock() ? DeletionVersions.ENABLED : DeletionVersions.AWAITING_FIRST_DELETION;
        }
        if (lockedPlans.isEmpty()) {
            // The ledger's locks may be awaited for longer than the table lock timeout.
            dialect.sessionControl().setTableLockTimeout(session);
            dialect.sessionControl().setConstraintsDeferred(session, defersConstraints);
        }
        for (WritePlan plan : plans) {
            session.setActiveTable(plan.table().name());
            catalog.lockTable(plan);
            lockedPlans.add(plan);
        }
    }

    @Override
    public final void prepareWrite(BooleanSupplier hasVersionedDeletion) throws SQLException {
        if (deletionVersions == DeletionVersions.AWAITING_FIRST_DELETION && hasVersionedDeletion.getAsBoolean()) {
            // Two workers that waited for each other while they held their claims would deadlock.
            closeWriters();
            session.rollback();
            session.begin();
            deletions.createLockRow();
            session.commit();
            if (hasWritten) {
                throw new OutageException(
                        "The job's first deletion enabled deletion versions, so the batch is retried.");
            }
            beginAgain();
        }
        hasWritten = true;
    }

    @Override
    public final RowWriter addDeletionVersions(WritePlan plan, RowWriter writer) throws SQLException {
        return deletionVersions == DeletionVersions.ENABLED && DeletionVersionWriter.appliesTo(plan)
                ? new DeletionVersionWriter(dialect.writerFactory(), deletions, plan, writer)
                : writer;
    }

    @Override
    public final void restartTransaction() throws SQLException {
        closeWriters();
        session.rollback();
        beginAgain();
    }

    private void beginAgain() throws SQLException {
        transaction.beginAgain();
        List<WritePlan> plans = List.copyOf(lockedPlans);
        lockedPlans.clear();
        deletionVersions = DeletionVersions.UNUSED;
        lockTables(plans);
    }

    @Override
    public final void rollBackAttempt(Savepoints savepoints, SQLException rowError) throws SQLException {
        try {
            savepoints.rollBackToSavepoint();
        } catch (SQLException e) {
            if (dialect.connector().classifyError(e) == SqlErrorCategory.UNKNOWN) {
                throw new MillraceException(
                        "A row made the database roll back the whole transaction, so it cannot be rejected individually: "
                                + dialect.connector().formatError(rowError),
                        e);
            }
            throw e;
        }
    }

    /// The rows were encoded for the planned table definitions. Their locks prevent changes until the commit.
    final void checkLockedTables() throws SQLException {
        checkUnaltered(lockedPlans.stream().map(WritePlan::table).toList());
    }

    void onCommit() {
        if (deletionVersions == DeletionVersions.ENABLED) {
            session.limitToOneConnection();
        }
    }

    void close() {
        session.runCleanup(this::closeWriters);
    }
}
