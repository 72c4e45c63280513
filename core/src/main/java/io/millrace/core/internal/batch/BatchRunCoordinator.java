package io.millrace.core.internal.batch;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.core.internal.batch.SqlStepExecutor.Stage;
import io.millrace.core.internal.batch.SqlStepExecutor.Step;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.command.CreateJobCommand;
import io.millrace.core.internal.command.JobValidator;
import io.millrace.core.internal.command.StatementRetrier;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.execution.ErrorTranslator;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.BatchJobExecution;
import io.millrace.core.runtime.JobLifecycle;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/// Starts, resumes or restarts a batch run, and moves it through its stages.
public final class BatchRunCoordinator implements BatchJobExecution {
    private static final Pattern DDL = Pattern.compile("(?i)(^|;)\\s*(create|alter|drop|rename)\\s");

    private final CreateJobCommand createCommand;
    private final JobLifecycle lifecycle;
    private final StatementRetrier statementRetrier;
    private final ErrorTranslator errorTranslator;
    private final JobConfigResolver configResolver;
    private final JobCatalog catalog;
    private final Plan plan;
    private final Job job;
    private final SqlStepExecutor steps;

    public BatchRunCoordinator(
            CreateJobCommand createCommand,
            JobLifecycle lifecycle,
            StatementRetrier statementRetrier,
            ErrorTranslator errorTranslator,
            Plan plan) {
        this.createCommand = createCommand;
        this.lifecycle = lifecycle;
        this.statementRetrier = statementRetrier;
        this.errorTranslator = errorTranslator;
        this.plan = plan;
        configResolver = createCommand.configResolver();
        catalog = createCommand.catalog();
        job = configResolver.normalize(plan.job());
        steps = new SqlStepExecutor(catalog, createCommand.datasources(), createCommand.scheduler(), job);
    }

    @Override
    public boolean beginRun(StartMode mode, Optional<Boolean> assumedCompleted, Consumer<String> warningListener) {
        return errorTranslator.callPlugins(job, () -> {
            if (!selectRun(mode, assumedCompleted, warningListener)) {
                return false;
            }
            Step step = steps.getCurrentStep();
            if (step.stage() == Stage.PRE_SQL) {
                steps.getCommitProtocol().startRun();
                steps.updateStep(steps.executeStatements(step, plan.preSql()), Step.startOf(Stage.LOADING));
            }
            if (step.stage() != Stage.POST_SQL) {
                statementRetrier
                        .retryWhileLocked(() -> createCommand.redefineJob(job))
                        .forEach(warningListener);
                var _ = lifecycle.resume(job.name(), JobKind.BATCH_RUN, false);
            }
            return true;
        });
    }

    @Override
    public boolean isResumable() {
        return errorTranslator.callPlugins(
                job,
                () -> readHistory()
                        .findPreviousRun()
                        .filter(StoredJob::isLive)
                        .filter(this::readsSameRows)
                        .isPresent());
    }

    @Override
    public boolean isLoading() {
        return steps.getCurrentStep().stage() == Stage.LOADING;
    }

    @Override
    public void finishRun() {
        Step step = steps.getCurrentStep();
        if (step.stage() == Stage.LOADING) {
            steps.updateStep(step, Step.startOf(Stage.POST_SQL));
        }
        var _ = errorTranslator.callPlugins(job, () -> steps.executeStatements(steps.getCurrentStep(), plan.postSql()));
        StoredJob run = catalog.getJob(job.name());
        if (!run.updateStatus(JobRecord.Status.finished(steps.scheduler().instant()))) {
            throw steps.createConflictException();
        }
        deleteSecrets(run);
        steps.getCommitProtocol().finishRun();
        lifecycle.archiveFinishedJobs(JobKind.BATCH_RUN);
    }

    /// Selects the unfinished run or inserts a new one. It returns `false` if the run has already finished.
    private boolean selectRun(StartMode mode, Optional<Boolean> assumedCompleted, Consumer<String> warningListener) {
        RunHistory history = readHistory();
        Optional<StoredJob> previousRun = history.findPreviousRun();
        if (mode == StartMode.ONCE
                && previousRun.filter(run -> run.record().status().isFinished()).isPresent()) {
            if (!readsSameRows(previousRun.get())) {
                throw new InvalidJobException(
                        ErrorCode.JOB_ALREADY_EXISTS,
                        "The batch run %s has finished with another reader or other columns. Specify a different run id."
                                .formatted(job.name()));
            }
            return false;
        }
        StoredJob unfinishedRun = previousRun.filter(StoredJob::isLive).orElse(null);
        if (unfinishedRun == null) {
            if (mode == StartMode.RESUME || assumedCompleted.isPresent()) {
                throw new InvalidJobException(
                        ErrorCode.INVALID_JOB_STATE,
                        "Job %s has no unfinished run to resume.".formatted(job.name()),
                        Remediation.of(Remediation.Action.START_RUN, "To start a new run", Job.quoteName(job.name())));
            }
            validateJob();
            insertRun();
            history.describeUnfinishedRuns().ifPresent(warningListener);
        } else if (mode == StartMode.NEW) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "An earlier run of job %s has not finished. The rows that it loaded remain, unless preSql deletes them."
                            .formatted(job.name()),
                    Remediation.of(Remediation.Action.RESUME_RUN, "To continue it", unfinishedRun.getQuotedName()),
                    Remediation.of(
                            Remediation.Action.RESTART_RUN,
                            "To abandon it and start again",
                            unfinishedRun.getQuotedName()));
        } else if (mode == StartMode.RESTART) {
            validateJob();
            warningListener.accept(lifecycle.stop(job.name()).formatMessage());
            deleteSecrets(unfinishedRun);
            insertRun();
        } else if (readsSameRows(unfinishedRun)) {
            history.checkRowsRetained(unfinishedRun);
            assumedCompleted.ifPresent(this::resolveInDoubtStep);
        } else {
            throw new InvalidJobException(
                    ErrorCode.JOB_ALREADY_EXISTS,
                    "The reader or the columns differ from those of the unfinished run. To resume it, specify the same file and variables.",
                    Remediation.of(
                            Remediation.Action.RESTART_RUN,
                            "To abandon it and start again",
                            unfinishedRun.getQuotedName()));
        }
        return true;
    }

    private RunHistory readHistory() {
        Datasource datasource = steps.datasources().getLedgerDatasource(job);
        return new RunHistory(plan, catalog.listJobs(datasource), datasource);
    }

    /// Validates as much as possible before a `preSql` statement can empty the table.
    private void validateJob() {
        try (JobValidator validator = createCommand.openValidator(job, _ -> {})) {
            if (!plan.preSql().isEmpty() || !plan.postSql().isEmpty()) {
                var _ = steps.getSessionProvider();
            }
            if (plan.preSql().stream().anyMatch(DDL.asPredicate())) {
                var _ = validator.findFieldCount();
            } else {
                var _ = statementRetrier.retryWhileLocked(validator::bindTable);
            }
            var _ = validator.resolveStartPositions(List.of());
        }
    }

    private void insertRun() {
        SplitProgress firstStep = SplitProgress.createInitial(
                InternalSplits.STEPS,
                Step.startOf(Stage.PRE_SQL).toPosition(),
                steps.scheduler().instant());
        if (!createCommand.insertUnboundRun(job, firstStep)) {
            throw new MillraceException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Another process has concurrently started job %s or another job in the same database. Try again."
                            .formatted(job.name()));
        }
    }

    /// Returns whether this job would load the same rows as `previousRun`, so that it can continue that run.
    private boolean readsSameRows(StoredJob previousRun) {
        Job previousJob = previousRun.getDefinition().job();
        // An option that a later release introduced cannot have been set for the previous run.
        Set<String> newOptions = Sets.difference(
                configResolver
                        .applyDefaults(previousJob)
                        .source()
                        .settings()
                        .values()
                        .keySet(),
                previousJob.source().settings().values().keySet());
        Function<Job, List<?>> comparisonKey = candidate -> List.of(
                candidate.source().type(),
                Maps.filterKeys(
                        configResolver
                                .redactSecrets(configResolver.applyDefaults(candidate))
                                .source()
                                .settings()
                                .values(),
                        name -> !newOptions.contains(name)),
                candidate.comment(),
                candidate.columns(),
                candidate.computedColumns());
        return comparisonKey.apply(job).equals(comparisonKey.apply(previousJob));
    }

    /// Each start stores new secrets, which would otherwise accumulate in the home.
    private void deleteSecrets(StoredJob run) {
        configResolver.deleteSecrets(run.getDefinition().job(), job);
    }

    private void resolveInDoubtStep(boolean isCompleted) {
        Step step = steps.getCurrentStep();
        if (step.isStarted()) {
            steps.updateStep(step, new Step(step.stage(), step.completedCount() + (isCompleted ? 1 : 0), false));
        } else {
            var _ = lifecycle.resolveInDoubtBatch(job.name(), JobKind.BATCH_RUN, isCompleted);
        }
    }
}
