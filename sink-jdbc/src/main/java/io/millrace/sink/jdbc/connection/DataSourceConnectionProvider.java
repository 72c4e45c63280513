package io.millrace.sink.jdbc.connection;

import io.millrace.api.OutageException;
import io.millrace.jdbc.JdbcConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import javax.sql.DataSource;
import org.jdbi.v3.core.ConnectionFactory;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.TemplateEngine;

/// Acquires a connection from an application's pool for each session, and returns it with its original settings.
final class DataSourceConnectionProvider implements ConnectionProvider, ConnectionFactory {
    /// JDBC has no API for a pool's size. These are the getters of HikariCP, DBCP, Tomcat and Druid, and c3p0 and UCP.
    private static final List<String> SIZE_GETTERS =
            List.of("getMaximumPoolSize", "getMaxTotal", "getMaxActive", "getMaxPoolSize");

    /// HikariCP's default.
    private static final int DEFAULT_POOL_SIZE = 10;

    private final DataSource pool;
    private final JdbcConnector connector;
    private final SessionControl control;
    private final Jdbi jdbi;
    private final Map<Connection, SqlRunnable> restoreActions = Collections.synchronizedMap(new IdentityHashMap<>());

    DataSourceConnectionProvider(DataSource pool, JdbcConnector connector, SessionControl control) {
        this.pool = pool;
        this.connector = connector;
        this.control = control;
        jdbi = Jdbi.create(this).setTemplateEngine(TemplateEngine.NOP);
    }

    @Override
    public Handle acquireConnection() {
        return jdbi.open();
    }

    @Override
    public void releaseConnection(Handle handle, boolean isReusable) {
        if (isReusable) {
            InternalConnectionPool.closeQuietly(handle);
            // Jdbi does not call closeConnection for a connection that is already closed.
            closeConnection(handle.getConnection());
        } else {
            restoreActions.remove(handle.getConnection());
            InternalConnectionPool.abortHandle(handle);
        }
    }

    @Override
    public int getMaxSize() {
        for (String getter : SIZE_GETTERS) {
            try {
                if (pool.getClass().getMethod(getter).invoke(pool) instanceof Integer size) {
                    return size > 0 ? size : Integer.MAX_VALUE;
                }
            } catch (ReflectiveOperationException _) {
                // The pool does not have this getter.
            }
        }
        return DEFAULT_POOL_SIZE;
    }

    @Override
    public Connection openConnection() throws SQLException {
        Connection connection;
        try {
            connection = pool.getConnection();
        } catch (SQLException e) {
            throw new OutageException(
                    "Cannot get a connection from the application's pool. " + connector.formatError(e), e);
        }
        try {
            OptionalInt timeoutMillis = NetworkTimeouts.getTimeoutMillis(connection);
            NetworkTimeouts.runWithShortTimeout(connection, timeoutMillis, () -> {
                SqlRunnable restoreAction = captureSettings(connection);
                restoreActions.put(
                        connection,
                        () -> NetworkTimeouts.runWithShortTimeout(connection, timeoutMillis, restoreAction));
                control.configureConnection(connection);
            });
            return connection;
        } catch (SQLException e) {
            restoreActions.remove(connection);
            InternalConnectionPool.abortConnection(connection);
            throw e;
        }
    }

    @Override
    public void closeConnection(Connection connection) {
        SqlRunnable restoreAction = restoreActions.remove(connection);
        if (restoreAction == null) {
            return;
        }
        try (connection) {
            try {
                restoreAction.run();
            } catch (SQLException _) {
                InternalConnectionPool.abortConnection(connection);
            }
        } catch (SQLException _) {
            // The connection was aborted, so the pool will not reuse it.
        }
    }

    /// Enables auto-commit, which [SessionControl] expects, and returns an action that restores the original settings.
    private SqlRunnable captureSettings(Connection connection) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        connection.setAutoCommit(true);
        int isolation = connection.getTransactionIsolation();
        SqlRunnable restoreSessionState = control.captureSessionState(connection);
        return () -> {
            restoreSessionState.run();
            if (connection.getTransactionIsolation() != isolation) {
                connection.setTransactionIsolation(isolation);
            }
            connection.setAutoCommit(autoCommit);
        };
    }
}
