package io.millrace.sink.jdbc.generic;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.jdbc.Drivers;
import io.millrace.jdbc.OceanBaseTenants;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.toolkit.Identifiers;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads table metadata from [DatabaseMetaData]. That has no table id, so a replaced table is not detected.
final class GenericCatalog extends TableCatalog {
    private static final int MAX_FRACTION_DIGITS = 6;

    // The positions of two columns of getColumns that not every driver has.
    private static final int IS_AUTOINCREMENT = 23;
    private static final int IS_GENERATEDCOLUMN = 24;

    private static final Pattern ORACLE_TIMESTAMP =
            Pattern.compile("TIMESTAMP\\((?<digits>\\d)\\)(?<zone> WITH (LOCAL )?TIME ZONE)?");
    private static final Pattern ORACLE_SEQUENCE = Pattern.compile("(?i).*\\.\"?NEXTVAL\"?\\s*");

    private final Connection connection;
    private final DatabaseMetaData metadata;

    GenericCatalog(JdbcSession session) throws SQLException {
        super(session);
        connection = session.getConnection();
        metadata = connection.getMetaData();
    }

    @Override
    public Table describeTable(TableName requestedName) throws SQLException {
        String schema = requestedName.schema() == null
                ? Drivers.readCurrentSchema(connection)
                : Identifiers.resolveName(
                        requestedName.schema(),
                        readStrings(metadata.getSchemas(), "TABLE_SCHEM"),
                        "schema",
                        "the database");
        Map<String, String> tableTypes = readTableTypes(schema, escapePattern(requestedName.name()));
        if (!tableTypes.containsKey(requestedName.name())) {
            tableTypes = readTableTypes(schema, "%");
            tableTypes.keySet().removeIf(name -> name.toLowerCase(Locale.ROOT).startsWith("millrace_"));
        }
        var table = new TableName(
                schema,
                Identifiers.resolveTableName(
                        requestedName.name(),
                        tableTypes.keySet(),
                        schema == null ? "the database" : "the schema " + schema));
        if (tableTypes.getOrDefault(table.name(), "").matches(".*(VIEW|TEMPORARY).*")) {
            throw new InvalidJobException("%s is a view or a temporary table. Specify a base table.".formatted(table));
        }
        return new Table(table, "", readColumns(table), readKeys(table));
    }

    /// Temporary tables are no alternative to a rollback, because their syntax and their metadata are not portable.
    @Override
    public Table describeDefinition(TableName name, String definition) throws SQLException {
        if (!metadata.supportsDataDefinitionAndDataManipulationTransactions()
                || metadata.dataDefinitionCausesTransactionCommit()) {
            throw new InvalidJobException(
                    "Table %s cannot be previewed before it exists, because the database cannot roll back CREATE TABLE. Create the table first."
                            .formatted(name));
        }
        return super.describeDefinition(name, definition);
    }

    /// `LIMIT` is not standard SQL.
    @Override
    public RowPresence findRows(Table table) throws SQLException {
        return selectFirstRow("SELECT 1 FROM " + session.getQuoter().quote(table.name()));
    }

    /// Returns whether a table exists that was created with the unquoted identifier `name`.
    boolean containsTable(@Nullable String schema, String name) throws SQLException {
        String storedName = metadata.storesUpperCaseIdentifiers() ? name.toUpperCase(Locale.ROOT) : name;
        return readTableTypes(
                        schema == null ? Drivers.readCurrentSchema(connection) : schema, escapePattern(storedName))
                .containsKey(storedName);
    }

    /// Returns the database's name for the first of `preferredTypes`, constants of [Types], that it supports.
    String findTypeName(int... preferredTypes) throws SQLException {
        var names = new HashMap<Integer, String>();
        try (ResultSet types = metadata.getTypeInfo()) {
            while (types.next()) {
                String name = types.getString("TYPE_NAME");
                names.putIfAbsent(types.getInt("DATA_TYPE"), name);
            }
        }
        for (int type : preferredTypes) {
            String name = names.get(type);
            if (name != null) {
                return name;
            }
        }
        throw new InvalidJobException("The database has no CLOB or BLOB type, which the ledger requires.");
    }

    /// Returns the `TABLE_TYPE` of each table whose name matches `pattern`.
    private Map<String, String> readTableTypes(@Nullable String schema, String pattern) throws SQLException {
        var tableTypes = new TreeMap<String, String>();
        try (ResultSet tables =
                metadata.getTables(connection.getCatalog(), escapeSchemaPattern(schema), pattern, null)) {
            while (tables.next()) {
                tableTypes.put(tables.getString("TABLE_NAME"), tables.getString("TABLE_TYPE"));
            }
        }
        return tableTypes;
    }

    private List<Column> readColumns(TableName table) throws SQLException {
        List<String> virtualColumns = readVirtualColumns(table);
        var columns = new ArrayList<Column>();
        try (ResultSet rows = metadata.getColumns(
                connection.getCatalog(), escapeSchemaPattern(table.schema()), escapePattern(table.name()), "%")) {
            while (rows.next()) {
                // Some drivers require the columns of a result to be read in order.
                String tableName = rows.getString("TABLE_NAME");
                String name = rows.getString("COLUMN_NAME");
                int jdbcType = rows.getInt("DATA_TYPE");
                String typeName = rows.getString("TYPE_NAME");
                int size = rows.getInt("COLUMN_SIZE");
                int scale = rows.getInt("DECIMAL_DIGITS");
                Type type = toType(jdbcType, typeName.toUpperCase(Locale.ROOT), size, rows.wasNull() ? -1 : scale);
                boolean nullable = rows.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls;
                if (tableName.equals(table.name())) {
                    Column.Fill fill = virtualColumns.contains(name) ? Column.Fill.GENERATED : toFill(rows);
                    columns.add(new Column(name, type, typeName, nullable, fill));
                }
            }
        }
        return columns;
    }

    /// Returns the generated columns that OceanBase's driver does not report in Oracle mode.
    private List<String> readVirtualColumns(TableName table) throws SQLException {
        return OceanBaseTenants.isOracleMode(connection)
                ? session.queryStrings(
                        "SELECT column_name FROM all_tab_cols WHERE owner = ? AND table_name = ? AND virtual_column = 'YES'",
                        table.schema(),
                        table.name())
                : List.of();
    }

    private static Column.Fill toFill(ResultSet column) throws SQLException {
        String defaultValue = column.getString("COLUMN_DEF");
        if (isFlagSet(column, IS_AUTOINCREMENT)
                || (defaultValue != null
                        && ORACLE_SEQUENCE.matcher(defaultValue).matches())) {
            return Column.Fill.IDENTITY;
        } else if (isFlagSet(column, IS_GENERATEDCOLUMN)) {
            return Column.Fill.GENERATED;
        }
        return defaultValue == null ? Column.Fill.NULL : Column.Fill.DEFAULT;
    }

    private static boolean isFlagSet(ResultSet column, int position) throws SQLException {
        return position <= column.getMetaData().getColumnCount() && "YES".equals(column.getString(position));
    }

    /// Maps a constant of [Types]. `scale` is negative if the driver does not report it.
    private static Type toType(int jdbcType, String name, int size, int scale) {
        boolean isUnsigned = name.contains("UNSIGNED");
        int fractionDigits = scale < 0 ? MAX_FRACTION_DIGITS : Math.min(scale, MAX_FRACTION_DIGITS);
        return switch (jdbcType) {
            case Types.BOOLEAN -> new Type.Bool();
            case Types.BIT -> size <= 1 ? new Type.Bool() : new Type.Other();
            // It is signed in some databases and unsigned in others, so the database checks the exact range.
            case Types.TINYINT -> new Type.Int(Byte.MIN_VALUE, 255);
            case Types.SMALLINT -> createIntegerType(16, isUnsigned);
            case Types.INTEGER -> createIntegerType(32, isUnsigned);
            case Types.BIGINT -> createIntegerType(64, isUnsigned);
            case Types.NUMERIC, Types.DECIMAL ->
                size <= 0 || scale < 0 || name.contains("FLOAT")
                        ? Type.Decimal.UNLIMITED
                        : new Type.Decimal(size, scale);
            case Types.REAL -> new Type.Real(true);
            case Types.FLOAT, Types.DOUBLE -> new Type.Real(name.equals("REAL"));
            case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR ->
                size > 0 ? new Type.Text(size) : Type.Text.UNLIMITED;
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB -> Type.Text.UNLIMITED;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                name.equals("UUID") ? new Type.Other() : new Type.Binary();
            case Types.DATE -> new Type.Date();
            case Types.TIME -> new Type.Time(fractionDigits);
            // Oracle's DATE has a time of day in whole seconds.
            case Types.TIMESTAMP -> new Type.Timestamp(name.equals("DATE") ? 0 : fractionDigits, false);
            case Types.TIMESTAMP_WITH_TIMEZONE -> new Type.Timestamp(fractionDigits, true);
            default -> toTypeByName(name, size);
        };
    }

    /// Maps a type for which the driver reports a vendor's constant or [Types#OTHER].
    private static Type toTypeByName(String name, int size) {
        Matcher timestamp = ORACLE_TIMESTAMP.matcher(name);
        if (timestamp.matches()) {
            return new Type.Timestamp(
                    Math.min(Integer.parseInt(timestamp.group("digits")), MAX_FRACTION_DIGITS),
                    timestamp.group("zone") != null);
        }
        return switch (name) {
            case "JSON" -> new Type.Json();
            case "BINARY_FLOAT" -> new Type.Real(true);
            case "BINARY_DOUBLE" -> new Type.Real(false);
            case "NCHAR", "NVARCHAR2" -> new Type.Text(size);
            default -> new Type.Other();
        };
    }

    private List<Table.Key> readKeys(TableName table) throws SQLException {
        String catalog = connection.getCatalog();
        Set<String> primaryKey =
                Set.copyOf(readStrings(metadata.getPrimaryKeys(catalog, table.schema(), table.name()), "COLUMN_NAME"));
        var indexes = new TreeMap<String, List<String>>();
        var unusableIndexes = new HashSet<String>();
        try (ResultSet indexColumns = metadata.getIndexInfo(catalog, table.schema(), table.name(), true, true)) {
            while (indexColumns.next()) {
                String index = indexColumns.getString("INDEX_NAME");
                if (index != null) {
                    String column = indexColumns.getString("COLUMN_NAME");
                    indexes.computeIfAbsent(index, _ -> new ArrayList<>()).add(column);
                    if (column == null || indexColumns.getString("FILTER_CONDITION") != null) {
                        unusableIndexes.add(index);
                    }
                }
            }
        }
        indexes.keySet().removeAll(unusableIndexes);
        return Stream.concat(
                        primaryKey.isEmpty()
                                ? Stream.empty()
                                : Stream.of(new Table.Key(
                                        primaryKey.stream().sorted().toList(), true)),
                        indexes.values().stream()
                                .filter(columns -> !Set.copyOf(columns).equals(primaryKey))
                                .map(columns -> new Table.Key(columns, false)))
                .toList();
    }

    private @Nullable String escapeSchemaPattern(@Nullable String schema) throws SQLException {
        return schema == null ? null : escapePattern(schema);
    }

    /// Returns the search pattern that matches only `name`.
    private String escapePattern(String name) throws SQLException {
        String escape = requireNonNullElse(metadata.getSearchStringEscape(), "");
        return name.replace(escape, escape + escape).replace("_", escape + "_").replace("%", escape + "%");
    }

    private static List<String> readStrings(ResultSet rows, String column) throws SQLException {
        try (rows) {
            var values = new ArrayList<String>();
            while (rows.next()) {
                values.add(rows.getString(column));
            }
            return values;
        }
    }
}
