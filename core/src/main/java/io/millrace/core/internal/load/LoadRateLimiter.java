package io.millrace.core.internal.load;

import io.millrace.api.Settings;
import io.millrace.core.job.JobOptions;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// Enforces a job's `max_rows_per_second` and `max_bytes_per_second`. Thread-safe: the job's workers share it.
public final class LoadRateLimiter {
    private static final double NANOS_PER_SECOND = 1e9;

    private final LongSupplier nanoClock;
    private final Consumer<Duration> sleeper;
    private final long startNanos;
    private final @Nullable TokenBucket messageBucket;
    private final @Nullable TokenBucket byteBucket;

    /// Creates a limiter that measures time with `nanoClock` and waits by calling `sleeper`.
    public LoadRateLimiter(Settings properties, LongSupplier nanoClock, Consumer<Duration> sleeper) {
        this.nanoClock = nanoClock;
        this.sleeper = sleeper;
        startNanos = nanoClock.getAsLong();
        messageBucket = properties
                .find(JobOptions.MAX_ROWS_PER_SECOND)
                .map(TokenBucket::new)
                .orElse(null);
        byteBucket = properties
                .find(JobOptions.MAX_BYTES_PER_SECOND)
                .map(TokenBucket::new)
                .orElse(null);
    }

    /// Blocks until a message of `sizeBytes` may be loaded, and returns whether it had to wait.
    boolean acquirePermits(int sizeBytes) {
        if (messageBucket == null && byteBucket == null) {
            return false;
        }
        double nowNanos = (double) (nanoClock.getAsLong() - startNanos);
        long waitNanos = Math.max(
                messageBucket == null ? 0 : messageBucket.reservePermits(1, nowNanos),
                byteBucket == null ? 0 : byteBucket.reservePermits(sizeBytes, nowNanos));
        if (waitNanos > 0) {
            sleeper.accept(Duration.ofNanos(waitNanos));
        }
        return waitNanos > 0;
    }

    /// Holds at most one second of permits. A request may overdraw it, which delays the next request.
    private static final class TokenBucket {
        private final double nanosPerPermit;
        private double nextFreeNanos;

        TokenBucket(long permitsPerSecond) {
            nanosPerPermit = NANOS_PER_SECOND / permitsPerSecond;
        }

        /// Returns the nanoseconds to wait, which are not positive if the permits are available.
        synchronized long reservePermits(int permitCount, double nowNanos) {
            double grantNanos = Math.max(nextFreeNanos, nowNanos - NANOS_PER_SECOND);
            nextFreeNanos = grantNanos + permitCount * nanosPerPermit;
            return (long) (grantNanos - nowNanos);
        }
    }
}
