package io.millrace.core.monitoring;

import static java.util.Objects.requireNonNull;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.ResolvedJob;
import io.millrace.core.job.Job;
import io.millrace.core.monitoring.SourceReport.SplitLags;
import io.millrace.core.runtime.Scheduler;
import io.millrace.toolkit.Internal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;

/// Reports the state of jobs, from their ledgers and their sources. Thread-safe.
public final class JobReporter {
    /// Sources are queried concurrently, because an unavailable one takes seconds to fail.
    private static final int MAX_CONCURRENCY = 8;
    /// The number of rejects that are read at a time, in search of those of one table.
    private static final int REJECT_PAGE_SIZE = 1000;

    final JobCatalog catalog;
    final JobPluginFactory pluginFactory;
    final UnaryOperator<StoredJob> localState;
    final Scheduler scheduler;
    private final List<JobHealthMonitor> monitors = new CopyOnWriteArrayList<>();

    /// A job, and its progress at one point in time.
    record JobProgress(StoredJob job, List<SplitProgress> progress) {
        Map<Split, Position> getPositions() {
            return SplitProgress.toPositions(progress);
        }
    }

    /// Creates a reporter.
    ///
    /// @param localState adds what this process knows about a job and the ledger may not have yet
    @Internal
    public JobReporter(
            JobCatalog catalog,
            JobPluginFactory pluginFactory,
            UnaryOperator<StoredJob> localState,
            Scheduler scheduler) {
        this.catalog = catalog;
        this.pluginFactory = pluginFactory;
        this.localState = localState;
        this.scheduler = scheduler;
    }

    /// Returns the report on the live job named `job`, or else on the most recent stopped one.
    public JobReport getReport(String job) {
        return createReports(List.of(catalog.getJob(job))).getFirst();
    }

    /// Returns the reports on the jobs that match `filter`, including stopped ones.
    ///
    /// @param warningListener receives a message for each datasource that does not respond
    public List<JobReport> listReports(Predicate<JobRecord> filter, Consumer<String> warningListener) {
        return createReports(catalog.listAllJobs(warningListener).stream()
                .filter(job -> filter.test(job.record()))
                .toList());
    }

    /// Returns the first `limit` rejected rows of a job, each with the location of its invalid field.
    public List<RejectedRowDetail> describeRejects(String jobName, int limit) {
        return describeRejects(jobName, null, limit);
    }

    /// Like [#describeRejects(String, int)], for the rows of `table` unless it is `null`. Its case is ignored.
    public List<RejectedRowDetail> describeRejects(String jobName, @Nullable String table, int limit) {
        StoredJob job = catalog.getJob(jobName);
        var describer = new RejectDescriber(pluginFactory, job);
        return describer.describeRejects(
                table == null
                        ? job.listRejects(limit)
                        : findRejects(job, reject -> table.equalsIgnoreCase(describer.findTable(reject)), limit));
    }

    /// Returns an inspector for the live job named `jobName`, or else for the most recent stopped one.
    public JobInspector inspectJob(String jobName) {
        return new JobInspector(pluginFactory, catalog.getJob(jobName));
    }

    /// Returns the [JobReport#tables] of a job, without querying its source.
    public List<JobReport.TableReport> listTableReports(String jobName) {
        StoredJob job = catalog.getJob(jobName);
        return createTableReports(job.getDefinition().job(), job.readProgress());
    }

    /// Opens a monitor of all routine loads, which the caller must close. Until then, reports take the lag from the
    /// monitor's sources, and do not wait for a slow one.
    public JobHealthMonitor openMonitor() {
        var monitor = new JobHealthMonitor(this);
        monitors.add(monitor);
        return monitor;
    }

    void removeMonitor(JobHealthMonitor monitor) {
        monitors.remove(monitor);
    }

    /// Returns the lease of `job` if a process is running it at `now`.
    static Optional<Lease> findActiveLease(StoredJob job, Instant now) {
        return Optional.ofNullable(job.record().lease())
                .filter(lease -> job.getState() == JobRecord.State.RUNNING && lease.isActiveAt(now));
    }

    private static List<Reject> findRejects(StoredJob job, Predicate<Reject> filter, int limit) {
        var matches = new ArrayList<Reject>();
        List<Reject> page = job.listRejects(REJECT_PAGE_SIZE);
        while (true) {
            page.stream().filter(filter).limit(limit - matches.size()).forEach(matches::add);
            if (matches.size() == limit || page.size() < REJECT_PAGE_SIZE) {
                return matches;
            }
            page = job.getLedger().listRejects(job.record().id(), page.getLast().id(), REJECT_PAGE_SIZE);
        }
    }

    /// Reads the progress of `jobs` with one request for each ledger.
    private List<JobProgress> readProgress(List<StoredJob> jobs) {
        Map<Datasource, Map<Long, List<SplitProgress>>> progress = new HashMap<>();
        jobs.stream()
                .collect(Collectors.groupingBy(
                        StoredJob::datasource,
                        Collectors.mapping(job -> job.record().id(), Collectors.toList())))
                .forEach((datasource, ids) ->
                        progress.put(datasource, datasource.getLedger().readProgressOfJobs(ids)));
        return jobs.stream()
                .map(job -> new JobProgress(
                        localState.apply(job),
                        requireNonNull(progress.get(job.datasource()))
                                .getOrDefault(job.record().id(), List.of())))
                .toList();
    }

    private List<JobReport> createReports(List<StoredJob> storedJobs) {
        List<JobProgress> jobs = readProgress(storedJobs);
        JobHealthMonitor monitor = monitors.stream().findFirst().orElse(null);
        if (monitor != null) {
            monitor.refreshLags(jobs);
        }
        Function<JobProgress, JobReport> mapper = job -> createReport(job, reportSource(job, monitor));
        return monitor == null && jobs.size() > 1
                ? jobs.stream()
                        .gather(Gatherers.mapConcurrent(MAX_CONCURRENCY, mapper))
                        .toList()
                : jobs.stream().map(mapper).toList();
    }

    private SourceReport reportSource(JobProgress job, @Nullable JobHealthMonitor monitor) {
        Map<Split, Position> positions = job.getPositions();
        try {
            return monitor != null && job.job().isLive()
                    ? monitor.getPoller(job.job()).createReport(positions)
                    : querySource(job.job(), positions);
        } catch (MillraceException e) {
            return SourceReport.ofFailure(positions, e);
        }
    }

    /// Opens a source for this report only. A stopped job has no lag, so its source makes no request.
    private SourceReport querySource(StoredJob job, Map<Split, Position> positions) {
        try (ResolvedJob resolvedJob =
                pluginFactory.resolveJob(job.getDefinition().job(), _ -> {})) {
            SplitLags lags;
            try {
                lags = job.isLive() ? SplitLags.measure(resolvedJob, positions) : SplitLags.UNKNOWN;
            } catch (MillraceException e) {
                lags = SplitLags.ofFailure(e);
            }
            return SourceReport.of(
                    pluginFactory.configResolver().redactSecrets(resolvedJob.job()),
                    resolvedJob.source(),
                    positions,
                    lags);
        }
    }

    private JobReport createReport(JobProgress jobProgress, SourceReport source) {
        StoredJob job = jobProgress.job();
        List<SplitProgress> progress = jobProgress.progress();
        Instant windowStart = SplitProgress.findWindowStart(progress, Instant.EPOCH);
        long windowErrorCount = progress.stream()
                .map(SplitProgress::errorWindow)
                .filter(window -> window.since().equals(windowStart))
                .mapToLong(SplitProgress.ErrorWindow::errorCount)
                .sum();

        Optional<Lease> activeLease = findActiveLease(job, scheduler.instant());
        String lastError = activeLease.map(Lease::lastError).orElse("");
        return new JobReport(
                job.record(),
                job.datasource().sink().description(),
                source.redactedJob(),
                LoadCounters.total(progress),
                createTableReports(source.redactedJob(), progress),
                SplitProgress.sumUnmappedFields(progress),
                windowErrorCount,
                source.splits(),
                source.totalLag(),
                activeLease.isPresent(),
                lastError.isEmpty() ? source.error() : lastError,
                job.getState() == JobRecord.State.RUNNING
                        && activeLease.isEmpty()
                        && job.getLedger().store().isReadOnly());
    }

    private static List<JobReport.TableReport> createTableReports(@Nullable Job job, List<SplitProgress> progress) {
        LoadCounters total = LoadCounters.total(progress);
        if (job != null && !job.isMultiTable()) {
            return List.of(new JobReport.TableReport(job.table().name(), total));
        }
        var tables = new ArrayList<JobReport.TableReport>();
        SplitProgress.sumTableCounters(progress)
                .forEach((table, counters) -> tables.add(new JobReport.TableReport(table, counters)));
        LoadCounters remainder =
                tables.stream().map(JobReport.TableReport::counters).reduce(total, LoadCounters::minus);
        if (remainder.read() > 0) {
            tables.add(new JobReport.TableReport(
                    null,
                    LoadCounters.ofRows(
                            remainder.loaded(), remainder.filtered(), remainder.ignored(), remainder.rejected())));
        }
        return List.copyOf(tables);
    }
}
