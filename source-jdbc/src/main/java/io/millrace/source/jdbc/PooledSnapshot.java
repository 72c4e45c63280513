package io.millrace.source.jdbc;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/// A snapshot that exists only in the open transactions of some connections, which the workers share.
final class PooledSnapshot implements Snapshot {
    private final List<SourceConnection> connections;
    private final BlockingDeque<SourceConnection> idleConnections;
    private final AtomicInteger openCount;

    /// Takes ownership of `connections`, whose transactions all see the same state.
    PooledSnapshot(List<SourceConnection> connections) {
        this.connections = List.copyOf(connections);
        idleConnections = new LinkedBlockingDeque<>(connections);
        openCount = new AtomicInteger(connections.size());
    }

    @Override
    public Optional<SourceConnection> acquire(Duration timeout) {
        try {
            SourceConnection connection = idleConnections.pollFirst(timeout.toNanos(), TimeUnit.NANOSECONDS);
            if (connection != null && !connection.isValid()) {
                discardConnection(connection);
                return Optional.empty();
            }
            return Optional.ofNullable(connection);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        }
    }

    @Override
    public void release(SourceConnection connection) {
        if (connection.endQuery()) {
            idleConnections.addFirst(connection);
        } else {
            discardConnection(connection);
        }
    }

    @Override
    public boolean isLost() {
        return openCount.get() == 0;
    }

    @Override
    public void close() {
        connections.forEach(SourceConnection::close);
    }

    private void discardConnection(SourceConnection connection) {
        connection.close();
        openCount.decrementAndGet();
    }
}
