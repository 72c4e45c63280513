package io.millrace.core.internal.load;

import io.millrace.api.format.Origin;

/// Receives the outcome of each row from a [RowAssembler].
interface RowListener {
    /// The row is in the chunk, and `nulledValueCount` of its values were coerced to NULL.
    void onRowAdded(Origin origin, int nulledValueCount);

    void onRowFiltered(Origin origin);

    void onRowInvalid(InvalidRow row);

    /// Returns whether the current row is a change event's update of the stored row with the same key.
    default boolean isUpdate() {
        return false;
    }
}
