package io.millrace.cli;

import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.core.monitoring.JobReport;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;

/// Shows the completed percentage and the estimated remaining time of a bounded job: as a status line on a terminal,
/// otherwise as periodic log lines. The job's lag measures the remaining work, in bytes or keys.
final class ProgressBar {
    private static final int WIDTH = 24;
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

    private final ConsoleOutput output;
    private final Supplier<JobReport> reportSupplier;
    private final long totalSize;
    private final long defaultSplitLag;
    private final long startNanos = System.nanoTime();
    private long maxLag = -1;
    private long lastLag = -1;
    private long lastLogNanos = startNanos;
    private String remainingTime = "";

    /// @param defaultSplitLag is used for a split whose lag is unknown
    ProgressBar(ConsoleOutput output, Supplier<JobReport> reportSupplier, long totalSize, long defaultSplitLag) {
        this.output = output;
        this.reportSupplier = reportSupplier;
        this.totalSize = Math.max(1, totalSize);
        this.defaultSplitLag = defaultSplitLag;
    }

    static long sumLag(JobReport report, long defaultSplitLag) {
        return report.splits().stream()
                .mapToLong(split -> split.lag().orElse(defaultSplitLag))
                .sum();
    }

    void refreshProgress() {
        try {
            JobReport report = reportSupplier.get();
            printProgress(sumLag(report, defaultSplitLag), report.counters().loaded());
        } catch (OutageException e) {
            output.setStatusLine("Retrying: " + e.getReason());
        }
    }

    private void printProgress(long lag, long loadedCount) {
        long nowNanos = System.nanoTime();
        maxLag = Math.max(maxLag, lag);
        // The lag changes only at a commit, so the estimate is accurate only then.
        if (lag != lastLag && lag < maxLag) {
            long seconds = (long) Math.ceil((nowNanos - startNanos) / 1e9 * lag / (maxLag - lag));
            remainingTime = String.format(Locale.ROOT, ", %d:%02d left", seconds / 60, seconds % 60);
        }
        lastLag = lag;
        double fraction = Math.clamp(1 - (double) lag / totalSize, 0, 1);
        String text =
                "%d%%, %s%s".formatted((int) (100 * fraction), Wording.formatCount(loadedCount, "row"), remainingTime);
        if (output.isTerminal()) {
            int filledWidth = (int) (WIDTH * fraction);
            output.setStatusLine("[%s%s] %s".formatted("#".repeat(filledWidth), ".".repeat(WIDTH - filledWidth), text));
        } else if (nowNanos - lastLogNanos > LOG_INTERVAL.toNanos()) {
            output.printMessage(text);
            lastLogNanos = nowNanos;
        }
    }
}
