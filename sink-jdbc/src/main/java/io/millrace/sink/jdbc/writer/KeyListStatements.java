package io.millrace.sink.jdbc.writer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds or deletes rows with statements that have a parameter for each key value.
///
/// @param table the quoted name of the target table
public record KeyListStatements(
        JdbcSession session, WritePlan plan, IdentifierQuoter quoter, String table, Binder binder) {
    /// Oracle's limit.
    private static final int MAX_IN_LIST_SIZE = 1000;

    /// Binds a value as the writer does, so that it equals the stored value.
    public interface Binder {
        void bind(PreparedStatement statement, int index, Chunk chunk, int row, int column) throws SQLException;

        /// Returns the SQL expression for a parameter of `column`.
        default String formatParameter(String column) {
            return "?";
        }
    }

    /// Returns whether the predicate is one `IN` list rather than a disjunction.
    public boolean usesInList() {
        return plan.key().size() == 1 && plan.sequenceColumn() == null;
    }

    /// Implements [RowWriter#deleteRows].
    public long deleteRows(Chunk chunk, List<Integer> rows, int keysPerStatement) throws SQLException {
        long deletedCount = 0;
        for (int startIndex = 0; startIndex < rows.size(); startIndex += keysPerStatement) {
            deletedCount += executeDelete(
                    chunk, rows.subList(startIndex, Math.min(rows.size(), startIndex + keysPerStatement)));
        }
        return deletedCount;
    }

    /// Returns the predicate that a row has the key in the next parameters.
    String formatKeyCondition() {
        return plan.key().stream()
                .map(name -> quoter.quote(name) + " = " + binder.formatParameter(name))
                .collect(joining(" AND "));
    }

    /// Returns the predicate that a row's single key column is one of the next `keyCount` parameters.
    private String formatInList(int keyCount) {
        String column = plan.key().getFirst();
        return "%s IN (%s)"
                .formatted(
                        quoter.quote(column),
                        String.join(", ", Collections.nCopies(keyCount, binder.formatParameter(column))));
    }

    private long executeDelete(Chunk chunk, List<Integer> rows) throws SQLException {
        List<Integer> key = plan.getColumnIndexes(plan.key());
        int sequenceIndex =
                plan.sequenceColumn() == null ? -1 : plan.getColumnNames().indexOf(plan.sequenceColumn());
        IntPredicate hasSequence =
                row -> sequenceIndex >= 0 && !chunk.vector(sequenceIndex).isNull(row);
        String keyCondition = formatKeyCondition();
        String sequenceCondition = SqlFragments.formatSequenceCondition(plan, quoter, binder::formatParameter);
        String condition = usesInList()
                ? formatInList(rows.size())
                : rows.stream()
                        .map(row -> hasSequence.test(row) ? keyCondition + sequenceCondition : keyCondition)
                        .collect(joining(") OR (", "(", ")"));
        try (var statement =
                session.getConnection().prepareStatement("DELETE FROM %s WHERE %s".formatted(table, condition))) {
            int index = 1;
            for (int row : rows) {
                for (int column : key) {
                    binder.bind(statement, index++, chunk, row, column);
                }
                if (hasSequence.test(row)) {
                    binder.bind(statement, index++, chunk, row, sequenceIndex);
                }
            }
            return statement.executeUpdate();
        }
    }

    /// Implements [RowUpdater#findStoredRows].
    BitSet findStoredRows(Chunk chunk, List<Integer> rows, int keysPerStatement) throws SQLException {
        List<Integer> key = plan.getColumnIndexes(plan.key());
        var storedRows = new BitSet();
        if (key.size() == 1 && chunk.vector(key.getFirst()).type() instanceof Type.Int) {
            for (int startIndex = 0; startIndex < rows.size(); startIndex += MAX_IN_LIST_SIZE) {
                findByIntegerKey(
                        chunk.vector(key.getFirst()),
                        rows.subList(startIndex, Math.min(rows.size(), startIndex + MAX_IN_LIST_SIZE)),
                        storedRows);
            }
        } else {
            int remainderIndex = rows.size() - rows.size() % keysPerStatement;
            var rowsByStoredKey = new HashMap<List<?>, Integer>();
            findByComparison(chunk, rows.subList(0, remainderIndex), keysPerStatement, rowsByStoredKey);
            findByComparison(
                    chunk, rows.subList(remainderIndex, rows.size()), rows.size() - remainderIndex, rowsByStoredKey);
            rowsByStoredKey.values().forEach(storedRows::set);
        }
        return storedRows;
    }

    /// Integers have no collation, so each stored key identifies its row in the chunk.
    private void findByIntegerKey(ColumnVector key, List<Integer> rows, BitSet storedRows) throws SQLException {
        var rowsByKey = HashMap.<Long, Integer>newHashMap(rows.size());
        var literals = new StringJoiner(",").setEmptyValue("NULL");
        for (int row : rows) {
            if (!key.isNull(row)) {
                literals.add(Long.toString(key.getLong(row)));
                rowsByKey.put(key.getLong(row), row);
            }
        }
        String sql = "SELECT %s FROM %s WHERE %1$s IN (%s)".formatted(quoter.quoteAll(plan.key()), table, literals);
        try (var statement = session.getConnection().prepareStatement(sql);
                ResultSet resultSet = statement.executeQuery()) {
            while (resultSet.next()) {
                storedRows.set(requireNonNull(rowsByKey.get(resultSet.getLong(1))));
            }
        }
    }

    /// Lets the database select the first matching key for each stored row, so that its collations apply.
    private void findByComparison(Chunk chunk, List<Integer> rows, int keyCount, Map<List<?>, Integer> rowsByStoredKey)
            throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        List<Integer> key = plan.getColumnIndexes(plan.key());
        try (var statement = session.getConnection().prepareStatement(formatComparison(keyCount))) {
            for (int startIndex = 0; startIndex < rows.size(); startIndex += keyCount) {
                int parameter = 1;
                for (int index = 0; index < 2 * keyCount; index++) {
                    for (int column : key) {
                        binder.bind(statement, parameter++, chunk, rows.get(startIndex + index % keyCount), column);
                    }
                }
                try (ResultSet resultSet = statement.executeQuery()) {
                    while (resultSet.next()) {
                        rowsByStoredKey.putIfAbsent(
                                readStoredKey(resultSet, key.size()), rows.get(startIndex + resultSet.getInt(1)));
                    }
                }
            }
        }
    }

    private static List<?> readStoredKey(ResultSet resultSet, int columnCount) throws SQLException {
        var values = new ArrayList<@Nullable Object>(columnCount);
        for (int column = 0; column < columnCount; column++) {
            Object value = resultSet.getObject(column + 2);
            values.add(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
        }
        return values;
    }

    /// Returns a query for the index and the stored value of each key that exists. All keys are bound twice.
    private String formatComparison(int keyCount) {
        String keyCondition = formatKeyCondition();
        List<String> key = plan.key();
        return "SELECT CASE %s END, %s FROM %s WHERE %s"
                .formatted(
                        IntStream.range(0, keyCount)
                                .mapToObj(index -> "WHEN " + keyCondition + " THEN " + index)
                                .collect(joining(" ")),
                        quoter.quoteAll(key),
                        table,
                        key.size() == 1
                                ? formatInList(keyCount)
                                : "(" + String.join(") OR (", Collections.nCopies(keyCount, keyCondition)) + ")");
    }
}
