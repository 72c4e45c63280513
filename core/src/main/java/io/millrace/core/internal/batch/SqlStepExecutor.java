package io.millrace.core.internal.batch;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.DatasourceRegistry;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.command.JobValidator;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.load.InternalSplits;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.Scheduler;
import java.util.List;
import java.util.Map;

/// Executes each statement of a batch run at most once. The target may commit a statement implicitly, so the ledger
/// records it as started before it is executed, and as completed afterwards.
record SqlStepExecutor(JobCatalog catalog, DatasourceRegistry datasources, Scheduler scheduler, Job job) {
    /// The constants are persisted by name.
    enum Stage {
        PRE_SQL,
        LOADING,
        POST_SQL
    }

    /// The position of a run, which is stored as the position of [InternalSplits#STEPS].
    ///
    /// @param completedCount how many statements of the stage have completed
    /// @param isStarted whether the next statement may have been executed
    record Step(Stage stage, int completedCount, boolean isStarted) {
        static Step startOf(Stage stage) {
            return new Step(stage, 0, false);
        }

        static Step from(Position position) {
            String[] fields = position.token().split(" ", -1);
            return new Step(Stage.valueOf(fields[0]), Integer.parseInt(fields[1]), Boolean.parseBoolean(fields[2]));
        }

        Position toPosition() {
            return new Position("%s %d %s".formatted(stage, completedCount, isStarted));
        }

        String describeNextStatement() {
            return "Statement %d of %s".formatted(completedCount + 1, stage == Stage.PRE_SQL ? "preSql" : "postSql");
        }
    }

    Step getCurrentStep() {
        return readStep(catalog.getJob(job.name()));
    }

    /// Stores `next` as the current step, and fails if that is no longer `expected`.
    void updateStep(Step expected, Step next) {
        StoredJob run = catalog.getJob(job.name());
        Map<Split, Position> position = Map.of(InternalSplits.STEPS, next.toPosition());
        if (!readStep(run).equals(expected)
                || !run.getLedger()
                        .updateJob(
                                run.record(),
                                progress ->
                                        JobValidator.applyStartPositions(progress, position, scheduler.instant()))) {
            throw createConflictException();
        }
    }

    /// Executes the `statements` of a stage from `firstStep` on, and returns the step after them.
    Step executeStatements(Step firstStep, List<String> statements) {
        if (firstStep.isStarted()) {
            throw new MillraceException(
                    ErrorCode.INVALID_JOB_STATE,
                    firstStep.describeNextStatement() + " was started, and it is not known whether it completed.",
                    Remediation.of(
                            Remediation.Action.RESOLVE_STEP, "After checking the target", Job.quoteName(job.name())));
        } else if (firstStep.completedCount() >= statements.size()) {
            return firstStep;
        }
        Step step = firstStep;
        try (SqlSessionProvider.Session session = getSessionProvider().openSession()) {
            for (String statement : statements.subList(firstStep.completedCount(), statements.size())) {
                var startedStep = new Step(step.stage(), step.completedCount(), true);
                updateStep(step, startedStep);
                try {
                    session.execute(statement);
                } catch (InvalidJobException e) {
                    updateStep(startedStep, step);
                    throw new MillraceException(
                            e.getErrorCode(),
                            step.describeNextStatement() + " failed. " + e.getReason(),
                            e.getRemediations(),
                            e);
                }
                step = new Step(step.stage(), step.completedCount() + 1, false);
                updateStep(startedStep, step);
            }
        }
        return step;
    }

    CommitProtocol getCommitProtocol() {
        return datasources.getCommitProtocol(job, JobKind.BATCH_RUN);
    }

    SqlSessionProvider getSessionProvider() {
        return getCommitProtocol()
                .findSqlSessionProvider()
                .orElseThrow(() -> new InvalidJobException(
                        "The target does not support SQL statements. Remove preSql and postSql."));
    }

    MillraceException createConflictException() {
        return new MillraceException(
                ErrorCode.INVALID_JOB_STATE, "Another process is executing the batch run %s.".formatted(job.name()));
    }

    private static Step readStep(StoredJob run) {
        Position position = SplitProgress.toPositions(run.readProgress()).get(InternalSplits.STEPS);
        return position == null ? Step.startOf(Stage.LOADING) : Step.from(position);
    }
}
