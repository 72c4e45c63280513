package io.millrace.core.monitoring;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobKind;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/// Reads the [JobHealth] of all routine loads on demand. It keeps their sources open and does not wait for an
/// unavailable one. While it is open, its [JobReporter] also takes the lag from these sources. Thread-safe.
public final class JobHealthMonitor implements AutoCloseable {
    private static final Duration LAG_TIMEOUT = Duration.ofSeconds(1);
    /// Refreshing more jobs would delay the response, so a longer list has the lag of the last [#readHealth].
    private static final int MAX_REFRESHED_JOBS = 20;
    /// The time that reports wait for a current lag, before they use the previous one.
    private static final Duration REFRESH_TIMEOUT = Duration.ofMillis(50);

    /// A job whose definition has changed needs a new source.
    private record PollerKey(String jobName, String definition) {
        PollerKey(StoredJob job) {
            this(job.getName(), job.record().definition());
        }
    }

    private final JobReporter reporter;
    private final ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<PollerKey, LagPoller> pollers = new ConcurrentHashMap<>();

    JobHealthMonitor(JobReporter reporter) {
        this.reporter = reporter;
    }

    /// Returns the health of the jobs that are not stopped. For a slow source, the lag is that of the previous call.
    ///
    /// @param warningListener receives a message for each datasource that does not respond
    /// @throws MillraceException if the target does not respond
    public List<JobHealth> readHealth(Consumer<String> warningListener) throws InterruptedException {
        List<StoredJob> liveJobs = reporter.catalog.listAllJobs(warningListener).stream()
                .filter(StoredJob::isLive)
                .toList();
        closePollersExcept(liveJobs.stream().map(PollerKey::new).collect(toSet()));
        List<StoredJob> jobs = liveJobs.stream()
                .filter(job -> job.record().kind() == JobKind.ROUTINE_LOAD)
                .toList();
        var measurements = new ArrayList<Future<?>>();
        for (StoredJob job : jobs) {
            try {
                // The ledger is read on the caller's thread, so that all jobs share one connection.
                measurements.add(getPoller(job).startMeasurement(job.readProgress()));
            } catch (MillraceException e) {
                warningListener.accept(
                        "The progress of job %s cannot be read. %s".formatted(job.getName(), e.getReason()));
            }
        }
        awaitMeasurements(measurements, LAG_TIMEOUT);
        return jobs.stream()
                .map(job -> new JobHealth(
                        job.getName(),
                        computeStatus(reporter.localState.apply(job)),
                        getPoller(job).getLag(),
                        getPoller(job).getTableCounters()))
                .toList();
    }

    @Override
    public void close() {
        reporter.removeMonitor(this);
        executor.shutdownNow();
        closePollersExcept(Set.of());
        executor.close();
    }

    /// Asks the pollers of live jobs for the lag at the given positions, and waits at most [#REFRESH_TIMEOUT].
    void refreshLags(List<JobReporter.JobProgress> jobs) {
        if (jobs.size() > MAX_REFRESHED_JOBS) {
            return;
        }
        Duration now = reporter.scheduler.getMonotonicTime();
        try {
            awaitMeasurements(
                    jobs.stream()
                            .filter(job -> job.job().isLive())
                            .flatMap(job -> getPoller(job.job()).startRefresh(job.getPositions(), now).stream())
                            .toList(),
                    REFRESH_TIMEOUT);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (RejectedExecutionException _) {
            // The monitor was closed concurrently, so the reports have the previous lag.
        }
    }

    private void closePollersExcept(Set<PollerKey> retainedKeys) {
        pollers.forEach((key, poller) -> {
            if (!retainedKeys.contains(key) && pollers.remove(key, poller)) {
                poller.close();
            }
        });
    }

    LagPoller getPoller(StoredJob job) {
        return pollers.computeIfAbsent(new PollerKey(job), _ -> new LagPoller(reporter.pluginFactory, job, executor));
    }

    private void awaitMeasurements(List<? extends Future<?>> measurements, Duration timeout)
            throws InterruptedException {
        Scheduler scheduler = reporter.scheduler;
        Duration deadline = scheduler.getMonotonicTime().plus(timeout);
        for (Future<?> measurement : measurements) {
            try {
                measurement.get(deadline.minus(scheduler.getMonotonicTime()).toNanos(), TimeUnit.NANOSECONDS);
            } catch (TimeoutException | ExecutionException _) {
                // An unavailable or failing source must not prevent the report on the other jobs.
            }
        }
    }

    private JobHealth.Status computeStatus(StoredJob job) {
        return switch (job.getState()) {
            case HALTED -> JobHealth.Status.HALTED;
            case PAUSED, STOPPED -> JobHealth.Status.PAUSED;
            case RUNNING ->
                JobReporter.findActiveLease(job, reporter.scheduler.instant())
                        .map(lease ->
                                lease.lastError().isEmpty() ? JobHealth.Status.RUNNING : JobHealth.Status.RETRYING)
                        .orElse(JobHealth.Status.UNATTENDED);
        };
    }
}
