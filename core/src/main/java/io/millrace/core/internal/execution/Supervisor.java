package io.millrace.core.internal.execution;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.concurrent.ManagedThread;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.internal.execution.LeaseManager.LeasePolicy;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/// Polls the ledger of one database on a dedicated thread, and keeps a [JobReconciler] for each selected job.
final class Supervisor {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    /// How long the jobs may take to commit after [#requestStop]. Their transactions are then rolled back.
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);

    private final JobExecutionFactory executionFactory;
    private final JobCatalog catalog;
    private final Datasource datasource;
    private final RunConfig config;
    private final Consumer<JobEvent.StateChanged> stateListener;
    private final LeaseManager leaseManager;
    private final TransientErrorTracker errorTracker;
    private final OneShotLatch stopSignal;
    private final Map<Long, JobReconciler> reconcilersByJobId = new ConcurrentHashMap<>();
    private final ManagedThread thread;
    private volatile OneShotLatch wakeUpSignal;
    private boolean isFirstPoll = true;

    /// The names of the selected jobs that were not stopped at the last poll.
    private Set<String> liveJobNames;

    /// Starts the thread.
    ///
    /// @param failureListener receives the error that ends the supervisor, if there is one
    Supervisor(
            JobExecutionFactory executionFactory,
            RunConfig config,
            Datasource datasource,
            Consumer<JobEvent.StateChanged> stateListener,
            Consumer<RuntimeException> failureListener) {
        this.executionFactory = executionFactory;
        catalog = executionFactory.catalog();
        Scheduler scheduler = executionFactory.scheduler();
        this.config = config;
        this.datasource = datasource;
        this.stateListener = stateListener;
        liveJobNames =
                Maps.filterValues(config.datasourcesByJob(), datasource::equals).keySet();
        leaseManager = new LeaseManager(datasource.getLedger(), config.owner(), scheduler);
        errorTracker = new TransientErrorTracker("", config.listener());
        stopSignal = new OneShotLatch(scheduler);
        wakeUpSignal = new OneShotLatch(scheduler);
        thread = new ManagedThread(scheduler, "millrace-supervisor", () -> runPollLoop(failureListener));
    }

    Datasource getDatasource() {
        return datasource;
    }

    /// Returns the transient error that a job, or else this supervisor, is retrying, or an empty string.
    String getLastError(long jobId) {
        JobReconciler reconciler = reconcilersByJobId.get(jobId);
        String jobError = reconciler == null ? "" : reconciler.getLastError();
        return jobError.isEmpty() ? errorTracker.getLastError() : jobError;
    }

    /// Makes all jobs commit and end, without waiting for them.
    void requestStop() {
        stopSignal.signal();
        wakeUp();
    }

    /// Waits for the end after [#requestStop], and aborts the database calls that outlast the shutdown timeout.
    void join() {
        while (!thread.await(SHUTDOWN_TIMEOUT)) {
            datasource.sink().abortPendingCalls();
        }
        thread.join();
    }

    private void wakeUp() {
        wakeUpSignal.signal();
    }

    private void runPollLoop(Consumer<RuntimeException> failureListener) {
        BackoffRetrier retrier =
                config.mode().createRetrier(executionFactory.scheduler(), errorTracker.createReporter());
        try {
            retrier.runUntilSuccess(config.initializer(), stopSignal);
            while (!stopSignal.isSignaled()) {
                retrier.runUntilSuccess(this::reconcileJobs, stopSignal);
                var _ = wakeUpSignal.await(POLL_INTERVAL);
                wakeUpSignal = new OneShotLatch(executionFactory.scheduler());
            }
        } catch (RuntimeException e) {
            failureListener.accept(e);
        } finally {
            reconcilersByJobId.values().forEach(JobReconciler::requestStop);
            reconcilersByJobId.values().forEach(JobReconciler::join);
            // A call to a failing ledger would only delay the shutdown.
            if (errorTracker.getLastError().isEmpty()) {
                leaseManager.releaseAll();
            }
        }
    }

    private void reconcileJobs() {
        reconcilersByJobId.values().forEach(JobReconciler::removeEndedExecution);
        Map<String, List<StoredJob>> jobsByName =
                readJobs().stream().filter(job -> config.selects(job.record())).collect(groupingBy(StoredJob::getName));
        var currentJobIds = new HashSet<Long>();
        jobsByName.forEach((name, jobs) -> {
            StoredJob job = JobCatalog.selectLatest(jobs, name).orElseThrow();
            currentJobIds.add(job.record().id());
            reconcilersByJobId
                    .computeIfAbsent(job.record().id(), _ -> createReconciler())
                    .reconcile(job);
        });
        isFirstPoll = false;
        // A job can be stopped and dropped between two polls.
        Sets.difference(liveJobNames, jobsByName.keySet())
                .forEach(name -> stateListener.accept(
                        new JobEvent.StateChanged(name, ExecutionState.STOPPED, "Dropped by a user.")));
        liveJobNames = Maps.filterValues(jobsByName, jobs -> jobs.stream().anyMatch(StoredJob::isLive))
                .keySet();
        reconcilersByJobId.forEach((jobId, reconciler) -> {
            if (!currentJobIds.contains(jobId)) {
                reconciler.requestStop();
                if (!reconciler.isActive()) {
                    reconcilersByJobId.remove(jobId);
                }
            }
        });
        if (reconcilersByJobId.values().stream().anyMatch(JobReconciler::isActive)) {
            leaseManager.renewIfDue();
        }
    }

    private JobReconciler createReconciler() {
        var executor = new ThreadedJobExecutor(executionFactory, config, this::wakeUp);
        LeasePolicy leasePolicy = isFirstPoll ? LeasePolicy.PREEMPT : LeasePolicy.ACQUIRE;
        return new JobReconciler(executor, leaseManager, leasePolicy, config.mode(), stateListener);
    }

    private List<StoredJob> readJobs() {
        if (config.mode() != ExecutionMode.UNTIL_CAUGHT_UP) {
            return catalog.pollJobs(datasource);
        }
        // A file load runs one job for each file, and must not read the jobs of all other files each time.
        Set<String> jobNames = config.datasourcesByJob().keySet();
        return jobNames.size() == 1
                ? catalog.listJobsNamed(datasource, jobNames.iterator().next())
                : catalog.listJobs(datasource);
    }
}
