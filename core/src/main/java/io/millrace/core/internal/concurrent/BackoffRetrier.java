package io.millrace.core.internal.concurrent;

import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// Retries transient failures with exponential backoff. Not thread-safe.
public final class BackoffRetrier {
    /// The backoff and the timeout of a retrier.
    public enum Policy {
        /// Retries indefinitely.
        UNLIMITED(100, 5_000),
        /// Retries for 30 seconds after the first consecutive failure.
        TIME_LIMITED(100, 5_000),
        /// For sending a staged batch again. The caller limits the number of attempts.
        STAGED_BATCH(400, 2_000);

        private final long initialBackoffMillis;
        private final long maxBackoffMillis;

        Policy(long initialBackoffMillis, long maxBackoffMillis) {
            this.initialBackoffMillis = initialBackoffMillis;
            this.maxBackoffMillis = maxBackoffMillis;
        }
    }

    private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_DOUBLING_COUNT = 16;

    /// With the backoff, these last about a minute.
    private static final int MAX_POSSIBLY_PERMANENT_FAILURES = 20;

    private final Scheduler scheduler;
    private final Policy policy;
    private final Consumer<String> errorListener;
    private int failureCount;
    private int possiblyPermanentFailureCount;
    private Duration firstFailureTime = Duration.ZERO;
    private Duration nextAttemptTime = Duration.ZERO;

    /// Creates a retrier.
    ///
    /// @param errorListener receives the message of each failure, and an empty string after the next success
    public BackoffRetrier(Scheduler scheduler, Policy policy, Consumer<String> errorListener) {
        this.scheduler = scheduler;
        this.policy = policy;
        this.errorListener = errorListener;
    }

    /// Runs `attempt` unless a backoff is in progress, and never sleeps.
    ///
    /// @return the delay that `attempt` returned, or else the remaining backoff
    /// @throws RetryTimeoutException if the policy's timeout has elapsed
    public Duration poll(Supplier<Duration> attempt) {
        Duration remainingBackoff =
                failureCount == 0 ? Duration.ZERO : nextAttemptTime.minus(scheduler.getMonotonicTime());
        if (remainingBackoff.isPositive()) {
            return remainingBackoff;
        }
        try {
            return attempt.get();
        } catch (OutageException e) {
            return recordFailure(e);
        }
    }

    /// Runs `task` until it succeeds or `stopSignal` is signaled, and sleeps between attempts.
    ///
    /// @throws RetryTimeoutException if the policy's timeout has elapsed
    public void runUntilSuccess(Runnable task, OneShotLatch stopSignal) {
        Duration backoff;
        do {
            try {
                task.run();
                recordSuccess();
                return;
            } catch (OutageException e) {
                backoff = recordFailure(e);
            }
        } while (!stopSignal.await(backoff));
    }

    /// Records `failure`, and returns the backoff before the next attempt.
    ///
    /// @throws RetryTimeoutException if the policy's timeout has elapsed
    /// @throws MillraceException after too many failures of the kind [OutageException.Kind#POSSIBLY_PERMANENT]
    public Duration recordFailure(OutageException failure) {
        if (failure.getKind() == OutageException.Kind.POSSIBLY_PERMANENT
                && ++possiblyPermanentFailureCount >= MAX_POSSIBLY_PERMANENT_FAILURES) {
            throw new MillraceException(
                    "%s This has occurred in %d attempts without a success."
                            .formatted(failure.getReason(), possiblyPermanentFailureCount),
                    failure);
        }
        // A target that reports a timeout is available: locks are eventually released, and a smaller batch is progress.
        if (failureCount++ == 0
                || failure.getKind() == OutageException.Kind.LOCK_TIMEOUT
                || failure.getKind() == OutageException.Kind.STATEMENT_TIMEOUT) {
            firstFailureTime = scheduler.getMonotonicTime();
        }
        if (policy == Policy.TIME_LIMITED && scheduler.hasElapsed(RETRY_TIMEOUT, firstFailureTime)) {
            throw new RetryTimeoutException(failure);
        }
        errorListener.accept(failure.getReason());
        long maxMillis = Math.min(
                policy.initialBackoffMillis << Math.min(failureCount - 1, MAX_DOUBLING_COUNT), policy.maxBackoffMillis);
        // The jitter keeps two workers that deadlocked from colliding again.
        Duration backoff = Duration.ofMillis(scheduler.getRandom().nextLong(maxMillis / 2, maxMillis + 1));
        nextAttemptTime = scheduler.getMonotonicTime().plus(backoff);
        return backoff;
    }

    /// Resets the backoff and the timeout. A long-running attempt calls it whenever it makes progress.
    public void recordSuccess() {
        if (failureCount > 0) {
            failureCount = 0;
            possiblyPermanentFailureCount = 0;
            errorListener.accept("");
        }
    }
}
