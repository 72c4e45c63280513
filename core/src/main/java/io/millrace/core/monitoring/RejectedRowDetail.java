package io.millrace.core.monitoring;

import io.millrace.api.ledger.Reject;
import org.jspecify.annotations.Nullable;

/// A rejected row as text, with the location of its invalid field.
///
/// @param table the name of the row's table without the schema, or `null` if the row has none
/// @param invalidField the range of that field in `row`, or `null` if it is not known
public record RejectedRowDetail(
        Reject reject,
        @Nullable String table,
        String row,
        @Nullable Span invalidField) {
    RejectedRowDetail withRow(String newRow) {
        return new RejectedRowDetail(reject, table, newRow, invalidField);
    }

    RejectedRowDetail withInvalidField(@Nullable Span span) {
        return new RejectedRowDetail(reject, table, row, span);
    }

    /// A range of a text, in code points counted from 0.
    public record Span(int start, int length) {}
}
