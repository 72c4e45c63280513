package io.millrace.sink.jdbc.mysql;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.data.DateRange;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A column as the server describes it.
///
/// @param dataType the name of the type, such as `decimal`
/// @param columnType the complete type, such as `decimal(5,2) unsigned`
/// @param maxLength the maximum number of characters of a text type
record MySqlColumn(
        String name,
        String dataType,
        String columnType,
        int precision,
        int scale,
        int fractionDigits,
        long maxLength,
        boolean isNullable,
        @Nullable String defaultValue,
        String extra) {
    private static final DateRange DATES =
            new DateRange(DateRange.STANDARD.min(), DateRange.STANDARD.max(), false, true);
    private static final long MAX_TIME_MICROS = TimeUnit.HOURS.toMicros(839) - 1;
    private static final Pattern GENERATED_COLUMN = Pattern.compile("(?i)(VIRTUAL|STORED|PERSISTENT) GENERATED");
    private static final Pattern COLUMN_TYPE = Pattern.compile("(?s)(\\w*)(?:\\((\\d+)(?:,(\\d+))?\\))?.*");

    /// Reads a row of `information_schema.columns`.
    static MySqlColumn readCatalogRow(ResultSet row, boolean isMariaDb) throws SQLException {
        String defaultValue = row.getString("column_default");
        return new MySqlColumn(
                row.getString("column_name"),
                row.getString("data_type"),
                row.getString("column_type"),
                row.getInt("numeric_precision"),
                row.getInt("numeric_scale"),
                row.getInt("datetime_precision"),
                row.getLong("character_maximum_length"),
                row.getString("is_nullable").equals("YES"),
                // MariaDB quotes a string default, so an unquoted NULL means that there is no default.
                isMariaDb && "NULL".equals(defaultValue) ? null : defaultValue,
                requireNonNullElse(row.getString("extra"), ""));
    }

    /// Reads a row of `SHOW COLUMNS`, which has the sizes only as a part of the type.
    static MySqlColumn readShowRow(ResultSet row) throws SQLException {
        Matcher type = COLUMN_TYPE.matcher(row.getString("Type"));
        var _ = type.matches();
        int size = Integer.parseInt(requireNonNullElse(type.group(2), "0"));
        long maxLength = switch (type.group(1)) {
            case "tinytext" -> (1 << 8) - 1;
            case "text" -> (1 << 16) - 1;
            case "mediumtext" -> (1 << 24) - 1;
            case "longtext" -> (1L << 32) - 1;
            default -> size;
        };
        return new MySqlColumn(
                row.getString("Field"),
                type.group(1),
                type.group(),
                size,
                Integer.parseInt(requireNonNullElse(type.group(3), "0")),
                size,
                maxLength,
                row.getString("Null").equals("YES"),
                row.getString("Default"),
                requireNonNullElse(row.getString("Extra"), ""));
    }

    /// @param hasCheck returns whether the table has a `CHECK` constraint with an expression
    Column toColumn(Predicate<String> hasCheck) {
        boolean isJson = dataType.equals("longtext") && hasCheck.test(MySqlCatalog.formatJsonCheck(name));
        return new Column(
                name,
                isJson ? new Type.Json() : toType(),
                columnType,
                isNullable,
                toFill(),
                extra.contains("INVISIBLE"));
    }

    private Column.Fill toFill() {
        if (GENERATED_COLUMN.matcher(extra).find()) {
            return Column.Fill.GENERATED;
        } else if (extra.contains("auto_increment")) {
            return Column.Fill.IDENTITY;
        } else if (defaultValue == null) {
            return Column.Fill.NULL;
        }
        return defaultValue.startsWith("nextval(") ? Column.Fill.IDENTITY : Column.Fill.DEFAULT;
    }

    private Type toType() {
        boolean isUnsigned = columnType.contains("unsigned");
        return switch (dataType) {
            // BOOLEAN is an alias of tinyint(1), but many tables store small integers in that type.
            case "tinyint" ->
                new Type.Int(isUnsigned ? 0 : -128, isUnsigned ? 255 : 127, columnType.startsWith("tinyint(1)"));
            case "smallint" -> TableCatalog.createIntegerType(16, isUnsigned);
            case "mediumint" -> TableCatalog.createIntegerType(24, isUnsigned);
            case "int" -> TableCatalog.createIntegerType(32, isUnsigned);
            case "bigint" -> TableCatalog.createIntegerType(64, isUnsigned);
            case "bit" -> precision == 1 ? new Type.Bool() : TableCatalog.createIntegerType(precision, true);
            // The server would interpret a smaller value as a two-digit year.
            case "year" -> new Type.Int(1901, 2155, false, true);
            case "decimal" -> new Type.Decimal(precision, scale);
            case "float" -> new Type.Real(true);
            case "double" -> new Type.Real(false);
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" ->
                new Type.Text(Math.clamp(maxLength, 0, Integer.MAX_VALUE));
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> new Type.Binary();
            // The server's internal format: an SRID followed by WKB.
            case "geometry", "point", "linestring", "polygon", "geometrycollection", "geomcollection" ->
                new Type.Binary();
            case "multipoint", "multilinestring", "multipolygon" -> new Type.Binary();
            case "date" -> new Type.Date(DATES);
            case "time" -> new Type.Time(fractionDigits, -MAX_TIME_MICROS, MAX_TIME_MICROS);
            case "datetime" -> new Type.Timestamp(fractionDigits, false, DATES);
            case "timestamp" -> new Type.Timestamp(fractionDigits, true, DATES);
            case "json" -> new Type.Json();
            default -> new Type.Other();
        };
    }
}
