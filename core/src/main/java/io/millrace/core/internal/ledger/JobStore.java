package io.millrace.core.internal.ledger;

import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey.Kind;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerRecord.OfJob;
import io.millrace.api.ledger.LedgerRecord.OfName;
import io.millrace.api.ledger.LedgerWrite;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/// Writes the records of jobs and of their names, inside [LedgerOperations#tryTransaction].
record JobStore(LedgerAccess access) {
    /// Returns the jobs of `query` without their leases, ordered by id.
    static Stream<JobRecord> readJobs(Function<LedgerQuery, List<LedgerRecord>> reader, LedgerQuery query) {
        return LedgerOperations.readRecords(reader, query, OfJob.class)
                .map(OfJob::job)
                .sorted(Comparator.comparingLong(JobRecord::id));
    }

    void insertJob(JobRecord job) {
        write(new LedgerWrite.Insert(new OfJob(job)));
        if (job.status().state() != JobRecord.State.STOPPED) {
            write(new LedgerWrite.Insert(new OfName(job.name(), job.id())));
        }
        // The id's own tombstone is deleted only after a greater one has been committed, which is visible now.
        if (readJobs(access::readLedger, LedgerQuery.ofJobs(Kind.JOB, job.id(), Long.MAX_VALUE))
                .anyMatch(other -> other.kind() == JobKind.TOMBSTONE)) {
            throw new ConditionFailedException();
        }
    }

    /// Stores `job` with the next revision, on condition that the stored revision is that of `job`.
    void updateJob(JobRecord job) {
        writeNextRevision(job);
        if (job.status().state() == JobRecord.State.STOPPED) {
            releaseName(job);
        } else if (!holdsName(job)
                && !access.writeLedger(List.of(new LedgerWrite.Insert(new OfName(job.name(), job.id()))))) {
            throw new InvalidJobException(
                    "Another job is named %s. Stop that job first.".formatted(Wording.quote(job.name())));
        }
    }

    void replaceWithTombstone(JobRecord job) {
        write(LedgerOperations.createJobLock(job));
        releaseName(job);
        for (LedgerRecord lease : access.readLedger(LedgerQuery.ofJob(Kind.LEASE, job.id()))) {
            if (!access.writeLedger(List.of(new LedgerWrite.Delete(lease.getKey())))) {
                throw new OutageException("The job's lease was released concurrently.");
            }
        }
        writeNextRevision(job.toTombstone());
    }

    /// Keeps only the tombstone with the greatest id, which reserves all lower ids.
    void deleteOldTombstones(String tombstoneName) {
        List<JobRecord> tombstones = readJobs(
                        access::readLedger, LedgerQuery.ofKind(Kind.JOB).withJobName(tombstoneName))
                .filter(job -> job.kind() == JobKind.TOMBSTONE)
                .toList();
        tombstones.stream()
                .filter(job -> job.id() < tombstones.getLast().id())
                .forEach(job -> write(new LedgerWrite.Delete(LedgerOperations.getJobKey(job.id()))));
    }

    private void writeNextRevision(JobRecord job) {
        var next = new JobRecord(
                job.id(),
                job.name(),
                job.kind(),
                job.revision() + 1,
                job.created(),
                job.status(),
                job.definition(),
                job.original(),
                null);
        write(new LedgerWrite.Update(new OfJob(next), new OfJob(job).getVersion()));
    }

    /// Only a transaction that has locked a job deletes its name, so the name cannot change hands in between.
    private void releaseName(JobRecord job) {
        if (holdsName(job)) {
            write(new LedgerWrite.Delete(new OfName(job.name(), job.id()).getKey()));
        }
    }

    private boolean holdsName(JobRecord job) {
        var name = new OfName(job.name(), job.id());
        return access.readLedger(LedgerQuery.ofKey(name.getKey())).contains(name);
    }

    private void write(LedgerWrite write) {
        LedgerOperations.requireWrites(access, List.of(write));
    }
}
