package io.millrace.core.internal.ledger;

import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/// Typed reads and checked writes, which the other classes of this package share.
final class LedgerOperations {
    private LedgerOperations() {}

    /// Returns the records of `query`, after applying the hints that `reader` may have ignored.
    static <R extends LedgerRecord> Stream<R> readRecords(
            Function<LedgerQuery, List<LedgerRecord>> reader, LedgerQuery query, Class<R> type) {
        return reader.apply(query).stream().filter(query::matchesHints).map(type::cast);
    }

    /// Applies `writes` inside [#tryTransaction], which they end if a condition does not hold.
    static void requireWrites(LedgerAccess access, List<LedgerWrite> writes) {
        if (!writes.isEmpty() && !access.writeLedger(writes)) {
            throw new ConditionFailedException();
        }
    }

    /// Commits `action`, or returns `false` without any change if one of its conditions does not hold.
    static boolean tryTransaction(LedgerStore store, TransactionScope scope, Consumer<LedgerAccess> action) {
        try {
            return store.runTransaction(scope, access -> {
                action.accept(access);
                return true;
            });
        } catch (ConditionFailedException _) {
            return false;
        }
    }

    static LedgerKey getJobKey(long jobId) {
        return new LedgerKey(LedgerKey.Kind.JOB, jobId, "");
    }

    /// Returns the write that locks `job`, on condition that its stored revision is unchanged.
    static LedgerWrite createJobLock(JobRecord job) {
        return new LedgerWrite.Lock(getJobKey(job.id()), new LedgerRecord.OfJob(job).getVersion());
    }
}
