package io.millrace.core.simulation;

/// The faults that a scenario injects. They are counted to verify that each one occurs.
public enum Fault {
    CRASH,
    STALL,
    TRANSIENT_FAILURE,
    LOST_COMMIT_REPLY,
    /// The client times out, and the server commits later.
    LATE_COMMIT,
    /// The server terminates a transaction that blocks another.
    TERMINATED_TRANSACTION,
    /// A writer continues with a fenced claim.
    STALE_WRITER,
    REJECTED_ROW,
    /// An outlet rejects a batch once, which pauses the job.
    REJECTED_BATCH,
    /// An outlet loads a batch, and reports that it rejected it.
    FALSE_REJECTION,
    /// An outlet counts an invalid row in a batch.
    COUNTED_INVALID_ROW,
    TAKEOVER,
    PAUSE,
    ALTER,
    SKIP_ERROR,
    REPLAY
}
