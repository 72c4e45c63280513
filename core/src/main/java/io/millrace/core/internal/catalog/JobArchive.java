package io.millrace.core.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.hash.Hashing;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.source.Split;
import io.millrace.core.internal.ledger.Ledger;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/// Remembers the file loads and batch runs that were deleted from a ledger, so that no rerun loads twice. It has one
/// small entry for each name, as the progress of a record that no process polls.
///
/// An entry is stored before its job is deleted. So a caller must read the jobs first, and the archive afterwards.
public record JobArchive(Ledger ledger) {
    private static final String NAME = "(archive)";

    private static final Comparator<JobRecord> VERSION_ORDER =
            Comparator.comparingLong(JobRecord::id).thenComparingLong(JobRecord::revision);

    /// Returns the entries of the jobs of `kind`.
    public List<ArchivedJob> listEntries(JobKind kind) {
        return findRecord().stream()
                .flatMap(archive -> ledger.readProgress(archive.id()).stream())
                .filter(row -> row.split().id().startsWith(kind.name()))
                .map(row -> ArchivedJob.decode(row.nextPosition()))
                .toList();
    }

    /// Returns the entry of the job of `kind` that is named `name`.
    public Optional<ArchivedJob> findEntry(JobKind kind, String name) {
        return findRecord()
                .flatMap(archive -> ledger.readProgress(archive.id(), Set.of(createSplit(kind, name))).stream()
                        .findFirst())
                .map(row -> ArchivedJob.decode(row.nextPosition()));
    }

    /// Stores each of `entries`, unless the archive has a later job or revision with its name.
    ///
    /// @return `false` after a conflict with another process
    public boolean storeEntries(List<ArchivedJob> entries) {
        if (entries.isEmpty()) {
            return true;
        }
        JobRecord archive =
                findOrInsertRecord(entries.getFirst().record().status().since()).orElse(null);
        if (archive == null) {
            return false;
        }
        Map<Split, ArchivedJob> entriesBySplit = entries.stream()
                .collect(toMap(
                        entry -> createSplit(
                                entry.record().kind(), entry.record().name()),
                        entry -> entry,
                        BinaryOperator.maxBy(Comparator.comparing(ArchivedJob::record, VERSION_ORDER))));
        ledger.addSplits(
                archive,
                entriesBySplit.entrySet().stream()
                        .map(entry -> SplitProgress.createInitial(
                                entry.getKey(), entry.getValue().encode(), Instant.EPOCH))
                        .toList());
        try {
            SplitClaim claim = ledger.claimSplits(archive, null, entriesBySplit.keySet());
            List<SplitProgress> rows = claim.progress().stream()
                    .map(row -> selectLater(row, requireNonNull(entriesBySplit.get(row.split()))))
                    .toList();
            var _ = ledger.commit(claim, rows, List.of(), List.of());
            return true;
        } catch (WriterFencedException _) {
            return false;
        }
    }

    /// Inserts the file load `name` again with its progress, if its latest job is archived and was not stopped.
    ///
    /// @return whether the name has such a job, or one that is live
    public boolean restoreFileLoad(String name, Instant now) {
        // The id is read first, so that the insert fails if the job was restored and archived again meanwhile.
        long nextId = ledger.getMaxJobId() + 1;
        List<JobRecord> storedJobs = ledger.listJobsNamed(name);
        if (storedJobs.stream().anyMatch(JobArchive::isLive)) {
            return true;
        }
        Optional<ArchivedJob> entry = findEntry(JobKind.FILE_LOAD, name)
                .filter(archived -> isLive(archived.record())
                        && storedJobs.stream()
                                .allMatch(job -> job.id() < archived.record().id()));
        entry.ifPresent(archived -> ledger.insertJob(archived.createRestoredRecord(nextId, now), archived.progress()));
        return entry.isPresent();
    }

    private static boolean isLive(JobRecord job) {
        return job.status().state() != JobRecord.State.STOPPED;
    }

    private static SplitProgress selectLater(SplitProgress row, ArchivedJob entry) {
        return VERSION_ORDER.compare(
                                entry.record(),
                                ArchivedJob.decode(row.nextPosition()).record())
                        > 0
                ? row.withNextPosition(entry.encode())
                : row;
    }

    private Optional<JobRecord> findRecord() {
        return ledger.listJobsNamed(NAME).stream()
                .filter(job -> job.kind() == JobKind.ARCHIVE)
                .findFirst();
    }

    private Optional<JobRecord> findOrInsertRecord(Instant time) {
        // The id is read first, so that two processes cannot both insert a record.
        long nextId = ledger.getMaxJobId() + 1;
        var record =
                new JobRecord(nextId, NAME, JobKind.ARCHIVE, 0, time, JobRecord.Status.finished(time), "", "", null);
        return findRecord().or(() -> ledger.insertJob(record, List.of()) ? Optional.of(record) : Optional.empty());
    }

    /// The id has a hash of the name, because ids are limited in length and may be compared ignoring case.
    private static Split createSplit(JobKind kind, String name) {
        return new Split(kind.name() + " " + Hashing.sha256().hashString(name, UTF_8));
    }
}
