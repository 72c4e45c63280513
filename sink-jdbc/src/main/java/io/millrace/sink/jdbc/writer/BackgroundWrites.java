package io.millrace.sink.jdbc.writer;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/// Runs writes in order on one background thread, which starts with the first of them.
///
/// @param <T> the result of a write
public final class BackgroundWrites<T> implements AutoCloseable {
    /// A write, which may use the connection.
    public interface Write<T> {
        T call() throws SQLException;
    }

    private final Deque<CompletableFuture<T>> pendingWrites = new ArrayDeque<>();
    private final ExecutorService executor = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("millrace-writer").daemon().factory());
    private volatile boolean skipsPendingWrites;

    public int getPendingCount() {
        return pendingWrites.size();
    }

    public void submitWrite(Write<T> write) {
        pendingWrites.add(CompletableFuture.supplyAsync(() -> runWrite(write), executor));
    }

    /// Returns the result of the oldest pending write, or throws its error.
    public T awaitOldestWrite() throws SQLException {
        try {
            return pendingWrites.removeFirst().join();
        } catch (CompletionException e) {
            switch (requireNonNull(e.getCause())) {
                case SQLException cause -> throw cause;
                case Error cause -> throw cause;
                case Throwable cause -> throw (RuntimeException) cause;
            }
        }
    }

    /// Waits for the running write, skips the others, and ignores their errors.
    public void cancelPendingWrites() {
        skipsPendingWrites = true;
        while (!pendingWrites.isEmpty()) {
            try {
                var _ = pendingWrites.removeFirst().join();
            } catch (CompletionException | CancellationException _) {
                // These rows are being rolled back.
            }
        }
        skipsPendingWrites = false;
    }

    /// Skips all writes after an error, which may have ended the transaction: later rows would be auto-committed.
    private T runWrite(Write<T> write) {
        if (skipsPendingWrites) {
            throw new CancellationException("A previous write has failed or was cancelled.");
        }
        try {
            return write.call();
        } catch (SQLException | RuntimeException | Error e) {
            skipsPendingWrites = true;
            throw new CompletionException(e);
        }
    }

    @Override
    public void close() {
        try (executor) {
            cancelPendingWrites();
        }
    }
}
