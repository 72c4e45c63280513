package io.millrace.sql;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.sql.JDBCType;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The result of a statement. The component names are JSON keys of the HTTP API.
///
/// @param columns the column names, or an empty list if the statement is not a query
/// @param rows the values as text, not escaped for a terminal or for HTML
/// @param notices warnings and informational messages for the user
public record StatementResult(
        List<String> columns,
        List<List<@Nullable String>> rows,
        List<String> notices,
        @JsonIgnore Metadata metadata) {

    /// The part of a result that only database protocols report.
    ///
    /// @param columnTypes the declared type of each column
    /// @param warnings the notices that are warnings
    /// @param updateCount the number of rows that a pass-through statement changed
    public record Metadata(List<JDBCType> columnTypes, List<String> warnings, long updateCount) {}

    public StatementResult {
        columns = List.copyOf(columns);
        rows = List.copyOf(rows);
        notices = List.copyOf(notices);
        metadata = requireNonNullElse(
                metadata, new Metadata(Collections.nCopies(columns.size(), JDBCType.VARCHAR), List.of(), 0));
    }

    /// Creates a result with `VARCHAR` columns, whose notices are informational.
    public StatementResult(List<String> columns, List<List<@Nullable String>> rows, List<String> notices) {
        this(columns, rows, notices, new Metadata(Collections.nCopies(columns.size(), JDBCType.VARCHAR), List.of(), 0));
    }

    /// Returns the result of a query.
    public static StatementResult ofRows(
            List<String> columns,
            List<JDBCType> columnTypes,
            List<List<@Nullable String>> rows,
            List<String> warnings) {
        return new StatementResult(columns, rows, warnings, new Metadata(columnTypes, warnings, 0));
    }

    /// Returns this result with at most `maxRowCount` rows.
    public StatementResult limitRows(long maxRowCount) {
        return new StatementResult(
                columns, rows.subList(0, (int) Math.min(rows.size(), maxRowCount)), notices, metadata);
    }

    static StatementResult of(List<String> messages) {
        return new StatementResult(List.of(), List.of(), messages);
    }

    static StatementResult of(String message) {
        return of(List.of(message));
    }

    /// Returns a result whose first notice is a message, and whose other notices are warnings.
    static StatementResult ofMessageAndWarnings(List<String> notices) {
        List<String> warnings = notices.stream().skip(1).toList();
        return new StatementResult(List.of(), List.of(), notices, new Metadata(List.of(), warnings, 0));
    }

    static StatementResult ofUpdateCount(long updateCount) {
        return new StatementResult(List.of(), List.of(), List.of(), new Metadata(List.of(), List.of(), updateCount));
    }
}
