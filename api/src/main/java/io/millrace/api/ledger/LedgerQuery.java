package io.millrace.api.ledger;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Selects ledger records of one kind. A key-value store returns the first `limit` records whose
/// [encoded key][LedgerKey#encode] is in `[getStartKey(), getEndKey())`.
///
/// `ids` and `jobName` are hints: a target may use them to return fewer records, and core filters the result.
///
/// @param minJobId the least job id. A query for progress or rejects has only this job
/// @param maxJobId the greatest job id
/// @param afterId the id after which the range starts, or an empty string
/// @param ids the ids of the required records, or an empty set for all
/// @param jobName the name of the required jobs, or `null` for all
public record LedgerQuery(
        LedgerKey.Kind kind,
        long minJobId,
        long maxJobId,
        String afterId,
        int limit,
        Set<String> ids,
        @Nullable String jobName) {
    /// The `limit` of a query for all records in its range.
    public static final int NO_LIMIT = Integer.MAX_VALUE;

    /// Selects all records of `kind`, which is not progress or rejects.
    public static LedgerQuery ofKind(LedgerKey.Kind kind) {
        return ofJobs(kind, 0, Long.MAX_VALUE);
    }

    /// Selects the records of `kind` that the job `jobId` owns.
    public static LedgerQuery ofJob(LedgerKey.Kind kind, long jobId) {
        return ofJobs(kind, jobId, jobId);
    }

    /// Selects the records of `kind` of the jobs from `minJobId` to `maxJobId`.
    public static LedgerQuery ofJobs(LedgerKey.Kind kind, long minJobId, long maxJobId) {
        return new LedgerQuery(kind, minJobId, maxJobId, "", NO_LIMIT, Set.of(), null);
    }

    /// Selects the record with `key`.
    public static LedgerQuery ofKey(LedgerKey key) {
        return ofJob(key.kind(), key.jobId()).withIds(Set.of(key.id()));
    }

    /// Returns a copy that requires only the records with `newIds`.
    public LedgerQuery withIds(Set<String> newIds) {
        return new LedgerQuery(kind, minJobId, maxJobId, afterId, limit, newIds, jobName);
    }

    /// Returns a copy that requires only the jobs named `name`.
    public LedgerQuery withJobName(String name) {
        return new LedgerQuery(kind, minJobId, maxJobId, afterId, limit, ids, name);
    }

    /// Returns a copy for the first `pageSize` records after `previousId`.
    public LedgerQuery withPage(String previousId, int pageSize) {
        return new LedgerQuery(kind, minJobId, maxJobId, previousId, pageSize, ids, jobName);
    }

    /// Returns the inclusive lower bound of the encoded keys.
    public String getStartKey() {
        String id = ids.size() == 1 ? ids.iterator().next() : afterId.isEmpty() ? "" : afterId + '\0';
        return new LedgerKey(kind, minJobId, id).encode();
    }

    /// Returns the exclusive upper bound of the encoded keys.
    public String getEndKey() {
        String prefix = new LedgerKey(kind, maxJobId, "").encode();
        // '0' is the character after the '/' that ends the prefix.
        return ids.size() == 1 ? getStartKey() + '\0' : prefix.substring(0, prefix.length() - 1) + '0';
    }

    /// Returns whether `record`, which is in the range, satisfies the hints.
    public boolean matchesHints(LedgerRecord record) {
        return (ids.isEmpty() || ids.contains(record.getKey().id()))
                && (jobName == null
                        || (record instanceof LedgerRecord.OfJob(JobRecord job)
                                && job.name().equals(jobName)));
    }
}
