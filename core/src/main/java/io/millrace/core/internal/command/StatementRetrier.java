package io.millrace.core.internal.command;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// Repeats a user's statement after a lock timeout or a concurrent update. Neither case needs a backoff.
public record StatementRetrier(Scheduler scheduler, Consumer<JobEvent> listener) {
    private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(1);
    private static final int MAX_CONFLICT_COUNT = 100;

    /// Runs `statement`, and repeats it while it fails because its table is locked. The listener receives the first
    /// such failure.
    public <T> T retryWhileLocked(Supplier<T> statement) {
        Duration startTime = scheduler.getMonotonicTime();
        for (boolean isFirstAttempt = true; ; isFirstAttempt = false) {
            try {
                return statement.get();
            } catch (OutageException e) {
                if (e.getKind() != OutageException.Kind.LOCK_TIMEOUT || scheduler.hasElapsed(LOCK_TIMEOUT, startTime)) {
                    throw e;
                } else if (isFirstAttempt) {
                    listener.accept(new JobEvent.TransientErrorChanged("", e.getReason()));
                }
            }
        }
    }

    /// Repeats `attempt` while it returns an empty `Optional`, which means that the job was changed concurrently.
    static <T> T retryOnConflict(String jobName, Supplier<Optional<T>> attempt) {
        for (int i = 0; i < MAX_CONFLICT_COUNT; i++) {
            Optional<T> result = attempt.get();
            if (result.isPresent()) {
                return result.get();
            }
        }
        throw new MillraceException(
                "The ledger did not accept the change to the job %s in %d attempts. Check that no other process keeps changing the job, and that no trigger or row policy discards writes to millrace_jobs."
                        .formatted(jobName, MAX_CONFLICT_COUNT));
    }
}
