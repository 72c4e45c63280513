package io.millrace.server.mysql;

import io.millrace.sql.StatementResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A MySQL statement that the server answers itself, because the target may not be MySQL. A `pattern` is that of
/// `LIKE`.
sealed interface SessionStatement {

    /// A `SELECT` without a table.
    ///
    /// @param isEmpty whether it has `LIMIT 0`
    record Select(List<SelectItem> items, boolean isEmpty) implements SessionStatement {}

    /// A column of a [Select].
    ///
    /// @param value the `String` or `Long` of a literal, or the name of a variable
    record SelectItem(String label, Kind kind, @Nullable Object value) {
        enum Kind {
            LITERAL,
            VARIABLE,
            DATABASE,
            USER,
            CONNECTION_ID,
            WARNING_COUNT
        }
    }

    record SetVariables(List<Assignment> assignments) implements SessionStatement {}

    /// Sets `variable` to the value of a string literal, or to the text of any other expression.
    record Assignment(String variable, String value) {}

    record Use(String database) implements SessionStatement {}

    record Begin() implements SessionStatement {}

    record EndTransaction(boolean isCommit) implements SessionStatement {}

    record Kill(int connectionId, boolean isQueryOnly) implements SessionStatement {}

    record ShowWarnings(boolean isErrorsOnly, int limit) implements SessionStatement {}

    record ShowVariables(String pattern) implements SessionStatement {}

    record ShowDatabases(String pattern) implements SessionStatement {}

    record ShowTables(@Nullable String database, boolean isFull, String pattern) implements SessionStatement {}

    /// A statement whose result is always the same.
    record Constant(StatementResult result) implements SessionStatement {}
}
