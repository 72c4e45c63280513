package io.millrace.sink.jdbc.connection;

import org.jdbi.v3.core.Handle;

/// The source of a [SessionManager]'s connections. Thread-safe.
sealed interface ConnectionProvider permits InternalConnectionPool, DataSourceConnectionProvider {
    /// Returns a connection on which [SessionControl#configureConnection] has been called.
    Handle acquireConnection();

    /// Releases a connection. If `isReusable`, it has no open transaction; otherwise it is aborted.
    void releaseConnection(Handle handle, boolean isReusable);

    /// Returns the maximum number of connections that can be open at once.
    default int getMaxSize() {
        return Integer.MAX_VALUE;
    }

    default void closeIdleConnections() {}
}
