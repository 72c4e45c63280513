package io.millrace.api.sink;

/// Whether a table has any rows.
public enum RowPresence {
    /// The table has rows, at least according to the target's statistics.
    PRESENT,
    /// The table is certainly empty, so loading from the beginning creates no duplicates.
    ABSENT,
    /// The table may be empty.
    UNKNOWN
}
