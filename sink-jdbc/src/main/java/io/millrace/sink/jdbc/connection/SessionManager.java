package io.millrace.sink.jdbc.connection;

import static java.util.Objects.requireNonNull;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.sink.TableName;
import io.millrace.jdbc.JdbcConnector;
import io.millrace.jdbc.SqlErrorCategory;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/// Opens sessions on a limited number of connections, and translates their errors. Thread-safe.
public final class SessionManager implements AutoCloseable {
    /// A transaction's server is considered unreachable after this many consecutive connections have reached other
    /// servers.
    private static final int MAX_PROBE_CONNECTIONS = 16;

    private static final String SERVER_UNREACHABLE = "server gone";

    /// The limiter key that all writers share if the database has a single write lock.
    private static final Object SINGLE_WRITER_KEY = new Object();

    private final JdbcConnector connector;
    private final SessionControl control;
    private final ConnectionProvider connections;
    private final ConnectionLimiter limiter;
    private final Set<JdbcSession> openSessions = ConcurrentHashMap.newKeySet();
    private volatile boolean hasConnected;
    private volatile boolean isClosed;

    /// Opens connections with `connector`.
    public SessionManager(JdbcConnector connector, SessionControl control) {
        this(connector, control, new InternalConnectionPool(connector, control));
    }

    /// Acquires connections from an application's `pool`, and uses `connector` only to interpret errors.
    public SessionManager(JdbcConnector connector, SessionControl control, DataSource pool) {
        this(connector, control, new DataSourceConnectionProvider(pool, connector, control));
        control.validatePoolUrl();
    }

    private SessionManager(JdbcConnector connector, SessionControl control, ConnectionProvider connections) {
        this.connector = connector;
        this.control = control;
        this.connections = connections;
        // An application's pool may use a journal mode in which a writer blocks readers.
        limiter = new ConnectionLimiter(
                isPooled() && control.hasSingleWriter()
                        ? 1
                        : Math.min(control.getMaxConnections(), connections.getMaxSize()));
    }

    public interface SessionCallback<T extends @Nullable Object> {
        T apply(JdbcSession session) throws SQLException;
    }

    public JdbcConnector getConnector() {
        return connector;
    }

    public SessionControl getControl() {
        return control;
    }

    /// Opens a session for the ledger. Blocks until a connection is available.
    public JdbcSession openSession() {
        return openSession(null);
    }

    /// Like [#openSession()], within the connection quota of `lockKey`: a [TableName] or another resource that the
    /// session may wait for.
    public JdbcSession openSession(@Nullable Object lockKey) {
        // A late request would otherwise reopen an embedded database, or recreate its deleted file.
        if (isClosed) {
            throw new MillraceException("The target has been closed.");
        }
        Object limiterKey = getLimiterKey(lockKey);
        try {
            limiter.requestConnection(limiterKey).join();
        } catch (CompletionException e) {
            throw (MillraceException) requireNonNull(e.getCause());
        }
        try {
            return createSession(lockKey, () -> limiter.releaseConnection(limiterKey));
        } catch (RuntimeException | Error e) {
            limiter.releaseConnection(limiterKey);
            throw e;
        }
    }

    private @Nullable Object getLimiterKey(@Nullable Object lockKey) {
        return lockKey != null && control.hasSingleWriter() ? SINGLE_WRITER_KEY : lockKey;
    }

    /// Returns the result of [LivenessQueries#activityQuery] for `backend`, or an empty `Optional` if the query fails.
    /// The callers may hold every permit, so they share one extra connection.
    synchronized Optional<String> probeActivity(LivenessQueries.Backend backend) {
        LivenessQueries queries = control.getLivenessQueries().orElseThrow();
        for (int i = 0; i < MAX_PROBE_CONNECTIONS; i++) {
            try (JdbcSession session = createSession(null, () -> {})) {
                boolean isSameServer = session.runCallback(_ -> {
                    // In a transaction, a proxy routes to the primary. The probe itself must not be probed.
                    session.beginUnmonitored();
                    return queries.identifyBackend(session).serverId().equals(backend.serverId());
                });
                if (isSameServer) {
                    return session.runCallback(_ -> queries.queryActivity(session, backend));
                }
                // A load balancer may route the next connection to the backend's server. After a failover none reaches
                // it.
                session.discardOnClose();
            } catch (MillraceException _) {
                return Optional.empty();
            }
        }
        return Optional.of(SERVER_UNREACHABLE);
    }

    private JdbcSession createSession(@Nullable Object lockKey, Runnable releasePermit) {
        try {
            Handle handle = connections.acquireConnection();
            hasConnected = true;
            var session = new JdbcSession(this, handle, lockKey, (closedSession, isReusable) -> {
                try {
                    openSessions.remove(closedSession);
                    connections.releaseConnection(handle, isReusable);
                    if (isClosed) {
                        closeIdleConnections();
                    }
                } finally {
                    releasePermit.run();
                }
            });
            openSessions.add(session);
            return session;
        } catch (JdbiException e) {
            // The URL has worked before, so an unclassified connection error is transient.
            throw translateError(
                    e,
                    hasConnected && classifyError(e) == SqlErrorCategory.UNKNOWN
                            ? SqlErrorCategory.TRANSIENT
                            : classifyError(e));
        }
    }

    /// Returns whether the connections come from an application's pool, whose driver and settings are unknown.
    public boolean isPooled() {
        return connections instanceof DataSourceConnectionProvider;
    }

    public <T extends @Nullable Object> T withSession(SessionCallback<T> callback) {
        try (JdbcSession session = openSession()) {
            return session.runCallback(callback);
        }
    }

    /// Runs a `callback` that may wait for a lock on `table`, such as reading its definition. Commits nothing.
    public <T extends @Nullable Object> T withTableSession(TableName table, SessionCallback<T> callback) {
        try (JdbcSession session = openSession(table)) {
            return session.runCallback(_ -> {
                control.setTableLockTimeout(session);
                return callback.apply(session);
            });
        }
    }

    public <T extends @Nullable Object> T inTransaction(SessionCallback<T> callback) {
        return inTransaction(null, callback);
    }

    /// Runs `callback` in a transaction, within the [quota][#openSession(Object)] of `lockKey`.
    public <T extends @Nullable Object> T inTransaction(@Nullable Object lockKey, SessionCallback<T> callback) {
        return withWriteSession(lockKey, session -> {
            session.begin();
            T result = callback.apply(session);
            session.commit();
            return result;
        });
    }

    /// Like [#inTransaction(Object, SessionCallback)], for a `callback` that begins and commits the transaction itself.
    public <T extends @Nullable Object> T withWriteSession(@Nullable Object lockKey, SessionCallback<T> callback) {
        try (JdbcSession session = openSession(control.hasSingleWriter() ? SINGLE_WRITER_KEY : lockKey)) {
            return session.runCallback(callback);
        }
    }

    void recordCommit(@Nullable Object lockKey) {
        Optional.ofNullable(getLimiterKey(lockKey)).ifPresent(limiter::recordCommit);
    }

    void limitToOneConnection(Object lockKey) {
        limiter.limitToOneConnection(lockKey);
    }

    /// Translates an error of a session for `lockKey`, and limits that key's connections after a lock timeout.
    MillraceException recordFailure(Exception e, @Nullable Object lockKey, @Nullable TableName table) {
        SqlErrorCategory category = classifyError(e);
        MillraceException translated = translateError(e, category);
        if (table != null && category == SqlErrorCategory.LOCK_TIMEOUT) {
            translated = new OutageException(
                    OutageException.Kind.LOCK_TIMEOUT,
                    "Another transaction holds a lock on the table %s or on its rows. %s"
                            .formatted(table, translated.getReason()),
                    translated.getCause());
        } else if (table != null && category == SqlErrorCategory.STATEMENT_TIMEOUT) {
            translated = new OutageException(
                    OutageException.Kind.STATEMENT_TIMEOUT,
                    "A statement on the table %s was cancelled. %s".formatted(table, translated.getReason()),
                    translated.getCause());
        }
        Object limiterKey = getLimiterKey(lockKey);
        if (limiterKey != null && category == SqlErrorCategory.LOCK_TIMEOUT) {
            limiter.recordLockTimeout(limiterKey, translated);
        }
        return translated;
    }

    /// Returns the category of the database error that caused `e`.
    public SqlErrorCategory classifyError(Throwable e) {
        return findSqlException(e)
                .map(cause -> cause instanceof RowValidationException
                        ? SqlErrorCategory.DATA
                        : connector.classifyError(cause))
                .orElse(SqlErrorCategory.UNKNOWN);
    }

    private MillraceException translateError(Exception e, SqlErrorCategory category) {
        SQLException cause = findSqlException(e).orElse(null);
        String reason = cause == null ? e.toString() : connector.formatError(cause);
        return connector.translateError(category, reason, cause);
    }

    /// Fails the batches that wait for a connection. If the database has [LivenessQueries], also aborts pending calls.
    public void abortPendingCalls() {
        limiter.failKeyedRequests(new OutageException("The shutdown timed out while a batch waited for a connection."));
        openSessions.forEach(JdbcSession::abortPendingCall);
    }

    /// Called after a connection failure, which has probably broken the idle connections too.
    void closeIdleConnections() {
        connections.closeIdleConnections();
    }

    /// Closes the idle connections. Connections in use are closed when they are released.
    @Override
    public void close() {
        isClosed = true;
        closeIdleConnections();
    }

    /// Prefers the first cause with a SQLSTATE or vendor code, because a driver may wrap a batch's error in one
    /// without.
    private static Optional<SQLException> findSqlException(Throwable e) {
        return Stream.<@Nullable Throwable>iterate(
                        e, Objects::nonNull, t -> requireNonNull(t).getCause())
                .filter(SQLException.class::isInstance)
                .map(t -> (SQLException) requireNonNull(t))
                .min(Comparator.comparing(error -> error.getSQLState() == null
                        && error.getErrorCode() == 0
                        && !(error instanceof RowValidationException)));
    }
}
