package io.millrace.core.internal.envelope;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The class of a column's values, or of its elements if it is an array, by which an envelope's representation is
/// interpreted.
///
/// @param digitCount the fractional digits of a time or a number, the length of a bit string, or -1 if it has no limit
record ColumnKind(Category category, int digitCount, boolean isArray) {
    private static final Pattern LAST_TYPE_PARAMETER = Pattern.compile("(,\\s*)?(\\d{1,9})\\)");

    enum Category {
        DATE,
        TIME,
        TIMESTAMP,
        INTERVAL,
        NUMBER,
        BINARY,
        BITS,
        GEOMETRY,
        JSON,
        OTHER
    }

    static ColumnKind of(Column column) {
        String typeName = column.typeName().toLowerCase(Locale.ROOT);
        ColumnKind byName = parseTypeName(typeName);
        if (byName.isArray || byName.category == Category.BITS || byName.category == Category.GEOMETRY) {
            return byName;
        }
        return switch (column.type()) {
            case Type.Date _ -> new ColumnKind(Category.DATE, 0, false);
            case Type.Time time -> new ColumnKind(Category.TIME, time.digits(), false);
            case Type.Timestamp timestamp -> new ColumnKind(Category.TIMESTAMP, timestamp.digits(), false);
            case Type.Int _, Type.WideInt _ -> new ColumnKind(Category.NUMBER, 0, false);
            case Type.Decimal decimal ->
                new ColumnKind(Category.NUMBER, decimal.precision() == 0 ? -1 : decimal.scale(), false);
            case Type.Real _ -> new ColumnKind(Category.NUMBER, -1, false);
            case Type.Binary _ -> new ColumnKind(Category.BINARY, 0, false);
            case Type.Json _ -> new ColumnKind(Category.JSON, 0, false);
            case Type.Other _ -> byName;
            case Type.Bool _, Type.Text _ -> new ColumnKind(Category.OTHER, 0, false);
        };
    }

    private static ColumnKind parseTypeName(String typeName) {
        Matcher parameter = LAST_TYPE_PARAMETER.matcher(typeName);
        int digitCount = parameter.find() ? Integer.parseInt(parameter.group(2)) : -1;
        Category category = switch (typeName.replaceFirst("[ (\\[].*", "")) {
            case "date" -> Category.DATE;
            case "time" -> typeName.contains("with time zone") ? Category.OTHER : Category.TIME;
            case "timestamp" -> Category.TIMESTAMP;
            case "interval" -> Category.INTERVAL;
            case "numeric", "decimal", "money" -> Category.NUMBER;
            case "bytea", "blob" -> Category.BINARY;
            case "bit", "varbit" -> Category.BITS;
            case "geometry",
                    "geography",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geometrycollection" -> Category.GEOMETRY;
            case "json", "jsonb" -> Category.JSON;
            default -> Category.OTHER;
        };
        boolean isPrecision = category == Category.NUMBER && digitCount >= 0 && parameter.group(1) == null;
        return new ColumnKind(category, isPrecision ? 0 : digitCount, typeName.endsWith("]"));
    }
}
