package io.millrace.core.internal.execution;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.config.JobCodec;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.execution.LeaseManager.LeasePolicy;
import io.millrace.core.internal.load.ErrorBudget;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.Intake;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Polls a [JobReconciler], and its [JobExecution] with one worker, on the thread of a framework.
final class HostedIntake implements Intake, JobReconciler.JobExecutor {
    private static final Duration FIRST_POLL_DELAY = Duration.ofMillis(1);
    private static final Duration REFRESH_INTERVAL = Duration.ofMillis(500);

    /// Under load the ledger is read between two batches. After this long, the open batch is committed to allow that.
    private static final Duration MAX_REFRESH_INTERVAL = Duration.ofSeconds(2);

    private final JobExecutionFactory executionFactory;
    private final Scheduler scheduler;
    private final Job userJob;
    private final Datasource datasource;
    private final String owner;
    private final ReaderProvider readerProvider;
    private final JobReconciler reconciler;
    private final TransientErrorTracker errorTracker;
    private final BackoffRetrier refreshRetrier;
    private Set<Split> assignedSplits = Set.of();
    private @Nullable JobExecution execution;
    private @Nullable InlineWorkerDriver driver;
    private Duration nextRefreshTime;
    private boolean isRefreshOverdue;

    /// Creates an intake without splits.
    ///
    /// @param userJob the normalized job of the statement, including the secrets that the ledger does not store
    HostedIntake(JobExecutionFactory executionFactory, Job userJob, String owner, ReaderProvider readerProvider) {
        this.executionFactory = executionFactory;
        this.userJob = userJob;
        this.owner = owner;
        this.readerProvider = readerProvider;
        scheduler = executionFactory.scheduler();
        datasource = executionFactory.datasources().getLedgerDatasource(userJob);
        var leaseManager = new LeaseManager(datasource.getLedger(), owner, scheduler);
        // The run that holds the lease reports the job's state.
        reconciler = new JobReconciler(this, leaseManager, LeasePolicy.SHARE, ExecutionMode.HOSTED, _ -> {});
        errorTracker = new TransientErrorTracker(userJob.name(), executionFactory.events());
        refreshRetrier = ExecutionMode.HOSTED.createRetrier(scheduler, errorTracker.createReporter());
        nextRefreshTime = scheduler.getMonotonicTime();
    }

    @Override
    public void assignSplits(Set<Split> splits) {
        close();
        assignedSplits = Set.copyOf(splits);
        nextRefreshTime = scheduler.getMonotonicTime();
    }

    @Override
    public Duration poll() {
        isRefreshOverdue = scheduler.hasElapsed(MAX_REFRESH_INTERVAL.minus(REFRESH_INTERVAL), nextRefreshTime);
        Duration delay = execution == null ? REFRESH_INTERVAL : pollExecution(execution);
        // No batch may be open during a refresh, because the target may have only one connection.
        boolean hasOpenBatch = driver != null && driver.worker.hasOpenBatch();
        if (!hasOpenBatch && scheduler.getMonotonicTime().compareTo(nextRefreshTime) >= 0) {
            delay = Comparators.min(delay, refreshRetrier.poll(this::reconcileJob));
            nextRefreshTime = scheduler.getMonotonicTime().plus(REFRESH_INTERVAL);
        }
        return Comparators.min(delay, REFRESH_INTERVAL);
    }

    @Override
    public void close() {
        reconciler.requestStop();
        errorTracker.clearErrors();
    }

    @Override
    public boolean requestStop() {
        try (JobExecution _ = execution) {
            execution = null;
        } finally {
            errorTracker.clearErrors();
        }
        return true;
    }

    @Override
    public String getLastError() {
        return errorTracker.getLastError();
    }

    private Duration pollExecution(JobExecution current) {
        Duration delay = current.poll();
        if (!current.isDone()) {
            return delay;
        }
        close();
        nextRefreshTime = scheduler.getMonotonicTime().plus(REFRESH_INTERVAL);
        if (current.getFinalState().isPresent()) {
            throw current.getFinalState().get().toException();
        }
        return REFRESH_INTERVAL;
    }

    /// Reads the job from the ledger, starts or ends its execution, and returns the delay before the next poll.
    private Duration reconcileJob() {
        JobCatalog.selectLatest(executionFactory.catalog().pollJobs(datasource), userJob.name())
                .ifPresentOrElse(reconciler::reconcile, reconciler::requestStop);
        if (driver != null) {
            driver.refreshErrorBudget();
        }
        refreshRetrier.recordSuccess();
        return execution != null && driver == null ? FIRST_POLL_DELAY : REFRESH_INTERVAL;
    }

    /// Returns `false` if the framework has a new statement that is not stored in the ledger yet.
    @Override
    public boolean tryStart(StoredJob job) {
        JobConfigResolver configResolver = executionFactory.pluginFactory().configResolver();
        JobExecution newExecution = executionFactory.createExecution(
                job, owner, ExecutionMode.HOSTED, errorTracker, context -> driver = new InlineWorkerDriver(context));
        try {
            Job storedJob = job.getDefinition().job();
            try {
                readerProvider.validateJob(storedJob);
            } catch (InvalidJobException e) {
                if (!configResolver.isEquivalent(
                        userJob, JobCodec.decodeJob(job.record().original()))) {
                    return false;
                }
                throw e;
            }
            // This stores the statement's secrets under the references of the stored job.
            var _ = configResolver.externalizeSecrets(userJob, storedJob);
        } catch (OutageException e) {
            throw e;
        } catch (RuntimeException | LinkageError e) {
            newExecution.fail(e);
        }
        execution = newExecution;
        return true;
    }

    /// Polls one worker for the assigned splits that the job reads, or none if there are no such splits.
    private final class InlineWorkerDriver implements JobExecution.WorkerDriver {
        private final JobExecutionContext context;
        private final Set<Split> splits;
        private final Worker worker;

        InlineWorkerDriver(JobExecutionContext context) {
            this.context = context;
            splits = assignedSplits.stream().filter(context.source()::covers).collect(toSet());
            if (!splits.isEmpty()) {
                var _ = context.discoverSplits();
            }
            if (!context.committedPositions().keySet().containsAll(splits)) {
                throw new OutageException("The source does not list all of the splits %s yet.".formatted(splits));
            }
            shareErrorBudget();
            worker = new Worker(
                    context,
                    context.loadContext()
                            .withWorkers(
                                    1,
                                    context.source(),
                                    Set.copyOf(context.committedPositions().keySet())),
                    splits,
                    positions -> readerProvider.openReader(context.source(), positions),
                    errorTracker);
        }

        @Override
        public Duration poll() {
            Duration delay = splits.isEmpty() ? REFRESH_INTERVAL : worker.poll();
            if (isRefreshOverdue && worker.hasOpenBatch()) {
                worker.commit();
            }
            return delay;
        }

        /// Counts the rejected rows of the other intakes against the job's error limits.
        void refreshErrorBudget() {
            context.loadContext()
                    .errorBudget()
                    .mergeCommittedProgress(context.job().readProgress());
        }

        private void shareErrorBudget() {
            ErrorBudget budget = context.loadContext().errorBudget();
            budget.markShared();
            SplitProgress lock = SplitProgress.createInitial(
                    InternalSplits.ERROR_LIMIT_LOCK, new Position("-"), budget.getWindowStart());
            context.job().getLedger().addSplits(context.job().record(), List.of(lock));
        }

        @Override
        public void close() {
            driver = null;
            try (worker) {
                worker.commit();
            } catch (MillraceException _) {
                // The next reader of the splits reads the same messages, and gets the same failure.
            }
        }
    }
}
