package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.millrace.api.data.Type;
import io.millrace.core.internal.envelope.ColumnKind.Category;
import io.millrace.core.internal.envelope.EnvelopeOptions.DecimalEncoding;
import io.millrace.core.internal.envelope.EnvelopeOptions.EpochUnit;
import io.millrace.json.JsonValue;
import io.millrace.schema.semantic.SemanticType;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.ValueWriter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Writes one column's values that lack Debezium's semantic type, as the type that the column and the job's options
/// imply. Not thread-safe.
final class DebeziumValueWriter {
    private static final String TIME_PACKAGE = "io.debezium.time.";
    private static final String DATA_PACKAGE = "io.debezium.data.";
    private static final int MILLISECOND_DIGITS = 3;
    private static final int MICROSECOND_DIGITS = 6;

    private final String column;
    private final ColumnKind kind;
    private final DebeziumValueContext context;
    private final Map<String, SemanticType> typesByName = new HashMap<>();
    private @Nullable SemanticType integerType;
    private boolean isIntegerTypeForMySql;
    private @Nullable DecimalEncoding decimalEncoding;
    private @Nullable BinaryEncoding binaryEncoding;

    DebeziumValueWriter(String column, ColumnKind kind, DebeziumValueContext context) {
        this.column = column;
        this.kind = kind;
        this.context = context;
    }

    boolean isTemporal() {
        return switch (kind.category()) {
            case DATE, TIME, TIMESTAMP, INTERVAL -> true;
            default -> false;
        };
    }

    /// Writes an integer to a [temporal][#isTemporal] column.
    void writeTemporal(long value, ValueWriter out) {
        if (integerType == null || isIntegerTypeForMySql != context.isFromMySql()) {
            isIntegerTypeForMySql = context.isFromMySql();
            integerType = createIntegerType();
        }
        if (kind.category() == Category.INTERVAL && context.getIntervalUnit(column) == EpochUnit.MILLISECONDS) {
            out.writeInterval(0, 0, value / 1000, value % 1000 * 1_000_000);
        } else {
            integerType.wrap(out).writeLong(value);
        }
    }

    /// Writes a string.
    ///
    /// @param hasSchema whether a schema declares it as a string, so that it is not a Base64 decimal
    void writeString(byte[] utf8, int start, int end, boolean hasSchema, ValueWriter out) {
        switch (kind.category()) {
            case NUMBER -> writeNumberString(utf8, start, end, hasSchema, out);
            case BINARY -> {
                binaryEncoding = binaryEncoding == null ? context.getBinaryEncoding(column) : binaryEncoding;
                byte[] bytes = binaryEncoding.decodeText(utf8, start, end);
                out.writeBytes(bytes, 0, bytes.length);
            }
            case BITS -> {
                byte[] bytes = BinaryEncoding.BASE64.decodeText(utf8, start, end);
                writeBits(bytes, 0, bytes.length, out);
            }
            case DATE, TIME ->
                getType(TIME_PACKAGE + "IsoDate", ColumnTypes.TEXT).wrap(out).writeString(utf8, start, end);
            case JSON -> out.writeJson(utf8, start, end);
            default -> out.writeString(utf8, start, end);
        }
    }

    /// Writes a little-endian bit string.
    void writeBits(byte[] bytes, int start, int end, ValueWriter out) {
        getType(DATA_PACKAGE + "Bits", ColumnTypes.BINARY).wrap(out).writeBytes(bytes, start, end);
    }

    /// Returns the name of the struct that represents the column's values, or `null` if there is none.
    @Nullable
    String findStructName(JsonValue struct) {
        String zone = struct.findText("offsetSeconds").isPresent() ? "Zoned" : "";
        return switch (kind.category()) {
            case NUMBER -> DATA_PACKAGE + "VariableScaleDecimal";
            case GEOMETRY -> DATA_PACKAGE + "geometry.Geometry";
            case DATE -> TIME_PACKAGE + "StructuredDate";
            case TIME -> TIME_PACKAGE + "StructuredTime";
            case TIMESTAMP -> TIME_PACKAGE + "Structured" + zone + "Timestamp";
            case INTERVAL -> TIME_PACKAGE + "StructuredDuration";
            case BINARY, BITS, JSON, OTHER -> null;
        };
    }

    /// Writes a struct, or an array and its elements.
    void writeValue(JsonValue value, boolean hasSchema, ValueWriter out) {
        String structName = value instanceof JsonValue.JsonObject ? findStructName(value) : null;
        Long integer = isTemporal() && value instanceof JsonValue.Scalar ? Longs.tryParse(value.json()) : null;
        if (value instanceof JsonValue.JsonArray array) {
            out.beginArray();
            array.items().forEach(item -> writeValue(item, hasSchema, requireNonNull(out.beginElement())));
            out.endArray();
        } else if (structName != null) {
            JsonValues.writeValue(
                    value, false, getType(structName, ColumnTypes.JSON).wrap(out));
        } else if (integer != null) {
            writeTemporal(integer, out);
        } else if (value instanceof JsonValue.Scalar scalar && JsonValues.isString(scalar)) {
            byte[] text = scalar.text().getBytes(UTF_8);
            writeString(text, 0, text.length, hasSchema, out);
        } else {
            JsonValues.writeValue(value, false, out);
        }
    }

    private void writeNumberString(byte[] utf8, int start, int end, boolean hasSchema, ValueWriter out) {
        String specialValue = end > start && utf8[end - 1] >= 'N' ? findSpecialValue(utf8, start, end) : null;
        if (specialValue != null) {
            out.writeSymbol(specialValue);
            return;
        } else if (!hasSchema && decimalEncoding == null) {
            decimalEncoding = context.getDecimalEncoding(column);
        }
        if (hasSchema || !requireNonNull(decimalEncoding).isBase64()) {
            out.writeString(utf8, start, end);
            return;
        }
        int scale = requireNonNullElse(decimalEncoding.scale(), kind.digitCount());
        if (scale < 0) {
            throw context.createMissingScaleError(column);
        }
        byte[] bytes = BinaryEncoding.BASE64.decodeText(utf8, start, end);
        out.writeDecimal(bytes, 0, bytes.length, scale);
    }

    /// Of these strings, only `Infinity` is also Base64. It is a floating-point number, whose column has no scale.
    private @Nullable String findSpecialValue(byte[] utf8, int start, int end) {
        return switch (new String(utf8, start, end - start, US_ASCII)) {
            case "NaN", "NAN" -> "NaN";
            case "POSITIVE_INFINITY" -> "Infinity";
            case "Infinity" -> kind.digitCount() < 0 ? "Infinity" : null;
            case "-Infinity", "NEGATIVE_INFINITY" -> "-Infinity";
            default -> null;
        };
    }

    private SemanticType createIntegerType() {
        String name = switch (kind.category()) {
            case DATE -> "Date";
            case INTERVAL ->
                context.getIntervalUnit(column) == EpochUnit.NANOSECONDS ? "NanoDuration" : "MicroDuration";
            default -> getUnitPrefix() + (kind.category() == Category.TIME ? "Time" : "Timestamp");
        };
        return getType(TIME_PACKAGE + name, ColumnTypes.INT64);
    }

    /// Debezium counts MySQL's `TIME` in microseconds at any precision.
    private String getUnitPrefix() {
        int digitCount = kind.digitCount() < 0 || (kind.category() == Category.TIME && context.isFromMySql())
                ? MICROSECOND_DIGITS
                : kind.digitCount();
        return switch (context.getTimeUnit(column)) {
            case MILLISECONDS -> "";
            case MICROSECONDS -> "Micro";
            case NANOSECONDS -> "Nano";
            case BY_PRECISION ->
                digitCount <= MILLISECOND_DIGITS ? "" : digitCount <= MICROSECOND_DIGITS ? "Micro" : "Nano";
        };
    }

    private SemanticType getType(String name, Type baseType) {
        return typesByName.computeIfAbsent(
                name,
                _ -> SemanticType.find(name, baseType, Map.of("length", String.valueOf(kind.digitCount())))
                        .orElseThrow());
    }
}
