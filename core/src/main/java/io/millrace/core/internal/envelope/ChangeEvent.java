package io.millrace.core.internal.envelope;

import io.millrace.api.Remediation;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What a change event says apart from its rows.
///
/// @param table the table in the source, if the event names one
/// @param reason why the message is invalid, or an empty string
/// @param isFromMySql whether the source is MySQL or MariaDB
/// @param fields the values that the job reads with `envelope_field`, by path, without those that are null
public record ChangeEvent(
        Kind kind,
        @Nullable SourceTable table,
        String reason,
        List<Remediation> remediations,
        EventOrder order,
        RowChange change,
        boolean isFromMySql,
        Map<String, String> fields) {
    /// Creates an event that has no rows and no table.
    static ChangeEvent createWithoutRows(EventOrder order) {
        return new ChangeEvent(Kind.NO_ROWS, null, "", List.of(), order, RowChange.NONE, false, Map.of());
    }

    /// Creates an event that is one invalid row.
    public static ChangeEvent createInvalid(EventOrder order, String reason, List<Remediation> remediations) {
        return new ChangeEvent(Kind.INVALID, null, reason, remediations, order, RowChange.NONE, false, Map.of());
    }

    /// Returns a copy with `newKind`.
    public ChangeEvent withKind(Kind newKind) {
        return new ChangeEvent(newKind, table, reason, remediations, order, change, isFromMySql, fields);
    }

    /// Returns a copy that states no order.
    public ChangeEvent withoutOrder() {
        return new ChangeEvent(kind, table, reason, remediations, EventOrder.NONE, change, isFromMySql, fields);
    }

    /// How a message is loaded.
    public enum Kind {
        /// It inserts, updates or deletes rows.
        ROWS,
        /// It deletes all rows of its table.
        TRUNCATE,
        /// It changes no row, and counts as filtered: a heartbeat, DDL or transaction metadata.
        NO_ROWS,
        /// It has been applied already, and counts as ignored.
        REPEATED,
        /// It is one invalid row.
        INVALID
    }

    /// A table of the source.
    ///
    /// @param qualifiedName distinguishes it from the tables of other schemas, databases and connectors
    public record SourceTable(String name, String qualifiedName) {}
}
