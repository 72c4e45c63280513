package io.millrace.sandbox;

import java.io.Serial;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/// A sandbox operation failed.
public final class SandboxException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    SandboxException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /// Calls `operation`, and wraps any exception in one with the message "Cannot `description`: ...".
    static <T extends @Nullable Object> T callUnchecked(String description, Callable<T> operation) {
        try {
            return operation.call();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            Throwable cause = e instanceof ExecutionException && e.getCause() != null ? e.getCause() : e;
            Object reason = cause instanceof SandboxException ? cause.getMessage() : cause;
            throw new SandboxException("Cannot %s: %s".formatted(description, reason), cause);
        }
    }
}
