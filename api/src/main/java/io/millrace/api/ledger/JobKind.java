package io.millrace.api.ledger;

/// Determines which command owns a job. No other command runs it. The constants are persisted by name.
public enum JobKind {
    /// Created by `CREATE ROUTINE LOAD` or the Java API. Any process that polls the ledger may run it.
    ROUTINE_LOAD,
    /// One file of `millrace load`.
    FILE_LOAD,
    /// One run of a job file. The statements before and after its load are not stored.
    BATCH_RUN,
    /// Not a job: its progress entries describe the finished file loads and batch runs that were deleted.
    ARCHIVE,
    /// Not a job: it reserves the id of a deleted job, and all lower ids.
    TOMBSTONE
}
