package io.millrace.api.sink;

/// The handling of a row with a duplicate key.
public enum WriteMode {
    /// The row is invalid.
    INSERT,
    /// The row is discarded, and counted as ignored.
    IGNORE,
    /// The row updates the stored row.
    REPLACE
}
