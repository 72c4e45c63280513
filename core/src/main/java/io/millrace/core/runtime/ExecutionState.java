package io.millrace.core.runtime;

/// The state of a job in this process.
public enum ExecutionState {
    LOADING,
    /// Another process has the job's lease.
    STANDBY,
    /// A user paused the job.
    PAUSED,
    /// The job failed, and is paused until a user resumes it.
    FAILED,
    STOPPED,
    /// A bounded run has loaded all available messages.
    CAUGHT_UP,
    /// A bounded run has exhausted its retries, or the ledger cannot be used.
    RETRIES_EXHAUSTED;

    /// Returns the state as a lowercase phrase, such as `paused by an error`.
    public String getDescription() {
        return switch (this) {
            case LOADING -> "loading";
            case STANDBY -> "standing by";
            case PAUSED -> "paused";
            case FAILED -> "paused by an error";
            case STOPPED -> "stopped";
            case CAUGHT_UP -> "caught up";
            case RETRIES_EXHAUSTED -> "retries exhausted";
        };
    }

    /// Returns whether a run that ends in this state has not loaded all available messages.
    public boolean isFailure() {
        return this == PAUSED || this == FAILED || this == RETRIES_EXHAUSTED;
    }
}
