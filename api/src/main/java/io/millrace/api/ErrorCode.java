package io.millrace.api;

/// The category of an error, or the reason why a job is not running. Code branches on it, never on a message. The
/// constants are persisted by name.
public enum ErrorCode {
    /// No error: the job is running, has not started yet, or has finished.
    NONE,
    /// A user paused or stopped the job.
    USER_REQUEST,
    /// A statement cannot be parsed.
    SYNTAX_ERROR,
    /// A statement or a job definition is invalid.
    INVALID_JOB,
    /// No job has the specified name.
    JOB_NOT_FOUND,
    /// The target has no table with the specified name.
    TABLE_NOT_FOUND,
    /// A job with the same name and another definition exists.
    JOB_ALREADY_EXISTS,
    /// The operation is not allowed in the job's current state.
    INVALID_JOB_STATE,
    /// The next message of the blocked split has an invalid row, which `SKIP ERROR` rejects.
    INVALID_ROW,
    /// The next message of the blocked split has a row that is valid once its parent row or table partition exists.
    MISSING_DEPENDENCY,
    /// The number or ratio of rejected rows exceeds the job's limit.
    ERROR_LIMIT_EXCEEDED,
    /// The table's columns no longer match the job or its data.
    SCHEMA_MISMATCH,
    /// The table was dropped and created again, so it may lack the rows that the job has loaded.
    TABLE_REPLACED,
    /// The source no longer has the data at the committed position, or has other data there.
    SOURCE_DATA_LOSS,
    /// A change event is missing, or has arrived too late to be applied in the source's order.
    SOURCE_ORDER_VIOLATION,
    /// The target rejected the pending batch of the blocked split, or its commit state is unknown.
    UNRESOLVED_BATCH,
    /// No JDBC driver on the class path accepts a database's URL.
    DRIVER_NOT_FOUND,
    /// A stored job calls a function that the plugins of the process do not provide.
    FUNCTION_NOT_FOUND,
    /// A request to the server has no valid token, or is not permitted.
    ACCESS_DENIED,
    /// A failure that a retry may resolve. See [OutageException].
    TRANSIENT_FAILURE,
    /// The heap is too small for the job.
    OUT_OF_MEMORY,
    /// A plugin threw an exception that is not a [MillraceException].
    PLUGIN_ERROR,
    /// A defect in Millrace.
    INTERNAL_ERROR,
    /// An error without a more specific code.
    GENERIC_ERROR
}
