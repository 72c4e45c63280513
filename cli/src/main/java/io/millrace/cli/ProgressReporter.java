package io.millrace.cli;

import io.millrace.api.Wording;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.LogEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/// Prints the throughput of running jobs: their total as a status line on a terminal, otherwise a periodic log entry
/// for each. Thread-safe.
final class ProgressReporter implements Consumer<JobEvent> {
    private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

    /// Longer than a batch interval, so that the rate does not fluctuate with each commit.
    private static final Duration RATE_WINDOW = Duration.ofSeconds(5);

    private record Sample(long nanos, Map<String, LoadCounters> countersByJob) {
        LoadCounters getCounters(String job) {
            return countersByJob.getOrDefault(job, LoadCounters.ZERO);
        }

        LoadCounters sumCounters() {
            return countersByJob.values().stream().reduce(LoadCounters.ZERO, LoadCounters::plus);
        }
    }

    private final ConsoleOutput output;
    private final Map<String, LoadCounters> countersByJob = new HashMap<>();
    private final Deque<Sample> samples = new ArrayDeque<>();
    private long startNanos;

    ProgressReporter(ConsoleOutput output) {
        this.output = output;
    }

    synchronized void startClock() {
        startNanos = System.nanoTime();
        samples.add(new Sample(startNanos, Map.of()));
    }

    @Override
    public synchronized void accept(JobEvent event) {
        if (event instanceof JobEvent.Committed(String job, LoadCounters batch)) {
            countersByJob.merge(job, batch, LoadCounters::plus);
        }
    }

    /// Returns a line with the final state of a job, and the rows that this process has read for it.
    synchronized String formatSummary(JobEvent.StateChanged finalState) {
        LoadCounters counters = countersByJob.getOrDefault(finalState.job(), LoadCounters.ZERO);
        ExecutionState state = finalState.state();
        return String.format(
                Locale.ROOT,
                "%s. In %.1f s this run read %s: %,d loaded, %,d filtered, %,d ignored, %,d rejected.",
                state == ExecutionState.LOADING || state == ExecutionState.STANDBY
                        ? "interrupted"
                        : state.getDescription(),
                (System.nanoTime() - startNanos) / 1e9,
                Wording.formatCount(counters.read(), "row"),
                counters.loaded(),
                counters.filtered(),
                counters.ignored(),
                counters.rejected());
    }

    /// Updates the status line or, without a terminal, logs the active jobs at most once in [#LOG_INTERVAL].
    synchronized void printProgress() {
        long nowNanos = System.nanoTime();
        if (!output.isTerminal() && nowNanos - samples.getLast().nanos() < LOG_INTERVAL.toNanos()) {
            return;
        }
        while (samples.size() > 1 && nowNanos - samples.getFirst().nanos() > RATE_WINDOW.toNanos()) {
            samples.removeFirst();
        }
        Sample baseline = samples.getFirst();
        var current = new Sample(nowNanos, new TreeMap<>(countersByJob));
        samples.add(current);
        long elapsedNanos = nowNanos - baseline.nanos();
        if (output.isTerminal()) {
            output.setStatusLine(formatProgress(baseline.sumCounters(), current.sumCounters(), elapsedNanos));
            return;
        }
        current.countersByJob().forEach((job, counters) -> {
            if (counters.read() != baseline.getCounters(job).read()) {
                String text = formatProgress(baseline.getCounters(job), counters, elapsedNanos);
                output.logEntry(new LogEntry(Instant.now(), System.Logger.Level.INFO, job, "progress", text));
            }
        });
    }

    private static String formatProgress(LoadCounters baseline, LoadCounters current, long elapsedNanos) {
        return "%s loaded%s, %s/s"
                .formatted(
                        Wording.formatCount(current.loaded(), "row"),
                        current.rejected() == 0 ? "" : String.format(Locale.ROOT, ", %,d rejected", current.rejected()),
                        Wording.formatCount(
                                Math.round((current.read() - baseline.read()) * 1e9 / elapsedNanos), "row"));
    }
}
