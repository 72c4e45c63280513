package io.millrace.source.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.millrace.api.Context;
import io.millrace.api.Wording;
import io.millrace.api.sink.TableName;
import io.millrace.jdbc.Drivers;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.toolkit.Identifiers;
import java.math.BigInteger;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/// Splits a source table into key ranges, and generates the query for a range.
final class TableSplitPlanner {
    private final SourceConnection connection;
    private final Context context;
    private final IdentifierQuoter quoter;
    private final String tableName;
    private final QuerySchema schema;
    private final String where;
    private final boolean isMySql;

    /// The columns that are converted in the select list, so that [Projection] needs no temporary table for them.
    private final List<QuerySchema.Field> instantColumns;

    TableSplitPlanner(SourceConnection connection, SourceRelation target, Context context) throws SQLException {
        this.connection = connection;
        this.context = context;
        quoter = connection.getQuoter();
        isMySql = connection.getDialect() == SourceDialect.MYSQL;
        // A reserved word must be quoted, and in MySQL quoting does not affect case sensitivity.
        tableName = isMySql && target.text().matches("\\w+") ? quoter.quote(target.text()) : target.text();
        schema = QuerySchema.of(connection, "SELECT * FROM %s WHERE 1 = 0".formatted(tableName));
        where = context.settings().get(ReadOptions.WHERE);
        instantColumns = isMySql ? findInstantColumns() : List.of();
    }

    /// The query for a range. In an ordered range, the first column is the key.
    ///
    /// @param isKeyAdded whether the key is an extra column before the job's columns
    record Query(String text, boolean isKeyAdded) {}

    Query createQuery(KeyRangeSplit range) {
        String columns = context.settings().get(ReadOptions.COLUMN).stream()
                .map(this::formatColumn)
                .collect(joining(", "));
        String fromClause = formatFromClause(range.formatConditions(quoter));
        if (range.kind() != KeyRangeSplit.Kind.ORDERED) {
            return new Query("SELECT %s %s".formatted(columns, fromClause), false);
        }
        String key = quoter.quote(range.keyColumn());
        boolean isKeyAdded = !columns.startsWith(key + ", ");
        return new Query(
                "SELECT %s%s %s ORDER BY 1"
                        .formatted(isKeyAdded ? key + " AS millrace_key, " : "", columns, fromClause),
                isKeyAdded);
    }

    /// Splits the table into at most `maxRangeCount` ranges, plus one for NULL keys. The first and the last range are
    /// unbounded, so no key is missed.
    List<KeyRangeSplit> planRanges(int maxRangeCount) throws SQLException {
        TableName table = resolveName();
        if (isMySql) {
            warnIfNotTransactional(table);
        }
        Optional<QuerySchema.Field> uniqueKey = findUniqueKey(table);
        Optional<QuerySchema.Field> splitKey = findSplitKey();
        int requestedRangeCount = splitKey.isPresent() ? maxRangeCount : 1;
        QuerySchema.Field key = (requestedRangeCount > 1 ? splitKey : uniqueKey).orElse(null);
        if (key == null) {
            return List.of(KeyRangeSplit.ALL);
        }
        KeyRangeSplit.Kind kind =
                uniqueKey.equals(Optional.of(key)) ? KeyRangeSplit.Kind.ORDERED : KeyRangeSplit.Kind.WHOLE;
        var ranges = new ArrayList<KeyRangeSplit>();
        try (Statement statement = connection.getJdbcConnection().createStatement();
                ResultSet bounds = statement.executeQuery("SELECT min(%s), max(%<s) %s"
                        .formatted(quoter.quote(key.name()), formatFromClause(Stream.empty())))) {
            bounds.next();
            String min = requireNonNullElse(bounds.getString(1), "0");
            String max = requireNonNullElse(bounds.getString(2), "0");
            // SQLite allows values of any type in any column.
            if (!min.matches("-?\\d+") || !max.matches("-?\\d+")) {
                context.warningListener()
                        .accept("Key column %s has non-integer values, so table %s is read as a single split."
                                .formatted(Wording.quote(key.name()), tableName));
                return List.of(KeyRangeSplit.ALL);
            }
            BigInteger minKey = new BigInteger(min);
            BigInteger keyCount = new BigInteger(max).subtract(minKey).add(BigInteger.ONE);
            BigInteger rangeCount = keyCount.min(BigInteger.valueOf(requestedRangeCount));
            IntFunction<BigInteger> boundary =
                    i -> minKey.add(keyCount.multiply(BigInteger.valueOf(i)).divide(rangeCount));
            long keysPerRange = keyCount.divide(rangeCount)
                    .min(BigInteger.valueOf(Long.MAX_VALUE >> 20))
                    .longValue();
            for (int i = 0; i < rangeCount.intValue(); i++) {
                ranges.add(new KeyRangeSplit(
                        kind,
                        i == 0 ? null : boundary.apply(i),
                        i == rangeCount.intValue() - 1 ? null : boundary.apply(i + 1),
                        keysPerRange,
                        key.name()));
            }
        }
        if (key.isNullable()) {
            ranges.add(new KeyRangeSplit(KeyRangeSplit.Kind.NULLS, null, null, 1, key.name()));
        }
        // An invalid query must fail before anything modifies the target.
        var _ = QuerySchema.of(connection, createQuery(ranges.getFirst()).text());
        return List.copyOf(ranges);
    }

    private String formatColumn(String rawName) {
        String text = rawName.strip();
        if (text.equals("*")) {
            return schema.fields().stream().map(this::formatField).collect(joining(", "));
        }
        return schema.findField(text).map(this::formatField).orElse(text.isEmpty() ? "''" : text);
    }

    private String formatField(QuerySchema.Field field) {
        String name = quoter.quote(field.name());
        return instantColumns.contains(field) ? MySqlInstants.CONVERSION.formatted(name) + " AS " + name : name;
    }

    private List<QuerySchema.Field> findInstantColumns() throws SQLException {
        List<QuerySchema.Field> fields = schema.fields().stream()
                .filter(field -> MySqlInstants.isAmbiguous(field.typeName(), context.zone()))
                .toList();
        return fields.isEmpty() || isBaseTable(resolveName()) ? fields : List.of();
    }

    private boolean isBaseTable(TableName table) throws SQLException {
        return connection
                .queryColumn(
                        "SELECT table_type FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        requireNonNullElse(table.schema(), ""),
                        table.name())
                .contains("BASE TABLE");
    }

    /// The line break ends any comment in the user's condition.
    private String formatFromClause(Stream<String> conditions) {
        String predicate = Stream.concat(where.isEmpty() ? Stream.empty() : Stream.of("(" + where + "\n)"), conditions)
                .collect(joining(" AND "));
        return "FROM " + tableName + (predicate.isEmpty() ? "" : " WHERE " + predicate);
    }

    private Optional<QuerySchema.Field> findSplitKey() {
        String rawName = IdentifierQuoter.unquote(context.settings().get(ReadOptions.SPLIT_KEY));
        if (rawName.isEmpty()) {
            return Optional.empty();
        }
        List<String> names =
                schema.fields().stream().map(QuerySchema.Field::name).toList();
        QuerySchema.Field key = schema.findField(
                        Identifiers.resolveName(rawName, names, "column", "table %s, for splitPk".formatted(tableName)))
                .orElseThrow();
        // A range of any number is valid, and planRanges checks that the bounds are integers.
        boolean isSplittable = key.isInteger() || isGenericDecimal(key);
        if (!isSplittable) {
            context.warningListener()
                    .accept("splitPk %s has the non-integer type %s, so table %s is read as a single split."
                            .formatted(Wording.quote(key.name()), key.typeName(), tableName));
        }
        return Optional.of(key).filter(_ -> isSplittable);
    }

    /// Oracle has no integer type, so its keys are decimals.
    private boolean isGenericDecimal(QuerySchema.Field field) {
        return connection.getDialect() == SourceDialect.GENERIC
                && (field.type() == Types.NUMERIC || field.type() == Types.DECIMAL);
    }

    private void warnIfNotTransactional(TableName table) throws SQLException {
        connection
                .queryColumn("""
                        SELECT engine FROM information_schema.tables
                        WHERE table_schema = ? AND table_name = ? AND engine IN ('MyISAM', 'Aria', 'MEMORY', 'CSV', 'ARCHIVE')""", requireNonNullElse(table.schema(), ""), table.name())
                .forEach(engine -> context.warningListener()
                        .accept(
                                "Table %s uses the engine %s, which does not support snapshots. Do not write to it during the copy."
                                        .formatted(tableName, engine)));
    }

    /// Returns the table's name as the catalog stores it.
    private TableName resolveName() throws SQLException {
        DatabaseMetaData metadata = connection.getJdbcConnection().getMetaData();
        List<String> parts = new ArrayList<>();
        for (String part : IdentifierQuoter.splitOutsideQuotes(tableName, '.')) {
            String unquoted = IdentifierQuoter.unquote(part);
            parts.add(
                    !unquoted.equals(part)
                            ? unquoted
                            : metadata.storesUpperCaseIdentifiers()
                                    ? unquoted.toUpperCase(Locale.ROOT)
                                    : metadata.storesLowerCaseIdentifiers()
                                            ? unquoted.toLowerCase(Locale.ROOT)
                                            : unquoted);
        }
        String schemaName = parts.size() > 1
                ? parts.get(parts.size() - 2)
                : isMySql
                        ? connection.getJdbcConnection().getCatalog()
                        : Drivers.readCurrentSchema(connection.getJdbcConnection());
        return new TableName(schemaName, parts.getLast());
    }

    /// Returns the primary key if it is a single integer column.
    private Optional<QuerySchema.Field> findUniqueKey(TableName table) throws SQLException {
        var columns = new ArrayList<String>();
        try (ResultSet key = connection
                .getJdbcConnection()
                .getMetaData()
                .getPrimaryKeys(isMySql ? table.schema() : null, isMySql ? null : table.schema(), table.name())) {
            while (key.next()) {
                columns.add(key.getString("COLUMN_NAME"));
            }
        }
        return columns.size() == 1
                ? schema.findField(columns.getFirst())
                        .filter(field -> field.isInteger() || (isGenericDecimal(field) && field.hasZeroScale()))
                : Optional.empty();
    }
}
