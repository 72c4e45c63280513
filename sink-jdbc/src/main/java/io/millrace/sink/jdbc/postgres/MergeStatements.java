package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static io.millrace.sink.jdbc.postgres.PostgresStagingTable.ORDINAL;
import static java.util.stream.Collectors.joining;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.writer.SqlFragments;

/// Generates the statements that merge rows into the plan's table. The rows have the loaded columns and an
/// [ordinal][PostgresStagingTable#ORDINAL].
record MergeStatements(WritePlan plan) {
    /// The `FROM` clause for the rows that [#formatCountingUpsert] has selected.
    static final String LATEST_CLAUSE = "FROM millrace_latest";

    /// Returns a query for the latest row of each key, because a statement cannot update a row twice. Keys with NULL
    /// are distinct.
    ///
    /// @param extraColumns additional expressions, each preceded by a comma
    String formatLatestRows(String extraColumns, String fromClause) {
        String hasNullKey = plan.getColumnIndexes(plan.key()).stream()
                .map(plan.columns()::get)
                .filter(Column::nullable)
                .map(column -> ANSI.quote(column.name()) + " IS NULL")
                .collect(joining(" OR "));
        String key = ANSI.quoteAll(plan.key())
                + (hasNullKey.isEmpty() ? "" : ", CASE WHEN %s THEN %s END".formatted(hasNullKey, ORDINAL));
        return "SELECT DISTINCT ON (%s) *%s %s ORDER BY %1$s, %s"
                .formatted(key, extraColumns, fromClause, SqlFragments.formatNewestFirstOrder(plan, ORDINAL));
    }

    /// Returns the statement that upserts the rows of `latestRowsQuery`.
    String formatUpsert(String latestRowsQuery) {
        return formatInsert("FROM (%s) millrace_latest".formatted(latestRowsQuery));
    }

    /// Like [#formatUpsert], but the statement returns the number of rows that a trigger has dropped.
    ///
    /// @param fromClause [#LATEST_CLAUSE], or a clause that is derived from it
    String formatCountingUpsert(String latestRowsQuery, String fromClause) {
        return """
                WITH millrace_latest AS (%s),
                    millrace_written AS (%s RETURNING 1)
                SELECT (SELECT count(*) FROM millrace_latest) - (SELECT count(*) FROM millrace_written)""".formatted(latestRowsQuery, formatInsert(fromClause));
    }

    /// Returns the statement that writes the rows of `fromClause` to the target table.
    String formatInsert(String fromClause) {
        String columns = ANSI.quoteAll(SqlFragments.listInsertedColumns(plan));
        return "INSERT INTO %s AS %s (%s) OVERRIDING SYSTEM VALUE SELECT %s %s%s"
                .formatted(
                        ANSI.quote(plan.table().name()),
                        SqlFragments.TARGET_ALIAS,
                        columns,
                        columns,
                        fromClause,
                        SqlFragments.formatOnConflict(plan));
    }
}
