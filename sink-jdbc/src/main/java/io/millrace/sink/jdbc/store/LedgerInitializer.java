package io.millrace.sink.jdbc.store;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.store.LedgerSchema.Table;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// Creates and upgrades the ledger's tables, concurrently with other processes. Thread-safe.
///
/// If `ALTER TABLE` is not atomic, a concurrent reader can find the table missing or incomplete. A process therefore
/// reads such a ledger only after it has seen the last new column, or has held the upgrade lock. The lock is an
/// uncommitted row in the deletions table, which is never altered.
final class LedgerInitializer {
    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration RETRY_DELAY = Duration.ofMillis(100);
    private static final long UPGRADE_LOCK_JOB_ID = -1;

    private final SessionManager sessions;
    private final LedgerTables tables;
    private volatile boolean hasJobsTable;
    private volatile boolean isReadable;

    LedgerInitializer(SessionManager sessions, LedgerTables tables) {
        this.sessions = sessions;
        this.tables = tables;
    }

    /// Returns whether the ledger exists. If so, it is safe to read from then on.
    boolean ledgerExists() {
        if (isReadable) {
            return true;
        }
        boolean exists = withPrivilegeCheck(() -> tableExists(Table.JOBS));
        hasJobsTable = exists;
        // An upgrade creates the deletions table before it alters any table.
        if (!tables.sql().hasAtomicAlter() && (exists || tableExists(Table.DELETIONS))) {
            exists = isJobsTableCurrent() || retryTransientFailures(() -> withDdlPrivilegeCheck(this::upgradeWithLock));
        }
        if (exists) {
            isReadable = true;
        }
        return exists;
    }

    /// Creates the missing tables and columns, and checks that the user may write to them.
    boolean initializeTables() {
        var _ = ledgerExists();
        return withDdlPrivilegeCheck(this::applyDdlAndCheckWrites);
    }

    /// Retries a step of a migration, which can time out on, or deadlock with, a process that runs the same step.
    static <T> T retryTransientFailures(Supplier<T> step) {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return step.get();
            } catch (OutageException e) {
                LockSupport.parkNanos(RETRY_DELAY.toNanos());
                if (System.nanoTime() - startNanos > RETRY_TIMEOUT.toNanos()
                        || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
            }
        }
    }

    private boolean isJobsTableCurrent() {
        try {
            return findPendingDdl(Table.JOBS).isEmpty();
        } catch (MillraceException _) {
            // A concurrent ALTER TABLE can cause any error. Other errors recur under the lock.
            return false;
        }
    }

    /// Upgrades the ledger if it exists, and returns whether it does. DDL may commit, so it runs on a second
    /// connection.
    private synchronized boolean upgradeWithLock() {
        createLockTable();
        try (JdbcSession session = sessions.openSession()) {
            return session.runCallback(_ -> {
                session.begin();
                new DeletionStore(session, tables, UPGRADE_LOCK_JOB_ID).insertLockRow();
                var schema = new LedgerSchema(tables, session);
                return schema.tableExists(Table.JOBS)
                        && (schema.findPendingDdl(Table.JOBS).isEmpty() || applyDdlAndCheckWrites());
            });
        }
    }

    /// Runs `CREATE TABLE` even if the table is visible, to wait for a concurrent one. H2 adds the constraints
    /// last, while it holds its catalog lock. A lock row inserted before then would block it, and so deadlock the
    /// upgrade.
    private void createLockTable() {
        try {
            sessions.inTransaction(
                    session -> session.execute(new LedgerSchema(tables, session).formatCreate(Table.DELETIONS)));
        } catch (MillraceException e) {
            if (e instanceof OutageException || !tableExists(Table.DELETIONS)) {
                throw e;
            }
        }
    }

    private boolean applyDdlAndCheckWrites() {
        Stream.of(Table.values()).forEach(this::applyPendingDdl);
        return sessions.inTransaction(session -> {
            for (Table table : Table.values()) {
                String name = tables.qualifyName(table);
                session.execute("INSERT INTO %s SELECT * FROM %<s WHERE 1 = 0".formatted(name));
                session.execute("UPDATE %s SET job_id = job_id WHERE 1 = 0".formatted(name));
                session.execute("DELETE FROM %s WHERE 1 = 0".formatted(name));
            }
            return true;
        });
    }

    /// Uses one transaction for each statement, because holding two table locks could deadlock with a running batch.
    private void applyPendingDdl(Table table) {
        for (String statement : findPendingDdl(table)) {
            try {
                sessions.inTransaction(session -> {
                    tables.sql().setShortTimeouts(session);
                    tables.sql().lockLedgerDdl(session);
                    return new LedgerSchema(tables, session)
                                    .findPendingDdl(table)
                                    .contains(statement)
                            ? session.execute(statement)
                            : 0;
                });
            } catch (MillraceException e) {
                // If the database has no lock for DDL, another process may have run the statement first.
                if (e instanceof OutageException || findPendingDdl(table).contains(statement)) {
                    throw e;
                }
            }
        }
    }

    private boolean tableExists(Table table) {
        return sessions.withSession(session -> new LedgerSchema(tables, session).tableExists(table));
    }

    private List<String> findPendingDdl(Table table) {
        return sessions.withSession(session -> new LedgerSchema(tables, session).findPendingDdl(table));
    }

    /// Runs `action`. If a privilege is missing, the exception has the statements that an administrator has to run.
    <T> T withPrivilegeCheck(Supplier<T> action) {
        return withPrivilegeCheck(Set.of(SqlErrorCategory.ACCESS_DENIED), action);
    }

    /// JDBC has no standard SQLSTATE for a missing privilege, so an unclassified error of DDL is treated as one.
    private <T> T withDdlPrivilegeCheck(Supplier<T> action) {
        return withPrivilegeCheck(Set.of(SqlErrorCategory.ACCESS_DENIED, SqlErrorCategory.UNKNOWN), action);
    }

    private <T> T withPrivilegeCheck(Set<SqlErrorCategory> deniedCategories, Supplier<T> action) {
        try {
            return action.get();
        } catch (MillraceException e) {
            if (!(e.getCause() instanceof SQLException) || !deniedCategories.contains(sessions.classifyError(e))) {
                throw e;
            }
            var runScript = new Remediation(
                    Action.RUN_STATEMENTS,
                    "To grant access, have an administrator run",
                    "",
                    sessions.withSession(this::generateSetupScript));
            var setSchema = Remediation.setOption(
                    "To use a schema in which the user can create tables", LedgerTables.SCHEMA_OPTION.name(), "");
            throw new InvalidJobException(
                    "The database user cannot %s Millrace's ledger in %s"
                            .formatted(hasJobsTable ? "use or upgrade" : "create", e.getReason()),
                    hasJobsTable ? List.of(runScript) : List.of(setSchema, runScript),
                    e);
        }
    }

    private String generateSetupScript(JdbcSession session) throws SQLException {
        var statements = new ArrayList<String>();
        String schemaName = tables.schema();
        if (schemaName != null && !hasJobsTable) {
            statements.add("CREATE SCHEMA IF NOT EXISTS " + session.getQuoter().quote(schemaName));
        }
        var schema = new LedgerSchema(tables, session);
        for (Table table : Table.values()) {
            try {
                statements.addAll(schema.findPendingDdl(table));
            } catch (SQLException _) {
                // Without a privilege on the table, the user cannot determine whether it exists.
                statements.add(schema.formatCreate(table));
            }
        }
        List<String> tableNames =
                Stream.of(Table.values()).map(tables::qualifyName).toList();
        statements.addAll(tables.sql().generateGrants(session, schemaName, tableNames));
        return String.join(";\n", statements) + ";";
    }
}
