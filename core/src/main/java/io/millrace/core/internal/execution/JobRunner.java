package io.millrace.core.internal.execution;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobChangeTracker;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.concurrent.ManagedThread;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/// Runs a set of jobs with one [Supervisor] for each database, so that an unavailable database delays no other.
final class JobRunner implements Run {
    private static final Duration DATASOURCE_POLL_INTERVAL = Duration.ofMillis(500);

    private final JobExecutionFactory executionFactory;
    private final ErrorTranslator errorTranslator;
    private final RunConfig config;
    private final Map<String, JobEvent.StateChanged> statesByJob = new ConcurrentHashMap<>();
    private final Map<String, Supervisor> supervisorsByDatasource = new ConcurrentHashMap<>();
    private final Map<String, String> openErrorsByDatasource = new HashMap<>();
    private final OneShotLatch stopSignal;

    /// It also enforces the shutdown timeout of the supervisors, because no caller may be waiting in [#close].
    private final ManagedThread thread;

    JobRunner(JobExecutionFactory executionFactory, ErrorTranslator errorTranslator, RunConfig config) {
        this.executionFactory = executionFactory;
        this.errorTranslator = errorTranslator;
        this.config = config;
        JobChangeTracker changeTracker = executionFactory.catalog().getChangeTracker();
        config.datasourcesByJob().keySet().forEach(changeTracker::watchJob);
        if (config.runsAllJobs()) {
            changeTracker.watchRoutineLoads();
        }
        stopSignal = new OneShotLatch(executionFactory.scheduler());
        thread = new ManagedThread(executionFactory.scheduler(), "millrace", this::pollDatasources);
    }

    @Override
    public List<JobEvent.StateChanged> await() {
        thread.join();
        return List.copyOf(new TreeMap<>(statesByJob).values());
    }

    @Override
    public boolean await(Duration timeout) {
        return thread.await(timeout);
    }

    @Override
    public void close() {
        stopSignal.signal();
        if (!EventDispatcher.isInsideListener()) {
            thread.join();
        }
    }

    /// Returns `job` with the lease that this run has, or would have if it could write to the ledger. The stored lease
    /// is outdated just after a start, and cannot be renewed or record an error while the database is read-only.
    StoredJob applyLocalState(StoredJob job) {
        JobRecord record = job.record();
        if (stopSignal.isSignaled()
                || job.getState() != JobRecord.State.RUNNING
                || !config.selects(record)
                || (config.mode() == ExecutionMode.UNTIL_CAUGHT_UP && hasEnded(job.getName()))) {
            return job;
        }
        Supervisor supervisor = supervisorsByDatasource.get(job.datasource().name());
        String lastError = supervisor == null ? "" : supervisor.getLastError(record.id());
        Lease lease = record.lease();
        Instant now = executionFactory.scheduler().instant();
        boolean isLeasedElsewhere = lease != null && !lease.owner().equals(config.owner()) && lease.isActiveAt(now);
        return isLeasedElsewhere && lastError.isEmpty()
                ? job
                : job.withRecord(record.withLease(new Lease(config.owner(), now, lastError)));
    }

    private void pollDatasources() {
        try {
            do {
                updateSupervisors(
                        config.runsAllJobs()
                                ? listDatasources()
                                : Set.copyOf(config.datasourcesByJob().values()));
            } while (!stopSignal.await(DATASOURCE_POLL_INTERVAL));
        } finally {
            stopSignal.signal();
            updateSupervisors(Set.of());
        }
    }

    /// Starts a supervisor for each of `datasources` that has none, and stops all other supervisors.
    private void updateSupervisors(Set<Datasource> datasources) {
        List<Supervisor> obsolete = supervisorsByDatasource.values().stream()
                .filter(supervisor -> !datasources.contains(supervisor.getDatasource()))
                .toList();
        obsolete.forEach(Supervisor::requestStop);
        obsolete.forEach(Supervisor::join);
        supervisorsByDatasource.values().removeAll(obsolete);
        for (Datasource datasource : datasources) {
            supervisorsByDatasource.computeIfAbsent(datasource.name(), _ -> startSupervisor(datasource));
        }
    }

    private Supervisor startSupervisor(Datasource datasource) {
        Consumer<RuntimeException> failureListener = e -> onSupervisorFailure(datasource, e);
        return new Supervisor(executionFactory, config, datasource, this::onStateChanged, failureListener);
    }

    private Set<Datasource> listDatasources() {
        return Set.copyOf(executionFactory.catalog().listDatasources((name, e) -> {
            String error = "Datasource %s cannot be opened. %s".formatted(name, e.getReason());
            if (!error.equals(openErrorsByDatasource.put(name, error))) {
                config.listener().accept(new JobEvent.TransientErrorChanged("", error));
            }
        }));
    }

    private void onSupervisorFailure(Datasource datasource, RuntimeException failure) {
        MillraceException error = errorTranslator.translateLedgerFailure(datasource, failure);
        if (config.runsAllJobs()) {
            onStateChanged(JobEvent.StateChanged.of("", ExecutionState.RETRIES_EXHAUSTED, error));
            stopSignal.signal();
        }
        config.datasourcesByJob().forEach((jobName, jobDatasource) -> {
            if (jobDatasource.equals(datasource) && !hasEnded(jobName)) {
                onStateChanged(JobEvent.StateChanged.of(jobName, ExecutionState.RETRIES_EXHAUSTED, error));
            }
        });
    }

    private void onStateChanged(JobEvent.StateChanged change) {
        boolean runsAllJobs = config.runsAllJobs();
        // A run of all jobs does not report those that were already stopped when it started.
        if (!runsAllJobs || change.state() != ExecutionState.STOPPED || statesByJob.containsKey(change.job())) {
            config.listener().accept(change);
            statesByJob.put(change.job(), change);
        }
        if (!runsAllJobs && config.datasourcesByJob().keySet().stream().allMatch(this::hasEnded)) {
            stopSignal.signal();
        }
    }

    private boolean hasEnded(String jobName) {
        JobEvent.StateChanged change = statesByJob.get(jobName);
        return change != null && config.mode().isTerminal(change.state());
    }
}
