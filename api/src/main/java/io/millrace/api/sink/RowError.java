package io.millrace.api.sink;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/// The data error for which a target rejected one or more rows.
///
/// @param reason the target's error message
/// @param row the index of the rejected row in the chunk, if the target reports it. It avoids a search by bisection
/// @param column the column with the invalid value, if the target reports it
/// @param isRowVerified whether the sink has itself determined that `row` is rejected even after all preceding rows are
///     written. Otherwise `row` is a hint, such as a line number from the server, and the row is rejected only if it
///     also fails alone
public record RowError(
        String reason, OptionalInt row, @Nullable String column, Kind kind, boolean isRowVerified) {
    /// Whether the row can become valid without being changed.
    public enum Kind {
        /// The row itself is invalid.
        INVALID_DATA,
        /// A foreign key of the row references a row that does not exist yet.
        MISSING_PARENT,
        /// The table has no partition for the row yet.
        MISSING_PARTITION
    }

    public RowError(String reason, OptionalInt row, @Nullable String column, Kind kind) {
        this(reason, row, column, kind, false);
    }

    public RowError(String reason, OptionalInt row, @Nullable String column) {
        this(reason, row, column, Kind.INVALID_DATA);
    }

    public RowError(String reason) {
        this(reason, OptionalInt.empty(), null);
    }

    /// Returns a copy with another row index, which is not verified.
    public RowError withRow(OptionalInt newRow) {
        return new RowError(reason, newRow, column, kind);
    }

    /// Returns a copy whose row index is verified.
    public RowError withVerifiedRow() {
        return new RowError(reason, row, column, kind, true);
    }
}
