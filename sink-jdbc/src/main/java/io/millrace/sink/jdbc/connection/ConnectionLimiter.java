package io.millrace.sink.jdbc.connection;

import io.millrace.api.MillraceException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/// Allocates a database's connections so that a locked table does not starve other work. Thread-safe.
///
/// Work that may wait for locks has a key, such as its table. It never gets the connections that are reserved for the
/// ledger, and a key gets another connection only while it holds fewer than are free. So the first key gets half of
/// them, the second a quarter, and so on. A key that recently had a lock timeout gets one connection.
final class ConnectionLimiter {
    /// Longer than the backoff between two retries, so that a key stays limited for as long as it is blocked.
    private static final Duration LIMIT_PERIOD = Duration.ofSeconds(10);

    /// The fraction `1 / RESERVED_DIVISOR` of the connections is reserved for the ledger.
    private static final int RESERVED_DIVISOR = 8;

    private record Request(@Nullable Object key, CompletableFuture<Void> grant) {}

    private final int maxConnections;
    private final int maxKeyedConnections;
    private final Deque<Request> requests = new ArrayDeque<>();
    private final Map<Object, Integer> connectionCountsByKey = new HashMap<>();
    private final Map<Object, Long> limitedAtNanosByKey = new HashMap<>();
    private int connectionCount;
    private int keyedConnectionCount;

    ConnectionLimiter(int maxConnections) {
        this.maxConnections = maxConnections;
        maxKeyedConnections = Math.max(1, maxConnections - Math.ceilDiv(maxConnections, RESERVED_DIVISOR));
    }

    /// Requests a connection for `key`, or for the ledger if it is `null`. Grantable requests are served in FIFO order.
    ///
    /// @return a future that completes with the grant, or fails if other work on `key` has a lock timeout first
    synchronized CompletableFuture<Void> requestConnection(@Nullable Object key) {
        var request = new Request(key, new CompletableFuture<>());
        requests.add(request);
        grantRequests();
        return request.grant();
    }

    synchronized void releaseConnection(@Nullable Object key) {
        addConnections(key, -1);
        grantRequests();
    }

    /// Fails the waiting requests for `key`, which would otherwise wait for the same lock one after another.
    synchronized void recordLockTimeout(Object key, MillraceException timeout) {
        limitToOneConnection(key);
        requests.removeIf(
                request -> key.equals(request.key()) && request.grant().completeExceptionally(timeout));
    }

    /// Fails the waiting requests of all keys.
    synchronized void failKeyedRequests(MillraceException failure) {
        requests.removeIf(request -> request.key() != null && request.grant().completeExceptionally(failure));
    }

    /// Limits `key` until its next commit, and for at most [#LIMIT_PERIOD].
    synchronized void limitToOneConnection(Object key) {
        limitedAtNanosByKey.put(key, System.nanoTime());
    }

    synchronized void recordCommit(Object key) {
        limitedAtNanosByKey.remove(key);
    }

    private void grantRequests() {
        limitedAtNanosByKey.values().removeIf(nanos -> System.nanoTime() - nanos > LIMIT_PERIOD.toNanos());
        for (Iterator<Request> iterator = requests.iterator(); iterator.hasNext(); ) {
            Request request = iterator.next();
            if (canGrant(request.key())) {
                iterator.remove();
                addConnections(request.key(), 1);
                request.grant().complete(null);
            }
        }
    }

    private boolean canGrant(@Nullable Object key) {
        if (connectionCount == maxConnections) {
            return false;
        } else if (key == null) {
            return true;
        }
        int heldCount = connectionCountsByKey.getOrDefault(key, 0);
        return heldCount < maxKeyedConnections - keyedConnectionCount
                && (heldCount == 0 || !limitedAtNanosByKey.containsKey(key));
    }

    private void addConnections(@Nullable Object key, int count) {
        connectionCount += count;
        if (key != null) {
            keyedConnectionCount += count;
            connectionCountsByKey.merge(key, count, (held, added) -> held + added == 0 ? null : held + added);
        }
    }
}
