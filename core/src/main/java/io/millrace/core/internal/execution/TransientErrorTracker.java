package io.millrace.core.internal.execution;

import io.millrace.core.runtime.JobEvent;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/// Combines the transient errors of several retriers into one last error, and emits an event when that changes.
/// Thread-safe.
final class TransientErrorTracker {
    private final String jobName;
    private final Consumer<JobEvent> listener;
    private final Map<Reporter, String> errorsByReporter = new LinkedHashMap<>();
    private volatile String lastError = "";

    /// Creates a tracker for a job or, if `jobName` is empty, for a ledger.
    TransientErrorTracker(String jobName, Consumer<JobEvent> listener) {
        this.jobName = jobName;
        this.listener = listener;
    }

    /// Returns the error that is being retried, or an empty string.
    String getLastError() {
        return lastError;
    }

    Reporter createReporter() {
        return new Reporter();
    }

    /// Consumes one retrier's errors. An empty string reports a success, and clears only that retrier's error.
    final class Reporter implements Consumer<String> {
        @Override
        public void accept(String error) {
            if (error.isEmpty()) {
                recordSuccess(this);
            } else {
                recordError(this, error);
            }
        }

        /// Clears the error of a retrier that has stopped without a success.
        void discardError() {
            var _ = removeError(this);
        }
    }

    /// Clears the errors of all reporters, after their workers have ended.
    synchronized void clearErrors() {
        errorsByReporter.clear();
        publishLastError();
    }

    private synchronized void recordError(Reporter reporter, String error) {
        errorsByReporter.put(reporter, error);
        if (!jobName.isEmpty()) {
            listener.accept(new JobEvent.Retried(jobName));
        }
        publishLastError();
    }

    private synchronized void recordSuccess(Reporter reporter) {
        if (removeError(reporter) && errorsByReporter.isEmpty()) {
            listener.accept(new JobEvent.Recovered(jobName));
        }
    }

    /// Returns whether `reporter` had an error.
    private synchronized boolean removeError(Reporter reporter) {
        boolean hadError = errorsByReporter.remove(reporter) != null;
        publishLastError();
        return hadError;
    }

    private void publishLastError() {
        String error = errorsByReporter.values().stream().findFirst().orElse("");
        if (!error.equals(lastError)) {
            lastError = error;
            listener.accept(new JobEvent.TransientErrorChanged(jobName, error));
        }
    }
}
