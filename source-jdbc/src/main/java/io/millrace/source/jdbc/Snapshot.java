package io.millrace.source.jdbc;

import java.time.Duration;
import java.util.Optional;

/// A consistent state of a database, and the connections that read it. Thread-safe.
interface Snapshot extends AutoCloseable {
    /// Returns a connection that sees this state, or an empty `Optional` if none becomes available within `timeout`.
    Optional<SourceConnection> acquire(Duration timeout);

    /// Releases a connection from [#acquire], whose query may be unfinished or may have failed.
    default void release(SourceConnection connection) {
        connection.close();
    }

    /// Returns whether the snapshot can no longer provide connections, as after a server restart.
    boolean isLost();

    @Override
    void close();
}
