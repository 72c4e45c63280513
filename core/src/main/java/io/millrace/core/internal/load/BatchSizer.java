package io.millrace.core.internal.load;

import com.google.common.collect.Comparators;
import com.google.common.math.LongMath;
import io.millrace.core.job.JobOptions;
import java.time.Duration;
import java.util.function.LongSupplier;

/// Adapts the row limit of one worker's batches to the speed of the target. Not thread-safe.
///
/// Limiting the time spent reading is not enough: socket buffers accept minutes of work for a slow table at once.
public final class BatchSizer {
    /// The first batch fits `max_batch_interval` if a row takes at most 4 ms.
    private static final long INITIAL_ROWS_PER_SECOND = 250;

    private static final long MAX_INITIAL_ROWS = 15_000;

    /// Longer transactions would delay `PAUSE` and shutdown.
    private static final Duration MAX_DURATION = Duration.ofSeconds(5);

    /// Fixed costs dominate a batch of this size, so only a timeout reduces the limit further.
    private static final long MIN_ROWS_WITHOUT_TIMEOUT = 50;

    private static final double TARGET_UTILIZATION = 0.8;
    private static final int TIMEOUT_DIVISOR = 8;

    /// For this long after a timeout, batches stay well below its duration and at most double in size.
    private static final Duration RECOVERY_PERIOD = Duration.ofMinutes(5);

    private static final Duration MIN_RECOVERY_DURATION = Duration.ofMillis(250);

    private final LongSupplier nanoClock;
    private final long maxNanos;
    private long rowLimit;
    private long recoveryMaxNanos;
    private long recoveryEndNanos;

    BatchSizer(Duration maxBatchInterval, LongSupplier nanoClock) {
        this(
                Comparators.min(maxBatchInterval, MAX_DURATION).toNanos(),
                Math.min(
                        LongMath.saturatedMultiply(maxBatchInterval.toSeconds(), INITIAL_ROWS_PER_SECOND),
                        MAX_INITIAL_ROWS),
                nanoClock);
    }

    private BatchSizer(long maxNanos, long rowLimit, LongSupplier nanoClock) {
        this.maxNanos = maxNanos;
        this.rowLimit = rowLimit;
        this.nanoClock = nanoClock;
        recoveryEndNanos = nanoClock.getAsLong();
    }

    /// Returns a sizer that keeps transactions within the job's `max_batch_interval`.
    public static BatchSizer of(LoadContext context) {
        return new BatchSizer(
                context.job().properties().get(JobOptions.MAX_BATCH_INTERVAL), context.scheduler()::getNanoTime);
    }

    /// Returns a sizer that limits batches only after a statement timeout.
    public static BatchSizer unlimited(LoadContext context) {
        return new BatchSizer(Long.MAX_VALUE, Long.MAX_VALUE, context.scheduler()::getNanoTime);
    }

    long getRowLimit() {
        return rowLimit;
    }

    /// Returns whether a statement has timed out within the last `RECOVERY_PERIOD`.
    boolean isRecovering() {
        return nanoClock.getAsLong() - recoveryEndNanos < 0;
    }

    void recordCommit(long rowCount, long elapsedNanos) {
        boolean isRecovering = isRecovering();
        long allowedNanos = isRecovering ? recoveryMaxNanos : maxNanos;
        long estimatedRows = (long) (TARGET_UTILIZATION * rowCount * allowedNanos / Math.max(1, elapsedNanos));
        if (elapsedNanos > allowedNanos) {
            rowLimit = Math.min(rowLimit, Math.max(estimatedRows, MIN_ROWS_WITHOUT_TIMEOUT));
        } else {
            rowLimit = Math.max(rowLimit, isRecovering ? Math.min(estimatedRows, 2 * rowCount) : estimatedRows);
        }
    }

    /// Reduces the limit, and returns `false` if the statement that timed out had only one row.
    boolean recordTimeout(long rowCount, long elapsedNanos) {
        long failedRows = Math.min(rowCount, rowLimit);
        if (failedRows <= 1) {
            return false;
        }
        rowLimit = Math.max(1, failedRows / TIMEOUT_DIVISOR);
        recoveryMaxNanos = Math.clamp(elapsedNanos / 2, MIN_RECOVERY_DURATION.toNanos(), maxNanos);
        recoveryEndNanos = nanoClock.getAsLong() + RECOVERY_PERIOD.toNanos();
        return true;
    }
}
