package io.millrace.core.expression;

import io.millrace.api.data.Type;
import io.millrace.api.function.ValueType;
import io.millrace.core.internal.convert.TimeZones;
import io.millrace.core.internal.convert.TypedValue;
import java.math.BigDecimal;
import java.util.Arrays;

/// The type of an expression, which determines the Java representation of its values.
enum ExpressionType {
    /// The type of the literal NULL, which can be coerced to any type.
    NULL,
    /// UTF-8 in a `byte[]`.
    TEXT,
    /// Any bytes in a `byte[]`. Only a typed field or a plugin's function has this type.
    BINARY,
    /// A `Long` that is 1 or 0.
    BOOLEAN,
    /// A `Long`.
    INTEGER,
    /// A `BigDecimal`.
    DECIMAL,
    /// A `Double`.
    REAL,
    /// A `Long` of microseconds from 1970 to midnight of the date.
    DATE,
    /// A `Long` of microseconds since 1970, in local time.
    DATETIME,
    /// A `Long` of microseconds since 1970, in UTC.
    INSTANT,
    /// A `Long` of microseconds since midnight.
    TIME;

    static ExpressionType of(ValueType type) {
        return valueOf(type.name());
    }

    static ExpressionType of(Type columnType) {
        return switch (columnType) {
            case Type.Bool _ -> BOOLEAN;
            case Type.Int _ -> INTEGER;
            case Type.Decimal _, Type.WideInt _ -> DECIMAL;
            case Type.Real _ -> REAL;
            case Type.Date _ -> DATE;
            case Type.Time _ -> TIME;
            case Type.Timestamp timestamp -> timestamp.zoned() ? INSTANT : DATETIME;
            case Type.Text _, Type.Binary _, Type.Json _, Type.Other _ -> TEXT;
        };
    }

    /// Returns the type of a column that holds all values of this type.
    Type toColumnType() {
        return switch (this) {
            case NULL, TEXT -> Type.Text.UNLIMITED;
            case BINARY -> new Type.Binary();
            case BOOLEAN -> new Type.Bool();
            case INTEGER -> Type.Int.ofBits(Long.SIZE);
            case DECIMAL -> Type.Decimal.UNLIMITED;
            case REAL -> new Type.Real(false);
            case DATE -> new Type.Date();
            case DATETIME, INSTANT -> new Type.Timestamp(6, this == INSTANT);
            case TIME -> new Type.Time(6);
        };
    }

    /// Returns the type in which values of this type and `other` are compared or combined: the one declared later.
    ExpressionType getCommonType(ExpressionType other) {
        return compareTo(other) >= 0 ? this : other;
    }

    boolean isTemporal() {
        return compareTo(DATE) >= 0;
    }

    /// Returns whether values are `byte[]`s, which are parsed where another type is required.
    boolean isString() {
        return this == TEXT || this == BINARY;
    }

    /// Sets `holder` to `value`, which has this type, and returns it.
    TypedValue toTypedValue(Object value, TypedValue holder) {
        return switch (this) {
            case TEXT, BINARY -> holder.setBytes((byte[]) value, 0, ((byte[]) value).length);
            case NULL, BOOLEAN, INTEGER -> holder.setLong((Long) value);
            case DECIMAL -> holder.setDecimal((BigDecimal) value);
            case REAL -> holder.setDouble((Double) value);
            case DATE -> holder.setDate((int) ((Long) value / TimeZones.MICROS_PER_DAY));
            case TIME -> holder.setTime((Long) value * DateTimeArithmetic.NANOS_PER_MICRO);
            case DATETIME, INSTANT -> {
                long epochSecond = Math.floorDiv((Long) value, TimeZones.MICROS_PER_SECOND);
                int nanos = (int) Math.floorMod((Long) value, TimeZones.MICROS_PER_SECOND)
                        * DateTimeArithmetic.NANOS_PER_MICRO;
                yield this == INSTANT ? holder.setInstant(epochSecond, nanos) : holder.setTimestamp(epochSecond, nanos);
            }
        };
    }

    int compare(Object left, Object right) {
        return switch (this) {
            case TEXT, BINARY -> Arrays.compareUnsigned((byte[]) left, (byte[]) right);
            case DECIMAL -> ((BigDecimal) left).compareTo((BigDecimal) right);
            // Adding zero makes -0.0 equal to 0.0.
            case REAL -> Double.compare((Double) left + 0.0, (Double) right + 0.0);
            case NULL, BOOLEAN, INTEGER, DATE, DATETIME, INSTANT, TIME -> Long.compare((Long) left, (Long) right);
        };
    }

    String getDescription() {
        return switch (this) {
            case NULL -> "NULL";
            case TEXT -> "text";
            case BINARY -> "a byte string";
            case BOOLEAN -> "a boolean";
            case INTEGER, DECIMAL, REAL -> "a number";
            case DATE, DATETIME, INSTANT -> "a date";
            case TIME -> "a time of day";
        };
    }
}
