package io.millrace.sink.jdbc.duckdb;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.Drivers;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.SqlFragments;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;

/// A temporary table for rows that the appender cannot write directly. In its SQL, `s` is a staged row and `t` a row of
/// the target.
///
/// Duplicate keys are resolved explicitly, because `ON CONFLICT` keeps the first row of a key within a statement and
/// treats NULLs as equal.
final class DuckDbStagingTable {
    static final String NAME = "millrace_stage";
    static final String QUALIFIED_NAME = "temp.main." + NAME;
    /// The column that holds a row's zero-based index.
    static final String ORDINAL = "millrace_ordinal";

    /// The column that holds one flag character per value if the row has absent values, and NULL otherwise.
    private static final String FLAGS = "millrace_flags";

    private static final char PRESENT = 'p';
    private static final char DEFAULT = 'd';
    private static final char UNCHANGED = 'u';

    private final JdbcSession session;
    private final WritePlan plan;
    private final List<DuckDbColumnAppender> columns;
    private final String target;
    private final Map<String, String> defaults;

    DuckDbStagingTable(JdbcSession session, WritePlan plan, List<DuckDbColumnAppender> columns) throws SQLException {
        this.session = session;
        this.plan = plan;
        this.columns = columns;
        var catalog = new DuckDbCatalog(session);
        target = catalog.qualifyName(plan.table().name());
        defaults = plan.columns().stream().allMatch(column -> column.fill() == Column.Fill.NULL)
                ? Map.of()
                : catalog.readDefaults(plan.table().name());
    }

    List<DuckDbColumnAppender> getColumns() {
        return columns;
    }

    /// Returns the qualified name of the target table.
    String getTarget() {
        return target;
    }

    void createTable() throws SQLException {
        String definitions = columns.stream()
                .map(column ->
                        ANSI.quote(column.getName()) + " " + (column.needsCast() ? "VARCHAR" : column.getTypeName()))
                .collect(joining(", "));
        session.execute("CREATE OR REPLACE TEMP TABLE %s (%s BIGINT, %s VARCHAR, %s)"
                .formatted(NAME, ORDINAL, FLAGS, definitions));
    }

    /// Appends the ordinal and the flags for a row of `chunk`.
    static DuckDBAppender beginRow(DuckDBAppender appender, long ordinal, Chunk chunk, int row) throws SQLException {
        char[] flags = null;
        for (int column = 0; column < chunk.width(); column++) {
            ColumnVector vector = chunk.vector(column);
            if (vector.isNull(row) && vector.isAbsent(row)) {
                if (flags == null) {
                    flags = new char[chunk.width()];
                    Arrays.fill(flags, PRESENT);
                }
                flags[column] = vector.isUnchanged(row) ? UNCHANGED : DEFAULT;
            }
        }
        var _ = appender.beginRow().append(ordinal);
        return flags == null ? appender.appendNull() : appender.append(new String(flags));
    }

    /// Resolves the local times in nested values in the job's time zone, so that defaults still see the session's zone.
    void resolveTimeZones() throws SQLException {
        String assignments = columns.stream()
                .filter(column -> column.needsCast() && column.getTypeName().contains("WITH TIME ZONE"))
                .map(column -> "%s = coalesce(CAST(try(%s) AS VARCHAR), %1$s)"
                        .formatted(ANSI.quote(column.getName()), column.formatCast("CAST")))
                .collect(joining(", "));
        if (!assignments.isEmpty()) {
            String sessionZone =
                    session.queryStrings("SELECT current_setting('TimeZone')").getFirst();
            session.execute("SET SESSION TimeZone = '%s'; UPDATE %s SET %s; SET SESSION TimeZone = '%s'"
                    .formatted(Drivers.formatDuckDbZone(plan.zone()), QUALIFIED_NAME, assignments, sessionZone));
        }
    }

    void deleteRows(Collection<Integer> ordinals) throws SQLException {
        String sql = "DELETE FROM %s WHERE %s IN (SELECT unnest(?))".formatted(QUALIFIED_NAME, ORDINAL);
        try (var statement = session.getConnection().prepareStatement(sql)) {
            statement.setArray(1, session.getConnection().createArrayOf("INTEGER", ordinals.toArray()));
            statement.executeUpdate();
        }
    }

    /// Returns a subquery for the staged rows in the target's column types.
    ///
    /// @param castFunction `CAST` or `TRY_CAST`
    String formatTypedRows(String castFunction) {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> formatValue(index, castFunction) + " AS "
                        + ANSI.quote(columns.get(index).getName()))
                .collect(joining(", ", "(SELECT %s, %s, ".formatted(ORDINAL, FLAGS), " FROM " + QUALIFIED_NAME + ")"));
    }

    private String formatValue(int index, String castFunction) {
        DuckDbColumnAppender column = columns.get(index);
        String value = column.needsCast() ? column.formatCast(castFunction) : ANSI.quote(column.getName());
        String expression = defaults.get(column.getName());
        return expression == null
                ? value
                : "CASE WHEN %s[%d] %s THEN CAST(%s AS %s) ELSE %s END"
                        .formatted(
                                FLAGS,
                                index + 1,
                                plan.mode() == WriteMode.REPLACE ? "= '" + DEFAULT + "'" : "<> '" + PRESENT + "'",
                                expression,
                                column.getTypeName(),
                                value);
    }

    /// Updates the loaded columns at `columnIndexes` of the stored rows that have the staged rows' keys.
    void updateStoredRows(List<Integer> columnIndexes) throws SQLException {
        var _ = executeUpdate(columnIndexes, "%s s".formatted(formatTypedRows("CAST")), "s");
    }

    /// Implements [io.millrace.sink.jdbc.writer.RowUpdater#changeKey] for the two staged rows.
    boolean changeKey(List<Integer> columnIndexes) throws SQLException {
        return executeUpdate(
                        columnIndexes,
                        "(FROM %s WHERE %s = 1) s, (FROM %1$s WHERE %2$s = 0) previous"
                                .formatted(formatTypedRows("CAST"), ORDINAL),
                        "previous")
                > 0;
    }

    /// Updates the stored rows that have the keys of the relation `keyAlias` in `fromList`, and returns their count.
    private long executeUpdate(List<Integer> columnIndexes, String fromList, String keyAlias) throws SQLException {
        String assignments = Stream.concat(
                        columnIndexes.stream()
                                .map(index -> "%s = CASE WHEN s.%s[%d] = '%s' THEN t.%1$s ELSE s.%1$s END"
                                        .formatted(
                                                ANSI.quote(columns.get(index).getName()), FLAGS, index + 1, UNCHANGED)),
                        plan.resetColumns().stream().map(name -> ANSI.quote(name) + " = DEFAULT"))
                .collect(joining(", "));
        return assignments.isEmpty()
                ? 0
                : session.execute("UPDATE %s t SET %s FROM %s WHERE %s%s"
                        .formatted(
                                target,
                                assignments,
                                fromList,
                                formatKeyEquality(plan.key(), keyAlias, "t"),
                                SqlFragments.formatSequenceCondition(plan, "s", "t")));
    }

    /// Merges the `rowCount` staged rows into the target table, and returns the number of dropped rows.
    long mergeRows(long rowCount) throws SQLException {
        return switch (plan.mode()) {
            case INSERT -> rowCount - insertRows("");
            case IGNORE -> rowCount - insertNewKeys();
            case REPLACE -> {
                upsertRows();
                yield 0;
            }
        };
    }

    /// Repeatedly inserts the rows that are the first for each of their keys. A row that follows one that is dropped
    /// for another key is inserted in the next iteration.
    private long insertNewKeys() throws SQLException {
        List<List<String>> keys = SqlFragments.listLoadedKeys(plan);
        if (keys.isEmpty()) {
            return insertRows("");
        }
        String isNew = keys.stream()
                .map(key -> "NOT EXISTS (FROM %s t WHERE %s)".formatted(target, formatKeyEquality(key, "s", "t")))
                .collect(joining(" AND "));
        String isFirst = keys.stream().map(key -> formatIsFirst(key, ORDINAL)).collect(joining(" AND "));
        // A row with a NULL in every key never matches a stored row, so only the first iteration inserts those.
        String hasNonNullKey = keys.stream()
                .map(key -> "NOT (%s)".formatted(formatHasNull(key)))
                .collect(joining(" OR ", "(", ")"));
        long insertedCount = insertRows("WHERE %s QUALIFY %s".formatted(isNew, isFirst));
        for (long addedCount = insertedCount; addedCount > 0 && keys.size() > 1; insertedCount += addedCount) {
            addedCount = insertRows("WHERE %s AND %s QUALIFY %s".formatted(hasNonNullKey, isNew, isFirst));
        }
        return insertedCount;
    }

    private long insertRows(String condition) throws SQLException {
        return session.execute("INSERT INTO %s (%s) SELECT %<s FROM %s s %s ORDER BY %s"
                .formatted(target, ANSI.quoteAll(plan.getColumnNames()), formatTypedRows("CAST"), condition, ORDINAL));
    }

    private void upsertRows() throws SQLException {
        String assignments = SqlFragments.listReplacedColumns(plan).stream()
                .map(name -> ANSI.quote(name) + " = "
                        + (plan.resetColumns().contains(name) ? "DEFAULT" : "s." + ANSI.quote(name)))
                .collect(joining(", "));
        session.execute("""
                MERGE INTO %s t USING (FROM %s s QUALIFY %s ORDER BY %s) s ON %s
                WHEN MATCHED%s THEN %s WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)""".formatted(
                        target,
                        formatTypedRows("CAST"),
                        formatIsFirst(plan.key(), SqlFragments.formatNewestFirstOrder(plan, ORDINAL)),
                        ORDINAL,
                        formatKeyEquality(plan.key(), "s", "t"),
                        SqlFragments.formatSequenceCondition(plan, "s", "t"),
                        assignments.isEmpty() ? "DO NOTHING" : "UPDATE SET " + assignments,
                        ANSI.quoteAll(plan.getColumnNames()),
                        plan.getColumnNames().stream()
                                .map(name -> "s." + ANSI.quote(name))
                                .collect(joining(", "))));
    }

    /// Returns the predicate that the row `s` is the first with its `key` in `order`.
    static String formatIsFirst(List<String> key, String order) {
        return "(%s OR row_number() OVER (PARTITION BY %s ORDER BY %s) = 1)"
                .formatted(formatHasNull(key), ANSI.quoteAll(key), order);
    }

    static String formatHasNull(List<String> key) {
        return key.stream().map(name -> "s." + ANSI.quote(name) + " IS NULL").collect(joining(" OR "));
    }

    /// Returns the predicate that two rows have the same `key`. DuckDB's indexes compare bytes, regardless of
    /// collation.
    String formatKeyEquality(List<String> key, String leftAlias, String rightAlias) {
        return key.stream()
                .map(name -> {
                    boolean isText = plan.columns()
                                    .get(plan.getColumnNames().indexOf(name))
                                    .type()
                            instanceof Type.Text;
                    return "%s.%s%s = %s.%2$s%3$s"
                            .formatted(leftAlias, ANSI.quote(name), isText ? " COLLATE C" : "", rightAlias);
                })
                .collect(joining(" AND "));
    }
}
