package io.millrace.sink.jdbc.writer;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/// Finds or deletes any number of rows with one join against array parameters that hold their keys as text.
///
/// @param table the quoted name of the target table
/// @param condition an additional predicate that a stored row must satisfy
/// @param equalityFormatter returns the predicate that a column of the target equals the value in a text expression
public record KeyArrayStatements(
        JdbcSession session,
        WritePlan plan,
        String table,
        String condition,
        BiFunction<Column, String, String> equalityFormatter) {
    /// The default `equalityFormatter`, which casts `text` to the type of `column`.
    public static String formatCastEquality(Column column, String text) {
        return formatTargetColumn(column) + " = " + formatCast(column, text);
    }

    public static String formatTargetColumn(Column column) {
        return SqlFragments.TARGET_ALIAS + "." + ANSI.quote(column.name());
    }
    /// Implements [RowWriter#deleteRows].
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        List<Integer> columns = plan.getColumnIndexes(SqlFragments.listKeyAndSequence(plan));
        String sql = "DELETE FROM %s AS %s USING %s WHERE %s"
                .formatted(table, SqlFragments.TARGET_ALIAS, formatArrays(columns.size()), formatCondition(columns));
        try (var statement = session.getConnection().prepareStatement(sql)) {
            bindArrays(statement, chunk, rows, columns);
            return statement.executeUpdate();
        }
    }

    /// Implements [RowUpdater#findStoredRows].
    public BitSet findStoredRows(Chunk chunk, List<Integer> rows) throws SQLException {
        List<Integer> key = plan.getColumnIndexes(plan.key());
        String sql = "SELECT min(CAST(millrace_%d AS int)) FROM %s AS %s, %s WHERE %s GROUP BY %s"
                .formatted(
                        key.size(),
                        table,
                        SqlFragments.TARGET_ALIAS,
                        formatArrays(key.size() + 1),
                        formatCondition(key),
                        ANSI.quoteAll(plan.key()));
        try (var statement = session.getConnection().prepareStatement(sql)) {
            bindArrays(statement, chunk, rows, key);
            bindArray(
                    statement,
                    key.size() + 1,
                    rows.stream().map(String::valueOf).toArray(String[]::new));
            var storedRows = new BitSet();
            try (ResultSet resultSet = statement.executeQuery()) {
                while (resultSet.next()) {
                    storedRows.set(resultSet.getInt(1));
                }
            }
            return storedRows;
        }
    }

    private static String formatArrays(int arrayCount) {
        return IntStream.range(0, arrayCount)
                .mapToObj(index -> "unnest(CAST(? AS varchar[])) AS millrace_" + index)
                .collect(joining(", ", "(SELECT ", ") millrace_keys"));
    }

    /// Compares the key columns and then, if `columns` ends with it, the sequence column.
    private String formatCondition(List<Integer> columns) {
        var conditions = new StringJoiner(") AND (", "(", ")").add(condition);
        for (int i = 0; i < columns.size(); i++) {
            Column column = plan.columns().get(columns.get(i));
            String text = "millrace_" + i;
            conditions.add(
                    i < plan.key().size()
                            ? equalityFormatter.apply(column, text)
                            : "%s IS NULL OR %s"
                                    .formatted(
                                            text,
                                            SqlFragments.formatIsNewer(
                                                    formatCast(column, text), formatTargetColumn(column))));
        }
        return conditions.toString();
    }

    private void bindArrays(PreparedStatement statement, Chunk chunk, List<Integer> rows, List<Integer> columns)
            throws SQLException {
        for (int i = 0; i < columns.size(); i++) {
            ColumnVector vector = chunk.vector(columns.get(i));
            bindArray(
                    statement,
                    i + 1,
                    rows.stream()
                            .map(row -> vector.isNull(row) ? null : ValueText.of(vector, row))
                            .toArray(String[]::new));
        }
    }

    private void bindArray(PreparedStatement statement, int index, Object[] texts) throws SQLException {
        statement.setArray(index, session.getConnection().createArrayOf("varchar", texts));
    }

    private static String formatCast(Column column, String text) {
        // A cast to a fixed length truncates a bit string, which would then match another row.
        return "CAST(%s AS %s)".formatted(text, column.typeName().replaceFirst("^bit( varying)?\\(\\d+\\)", "varbit"));
    }
}
