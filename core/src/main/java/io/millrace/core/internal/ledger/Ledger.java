package io.millrace.core.internal.ledger;

import static io.millrace.core.internal.ledger.LedgerOperations.createJobLock;
import static io.millrace.core.internal.ledger.LedgerOperations.readRecords;
import static io.millrace.core.internal.ledger.LedgerOperations.requireWrites;
import static io.millrace.core.internal.ledger.LedgerOperations.tryTransaction;
import static java.util.stream.Collectors.toMap;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey.Kind;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.TransactionScope.Purpose;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Split;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// The jobs, checkpoints and rejected rows in a target. Each change is one transaction, which writes the job's record
/// before any other. Thread-safe.
///
/// A transient failure or an unknown outcome is an [io.millrace.api.OutageException].
public record Ledger(LedgerStore store) {
    public Ledger(Sink sink) {
        this(sink.getLedgerStore());
    }

    /// Returns all jobs, oldest first. It does not create the ledger: if there is none, the list is empty.
    public List<JobRecord> listJobs() {
        return listJobs(LedgerQuery.ofKind(Kind.JOB));
    }

    /// Returns the jobs named exactly `name`. `load` creates a job for each file, so a ledger can have thousands.
    public List<JobRecord> listJobsNamed(String name) {
        return listJobs(LedgerQuery.ofKind(Kind.JOB).withJobName(name));
    }

    private List<JobRecord> listJobs(LedgerQuery query) {
        List<JobRecord> jobs = JobStore.readJobs(store::readLedger, query)
                .filter(job -> job.kind() != JobKind.TOMBSTONE)
                .toList();
        if (jobs.isEmpty()) {
            return jobs;
        }
        LedgerQuery leaseQuery = LedgerQuery.ofJobs(
                Kind.LEASE, jobs.getFirst().id(), jobs.getLast().id());
        Map<Long, Lease> leases = LeaseStore.readLeases(store::readLedger, leaseQuery)
                .collect(toMap(LedgerRecord.OfLease::jobId, LedgerRecord.OfLease::lease));
        return jobs.stream().map(job -> job.withLease(leases.get(job.id()))).toList();
    }

    /// Returns the greatest id that a job has or had, or 0 if there has been no job.
    public long getMaxJobId() {
        return store.getMaxJobId();
    }

    /// Inserts `job` and the progress of its splits. It creates the ledger if that does not exist.
    ///
    /// @return `false` if the id exists or is reserved by a deleted job, or a job with the same name is not stopped
    public boolean insertJob(JobRecord job, List<SplitProgress> progress) {
        return tryTransaction(store, new TransactionScope(Purpose.CREATE_JOB, job.id()), access -> {
            new JobStore(access).insertJob(job);
            new FencingProtocol(access, job.id()).insertMissingSplits(progress);
        });
    }

    /// Stores `job` under the next revision and invalidates its claims, so that no earlier transaction can commit
    /// after this method returns. The lease is unchanged.
    ///
    /// @param change receives the job's locked progress, and returns the progress to store
    /// @return `false`, without any change, if the stored revision differs from that of `job`
    public boolean updateJob(JobRecord job, UnaryOperator<List<SplitProgress>> change) {
        return tryJobTransaction(job, access -> {
            new JobStore(access).updateJob(job);
            List<SplitProgress> progress = new FencingProtocol(access, job.id()).rewriteProgress(change);
            // Deletion versions come from rows that were read, so a job that is reset has none.
            if (job.status().state() == JobRecord.State.STOPPED
                    || LoadCounters.total(progress).read() == 0) {
                access.clearDeletionVersions(job.id());
            }
        });
    }

    /// Deletes `job` with its lease, progress, rejects and deletion versions, and fences its writers. A tombstone
    /// keeps its id from being used again.
    ///
    /// @return `false`, without any change, if the stored revision differs from that of `job`
    public boolean deleteJob(JobRecord job) {
        boolean isDeleted = tryJobTransaction(job, access -> {
            new JobStore(access).replaceWithTombstone(job);
            var _ = new FencingProtocol(access, job.id()).rewriteProgress(_ -> List.of());
            var _ = access.deleteRejects(job.id());
            access.clearDeletionVersions(job.id());
        });
        if (isDeleted) {
            try {
                var _ = tryJobTransaction(
                        job,
                        access -> new JobStore(access)
                                .deleteOldTombstones(job.toTombstone().name()));
            } catch (OutageException _) {
                // The deletion has committed, and the next one removes the remaining tombstones.
            }
        }
        return isDeleted;
    }

    /// Returns the last committed progress, ordered by split.
    public List<SplitProgress> readProgress(long jobId) {
        return FencingProtocol.toProgress(
                FencingProtocol.readProgress(store::readLedger, LedgerQuery.ofJob(Kind.PROGRESS, jobId)));
    }

    /// Like [#readProgress(long)], for those of `splits` that the job has. A job can have thousands.
    public List<SplitProgress> readProgress(long jobId, Set<Split> splits) {
        return FencingProtocol.toProgress(FencingProtocol.readProgress(store::readLedger, jobId, splits));
    }

    /// Like [#readProgress(long)], for several jobs. A job without progress has no entry.
    public Map<Long, List<SplitProgress>> readProgressOfJobs(List<Long> jobIds) {
        return FencingProtocol.groupProgressByJob(store.readProgressOfJobs(jobIds));
    }

    /// Adds the splits that the job does not have yet, unless the stored revision differs from that of `job`.
    public void addSplits(JobRecord job, List<SplitProgress> progress) {
        var _ = tryJobTransaction(job, access -> {
            requireWrites(access, List.of(createJobLock(job)));
            new FencingProtocol(access, job.id()).insertMissingSplits(progress);
        });
    }

    /// Invalidates any earlier claim on `splits`, ends or awaits its transaction, and reads their progress.
    ///
    /// @param owner the required owner of the lease, or `null` if no lease is required
    /// @throws WriterFencedException if the stored revision differs from that of `job`, or `owner` does not hold
    ///     the lease
    public SplitClaim claimSplits(JobRecord job, @Nullable String owner, Set<Split> splits) {
        return store.runTransaction(new TransactionScope(Purpose.CLAIM_SPLITS, job.id()), access -> {
            if (!access.writeLedger(List.of(createJobLock(job)))
                    || (owner != null
                            && LeaseStore.readLeases(access::readLedger, LedgerQuery.ofJob(Kind.LEASE, job.id()))
                                    .noneMatch(stored -> stored.lease().owner().equals(owner)))) {
                throw new WriterFencedException();
            }
            return new FencingProtocol(access, job.id()).claimSplits(splits);
        });
    }

    /// Durably commits progress and rejects, for rows that are sent to another target once it returns.
    ///
    /// @param replayedRejects the rejects to delete first
    /// @throws WriterFencedException if `claim` is stale, or one of `replayedRejects` no longer exists
    public SplitClaim commit(
            SplitClaim claim, List<SplitProgress> progress, List<Reject> replayedRejects, List<Reject> rejects) {
        return store.runTransaction(new TransactionScope(Purpose.STAGED_BATCH, claim.jobId()), access -> {
            var protocol = new FencingProtocol(access, claim.jobId());
            return protocol.saveBatch(protocol.renewClaim(claim), progress, replayedRejects, rejects);
        });
    }

    /// Returns the operations on the leases of `owner`.
    public LeaseStore getLeases(String owner) {
        return new LeaseStore(store, owner);
    }

    /// Returns the job's first `limit` rejects with an id greater than `afterId`, ordered by id.
    public List<Reject> listRejects(long jobId, String afterId, int limit) {
        LedgerQuery query = LedgerQuery.ofJob(Kind.REJECT, jobId).withPage(afterId, limit);
        return readRecords(store::readLedger, query, LedgerRecord.OfReject.class)
                .map(LedgerRecord.OfReject::reject)
                .toList();
    }

    /// Returns the job's last `limit` rejects with an id of at most `maxId`, in descending order of id.
    ///
    /// @param maxId `null` to start with the newest reject
    public List<Reject> listRejectsDescending(long jobId, @Nullable String maxId, int limit) {
        return store.readRejectsDescending(jobId, maxId, limit);
    }

    /// Returns the number of the job's stored rejects.
    public long countRejects(long jobId) {
        return store.countRejects(jobId);
    }

    /// Deletes the job's rejects, and returns their number.
    public long purgeRejects(long jobId) {
        return store.runTransaction(
                new TransactionScope(Purpose.PURGE_REJECTS, jobId), access -> access.deleteRejects(jobId));
    }

    private boolean tryJobTransaction(JobRecord job, Consumer<LedgerAccess> action) {
        return tryTransaction(store, new TransactionScope(Purpose.UPDATE_JOB, job.id()), action);
    }
}
