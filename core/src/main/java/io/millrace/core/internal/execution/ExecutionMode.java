package io.millrace.core.internal.execution;

import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.Scheduler;
import java.util.function.Consumer;

/// How this process runs its jobs.
public enum ExecutionMode {
    /// Loads until the job is stopped or fails, and retries transient failures indefinitely.
    CONTINUOUS,
    /// Like [#CONTINUOUS], but also waits for a job that has failed or is stopped to be resumed or created again.
    UNTIL_CLOSED,
    /// Loads the available messages and ends. Retries of transient failures have a timeout.
    UNTIL_CAUGHT_UP,
    /// Renews the leases, while a framework polls the workers on its own threads.
    HOSTED;

    BackoffRetrier createRetrier(Scheduler scheduler, Consumer<String> errorListener) {
        return new BackoffRetrier(
                scheduler,
                this == UNTIL_CAUGHT_UP ? BackoffRetrier.Policy.TIME_LIMITED : BackoffRetrier.Policy.UNLIMITED,
                errorListener);
    }

    /// Returns whether a run has nothing more to wait for once its job is in `state`.
    boolean isTerminal(ExecutionState state) {
        return switch (state) {
            case LOADING, STANDBY -> false;
            case PAUSED -> this == UNTIL_CAUGHT_UP;
            case FAILED, STOPPED, CAUGHT_UP -> this == CONTINUOUS || this == UNTIL_CAUGHT_UP;
            case RETRIES_EXHAUSTED -> true;
        };
    }
}
