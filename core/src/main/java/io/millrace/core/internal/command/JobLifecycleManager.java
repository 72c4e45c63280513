package io.millrace.core.internal.command;

import com.google.common.base.Preconditions;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord.State;
import io.millrace.api.ledger.JobRecord.Status;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.concurrent.BackoffRetrier;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.internal.tables.BindingStore;
import io.millrace.core.internal.tables.SchemaEvolver;
import io.millrace.core.runtime.JobLifecycle;
import io.millrace.core.runtime.Scheduler;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/// Changes the state of jobs in their ledgers, with optimistic concurrency control.
public record JobLifecycleManager(
        JobCatalog catalog,
        DatasourceRegistry datasources,
        SchemaEvolver schemaEvolver,
        ReplayCommand replayCommand,
        DropJobCommand dropCommand,
        Scheduler scheduler)
        implements JobLifecycle {
    @Override
    public Result pause(String name) {
        return completePendingCommits(updateJob(name, job -> {
            Status status = job.record().status();
            // A failed job keeps its error, but running its CREATE again no longer resumes it.
            Status paused = job.getState() == State.RUNNING
                    ? new Status(State.PAUSED, scheduler.instant(), ErrorCode.USER_REQUEST, "Paused by a user.")
                    : new Status(
                            State.PAUSED,
                            status.since(),
                            status.errorCode(),
                            status.reason(),
                            status.remediations(),
                            status.blockedSplit());
            return tryStore(job, paused, List.of(), UnaryOperator.identity(), Outcome.PAUSED);
        }));
    }

    @Override
    public Result resume(String name, JobKind kind, boolean skipError) {
        return updateJob(name, job -> {
            Status status = job.requireKind(kind).record().status();
            boolean isSkippable = status.errorCode() == ErrorCode.INVALID_ROW
                    || status.errorCode() == ErrorCode.MISSING_DEPENDENCY
                    || status.errorCode() == ErrorCode.TABLE_NOT_FOUND;
            if (skipError && (!isSkippable || status.blockedSplit() == null)) {
                throw new InvalidJobException(
                        ErrorCode.INVALID_JOB_STATE,
                        "Job %s is not blocked by an invalid row, so there is none to skip. Omit SKIP ERROR."
                                .formatted(job.getName()));
            } else if (job.getState() == State.RUNNING) {
                return Optional.of(new Result(job.getName(), Outcome.ALREADY_RUNNING, null));
            }
            Instant now = scheduler.instant();
            return tryStore(
                    job,
                    Status.of(State.RUNNING, now),
                    adoptNewColumns(job),
                    split -> split.withErrorWindow(SplitProgress.ErrorWindow.createEmpty(now))
                            .withSkipNextError(split.skipNextError()
                                    || (skipError && split.split().equals(status.blockedSplit()))),
                    Outcome.RESUMED);
        });
    }

    @Override
    public Result resolveInDoubtBatch(String name, JobKind kind, boolean isLoaded) {
        var _ = updateJob(name, job -> {
            Status status = job.requireKind(kind).record().status();
            UnaryOperator<SplitProgress> resolution =
                    split -> status.isBlocking(split.split(), ErrorCode.UNRESOLVED_BATCH)
                            ? CommitProtocol.resolveInDoubtBatch(split, isLoaded)
                            : split;
            if (job.readProgress().stream()
                    .allMatch(split -> resolution.apply(split).equals(split))) {
                throw new InvalidJobException(
                        ErrorCode.INVALID_JOB_STATE,
                        "Job %s is not blocked by a batch in doubt. Resume it without an assumption."
                                .formatted(job.getName()));
            }
            return tryStore(job, status, List.of(), resolution, Outcome.PAUSED);
        });
        return resume(name, kind, false);
    }

    @Override
    public Result stop(String name) {
        var stopped = new Status(State.STOPPED, scheduler.instant(), ErrorCode.USER_REQUEST, "Stopped by a user.");
        return completePendingCommits(
                updateJob(name, job -> tryStore(job, stopped, List.of(), UnaryOperator.identity(), Outcome.STOPPED)));
    }

    @Override
    public Result drop(String name, boolean force) {
        return new Result(dropCommand.dropJob(name, force), Outcome.DROPPED, null);
    }

    @Override
    public void archiveFinishedJobs(JobKind kind) {
        Preconditions.checkArgument(kind == JobKind.FILE_LOAD || kind == JobKind.BATCH_RUN, "kind is %s", kind);
        dropCommand.archiveFinishedJobs(kind);
    }

    @Override
    public List<Result> pauseAll(Consumer<String> warningListener) {
        return catalog.listAllJobs(warningListener).stream()
                .filter(job -> job.getState() == State.RUNNING)
                .map(job -> pause(job.getName()))
                .toList();
    }

    @Override
    public List<Result> resumeAll(Consumer<String> warningListener) {
        return catalog.listAllJobs(warningListener).stream()
                .filter(job -> job.record().kind() == JobKind.ROUTINE_LOAD
                        && (job.getState() == State.PAUSED || job.getState() == State.HALTED))
                .map(job -> resume(job.getName(), false))
                .toList();
    }

    @Override
    public LoadCounters replayRejects(String name, boolean force) {
        return replayCommand.replayRejects(name, force);
    }

    @Override
    public long purgeRejects(String name) {
        StoredJob job = catalog.getJob(name);
        return job.getLedger().purgeRejects(job.record().id());
    }

    private List<TableBinding> adoptNewColumns(StoredJob job) {
        try {
            return schemaEvolver.adoptNewColumns(job);
        } catch (InvalidJobException _) {
            // A corrupt definition or a missing table fails the job with this error when it starts.
            return List.of();
        }
    }

    /// Ensures that no staged batch is loaded after the job is reported as paused or stopped.
    private Result completePendingCommits(Result result) {
        StoredJob job = catalog.getJob(result.job());
        try {
            if (CommitProtocol.hasPendingCommit(job.readProgress())) {
                BoundJob definition = job.getDefinition();
                CommitProtocol commitProtocol = datasources.getCommitProtocol(
                        definition.job(), job.record().kind());
                new BackoffRetrier(scheduler, BackoffRetrier.Policy.TIME_LIMITED, _ -> {})
                        .runUntilSuccess(
                                () -> commitProtocol.recoverAll(job.record(), null, definition),
                                new OneShotLatch(scheduler));
            }
            return result;
        } catch (MillraceException e) {
            return new Result(result.job(), result.outcome(), e);
        }
    }

    private Result updateJob(String name, Function<StoredJob, Optional<Result>> attempt) {
        return StatementRetrier.retryOnConflict(name, () -> {
            StoredJob job = catalog.getJob(name).requireLive();
            return catalog.executeLogged(job.datasource(), job.getName(), () -> attempt.apply(job));
        });
    }

    /// Returns an empty `Optional` if the job was changed concurrently.
    private static Optional<Result> tryStore(
            StoredJob job,
            Status status,
            List<TableBinding> bindings,
            UnaryOperator<SplitProgress> splitUpdate,
            Outcome outcome) {
        return new BindingStore(job)
                        .updateJob(
                                job.record().withStatus(status),
                                bindings,
                                progress -> progress.stream().map(splitUpdate).toList())
                ? Optional.of(new Result(job.getName(), outcome, null))
                : Optional.empty();
    }
}
