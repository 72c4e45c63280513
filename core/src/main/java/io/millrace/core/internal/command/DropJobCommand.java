package io.millrace.core.internal.command;

import static java.util.stream.Collectors.groupingBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.internal.catalog.ArchivedJob;
import io.millrace.core.internal.catalog.JobArchive;
import io.millrace.core.internal.catalog.JobCatalog;
import io.millrace.core.internal.catalog.JobDeleter;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.config.BoundJob;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Gatherers;

/// Executes `DROP ROUTINE LOAD`, and deletes finished file loads and batch runs. Those remain in the [JobArchive].
public record DropJobCommand(JobCatalog catalog, JobDeleter deleter) {
    /// How many finished jobs of one kind remain in a ledger, for `SHOW` and for the commands that are reporting them.
    private static final int RETAINED_JOB_COUNT = 20;

    private static final int ARCHIVE_BATCH_SIZE = 100;

    /// Deletes all jobs with the name that `rawName` matches, so that no older one takes the name, and returns it.
    String dropJob(String rawName, boolean force) {
        String name = catalog.getJob(rawName).getName();
        return StatementRetrier.retryOnConflict(name, () -> {
            List<StoredJob> jobs = catalog.listAllJobs(_ -> {}).stream()
                    .filter(job -> job.getName().equals(name))
                    .toList();
            jobs.forEach(DropJobCommand::requireStopped);
            if (!force) {
                jobs.forEach(job -> findUnloadedRows(job).ifPresent(error -> {
                    throw error;
                }));
            }
            boolean isDeleted = jobs.stream()
                    .allMatch(job -> catalog.executeLogged(job.datasource(), name, () -> deleteJobs(List.of(job))));
            return isDeleted ? Optional.of(name) : Optional.empty();
        });
    }

    /// Implements [io.millrace.core.runtime.JobLifecycle#archiveFinishedJobs].
    void archiveFinishedJobs(JobKind kind) {
        try {
            catalog.listAllJobs(_ -> {}).stream()
                    .filter(job -> job.record().kind() == kind && isFinished(job))
                    .collect(groupingBy(StoredJob::datasource))
                    .values()
                    .forEach(this::archiveOldestJobs);
        } catch (MillraceException _) {
            // The caller's load has succeeded, and the next one repeats the cleanup.
        }
    }

    private void archiveOldestJobs(List<StoredJob> finishedJobs) {
        finishedJobs.stream()
                .sorted(Comparator.comparing(
                                (StoredJob job) -> job.record().status().since())
                        .thenComparingLong(job -> job.record().id())
                        .reversed())
                .skip(RETAINED_JOB_COUNT)
                .filter(job -> BoundJob.find(job.record()).isPresent()
                        && findUnloadedRows(job).isEmpty())
                .gather(Gatherers.windowFixed(ARCHIVE_BATCH_SIZE))
                .forEach(this::deleteJobs);
    }

    /// A file load is paused at the end of its file, to which rows may be appended.
    private static boolean isFinished(StoredJob job) {
        return !job.isLive() || (job.record().kind() == JobKind.FILE_LOAD && job.getState() == JobRecord.State.PAUSED);
    }

    /// Deletes `jobs`, which are in one ledger, and returns `false` after a concurrent change.
    private boolean deleteJobs(List<StoredJob> jobs) {
        List<ArchivedJob> entries = jobs.stream()
                .filter(job -> job.record().kind() != JobKind.ROUTINE_LOAD
                        && BoundJob.find(job.record()).isPresent())
                .map(ArchivedJob::of)
                .toList();
        return new JobArchive(jobs.getFirst().getLedger()).storeEntries(entries)
                && jobs.stream().allMatch(deleter::deleteJob);
    }

    private static void requireStopped(StoredJob job) {
        if (job.isLive()) {
            throw new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Job %s is not stopped, and only a stopped job can be dropped.".formatted(job.getName()),
                    Remediation.of(Remediation.Action.STOP, "First run", job.getQuotedName()));
        }
    }

    /// Returns the error for a job whose deletion would lose rows.
    private static Optional<InvalidJobException> findUnloadedRows(StoredJob job) {
        if (CommitProtocol.hasPendingCommit(job.readProgress())) {
            return Optional.of(new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "Job %s has a pending batch, which its target may not have loaded.".formatted(job.getName()),
                    Remediation.of(Remediation.Action.FORCE_DROP, "To discard the batch", job.getQuotedName())));
        } else if (!job.listRejects(1).isEmpty()) {
            return Optional.of(new InvalidJobException(
                    ErrorCode.INVALID_JOB_STATE,
                    "The stopped job %s (id %d) has rejected rows, which dropping it would delete."
                            .formatted(job.getName(), job.record().id()),
                    Remediation.of(Remediation.Action.SHOW_REJECTS, "To list them", job.getQuotedName()),
                    Remediation.of(Remediation.Action.FORCE_DROP, "To delete them", job.getQuotedName())));
        }
        return Optional.empty();
    }
}
