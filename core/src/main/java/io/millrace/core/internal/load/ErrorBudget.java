package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.math.LongMath;
import io.millrace.api.Settings;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.SplitProgress.ErrorWindow;
import io.millrace.api.source.Split;
import io.millrace.core.job.JobOptions;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Counts a job's rows and invalid rows in a tumbling window, and checks them against its error limits. Thread-safe:
/// the job's workers share it.
///
/// Each split's counts are committed with its progress. Counts from an earlier window are ignored. If other
/// processes load splits of the job, a batch that adds invalid rows or starts a window is checked under a lock in
/// the ledger.
public final class ErrorBudget {
    private static final int WINDOW_BATCHES = 10;
    private static final int MIN_SAMPLE_ROWS = 1000;

    private final long maxErrors;
    private final BigDecimal maxErrorRatio;
    private final long windowRows;
    private final Duration maxSampleAge;
    private final InstantSource clock;

    private final Map<Split, ErrorWindow> windowsBySplit = new HashMap<>();
    private Instant windowStart;
    /// The latest window that is known to be in the ledger, or `null` unless the budget [is shared][#markShared].
    private @Nullable Instant storedWindowStart;

    private long rowCount;
    private long errorCount;

    public ErrorBudget(Settings properties, List<SplitProgress> progress, InstantSource clock) {
        this.clock = clock;
        maxErrorRatio = properties.get(JobOptions.MAX_FILTER_RATIO);
        maxErrors = properties.find(JobOptions.MAX_ERROR_NUMBER).orElse(hasRatioLimit() ? Long.MAX_VALUE : 0);
        windowRows = LongMath.saturatedMultiply(properties.get(JobOptions.MAX_BATCH_ROWS), WINDOW_BATCHES);
        maxSampleAge = properties.get(JobOptions.MAX_BATCH_INTERVAL);
        windowStart = SplitProgress.findWindowStart(progress, Instant.ofEpochMilli(clock.millis()));
        resetToCommitted(progress);
    }

    /// Returns the start of the current window.
    public synchronized Instant getWindowStart() {
        return windowStart;
    }

    /// Returns how many of the last `sentRowCount` rows, which were counted as valid, the target may still reject.
    public synchronized long getRemainingErrors(long sentRowCount) {
        long byRatio = hasRatioLimit()
                ? maxErrorRatio.multiply(BigDecimal.valueOf(rowCount)).longValue()
                : Long.MAX_VALUE;
        return Math.clamp(Math.min(maxErrors, byRatio) - errorCount, 0, sentRowCount);
    }

    /// Declares that other processes load splits of the job, and that this process has one worker.
    public synchronized void markShared() {
        storedWindowStart = windowStart;
    }

    /// Replaces the counts with the committed progress of all splits, and discards those of an open batch. If two
    /// processes start a window concurrently, both use the one that is committed first.
    public synchronized void mergeCommittedProgress(List<SplitProgress> jobProgress) {
        Instant latest = SplitProgress.findWindowStart(jobProgress, windowStart);
        if (latest.isAfter(requireNonNull(storedWindowStart))) {
            storedWindowStart = latest;
            startWindow(latest);
        }
        resetToCommitted(jobProgress);
    }

    /// Returns whether the open batch, whose splits have committed `claimedProgress`, needs [#checkAgainstLedger].
    synchronized boolean requiresLedgerCheck(List<SplitProgress> claimedProgress) {
        return storedWindowStart != null
                && (windowStart.isAfter(storedWindowStart)
                        || claimedProgress.stream()
                                .anyMatch(split -> getUncommittedCounts(split).errorCount() > 0));
    }

    /// Adds the counts of the open batch to `jobProgress`, which was read under the lock.
    ///
    /// @throws BatchRestartException if the batch's invalid rows then exceed a limit. The next attempt has the
    ///     current counts, so it stops before the message that exceeds it
    synchronized void checkAgainstLedger(List<SplitProgress> jobProgress, List<SplitProgress> claimedProgress) {
        var batchCounts = new HashMap<Split, ErrorWindow>();
        claimedProgress.forEach(split -> batchCounts.put(split.split(), getUncommittedCounts(split)));
        mergeCommittedProgress(jobProgress);
        long committedErrorCount = errorCount;
        batchCounts.forEach((split, counts) -> addCounts(split, counts.rowCount(), counts.errorCount()));
        if (errorCount > committedErrorCount
                && findViolation(rowCount, errorCount, false).isPresent()) {
            throw new BatchRestartException("Another process has committed invalid rows.");
        }
    }

    /// Discards the uncommitted counts of the splits in `progress`.
    synchronized void resetToCommitted(List<SplitProgress> progress) {
        for (SplitProgress split : progress) {
            ErrorWindow uncommitted = getUncommittedCounts(split);
            addCounts(split.split(), -uncommitted.rowCount(), -uncommitted.errorCount());
        }
    }

    /// Returns the difference between the counts of a split and those in its `committed` progress.
    private ErrorWindow getUncommittedCounts(SplitProgress committed) {
        ErrorWindow counted = getSplitWindow(committed.split());
        ErrorWindow stored = committed.errorWindow();
        return stored.since().equals(windowStart)
                ? new ErrorWindow(
                        windowStart, counted.rowCount() - stored.rowCount(), counted.errorCount() - stored.errorCount())
                : counted;
    }

    synchronized ErrorWindow getSplitWindow(Split split) {
        return requireNonNullElse(windowsBySplit.get(split), ErrorWindow.createEmpty(windowStart));
    }

    synchronized void addCounts(Split split, long addedRows, long addedErrors) {
        ErrorWindow window = getSplitWindow(split);
        windowsBySplit.put(
                split, new ErrorWindow(windowStart, window.rowCount() + addedRows, window.errorCount() + addedErrors));
        rowCount += addedRows;
        errorCount += addedErrors;
    }

    /// Counts a message's rows, or returns the description of the limit that they would exceed. The description is an
    /// empty string if the job allows no invalid rows.
    synchronized Optional<String> tryAddCounts(Split split, long addedRows, long addedErrors) {
        Optional<String> violation = findViolation(rowCount + addedRows, errorCount + addedErrors, false);
        if (violation.isEmpty()) {
            addCounts(split, addedRows, addedErrors);
        }
        return violation;
    }

    /// Throws if the current counts exceed a limit, which can happen when the sample first becomes large enough to
    /// check the ratio.
    ///
    /// @param isFinalCheck whether the run is ending, so that the ratio is checked regardless of the sample size
    public synchronized void checkLimits(String jobName, boolean isFinalCheck) {
        findViolation(rowCount, errorCount, isFinalCheck).ifPresent(violation -> {
            throw ErrorLimitExceededException.forRejectedRows(jobName, violation);
        });
    }

    /// Starts a new window if the current one is full. It is called between batches.
    synchronized void rollWindowIfFull() {
        if (rowCount >= windowRows && findViolation(rowCount, errorCount, true).isEmpty()) {
            Instant now = ErrorWindow.createEmpty(clock.instant()).since();
            startWindow(now.isAfter(windowStart) ? now : windowStart.plusMillis(1));
        }
    }

    private void startWindow(Instant start) {
        windowStart = start;
        windowsBySplit.clear();
        rowCount = 0;
        errorCount = 0;
    }

    private Optional<String> findViolation(long totalRows, long totalErrors, boolean isFinalCheck) {
        if (totalErrors > maxErrors) {
            return Optional.of(
                    maxErrors == 0
                            ? ""
                            : "%d invalid rows exceed the limit of %d (max_error_number)."
                                    .formatted(totalErrors, maxErrors));
        }
        boolean exceedsRatio = totalErrors > 0
                && hasRatioLimit()
                && maxErrorRatio.multiply(BigDecimal.valueOf(totalRows)).compareTo(BigDecimal.valueOf(totalErrors)) < 0;
        return exceedsRatio && (isFinalCheck || hasMinimumSampleSize(totalRows))
                ? Optional.of("The ratio of invalid rows, %d of %d, exceeds max_filter_ratio = %s."
                        .formatted(totalErrors, totalRows, maxErrorRatio.toPlainString()))
                : Optional.empty();
    }

    private boolean hasMinimumSampleSize(long totalRows) {
        return maxErrorRatio.signum() == 0
                || totalRows >= Math.min(MIN_SAMPLE_ROWS, windowRows)
                || Duration.between(windowStart, clock.instant()).compareTo(maxSampleAge) >= 0;
    }

    private boolean hasRatioLimit() {
        return maxErrorRatio.compareTo(BigDecimal.ONE) < 0;
    }
}
