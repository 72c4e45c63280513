package io.millrace.sink.jdbc.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Aborts a session's connection when it is half-open, as after a failover or after a firewall has dropped its state.
///
/// A timeout cannot distinguish that from a slow statement, and no socket timeout covers a write. So while a call is
/// pending, the watchdog queries the transaction's activity on the server over another connection.
final class ConnectionWatchdog implements AutoCloseable {
    private static final int POLL_INTERVAL_SECONDS = 3;
    /// The timeout of an auto-commit call, in polls. Such calls are short, and cannot be probed because a pooler may
    /// route each to another backend.
    private static final int MAX_AUTO_COMMIT_POLLS = 5;
    private static final long NO_CALL = 0;

    private final SessionManager sessionManager;
    private final Connection connection;
    private final CountDownLatch closeSignal = new CountDownLatch(1);
    private long callCount;
    private volatile long currentCallId = NO_CALL;
    private volatile LivenessQueries.@Nullable Backend backend;
    private volatile boolean hasAborted;

    ConnectionWatchdog(SessionManager sessionManager, Connection connection) {
        this.sessionManager = sessionManager;
        this.connection = connection;
    }

    void start() {
        Thread.ofVirtual().name("millrace-watchdog").start(this::monitorCalls);
    }

    void enterCall() {
        currentCallId = ++callCount;
    }

    void exitCall() {
        currentCallId = NO_CALL;
    }

    /// Sets the backend of the open transaction, or `null` when the transaction ends.
    void setBackend(LivenessQueries.@Nullable Backend transactionBackend) {
        backend = transactionBackend;
    }

    void abortPendingCall() {
        if (currentCallId == NO_CALL) {
            return;
        }
        hasAborted = true;
        try {
            connection.abort(Runnable::run);
        } catch (SQLException _) {
            // The driver's socket timeout still applies.
        }
    }

    boolean hasAborted() {
        return hasAborted;
    }

    @Override
    public void close() {
        closeSignal.countDown();
    }

    private void monitorCalls() {
        try {
            long monitoredCallId = NO_CALL;
            int pollCount = 0;
            Optional<String> previousActivity = Optional.empty();
            while (!closeSignal.await(POLL_INTERVAL_SECONDS, TimeUnit.SECONDS)) {
                if (currentCallId != monitoredCallId || monitoredCallId == NO_CALL) {
                    monitoredCallId = currentCallId;
                    pollCount = 0;
                    previousActivity = Optional.empty();
                    continue;
                }
                LivenessQueries.Backend transactionBackend = backend;
                Optional<String> activity = transactionBackend != null
                        ? sessionManager.probeActivity(transactionBackend)
                        : Optional.empty();
                boolean isDead = transactionBackend != null
                        ? activity.isPresent() && activity.equals(previousActivity)
                        : ++pollCount >= MAX_AUTO_COMMIT_POLLS;
                if (isDead && currentCallId == monitoredCallId) {
                    abortPendingCall();
                    return;
                }
                previousActivity = activity;
            }
        } catch (InterruptedException _) {
            // The driver's socket timeout still applies.
        }
    }
}
