package io.millrace.sink.jdbc.duckdb;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Wording;
import io.millrace.api.sink.RowError;
import io.millrace.jdbc.Drivers;
import io.millrace.jdbc.JdbcConnector;
import io.millrace.jdbc.SqlErrorCategory;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Connects to a DuckDB file. The driver reports no SQLSTATE and no vendor code, so this class parses its messages.
final class DuckDbConnector implements JdbcConnector {
    private static final String FILE_LOCKED = "Could not set lock on file";
    private static final Pattern ERROR_TYPE = Pattern.compile("([A-Z][A-Za-z/ ]*?) Error: ");

    /// It is removed from messages, because the statement is either internal or known to the user.
    private static final Pattern QUOTED_STATEMENT = Pattern.compile("(?s)\\n+LINE \\d+:.*");

    private final String url;

    DuckDbConnector(String url) {
        this.url = url;
    }

    @Override
    public String getDescription() {
        return url.replaceFirst("[?;].*", "");
    }

    @Override
    public Connection connect() throws SQLException {
        try {
            return Drivers.openConnection(url, new Properties());
        } catch (SQLException e) {
            throw getMessage(e).contains(FILE_LOCKED) ? e : new SQLException(e.getMessage(), "28000", e);
        }
    }

    @Override
    public SqlErrorCategory classifyError(SQLException e) {
        String message = getMessage(e);
        if (SqlErrorCategory.ofState(e.getSQLState()) == SqlErrorCategory.MISCONFIGURED) {
            return SqlErrorCategory.MISCONFIGURED;
        } else if (e instanceof SQLTimeoutException || message.contains(FILE_LOCKED)) {
            return SqlErrorCategory.LOCK_TIMEOUT;
        }
        Matcher errorType = ERROR_TYPE.matcher(message);
        return switch (errorType.find() ? errorType.group(1) : "") {
            case "Constraint", "Conversion", "Out of Range" -> SqlErrorCategory.DATA;
            case "TransactionContext", "IO", "Out of Memory", "FATAL" -> SqlErrorCategory.TRANSIENT;
            // The appender omits the error type.
            default ->
                message.matches("(?is).*(constraint (failed|violat)|violates .*constraint).*")
                        ? SqlErrorCategory.DATA
                        : SqlErrorCategory.UNKNOWN;
        };
    }

    @Override
    public String formatError(SQLException e) {
        String message = QUOTED_STATEMENT
                .matcher(getMessage(e))
                .replaceFirst("")
                .replaceFirst("(?s)^Appender error.*?message: ", "");
        return message.contains(FILE_LOCKED)
                ? Wording.joinSentences(
                        "Another process has the file open, and DuckDB allows only one at a time",
                        "Stop that process",
                        message)
                : Wording.joinSentences(message);
    }

    /// Returns the column of `table` whose `NOT NULL` constraint `e` reports, or `null`.
    static @Nullable String parseNullColumn(SQLException e, String table) {
        Matcher violation = Pattern.compile("NOT NULL constraint failed: " + Pattern.quote(table) + "\\.(.+)")
                .matcher(getMessage(e));
        return violation.find() ? violation.group(1) : null;
    }

    static RowError.Kind parseErrorKind(SQLException e) {
        return getMessage(e).contains("does not exist in the referenced table")
                ? RowError.Kind.MISSING_PARENT
                : RowError.Kind.INVALID_DATA;
    }

    private static String getMessage(SQLException e) {
        return requireNonNullElse(e.getMessage(), "");
    }
}
