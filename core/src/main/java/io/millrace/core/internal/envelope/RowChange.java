package io.millrace.core.internal.envelope;

/// What a change event does to its rows.
public enum RowChange {
    /// The event has no rows.
    NONE,
    /// Inserts a row, or replaces it if the event is repeated.
    INSERT,
    /// Updates a row, and so requires a key.
    UPDATE,
    /// Inserts or updates a row; the event does not say which.
    UPSERT,
    /// Deletes a row.
    DELETE,
    /// Deletes the row that the message's key identifies.
    DELETE_BY_MESSAGE_KEY;

    /// Returns whether the target may have an earlier version of the event's row.
    public boolean isUpdate() {
        return this == UPDATE || this == UPSERT;
    }
}
