package io.millrace.core.internal.ledger;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerRecord.OfLease;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.TransactionScope.Purpose;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/// Writes the leases of `owner`. Each method is one transaction. Thread-safe.
///
/// Every update advances the heartbeat, which is part of the record's version. So concurrent updates cannot overwrite
/// each other, and observers see a change even if the clock is coarse.
public record LeaseStore(LedgerStore store, String owner) {
    /// An attempt fails only because another thread's update has succeeded.
    private static final int MAX_ATTEMPTS = 100;

    private static final TransactionScope UPDATE_SCOPE = new TransactionScope(Purpose.UPDATE_LEASES, 0);

    /// Assigns the job's lease to the owner, regardless of its current owner. It does nothing if the job does not
    /// exist.
    public void acquireLease(long jobId, Instant now) {
        var lease = new OfLease(jobId, new Lease(owner, now.truncatedTo(ChronoUnit.MILLIS), ""));
        var jobLock = new LedgerWrite.Lock(LedgerOperations.getJobKey(jobId), null);
        retryTransaction(new TransactionScope(Purpose.UPDATE_JOB, jobId), access -> {
            if (access.readLedger(LedgerQuery.ofKey(jobLock.key())).isEmpty()) {
                return;
            }
            LedgerOperations.requireWrites(access, List.of(jobLock));
            if (JobStore.readJobs(access::readLedger, LedgerQuery.ofKey(jobLock.key()))
                    .anyMatch(job -> job.kind() == JobKind.TOMBSTONE)) {
                return;
            }
            LedgerWrite write = readLeases(access::readLedger, LedgerQuery.ofKey(lease.getKey()))
                    .<LedgerWrite>map(stored -> new LedgerWrite.Update(lease, stored.getVersion()))
                    .findAny()
                    .orElseGet(() -> new LedgerWrite.Insert(lease));
            LedgerOperations.requireWrites(access, List.of(write));
        });
    }

    /// Updates the [heartbeat][Lease#heartbeatTime] of every lease.
    public void renewLeases(Instant now) {
        writeOwnLeases(
                LedgerQuery.ofKind(LedgerKey.Kind.LEASE),
                stored -> Stream.of(createUpdate(stored, now, stored.lease().lastError())));
    }

    /// Sets the job's [last error][Lease#lastError], if the owner holds its lease.
    public void updateLastError(long jobId, String lastError) {
        writeOwnLeases(
                LedgerQuery.ofJob(LedgerKey.Kind.LEASE, jobId),
                stored -> Stream.of(createUpdate(stored, Instant.EPOCH, lastError)));
    }

    /// Releases every lease. The update makes the deletion conditional.
    public void releaseLeases() {
        writeOwnLeases(
                LedgerQuery.ofKind(LedgerKey.Kind.LEASE),
                stored -> Stream.of(createUpdate(stored, Instant.EPOCH, ""), new LedgerWrite.Delete(stored.getKey())));
    }

    /// Returns the leases of `query`, ordered by job id, so that concurrent updates cannot deadlock.
    static Stream<OfLease> readLeases(Function<LedgerQuery, List<LedgerRecord>> reader, LedgerQuery query) {
        return LedgerOperations.readRecords(reader, query, OfLease.class)
                .sorted(Comparator.comparingLong(OfLease::jobId));
    }

    private void writeOwnLeases(LedgerQuery query, Function<OfLease, Stream<LedgerWrite>> writeFactory) {
        retryTransaction(
                UPDATE_SCOPE,
                access -> LedgerOperations.requireWrites(
                        access,
                        readLeases(access::readLedger, query)
                                .filter(stored -> stored.lease().owner().equals(owner))
                                .flatMap(writeFactory)
                                .toList()));
    }

    private LedgerWrite createUpdate(OfLease stored, Instant minHeartbeatTime, String lastError) {
        long heartbeatMillis = Math.max(
                minHeartbeatTime.toEpochMilli(), stored.lease().heartbeatTime().toEpochMilli() + 1);
        var lease = new Lease(owner, Instant.ofEpochMilli(heartbeatMillis), lastError);
        return new LedgerWrite.Update(new OfLease(stored.jobId(), lease), stored.getVersion());
    }

    private void retryTransaction(TransactionScope scope, Consumer<LedgerAccess> action) {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            if (LedgerOperations.tryTransaction(store, scope, action)) {
                return;
            }
        }
        throw new OutageException(
                "A lease changed concurrently in each of %d attempts to write it.".formatted(MAX_ATTEMPTS));
    }
}
