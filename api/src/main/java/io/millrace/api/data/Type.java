package io.millrace.api.data;

import java.math.BigInteger;

/// The values that a column accepts, and their representation in a [ColumnVector].
public sealed interface Type {
    /// Returns whether values are [bytes][ColumnVector#bytes] rather than [longs][ColumnVector#getLong].
    default boolean isBytes() {
        return switch (this) {
            case WideInt _, Text _, Binary _, Json _, Other _ -> true;
            case Decimal decimal -> !decimal.isCompact();
            case Bool _, Int _, Real _, Date _, Time _, Timestamp _ -> false;
        };
    }

    /// Returns whether this is one of the four numeric types.
    default boolean isNumber() {
        return this instanceof Int || this instanceof WideInt || this instanceof Decimal || this instanceof Real;
    }

    /// A boolean, represented as 1 or 0.
    record Bool() implements Type {}

    /// An integer from `min` to `max`.
    ///
    /// @param acceptsBooleanLiterals whether boolean literals convert to 1 and 0, for a database without a boolean
    ///     type
    /// @param hasZero whether 0 is valid even if it is below `min`, as in MySQL's `YEAR`
    record Int(long min, long max, boolean acceptsBooleanLiterals, boolean hasZero) implements Type {
        public Int(long min, long max, boolean acceptsBooleanLiterals) {
            this(min, max, acceptsBooleanLiterals, false);
        }

        public Int(long min, long max) {
            this(min, max, false);
        }
        /// Returns the signed integer type with the specified number of `bits`.
        public static Int ofBits(int bits) {
            long min = -1L << (bits - 1);
            return new Int(min, ~min);
        }
    }

    /// An integer from `min` to `max` that may exceed a long, represented as ASCII such as `-12`.
    record WideInt(BigInteger min, BigInteger max) implements Type {}

    /// An exact number. A [compact][#isCompact] value is an unscaled long; any other is ASCII, such as `-12.50`.
    ///
    /// @param precision the maximum number of digits, or 0 if precision and scale are unlimited
    /// @param hasSpecialValues whether `NaN` and, with a `precision` of 0, the infinities are valid, as
    ///     [literals][ColumnVector#getLiteral]
    record Decimal(int precision, int scale, boolean hasSpecialValues) implements Type {
        public Decimal(int precision, int scale) {
            this(precision, scale, false);
        }

        /// Unlimited precision and scale.
        public static final Decimal UNLIMITED = new Decimal(0, 0);

        /// Returns whether values are unscaled longs.
        public boolean isCompact() {
            return precision > 0 && precision <= 18 && scale >= 0 && scale <= precision;
        }
    }

    /// A floating-point number, represented as the bits of a double. If `single`, the value is exactly a float.
    record Real(boolean single) implements Type {}

    /// Valid UTF-8 of at most `length` characters.
    record Text(int length) implements Type {
        /// Unlimited length.
        public static final Text UNLIMITED = new Text(Integer.MAX_VALUE);
    }

    /// A byte string.
    record Binary() implements Type {}

    /// Days since 1970-01-01.
    record Date(DateRange range) implements Type {
        public Date() {
            this(DateRange.STANDARD);
        }
    }

    /// Microseconds since midnight, from `min` to `max`, rounded to `digits` fractional digits of a second.
    record Time(int digits, long min, long max) implements Type {
        private static final long MICROS_PER_DAY = 86_400_000_000L;

        /// A time of day before `24:00:00`.
        public Time(int digits) {
            this(digits, 0, MICROS_PER_DAY - 1);
        }

        /// Returns the type for a time of day up to and including `24:00:00`.
        public static Time withEndOfDay(int digits) {
            return new Time(digits, 0, MICROS_PER_DAY);
        }
    }

    /// Microseconds since 1970-01-01 00:00, rounded to `digits` fractional digits of a second: in UTC if `zoned`, or
    /// else a local time without a zone.
    record Timestamp(int digits, boolean zoned, DateRange range) implements Type {
        public Timestamp(int digits, boolean zoned) {
            this(digits, zoned, DateRange.STANDARD);
        }
    }

    /// A JSON document, as valid UTF-8. The target validates the JSON.
    record Json() implements Type {}

    /// Any other type, as valid UTF-8. The target parses and validates the value.
    record Other() implements Type {}
}
