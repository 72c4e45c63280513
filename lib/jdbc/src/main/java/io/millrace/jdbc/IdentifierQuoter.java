package io.millrace.jdbc;

import static java.util.stream.Collectors.joining;

import io.millrace.api.sink.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/// Quotes identifiers, so that they cannot be interpreted as SQL.
public record IdentifierQuoter(String quoteString) {
    public static final IdentifierQuoter ANSI = new IdentifierQuoter("\"");
    public static final IdentifierQuoter BACKTICKS = new IdentifierQuoter("`");

    /// Returns the quoter for the quote string that the driver of `connection` reports.
    public static IdentifierQuoter of(Connection connection) throws SQLException {
        return new IdentifierQuoter(
                connection.getMetaData().getIdentifierQuoteString().strip());
    }

    /// Splits `sql` at each `separator` that is outside a quoted identifier.
    public static List<String> splitOutsideQuotes(String sql, char separator) {
        return Pattern.compile("[%c]((?:\"[^\"]*+\"|`[^`]*+`|\\[[^]]*+]|[^%<c])*+)".formatted(separator))
                .matcher(separator + sql)
                .results()
                .map(part -> part.group(1))
                .toList();
    }

    /// Returns the identifier that `sql` denotes, in double quotes, in backticks, in SQL Server's brackets or unquoted.
    public static String unquote(String sql) {
        if (!sql.matches("(?s)([`\"]).+\\1|\\[.+]")) {
            return sql;
        }
        String quoteString = sql.substring(sql.length() - 1);
        return sql.substring(1, sql.length() - 1).replace(quoteString + quoteString, quoteString);
    }

    public String quote(String name) {
        return quoteString + name.replace(quoteString, quoteString + quoteString) + quoteString;
    }

    public String quote(TableName table) {
        return (table.schema() == null ? "" : quote(table.schema()) + ".") + quote(table.name());
    }

    public String quoteAll(List<String> names) {
        return names.stream().map(this::quote).collect(joining(", "));
    }
}
