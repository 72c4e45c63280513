package io.millrace.server.mysql;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.sql.JDBCType;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/// The type of a result column in the protocol, and the syntax in which clients expect its values.
enum ColumnType {
    /// `TINYINT(1)`, which drivers read as a boolean.
    BOOLEAN(0x01, "[01tf]|true|false|TRUE|FALSE"),
    INT(0x03, value -> Ints.tryParse(value) != null),
    BIGINT(0x08, value -> Longs.tryParse(value) != null),
    DECIMAL(0xF6, "-?\\d{1,65}(\\.\\d{1,30})?"),
    DOUBLE(0x05, "-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?"),
    DATE(0x0A, "\\d{4}-\\d\\d-\\d\\d"),
    TIME(0x0B, "-?\\d{2,3}:\\d\\d:\\d\\d(\\.\\d{1,6})?"),
    DATETIME(0x0C, "\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?"),
    VARCHAR(0xFD, _ -> true);

    /// The number of decimals of a floating-point column.
    private static final int VARIABLE_DECIMALS = 31;

    final int code;

    @SuppressWarnings("ImmutableEnumChecker") // The predicates are stateless.
    private final Predicate<String> valueFilter;

    ColumnType(int code, String syntax) {
        this(code, Pattern.compile(syntax).asMatchPredicate());
    }

    ColumnType(int code, Predicate<String> valueFilter) {
        this.code = code;
        this.valueFilter = valueFilter;
    }

    /// Returns the first type for `declaredType` that represents all `values`. Otherwise a client would fail on, or
    /// misread, values such as `NaN`, `infinity`, a time zone offset, or SQLite's text in an integer column.
    static ColumnType select(JDBCType declaredType, List<String> values) {
        List<ColumnType> candidates = switch (declaredType) {
            case BIT, BOOLEAN -> List.of(BOOLEAN);
            case TINYINT, SMALLINT, INTEGER -> List.of(INT, BIGINT);
            case BIGINT -> List.of(BIGINT, DECIMAL);
            case NUMERIC, DECIMAL -> List.of(DECIMAL);
            case REAL, FLOAT, DOUBLE -> List.of(DOUBLE);
            case DATE -> List.of(DATE);
            case TIME -> List.of(TIME);
            case TIMESTAMP -> List.of(DATETIME);
            default -> List.of();
        };
        return candidates.stream()
                .filter(type -> values.stream().allMatch(type.valueFilter))
                .findFirst()
                .orElse(VARCHAR);
    }

    String formatValue(String value) {
        return this != BOOLEAN ? value : "1tT".indexOf(value.charAt(0)) >= 0 ? "1" : "0";
    }

    /// Returns the declared length in bytes, from which drivers derive the precision.
    long computeLength(List<String> values) {
        int maxLength = values.stream().mapToInt(String::length).max().orElse(0);
        return switch (this) {
            case BOOLEAN -> 1;
            case INT -> 11;
            case BIGINT -> 20;
            case DOUBLE -> 22;
            case DATE -> 10;
            case DATETIME -> Math.max(19, maxLength);
            case TIME, DECIMAL -> Math.max(10, maxLength);
            case VARCHAR -> 4L * Math.max(255, maxLength);
        };
    }

    int computeDecimals(List<String> values) {
        return switch (this) {
            case DOUBLE -> VARIABLE_DECIMALS;
            case DECIMAL, TIME, DATETIME ->
                values.stream()
                        .filter(value -> value.contains("."))
                        .mapToInt(value -> value.length() - value.indexOf('.') - 1)
                        .max()
                        .orElse(0);
            default -> 0;
        };
    }
}
