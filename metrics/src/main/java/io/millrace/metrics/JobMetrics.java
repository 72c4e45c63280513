package io.millrace.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.api.MillraceException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.monitoring.JobHealth;
import io.millrace.core.monitoring.JobHealthMonitor;
import io.millrace.core.runtime.JobEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/// Publishes the metrics of one [Millrace] to a registry. Thread-safe.
///
/// As an event listener, it counts the work of this process. After [#watch], it also reports the state and the lag of
/// every job in the ledger. Reading the registry never blocks on a database or a source.
public final class JobMetrics implements Consumer<JobEvent>, AutoCloseable {
    private static final Duration MIN_REFRESH_INTERVAL = Duration.ofSeconds(1);

    private final MeterRegistry registry;
    private final Duration refreshInterval;
    private final Map<String, JobMeters> metersByJob = new HashMap<>();
    private final ExecutorService refreshExecutor = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("millrace-metrics").daemon().factory());
    private final List<Gauge> globalGauges = new ArrayList<>();
    private final Semaphore refreshRequests = new Semaphore(0);
    private volatile long lastRefreshNanos;

    /// Refreshes the gauges every 15 seconds, and when the state of a job in this process changes.
    public JobMetrics(MeterRegistry registry) {
        this(registry, Duration.ofSeconds(15));
    }

    public JobMetrics(MeterRegistry registry, Duration refreshInterval) {
        this.registry = registry;
        this.refreshInterval = refreshInterval;
    }

    /// Starts polling the ledgers and the sources on a background thread.
    public synchronized void watch(Millrace millrace) {
        if (!globalGauges.isEmpty()) {
            throw new IllegalStateException("watch() has already been called");
        }
        lastRefreshNanos = System.nanoTime();
        JobHealthMonitor monitor = millrace.getReporter().openMonitor();
        refreshExecutor.execute(() -> runRefreshLoop(monitor));
        globalGauges.add(
                Gauge.builder("millrace.ledger.silence.seconds", () -> (System.nanoTime() - lastRefreshNanos) / 1e9)
                        .description("The time since all ledgers were last read successfully")
                        .register(registry));
    }

    @Override
    public synchronized void accept(JobEvent event) {
        if (event instanceof JobEvent.StateChanged || event instanceof JobEvent.TransientErrorChanged) {
            refreshRequests.release();
        }
        if (refreshExecutor.isShutdown() || event.job().isEmpty()) {
            return;
        }
        switch (event) {
            case JobEvent.Committed(String job, LoadCounters batch) ->
                getOrCreateMeters(job).recordCommit(batch);
            case JobEvent.Retried(String job) -> getOrCreateMeters(job).recordRetry();
            default -> {}
        }
    }

    /// Stops polling, closes the connections and removes the meters from the registry. Call it before closing the
    /// [Millrace].
    @Override
    public void close() {
        refreshExecutor.shutdownNow();
        refreshExecutor.close();
        synchronized (this) {
            metersByJob.values().forEach(JobMeters::close);
            metersByJob.clear();
            globalGauges.forEach(registry::remove);
        }
    }

    private void runRefreshLoop(JobHealthMonitor monitor) {
        try (monitor) {
            while (!refreshExecutor.isShutdown()) {
                refreshRequests.drainPermits();
                var errors = new ArrayList<String>();
                try {
                    updateGauges(monitor.readHealth(errors::add), errors.isEmpty());
                } catch (MillraceException _) {
                    updateGauges(List.of(), false);
                }
                awaitRefresh();
            }
        } catch (InterruptedException _) {
            // The metrics were closed.
        }
    }

    private void awaitRefresh() throws InterruptedException {
        long minNanos = Math.min(refreshInterval.toNanos(), MIN_REFRESH_INTERVAL.toNanos());
        TimeUnit.NANOSECONDS.sleep(minNanos);
        var _ = refreshRequests.tryAcquire(refreshInterval.toNanos() - minNanos, TimeUnit.NANOSECONDS);
    }

    /// Updates the gauges from `healthReports`. A job without a report is stopped if `isComplete`, otherwise unknown.
    private synchronized void updateGauges(List<JobHealth> healthReports, boolean isComplete) {
        var missingJobs = new HashSet<>(metersByJob.keySet());
        for (JobHealth health : healthReports) {
            getOrCreateMeters(health.job()).updateGauges(health);
            missingJobs.remove(health.job());
        }
        missingJobs.stream()
                .map(this::getOrCreateMeters)
                .forEach(isComplete ? JobMeters::close : JobMeters::removeGauges);
        if (isComplete) {
            metersByJob.keySet().removeAll(missingJobs);
            lastRefreshNanos = System.nanoTime();
        }
    }

    private JobMeters getOrCreateMeters(String job) {
        return metersByJob.computeIfAbsent(job, _ -> new JobMeters(registry, job));
    }
}
