package io.millrace.sink.jdbc.writer;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.json.JsonValue;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.ConstraintCatalog.ForeignKeyColumn;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Selects the rows that probably violate one class of constraints. It sends only the constrained columns, as a JSON
/// parameter, so it needs no temporary table. Defaults, triggers and the order of the rows are ignored, because the
/// caller attempts each suspect.
public final class SuspectRowFinder {
    private static final int MAX_STATEMENT_BYTES = 1 << 20;
    /// A character has at most three bytes in UTF-8, and a driver may send each as two hexadecimal digits.
    private static final int MAX_BYTES_PER_CHAR = 6;
    private static final String OTHER_ALIAS = "millrace_other";

    /// An SQL predicate that is true for a suspect, and the columns that it reads.
    private record Condition(String sql, List<String> columns) {}

    private final JdbcSession session;
    private final WritePlan plan;
    private final ConstraintCatalog catalog;
    private final IdentifierQuoter quoter;
    /// The searched rows have the table's name, because a `CHECK` may qualify a column with it.
    private final String rowAlias;

    public SuspectRowFinder(JdbcSession session, WritePlan plan, ConstraintCatalog catalog) throws SQLException {
        this.session = session;
        this.plan = plan;
        this.catalog = catalog;
        quoter = session.getQuoter();
        rowAlias = quoter.quote(plan.table().name().name());
    }

    /// Implements [RowWriterFactory#findSuspectRows].
    public BitSet findSuspectRows(Chunk chunk, int startRow, int endRow, SQLException cause) throws SQLException {
        var suspects = new BitSet();
        ConstraintCatalog.ConstraintType type = catalog.classifyViolation(cause).orElse(null);
        if (type == null) {
            return suspects;
        }
        int[] rows = IntStream.range(startRow, endRow)
                .filter(row -> !chunk.isDeletion(row))
                .toArray();
        Stream<Condition> conditions = switch (type) {
            case CHECK -> catalog.readCheckExpressions().stream().map(this::createCheckCondition);
            case FOREIGN_KEY ->
                catalog.readForeignKeyColumns().stream()
                        .collect(groupingBy(ForeignKeyColumn::keyName))
                        .values()
                        .stream()
                        .map(this::createForeignKeyCondition);
            case UNIQUE -> {
                List<List<String>> keys = SqlFragments.listRejectingKeys(plan);
                keys.forEach(key -> markRepeatedKeys(chunk, rows, key, suspects));
                yield keys.stream().map(this::createStoredKeyCondition);
            }
        };
        List<Condition> loadedConditions = conditions
                .filter(condition ->
                        !condition.columns().isEmpty() && plan.getColumnNames().containsAll(condition.columns()))
                .toList();
        if (!loadedConditions.isEmpty()) {
            markMatchingRows(chunk, rows, loadedConditions, suspects);
        }
        return suspects;
    }

    private Condition createCheckCondition(String expression) {
        List<String> columns = plan.table().columns().stream()
                .map(Column::name)
                .filter(name -> Pattern.compile("(?i)(?<!\\w)%s(?![\\w(])".formatted(Pattern.quote(name)))
                        .matcher(expression)
                        .find())
                .toList();
        return new Condition("NOT (%s)".formatted(expression), columns);
    }

    private Condition createForeignKeyCondition(List<ForeignKeyColumn> key) {
        String hasValues = key.stream()
                .map(column -> quoter.quote(column.name()) + " IS NOT NULL")
                .collect(joining(" AND "));
        String isParent = key.stream()
                .map(column -> formatEquality(column.parentColumn(), column.name()))
                .collect(joining(" AND "));
        return new Condition(
                "%s AND %s IS NULL"
                        .formatted(hasValues, formatLookup(key.getFirst().parent(), isParent)),
                key.stream().map(ForeignKeyColumn::name).toList());
    }

    /// In `REPLACE` mode, a row does not conflict with its own stored version.
    private Condition createStoredKeyCondition(List<String> key) {
        boolean isReplace = plan.mode() == WriteMode.REPLACE;
        String isConflict = formatKeyEquality(key)
                + (isReplace ? " AND (%s) IS NOT TRUE".formatted(formatKeyEquality(plan.key())) : "");
        return new Condition(
                formatLookup(plan.table().name(), isConflict) + " IS NOT NULL",
                isReplace ? Stream.concat(key.stream(), plan.key().stream()).toList() : key);
    }

    /// Unlike `EXISTS`, a scalar subquery is never planned as a scan of the whole `table`.
    private String formatLookup(TableName table, String condition) {
        return "(SELECT 1 FROM %s %s WHERE %s LIMIT 1)".formatted(quoter.quote(table), OTHER_ALIAS, condition);
    }

    private String formatKeyEquality(List<String> key) {
        return key.stream().map(name -> formatEquality(name, name)).collect(joining(" AND "));
    }

    private String formatEquality(String otherColumn, String rowColumn) {
        return "%s.%s = %s.%s".formatted(OTHER_ALIAS, quoter.quote(otherColumn), rowAlias, quoter.quote(rowColumn));
    }

    /// Marks each row whose `key` has the same bytes as that of an earlier row that it does not replace.
    private void markRepeatedKeys(Chunk chunk, int[] rows, List<String> key, BitSet suspects) {
        List<ColumnVector> keyVectors = getVectors(chunk, key);
        List<ColumnVector> replaceKeyVectors = getVectors(chunk, plan.key());
        var firstRows = HashMap.<String, Integer>newHashMap(rows.length);
        for (int row : rows) {
            Integer firstRow = keyVectors.stream().anyMatch(vector -> vector.isNull(row))
                    ? null
                    : firstRows.putIfAbsent(formatValues(keyVectors, row), row);
            if (firstRow != null
                    && (plan.mode() != WriteMode.REPLACE
                            || !formatValues(replaceKeyVectors, row)
                                    .equals(formatValues(replaceKeyVectors, firstRow)))) {
                suspects.set(row);
            }
        }
    }

    private void markMatchingRows(Chunk chunk, int[] rows, List<Condition> conditions, BitSet suspects)
            throws SQLException {
        List<String> names = conditions.stream()
                .flatMap(condition -> condition.columns().stream())
                .distinct()
                .toList();
        String sql = "SELECT %s FROM (%s) %s WHERE %s"
                .formatted(
                        ConstraintCatalog.ORDINAL,
                        catalog.formatJsonRows(plan.getColumnIndexes(names).stream()
                                .map(plan.columns()::get)
                                .toList()),
                        rowAlias,
                        conditions.stream().map(Condition::sql).collect(joining(") OR (", "(", ")")));
        // A parameter ends with the row that exceeds this length, and no row is longer than it.
        long maxLength =
                (Math.min(MAX_STATEMENT_BYTES, catalog.readMaxStatementBytes()) / MAX_BYTES_PER_CHAR - sql.length())
                        / 2;
        List<ColumnVector> vectors = getVectors(chunk, names);
        try (PreparedStatement query = session.getConnection().prepareStatement(sql)) {
            for (int start = 0, end = 0; maxLength > 0 && start < rows.length; start = end) {
                var json = new StringJoiner(",", "[", "]");
                do {
                    String values = formatValues(vectors, rows[end++]);
                    json.add(values.length() > maxLength ? "[]" : values);
                } while (end < rows.length && json.length() < maxLength);
                query.setString(1, json.toString());
                try (ResultSet ordinals = query.executeQuery()) {
                    while (ordinals.next()) {
                        suspects.set(rows[start + ordinals.getInt(1)]);
                    }
                }
            }
        }
    }

    private List<ColumnVector> getVectors(Chunk chunk, List<String> columns) {
        return plan.getColumnIndexes(columns).stream().map(chunk::vector).toList();
    }

    private static String formatValues(List<ColumnVector> vectors, int row) {
        var json = new StringBuilder();
        for (ColumnVector vector : vectors) {
            json.append(json.isEmpty() ? '[' : ',');
            if (vector.isNull(row)) {
                json.append("null");
            } else if (vector.type() instanceof Type.Int || vector.type() instanceof Type.Bool) {
                json.append(vector.getLong(row));
            } else {
                json.append(JsonValue.Scalar.ofString(ValueText.of(vector, row)).json());
            }
        }
        return json.append(']').toString();
    }
}
