package io.millrace.core.internal.load;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.sink.RowError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A row that cannot be loaded.
///
/// @param table the table of the row, in a job with several tables
/// @param column the column with the invalid value, if the error concerns one column
/// @param cause complete sentences that name the value and the cause
/// @param remediations the options that may make the row valid
/// @param kind whether the row becomes valid once its parent row or partition exists
/// @param pauseCode the error with which the row pauses the job regardless of the error limits, if it does
record InvalidRow(
        RawRowSnapshot rawRow,
        @Nullable String table,
        @Nullable String column,
        String cause,
        List<Remediation> remediations,
        RowError.Kind kind,
        @Nullable ErrorCode pauseCode) {
    InvalidRow(RawRowSnapshot rawRow, @Nullable String column, String cause, List<Remediation> remediations) {
        this(rawRow, null, column, cause, remediations, RowError.Kind.INVALID_DATA, null);
    }

    /// Returns the row that cannot be routed because of `error`.
    static InvalidRow of(RawRowSnapshot rawRow, UnroutableException error) {
        return new InvalidRow(
                rawRow,
                null,
                null,
                error.getReason(),
                error.getRemediations(),
                RowError.Kind.INVALID_DATA,
                error.getHandling() == UnroutableException.Handling.PAUSE ? error.getErrorCode() : null);
    }

    /// Returns the row that the target rejected with `error`.
    static InvalidRow of(RawRowSnapshot rawRow, @Nullable String table, String rowText, RowError error) {
        String cause = "the database rejected the row %s: %s".formatted(Wording.quote(rowText), error.reason());
        return new InvalidRow(rawRow, table, error.column(), cause, List.of(), error.kind(), null);
    }

    InvalidRow withLocation(@Nullable String newTable, int lineOffset) {
        return new InvalidRow(rawRow.shiftLine(lineOffset), newTable, column, cause, remediations, kind, pauseCode);
    }

    boolean hasMissingDependency() {
        return kind != RowError.Kind.INVALID_DATA;
    }

    /// Returns the column and the cause, without the row's location and the remediations.
    String formatReason() {
        return ((column == null ? "" : "column " + Wording.escapeControlCharacters(column) + ": ") + cause + " "
                        + rawRow.hint())
                .strip();
    }

    /// Returns the reason followed by the remediations as text, as it is stored with a reject.
    String formatMessage() {
        return Remediation.formatMessage(formatReason(), remediations);
    }

    /// Returns the location and the reason, such as `orders-3 offset 1842, line 1, column price: ...`.
    String formatLocatedReason(BufferedMessage message) {
        return "%s %s, line %d%s%s%s"
                .formatted(
                        message.split().id(),
                        message.location(),
                        message.getLineNumber(rawRow),
                        table == null ? "" : ", table " + Wording.escapeControlCharacters(table),
                        column == null ? ": " : ", ",
                        formatReason());
    }
}
