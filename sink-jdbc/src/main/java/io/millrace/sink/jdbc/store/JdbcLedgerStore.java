package io.millrace.sink.jdbc.store;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.connection.SessionManager.SessionCallback;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The ledger in the target's own tables. It creates and migrates them, and selects each transaction's timeouts.
public final class JdbcLedgerStore implements LedgerStore {
    private final SessionManager sessions;
    private final LedgerTables tables;
    private final LedgerInitializer initializer;

    /// Cached once it is true, because the query is expensive and a ledger is polled.
    private volatile boolean isReadOnlyUser;

    public JdbcLedgerStore(SessionManager sessions, LedgerTables tables) {
        this.sessions = sessions;
        this.tables = tables;
        initializer = new LedgerInitializer(sessions, tables);
    }

    @Override
    public List<LedgerRecord> readLedger(LedgerQuery query) {
        if (query.kind() == LedgerKey.Kind.JOB) {
            return readJobs(query);
        }
        return initializer.ledgerExists()
                ? sessions.withSession(session -> new JdbcLedgerAccess(session, tables).readLedger(query))
                : List.of();
    }

    @Override
    public List<LedgerRecord> readProgressOfJobs(List<Long> jobIds) {
        return initializer.ledgerExists()
                ? sessions.withSession(session ->
                        new ProgressDao(session.getHandle(), tables.getProgressTable()).readRecordsOfJobs(jobIds))
                : List.of();
    }

    @Override
    public <T> T runTransaction(TransactionScope scope, Function<LedgerAccess, T> action) {
        SessionCallback<T> callback = session -> action.apply(new JdbcLedgerAccess(session, tables));
        return switch (scope.purpose()) {
            case CREATE_JOB -> runJobCreation(callback);
            case UPDATE_JOB -> inJobTransaction(scope.jobId(), callback);
            // The claims of all workers wait for the job's row, so they share one connection quota.
            case CLAIM_SPLITS ->
                withStalledWriterRecovery(List.of(scope.jobId()), () -> inShortTransaction(scope.jobId(), callback));
            case UPDATE_LEASES -> inShortTransaction(null, callback);
            case STAGED_BATCH -> inDurableTransaction(callback);
            case READ, PURGE_REJECTS, BATCH -> sessions.inTransaction(callback);
        };
    }

    @Override
    public boolean isReadOnlyUser() {
        if (!isReadOnlyUser) {
            isReadOnlyUser = sessions.withSession(tables.sql()::isReadOnlyUser);
        }
        return isReadOnlyUser;
    }

    @Override
    public long getMaxJobId() {
        return initializer.ledgerExists()
                ? readWithPrivilegeCheck(session -> new JobDao(session, tables).getMaxJobId())
                : 0;
    }

    private List<LedgerRecord> readJobs(LedgerQuery query) {
        while (initializer.ledgerExists()) {
            var outdatedIds = new ArrayList<Long>();
            List<LedgerRecord> jobs =
                    readWithPrivilegeCheck(session -> new JobDao(session, tables).readJobs(query, outdatedIds));
            if (outdatedIds.isEmpty()) {
                return List.copyOf(jobs);
            }
            migrateJobs(outdatedIds);
        }
        return List.of();
    }

    /// Each job is migrated in its own transaction after the DDL is complete, so an interrupted migration can
    /// resume.
    private void migrateJobs(List<Long> jobIds) {
        LedgerInitializer.retryTransientFailures(
                () -> withStalledWriterRecovery(jobIds, initializer::initializeTables));
        for (long jobId : jobIds) {
            LedgerInitializer.retryTransientFailures(() ->
                    inJobTransaction(jobId, session -> new Format1Migration(session, tables, jobId).migrateJob()));
        }
    }

    private <T> T runJobCreation(SessionCallback<T> callback) {
        initializer.initializeTables();
        try {
            return sessions.inTransaction(callback);
        } catch (RowRejectedException _) {
            // If another process has inserted the id or the name concurrently, the insert's condition now sees it.
            return sessions.inTransaction(callback);
        }
    }

    private <T> T inDurableTransaction(SessionCallback<T> callback) {
        return sessions.withWriteSession(
                null,
                session -> tables.sql().runDurably(session, _ -> {
                    session.begin();
                    T result = callback.apply(session);
                    session.commit();
                    return result;
                }));
    }

    @Override
    public Optional<String> findDurabilityRisk() {
        return sessions.withSession(tables.sql()::findDurabilityRisk);
    }

    @Override
    public boolean isReadOnly() {
        return sessions.withSession(sessions.getControl()::isReadOnly);
    }

    @Override
    public List<Reject> readRejectsDescending(long jobId, @Nullable String maxId, int limit) {
        return sessions.withSession(session -> new RejectDao(session, tables).readDescending(jobId, maxId, limit));
    }

    @Override
    public long countRejects(long jobId) {
        return sessions.withSession(session -> new RejectDao(session, tables).countRejects(jobId));
    }

    private <T> T readWithPrivilegeCheck(SessionCallback<T> callback) {
        return initializer.withPrivilegeCheck(() -> sessions.withSession(callback));
    }

    private <T> T inJobTransaction(long jobId, SessionCallback<T> callback) {
        return withStalledWriterRecovery(List.of(jobId), () -> inShortTransaction(null, callback));
    }

    /// Runs `action`. After a lock timeout, terminates the stalled writers that lock the jobs' rows and retries
    /// once.
    private <T> T withStalledWriterRecovery(List<Long> jobIds, Supplier<T> action) {
        try {
            return action.get();
        } catch (OutageException e) {
            if (sessions.classifyError(e) != SqlErrorCategory.LOCK_TIMEOUT
                    || jobIds.stream()
                            .filter(this::terminateStalledWriters)
                            .toList()
                            .isEmpty()) {
                throw e;
            }
            return action.get();
        }
    }

    private boolean terminateStalledWriters(long jobId) {
        return sessions.withSession(session -> tables.sql()
                .terminateBlockingSessions(session, tables.getJobsTable(), tables.getProgressTable(), jobId));
    }

    /// Runs `callback` in a transaction that neither waits long for a lock, nor blocks others if its connection is
    /// lost.
    private <T> T inShortTransaction(@Nullable Object lockKey, SessionCallback<T> callback) {
        return sessions.inTransaction(lockKey, session -> {
            tables.sql().setShortTimeouts(session);
            return callback.apply(session);
        });
    }
}
