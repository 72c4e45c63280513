package io.millrace.api.ledger;

import io.millrace.api.OutageException;
import java.util.List;

/// Reads and writes ledger records in one transaction, on one thread. Core builds jobs, leases, fencing and rejects
/// on two guarantees of the target:
///
/// 1. **Atomicity.** All writes of a transaction, to records and to rows, take effect together or not at all.
/// 2. **No lost update.** Once a transaction has written a record, no other transaction commits a write of that
///    record before this one commits. The other one waits, or one of the two fails with an
///    [io.millrace.api.OutageException].
///
/// READ COMMITTED with row locks is sufficient, and so is snapshot isolation in which the first committer wins.
public interface LedgerAccess {
    /// Returns the records that `query` selects, in key order if it has a limit. It sees this transaction's
    /// writes, and no uncommitted write of another. If there is no ledger yet, the list is empty.
    List<LedgerRecord> readLedger(LedgerQuery query);

    /// Applies `writes` in order. Each evaluates its condition and writes its record atomically.
    ///
    /// @return `false` if a condition does not hold. The transaction is then rolled back
    boolean writeLedger(List<LedgerWrite> writes);

    /// Deletes all rejects of a job, and returns their number. A target overrides it if it can delete a range.
    default long deleteRejects(long jobId) {
        LedgerQuery firstPage = LedgerQuery.ofJob(LedgerKey.Kind.REJECT, jobId).withPage("", 100);
        long deletedCount = 0;
        for (var page = readLedger(firstPage); !page.isEmpty(); page = readLedger(firstPage)) {
            if (!writeLedger(page.stream()
                    .<LedgerWrite>map(record -> new LedgerWrite.Delete(record.getKey()))
                    .toList())) {
                throw new OutageException("Another transaction deleted a rejected row concurrently.");
            }
            deletedCount += page.size();
        }
        return deletedCount;
    }

    /// Deletes the versions of deleted keys that the target keeps for a job with a
    /// [sequence column][io.millrace.api.sink.WritePlan#sequenceColumn]. The job was stopped, reset or dropped.
    default void clearDeletionVersions(long jobId) {}
}
