package io.millrace.sink.jdbc.connection;

import io.millrace.api.sink.TableName;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.JdbcConnector;
import io.millrace.jdbc.SqlErrorCategory;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/// A connection that one thread at a time uses for a unit of work. Closing it rolls back an open transaction.
public final class JdbcSession implements AutoCloseable {
    private final SessionManager sessionManager;
    private final SessionControl control;
    private final Handle handle;
    private final @Nullable Object lockKey;
    private final BiConsumer<JdbcSession, Boolean> releaseAction;
    private final ConnectionWatchdog watchdog;
    private volatile @Nullable TableName activeTable;
    private boolean inTransaction;
    private boolean isReusable = true;

    /// Takes ownership of `handle`.
    ///
    /// @param lockKey see [SessionManager#openSession(Object)]
    /// @param releaseAction is called on close, with whether the connection can be reused
    JdbcSession(
            SessionManager sessionManager,
            Handle handle,
            @Nullable Object lockKey,
            BiConsumer<JdbcSession, Boolean> releaseAction) {
        this.lockKey = lockKey;
        activeTable = lockKey instanceof TableName table ? table : null;
        this.releaseAction = releaseAction;
        this.sessionManager = sessionManager;
        this.handle = handle;
        control = sessionManager.getControl();
        watchdog = new ConnectionWatchdog(sessionManager, handle.getConnection());
        if (control.getLivenessQueries().isPresent()) {
            watchdog.start();
        }
    }

    /// Returns the Jdbi handle, for constant SQL with bound parameters.
    public Handle getHandle() {
        return handle;
    }

    public Connection getConnection() {
        return handle.getConnection();
    }

    /// Executes `sql` without escape processing, so that it may contain any identifier. Returns its update count or,
    /// for a query, the first value as a `long` (0 without rows).
    public long execute(String sql) throws SQLException {
        try (var statement = getConnection().createStatement()) {
            statement.setEscapeProcessing(false);
            if (!statement.execute(sql)) {
                return statement.getLargeUpdateCount();
            }
            try (ResultSet rows = statement.getResultSet()) {
                return rows.next() ? rows.getLong(1) : 0;
            }
        }
    }

    /// Returns the first column of each row of a query.
    public List<String> queryStrings(String sql, @Nullable Object... values) {
        return handle.select(sql, values).map((row, _) -> row.getString(1)).list();
    }

    /// Returns a sorted map from the first to the second column of a query.
    public Map<String, String> queryMap(String sql, @Nullable Object... values) {
        var result = new TreeMap<String, String>();
        handle.select(sql, values)
                .map((row, _) -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(entry -> result.put(entry.getKey(), entry.getValue()));
        return result;
    }

    /// Executes several statements that return no rows, in one round trip.
    public void executeScript(String sql) throws SQLException {
        try (var statement = getConnection().createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    void beginUnmonitored() throws SQLException {
        inTransaction = true;
        control.beginTransaction(this);
    }

    /// Begins a transaction, unless one is open.
    public void begin() throws SQLException {
        if (!inTransaction) {
            beginUnmonitored();
            monitorTransaction();
        }
    }

    /// Lets calls run for as long as the server is active on them, until the transaction ends.
    private void monitorTransaction() throws SQLException {
        Optional<LivenessQueries> queries = control.getLivenessQueries();
        if (queries.isPresent()) {
            watchdog.setBackend(queries.get().identifyBackend(this));
        }
    }

    public void commit() throws SQLException {
        endTransaction(true);
        sessionManager.recordCommit(lockKey);
    }

    public void rollback() throws SQLException {
        endTransaction(false);
    }

    private void releaseConnection() {
        try {
            // The next COMMIT on a connection would commit a transaction that is still open.
            releaseAction.accept(this, isReusable && !inTransaction && !watchdog.hasAborted());
        } finally {
            control.onSessionClosed(this);
        }
    }

    private void endTransaction(boolean commit) throws SQLException {
        control.endTransaction(this, commit);
        watchdog.setBackend(null);
        control.restoreAutoCommit(this);
        inTransaction = false;
    }

    /// Ends a transaction that was begun by disabling auto-commit.
    public void endJdbcTransaction(boolean commit) throws SQLException {
        if (commit) {
            getConnection().commit();
        } else {
            getConnection().rollback();
        }
        getConnection().setAutoCommit(true);
    }

    /// Runs `callback` under the watchdog, and translates a database error to a [io.millrace.api.MillraceException].
    public <T extends @Nullable Object> T runCallback(SessionManager.SessionCallback<T> callback) {
        watchdog.enterCall();
        try {
            return callback.apply(this);
        } catch (SQLException | JdbiException e) {
            if (watchdog.hasAborted() || sessionManager.classifyError(e) == SqlErrorCategory.TRANSIENT) {
                isReusable = false;
                sessionManager.closeIdleConnections();
            }
            throw watchdog.hasAborted()
                    ? getConnector()
                            .translateError(
                                    SqlErrorCategory.TRANSIENT,
                                    "The connection stopped responding and was aborted.",
                                    null)
                    : sessionManager.recordFailure(e, lockKey, activeTable);
        } finally {
            watchdog.exitCall();
        }
    }

    /// Sets the table that the message of a timeout names.
    public void setActiveTable(TableName table) {
        activeTable = table;
    }

    /// Temporarily limits the session's lock key to one connection, because its transactions would only wait for each
    /// other.
    public void limitToOneConnection() {
        sessionManager.limitToOneConnection(Objects.requireNonNull(lockKey));
    }

    /// Returns whether the data of a row has caused `e`.
    public boolean isDataError(SQLException e) {
        return sessionManager.classifyError(e) == SqlErrorCategory.DATA;
    }

    /// Throws `e` if a retry may resolve it, so that the caller handles only a permanent error.
    public void rethrowIfTransient(SQLException e) throws SQLException {
        if (getConnector().classifyError(e).isTransient()) {
            throw e;
        }
    }

    /// Runs `cleanup`. If it fails, the error is ignored and the connection is not reused.
    public void runCleanup(SqlRunnable cleanup) {
        watchdog.enterCall();
        try {
            cleanup.run();
        } catch (SQLException _) {
            isReusable = false;
        } finally {
            watchdog.exitCall();
        }
    }

    void discardOnClose() {
        isReusable = false;
    }

    /// Aborts the connection if a call is pending. Thread-safe.
    void abortPendingCall() {
        if (control.getLivenessQueries().isPresent()) {
            watchdog.abortPendingCall();
        }
    }

    /// See [SessionManager#isPooled].
    public boolean isPooled() {
        return sessionManager.isPooled();
    }

    public JdbcConnector getConnector() {
        return sessionManager.getConnector();
    }

    public IdentifierQuoter getQuoter() throws SQLException {
        return control.getQuoter(getConnection());
    }

    @Override
    public void close() {
        try {
            if (inTransaction) {
                runCleanup(this::rollback);
            }
        } finally {
            watchdog.close();
            releaseConnection();
        }
    }
}
