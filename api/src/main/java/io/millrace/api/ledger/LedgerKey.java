package io.millrace.api.ledger;

/// The key of a [LedgerRecord].
///
/// @param jobId the job that owns the record, or 0 for a [Kind#NAME]
/// @param id the name, the split's id or the reject's id; empty for a job and a lease
public record LedgerKey(Kind kind, long jobId, String id) {
    private static final int JOB_ID_DIGITS = 19;

    /// The kinds of record. The constants are persisted by name.
    public enum Kind {
        /// A [LedgerRecord.OfJob].
        JOB,
        /// A [LedgerRecord.OfName].
        NAME,
        /// A [LedgerRecord.OfLease].
        LEASE,
        /// A [LedgerRecord.OfProgress].
        PROGRESS,
        /// A [LedgerRecord.OfReject].
        REJECT
    }

    /// Returns a unique string for a key-value store. Strings of one kind sort by job id, and then by id.
    public String encode() {
        String digits = Long.toString(jobId);
        return kind.name() + "/" + "0".repeat(JOB_ID_DIGITS - digits.length()) + digits + "/" + id;
    }
}
