package io.millrace.sink.doris;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/// Parses the responses of the schema endpoints. They have no text lengths, so the cluster checks those itself.
final class SchemaParser {
    private static final int MICRO_DIGITS = 6;
    /// StarRocks computes these columns from a partition expression.
    private static final String PARTITION_COLUMN_PREFIX = "__generated_partition_column_";

    private SchemaParser() {}

    /// Parses the response of Doris's `_schema`, which has no column defaults.
    static Table parseDorisTable(TableName name, DorisResponse schema) {
        List<DorisResponse> columns = schema.getItems("data.properties");
        List<String> key = filterNames(columns, "is_key", "Yes");
        if (key.isEmpty()) {
            // Older releases do not mark key columns. In a unique table, they are those without an aggregation type.
            key = filterNames(columns, "aggregation_type", "");
        }
        return createTable(
                name,
                columns.stream()
                        .map(column -> parseColumn(
                                column,
                                column.getText("type"),
                                !column.getText("is_nullable").equalsIgnoreCase("No"),
                                Column.Fill.DEFAULT))
                        .toList(),
                schema.getText("data.keysType").equals("UNIQUE_KEYS") ? key : List.of());
    }

    /// Parses the response of StarRocks's `_schema`, which has only names and scalar types.
    ///
    /// @param details the response of the `v2` endpoint, which has no fields in a release without that endpoint
    static StarRocksDialect parseStarRocksTable(TableName name, DorisResponse schema, DorisResponse details) {
        List<DorisResponse> detailedColumns = details.getItems("result.columns");
        var detailsByName = new HashMap<String, DorisResponse>();
        var constantDefaults = new HashMap<String, String>();
        for (DorisResponse column : detailedColumns) {
            detailsByName.put(column.getText("name"), column);
            // now() is a constant too, within one load.
            if (column.getText("defaultValueType").equals("CONST")
                    && column.getText("defaultExpr").isEmpty()) {
                constantDefaults.put(column.getText("name"), column.getText("defaultValue"));
            }
        }
        List<Column> columns = schema.getItems("properties").stream()
                .filter(column -> !column.getText("name").startsWith(PARTITION_COLUMN_PREFIX))
                .map(column -> parseStarRocksColumn(column, detailsByName.get(column.getText("name"))))
                .toList();
        String keysType = details.getText("result.keysType");
        return new StarRocksDialect(
                createTable(
                        name,
                        columns,
                        keysType.matches("(PRIMARY|UNIQUE)_KEYS")
                                ? filterNames(detailedColumns, "isKey", "true")
                                : List.of()),
                keysType.equals("PRIMARY_KEYS"),
                constantDefaults);
    }

    private static Column parseStarRocksColumn(DorisResponse column, @Nullable DorisResponse details) {
        if (details == null) {
            return parseColumn(column, column.getText("type"), true, Column.Fill.DEFAULT);
        }
        Column.Fill fill = details.getText("isAutoIncrement").equals("true")
                ? Column.Fill.IDENTITY
                : details.getText("defaultValueType").equals("NULL") ? Column.Fill.NULL : Column.Fill.DEFAULT;
        return parseColumn(
                column,
                details.getText("type.name"),
                details.getText("isAllowNull").equals("true"),
                fill);
    }

    private static Table createTable(TableName name, List<Column> columns, List<String> key) {
        return new Table(name, "", columns, key.isEmpty() ? List.of() : List.of(new Table.Key(key, true)));
    }

    private static List<String> filterNames(List<DorisResponse> columns, String field, String value) {
        return columns.stream()
                .filter(column -> column.getText(field).equalsIgnoreCase(value))
                .map(column -> column.getText("name"))
                .toList();
    }

    private static Column parseColumn(DorisResponse column, String rawTypeName, boolean isNullable, Column.Fill fill) {
        String typeName = rawTypeName.toUpperCase(Locale.ROOT);
        return new Column(column.getText("name"), parseType(typeName, column), typeName, isNullable, fill);
    }

    private static Type parseType(String name, DorisResponse column) {
        return switch (name.replaceFirst("(V\\d|32|64|128I?|256)?(\\(.*)?$", "")) {
            case "BOOLEAN" -> new Type.Bool();
            case "TINYINT" -> Type.Int.ofBits(8);
            case "SMALLINT" -> Type.Int.ofBits(16);
            case "INT" -> Type.Int.ofBits(32);
            case "BIGINT" -> Type.Int.ofBits(64);
            case "LARGEINT" ->
                new Type.WideInt(
                        BigInteger.TWO.pow(127).negate(),
                        BigInteger.TWO.pow(127).subtract(BigInteger.ONE));
            case "DECIMAL" -> new Type.Decimal((int) column.getLong("precision"), (int) column.getLong("scale"));
            case "FLOAT" -> new Type.Real(true);
            case "DOUBLE" -> new Type.Real(false);
            case "DATE" -> new Type.Date();
            case "DATETIME" -> new Type.Timestamp(MICRO_DIGITS, false);
            case "CHAR", "VARCHAR", "STRING", "TEXT" -> Type.Text.UNLIMITED;
            case "JSON", "JSONB", "VARIANT" -> new Type.Json();
            default -> new Type.Other();
        };
    }
}
