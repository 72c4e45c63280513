package io.millrace.core.internal.load;

import io.millrace.api.data.Type;
import java.math.BigDecimal;
import java.util.Optional;

/// Finds a type that holds all values of a column's type and one additional value. A numeric column never becomes text,
/// so a malformed number remains an invalid row.
final class ColumnWidening {
    private static final int MAX_PRECISION = 38;

    /// Leaves 20 digits before the decimal point, enough for any 64-bit integer.
    private static final int FRACTION_SCALE = 18;

    private static final int MAX_NUMBER_LENGTH = 100;
    private static final Type.Int BIGINT = Type.Int.ofBits(Long.SIZE);

    private ColumnWidening() {}

    /// Returns a wider type that accepts `value`, which `type` rejected.
    ///
    /// @param isKey whether the column is part of a unique key, which is only widened to a larger integer
    /// @param isNumber whether the format decoded `value` as a number
    static Optional<Type> findWiderType(Type type, boolean isKey, String value, boolean isNumber) {
        if (type instanceof Type.Text(int length)) {
            boolean isTooLong = value.codePointCount(0, value.length()) > length;
            return isTooLong && !isKey ? Optional.of(Type.Text.UNLIMITED) : Optional.empty();
        } else if (!isNumber || value.length() > MAX_NUMBER_LENGTH || !value.matches("-?[\\d.]+([eE][+-]?\\d{1,2})?")) {
            return Optional.empty();
        }
        BigDecimal number = new BigDecimal(value).stripTrailingZeros();
        boolean isInteger = number.scale() <= 0;
        if (type instanceof Type.Int && isInteger && number.toBigInteger().bitLength() < Long.SIZE) {
            return Optional.of(BIGINT);
        }
        int scale = switch (type) {
            case Type.Int _ -> isInteger ? 0 : FRACTION_SCALE;
            case Type.Decimal decimal when decimal.precision() < MAX_PRECISION -> decimal.scale();
            default -> -1;
        };
        boolean fits = scale >= 0 && number.precision() - number.scale() <= MAX_PRECISION - scale;
        return fits && !isKey ? Optional.of(new Type.Decimal(MAX_PRECISION, scale)) : Optional.empty();
    }
}
