package io.millrace.sink.jdbc.connection;

import io.millrace.jdbc.JdbcConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.statement.TemplateEngine;

/// Opens connections with a [JdbcConnector], and keeps some idle connections for reuse.
final class InternalConnectionPool implements ConnectionProvider {
    private static final int MAX_IDLE_CONNECTIONS = 8;
    /// A connection that has been idle for longer is validated before use, because the server may have restarted.
    private static final Duration VALIDATION_THRESHOLD = Duration.ofMillis(250);

    private static final int VALIDATION_TIMEOUT_SECONDS = 5;

    private record IdleConnection(Handle handle, long idleSinceNanos) {}

    private final SessionControl control;
    private final JdbcConnector connector;
    private final Jdbi jdbi;
    private final Deque<IdleConnection> idleConnections = new ConcurrentLinkedDeque<>();

    InternalConnectionPool(JdbcConnector connector, SessionControl control) {
        this.connector = connector;
        this.control = control;
        jdbi = Jdbi.create(this::openConnection).setTemplateEngine(TemplateEngine.NOP);
    }

    @Override
    public Handle acquireConnection() {
        IdleConnection last = idleConnections.pollFirst();
        return last != null && isAlive(last) ? last.handle() : jdbi.open();
    }

    @Override
    public void releaseConnection(Handle handle, boolean isReusable) {
        if (!isReusable) {
            abortHandle(handle);
        } else if (idleConnections.size() < MAX_IDLE_CONNECTIONS) {
            idleConnections.addFirst(new IdleConnection(handle, System.nanoTime()));
        } else {
            closeQuietly(handle);
        }
    }

    @Override
    public void closeIdleConnections() {
        for (IdleConnection next = idleConnections.poll(); next != null; next = idleConnections.poll()) {
            closeQuietly(next.handle());
        }
    }

    private Connection openConnection() throws SQLException {
        Connection connection = connector.connect();
        try {
            NetworkTimeouts.runWithShortTimeout(
                    connection,
                    NetworkTimeouts.getTimeoutMillis(connection),
                    () -> control.configureConnection(connection));
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    private boolean isAlive(IdleConnection connection) {
        try {
            if (System.nanoTime() - connection.idleSinceNanos() < VALIDATION_THRESHOLD.toNanos()
                    || connection.handle().getConnection().isValid(VALIDATION_TIMEOUT_SECONDS)) {
                return true;
            }
        } catch (SQLException _) {
            // Treated as a failed validation.
        }
        closeQuietly(connection.handle());
        closeIdleConnections();
        return false;
    }

    /// Aborts a connection that may have an open transaction. Some drivers commit it on `close`, and so does Jdbi,
    /// which first enables auto-commit.
    static void abortHandle(Handle handle) {
        abortConnection(handle.getConnection());
        closeQuietly(handle);
    }

    static void abortConnection(Connection connection) {
        try (connection) {
            connection.abort(Runnable::run);
            // A pool evicts a connection only after a call on it has failed.
            connection.createStatement().close();
        } catch (SQLException _) {
            // Expected, because the connection is aborted.
        }
    }

    static void closeQuietly(Handle handle) {
        try {
            handle.close();
        } catch (JdbiException _) {
            // The connection is already broken, and the server rolls back its open transaction.
        }
    }
}
