package io.millrace.sink.jdbc.sqlite;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Evaluates column defaults for absent values, since SQLite has no `DEFAULT` keyword in `VALUES` or `SET`.
final class SqliteDefaults {
    /// SQLite interprets a default that is an identifier, quoted or not, as a string.
    private static final Pattern IDENTIFIER = Pattern.compile(
            "(?is)(?!(?:NULL|TRUE|FALSE|CURRENT_(?:TIME|DATE|TIMESTAMP))$)([\\p{L}_][\\p{L}\\w$]*)|\"((?:[^\"]|\"\")*)\"|`(.*)`|\\[(.*)]");

    private final JdbcSession session;
    private final WritePlan plan;
    private final Map<Integer, PreparedStatement> queries = new HashMap<>();

    /// By column index, the cached values of defaults that call no function.
    private final Map<Integer, Optional<Object>> stableValues = new HashMap<>();

    SqliteDefaults(JdbcSession session, WritePlan plan) {
        this.session = session;
        this.plan = plan;
    }

    /// Returns the default of `column` as an expression. For the rowid it is NULL, for which SQLite generates a value.
    String formatDefault(String column) {
        String text = session.queryStrings(
                        "SELECT coalesce(min(dflt_value), 'NULL') FROM pragma_table_xinfo(?) WHERE name = ?",
                        plan.table().name().name(),
                        column)
                .getFirst();
        Matcher identifier = IDENTIFIER.matcher(text);
        return identifier.matches()
                ? "'%s'"
                        .formatted(identifier
                                .replaceFirst("$1$2$3$4")
                                .replace("\"\"", "\"")
                                .replace("'", "''"))
                : text;
    }

    /// Evaluates the default of the loaded column at index `column`, for one row.
    @Nullable
    Object evaluateDefault(int column) throws SQLException {
        Optional<Object> stableValue = stableValues.get(column);
        if (stableValue != null) {
            return stableValue.orElse(null);
        }
        boolean isStable = false;
        PreparedStatement query = queries.get(column);
        if (query == null) {
            Column targetColumn = plan.columns().get(column);
            String expression =
                    targetColumn.fill() == Column.Fill.DEFAULT ? formatDefault(targetColumn.name()) : "NULL";
            isStable = !expression.replaceAll("'[^']*'", "").contains("(");
            query = session.getConnection().prepareStatement("SELECT " + expression);
            queries.put(column, query);
        }
        try (ResultSet result = query.executeQuery()) {
            result.next();
            Object value = result.getObject(1);
            if (isStable) {
                stableValues.put(column, Optional.ofNullable(value));
            }
            return value;
        }
    }

    void closeQueries() throws SQLException {
        for (PreparedStatement query : queries.values()) {
            query.close();
        }
        queries.clear();
    }
}
