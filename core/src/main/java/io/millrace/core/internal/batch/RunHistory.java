package io.millrace.core.internal.batch;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.core.internal.catalog.ArchivedJob;
import io.millrace.core.internal.catalog.Datasource;
import io.millrace.core.internal.catalog.JobArchive;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.runtime.BatchJobExecution;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The stored runs that are relevant to the run of `plan`.
///
/// @param jobs all jobs in the ledger of `datasource`, which do not include the archived runs
record RunHistory(BatchJobExecution.Plan plan, List<StoredJob> jobs, Datasource datasource) {
    /// Returns the latest run with the name of the plan's job.
    Optional<StoredJob> findPreviousRun() {
        String name = plan.job().name();
        Stream<StoredJob> archivedRun = getArchive().findEntry(JobKind.BATCH_RUN, name).map(this::toStoredJob).stream();
        return JobCatalog.selectLatest(Stream.concat(jobs.stream(), archivedRun).toList(), name)
                .filter(run -> run.isLive() || run.record().kind() == JobKind.BATCH_RUN)
                .map(run -> run.requireKind(JobKind.BATCH_RUN));
    }

    /// Returns a warning if runs with other variables are unfinished.
    Optional<String> describeUnfinishedRuns() {
        List<String> names = filterOtherRuns(jobs.stream())
                .filter(StoredJob::isLive)
                .map(StoredJob::getName)
                .toList();
        return names.isEmpty()
                ? Optional.empty()
                : Optional.of("This is a new run. Unfinished runs with other variables: %s."
                        .formatted(String.join(", ", names)));
    }

    /// Fails if a later run has deleted rows of `run`, which resuming would not load again.
    void checkRowsRetained(StoredJob run) {
        if (!plan.emptiesTarget()
                || filterOtherRuns(Stream.concat(
                                jobs.stream(),
                                getArchive().listEntries(JobKind.BATCH_RUN).stream()
                                        .map(this::toStoredJob)))
                        .noneMatch(other -> other.record().id() > run.record().id())) {
            return;
        }
        List<SplitProgress> progress = run.readProgress();
        if (CommitProtocol.hasPendingCommit(progress)
                || progress.stream().anyMatch(split -> split.counters().loaded() > 0)) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "A later run with other variables has emptied the target, which had rows of the unfinished run %s."
                            .formatted(run.getName()),
                    Remediation.of(Remediation.Action.RESTART_RUN, "To load all its rows again", run.getQuotedName()));
        }
    }

    private JobArchive getArchive() {
        return new JobArchive(datasource.getLedger());
    }

    private StoredJob toStoredJob(ArchivedJob run) {
        return new StoredJob(datasource, run.record(), BoundJob::of);
    }

    private Stream<StoredJob> filterOtherRuns(Stream<StoredJob> runs) {
        return runs.filter(run -> run.record().kind() == JobKind.BATCH_RUN
                        && !run.getName().equals(plan.job().name()))
                .filter(run -> (run.getName() + ":").startsWith(plan.groupName() + ":"));
    }
}
