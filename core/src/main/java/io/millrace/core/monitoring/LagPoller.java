package io.millrace.core.monitoring;

import com.google.common.collect.Maps;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Settings;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import io.millrace.core.monitoring.JobHealth.Lag;
import io.millrace.core.monitoring.SourceReport.SplitLags;
import io.millrace.core.runtime.JobLogContext;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/// Measures the lag of one job in the background, through a source that stays open between measurements. Thread-safe.
final class LagPoller implements AutoCloseable {
    /// Limits the requests that reports cause for a job whose positions have not changed.
    private static final Duration MIN_REFRESH_INTERVAL = Duration.ofSeconds(1);

    /// The open plugins of the job.
    ///
    /// @param settings the plugins' settings with their secrets, or an empty list if one is missing
    private record Plugins(ResolvedJob job, Job redactedJob, List<Settings> settings) {}

    private final JobPluginFactory pluginFactory;
    private final StoredJob job;
    private final ExecutorService executor;
    private @Nullable Plugins plugins;
    private boolean isClosed;
    private @Nullable Future<?> measurement;
    private @Nullable Future<?> refresh;
    private Duration refreshTime = Duration.ZERO;
    private Map<Split, Position> refreshPositions = Map.of();
    private volatile Map<String, LoadCounters> tableCounters = Map.of();
    private volatile SplitLags splitLags = SplitLags.UNKNOWN;
    private volatile Lag lag = Lag.UNKNOWN;

    LagPoller(JobPluginFactory pluginFactory, StoredJob job, ExecutorService executor) {
        this.pluginFactory = pluginFactory;
        this.job = job;
        this.executor = executor;
    }

    /// Starts a periodic measurement unless the previous one is still running, and returns the running one.
    synchronized Future<?> startMeasurement(List<SplitProgress> progress) {
        // A replay decreases the count of rejected rows, which a metric's counter must not do.
        tableCounters = SplitProgress.sumTableCounters(progress.stream()
                .filter(split -> !InternalSplits.isInternal(split.split()))
                .toList());
        if (measurement == null || measurement.isDone()) {
            measurement = submitTask(() -> updateLag(SplitProgress.toPositions(progress)));
        } else {
            lag = Lag.UNKNOWN;
        }
        return measurement;
    }

    /// Starts to refresh the lag of reports if it is outdated. Returns the new refresh, unless the source is failing
    /// and no caller should wait for it.
    synchronized Optional<Future<?>> startRefresh(Map<Split, Position> positions, Duration now) {
        boolean isRecent = now.minus(refreshTime).compareTo(MIN_REFRESH_INTERVAL) < 0;
        boolean isFailing = !splitLags.error().isEmpty();
        boolean isUpToDate = isRecent && (isFailing || positions.equals(refreshPositions));
        if (refresh != null && (isUpToDate || !refresh.isDone())) {
            return Optional.empty();
        }
        refreshTime = now;
        refreshPositions = positions;
        refresh = submitTask(() -> updateSplitLags(positions));
        return isFailing ? Optional.empty() : Optional.of(refresh);
    }

    /// Returns a report with the lag of the last measurement or refresh. It does not query the source.
    SourceReport createReport(Map<Split, Position> positions) {
        Plugins open = getOrCreatePlugins();
        return SourceReport.of(open.redactedJob(), open.job().source(), positions, splitLags);
    }

    /// Returns the counters by table of the last [#startMeasurement].
    Map<String, LoadCounters> getTableCounters() {
        return tableCounters;
    }

    Lag getLag() {
        return lag;
    }

    @Override
    public void close() {
        synchronized (this) {
            isClosed = true;
        }
        closePlugins();
    }

    private Future<?> submitTask(Runnable task) {
        return executor.submit(() -> JobLogContext.runForJob(job.getName(), task));
    }

    /// Closes the source outside the lock, because it may wait for its requests.
    private void closePlugins() {
        Plugins open;
        synchronized (this) {
            open = plugins;
            plugins = null;
        }
        if (open != null) {
            JobLogContext.runForJob(job.getName(), open.job()::close);
        }
    }

    private synchronized Plugins getOrCreatePlugins() {
        if (isClosed) {
            throw new OutageException("The definition of job %s has just changed.".formatted(job.getName()));
        }
        if (plugins == null) {
            ResolvedJob resolvedJob =
                    pluginFactory.resolveJob(job.getDefinition().job(), _ -> {});
            plugins = new Plugins(
                    resolvedJob, pluginFactory.configResolver().redactSecrets(resolvedJob.job()), readSettings());
        }
        return plugins;
    }

    private List<Settings> readSettings() {
        try {
            return pluginFactory.resolvePluginSettings(job.getDefinition().job());
        } catch (MillraceException _) {
            // The measurement reports the missing secret.
            return List.of();
        }
    }

    private void updateSplitLags(Map<Split, Position> positions) {
        try {
            splitLags = SplitLags.measure(getOrCreatePlugins().job(), positions);
        } catch (MillraceException e) {
            splitLags = SplitLags.ofFailure(e);
        }
    }

    private void updateLag(Map<Split, Position> positions) {
        Lag newLag = Lag.UNKNOWN;
        try {
            // A secret may have been rotated, or the source's datasource replaced.
            if (!getOrCreatePlugins().settings().equals(readSettings())) {
                closePlugins();
            }
            ResolvedJob resolvedJob = getOrCreatePlugins().job();
            SplitLags lags = SplitLags.measure(resolvedJob, positions);
            splitLags = lags;
            if (resolvedJob.source() instanceof Gauge gauge) {
                newLag = summarizeLag(
                        gauge, InternalSplits.filterSourceSplits(resolvedJob.source(), positions), lags.values());
            }
        } catch (MillraceException e) {
            splitLags = SplitLags.ofFailure(e);
            if (!(e instanceof OutageException)) {
                closePlugins();
            }
        } finally {
            lag = newLag;
        }
    }

    private static Lag summarizeLag(Gauge gauge, Map<Split, Position> positions, Map<Split, Long> lagBySplit) {
        if (!lagBySplit.keySet().containsAll(positions.keySet())) {
            return Lag.UNKNOWN;
        }
        LongSummaryStatistics statistics =
                lagBySplit.values().stream().mapToLong(Long::longValue).summaryStatistics();
        Gauge.Unit unit = gauge.unit();
        Optional<Duration> age;
        if (statistics.getSum() == 0) {
            age = Optional.of(Duration.ZERO);
        } else if (unit == Gauge.Unit.MILLISECONDS) {
            age = Optional.of(Duration.ofMillis(statistics.getMax()));
        } else {
            age = gauge.age(Maps.filterKeys(positions, split -> lagBySplit.getOrDefault(split, 0L) > 0));
        }
        return new Lag(
                unit == Gauge.Unit.MESSAGES ? OptionalLong.of(statistics.getSum()) : OptionalLong.empty(),
                unit == Gauge.Unit.BYTES ? OptionalLong.of(statistics.getSum()) : OptionalLong.empty(),
                age);
    }
}
