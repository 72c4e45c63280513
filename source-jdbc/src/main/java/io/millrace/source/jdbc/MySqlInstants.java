package io.millrace.source.jdbc;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.time.ZoneId;
import java.util.stream.Stream;

/// Reads a `TIMESTAMP` with its offset. The server's text has none, so it is ambiguous in the repeated hour at the end
/// of daylight saving time.
final class MySqlInstants {
    /// Appends the offset to the column `%s`. On MySQL it is exact only for a column of a base table or of a
    /// temporary table, not of a view or a merged subquery.
    static final String CONVERSION = """
            IF(UNIX_TIMESTAMP(%1$s) > 0, CONCAT(%1$s, REPLACE(CONCAT('+', TIME_FORMAT(SEC_TO_TIME(\
            TIMESTAMPDIFF(SECOND, '1970-01-01', %1$s) - FLOOR(UNIX_TIMESTAMP(%1$s))), '%%H:%%i:%%s')), '+-', '-')), \
            CONCAT(%1$s))""";

    private MySqlInstants() {}

    static boolean isAmbiguous(String typeName, ZoneId zone) {
        return typeName.equals("TIMESTAMP") && !zone.getRules().isFixedOffset();
    }

    /// Prepares the session, and returns the optimizer hint with which [#CONVERSION] is exact for the columns of
    /// `subqueryAlias`. MySQL must write them to a temporary table, which it does through local time in a mode that
    /// validates dates.
    static String prepareSubquery(SourceConnection connection, String subqueryAlias) throws SQLException {
        if (MySqlSnapshots.isMariaDb(connection)) {
            return "";
        }
        connection.execute(
                Stream.of(connection.queryColumn("SELECT @@sql_mode").getFirst().split(",", -1))
                        .filter(mode -> !mode.matches("NO_ZERO_DATE|NO_ZERO_IN_DATE|ALLOW_INVALID_DATES|TRADITIONAL"))
                        .collect(joining(",", "SET sql_mode = '", "'")));
        return "/*+ NO_MERGE(%s) */ ".formatted(subqueryAlias);
    }
}
