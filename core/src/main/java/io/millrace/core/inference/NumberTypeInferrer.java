package io.millrace.core.inference;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Type;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;

/// Infers the narrowest numeric type that represents every number of a column exactly.
final class NumberTypeInferrer {
    /// Excludes codes such as `007` and `+49`, which would lose their leading zeros or plus sign as numbers.
    private static final Pattern DECIMAL = Pattern.compile("(?!-?0\\d)-?[\\d.,'\\u2019\\h]+");
    private static final Pattern SCIENTIFIC = Pattern.compile("(?i)(?!-?0\\d)-?(\\d+[.,]\\d+e[-+]?|\\d+e[-+])\\d+");

    private static final int PRECISION = 38;
    /// Added to the scale, since later rows may have more fractional digits, which would be rounded.
    private static final int EXTRA_SCALE = 6;
    private static final int MAX_SCALE = 20;
    /// The number of significant digits that every database preserves in a decimal.
    private static final int SAFE_DIGITS = 15;

    private int maxScale;
    private int maxIntegerDigits;
    private boolean hasExponent;
    private boolean exceedsLong;
    private boolean exceedsSafeDigits;
    private boolean exceedsDouble;

    /// Adds the non-empty `text[start, end)` if it is a number, and returns whether it is.
    boolean addNumber(byte[] text, int start, int end, ValueParser parser) {
        if (end - start <= SAFE_DIGITS && addShortNumber(text, start, end, parser.getDecimalSeparator())) {
            return true;
        }
        String rawText = new String(text, start, end - start, UTF_8);
        boolean isDecimal = DECIMAL.matcher(rawText).matches();
        Optional<BigDecimal> number = isDecimal || SCIENTIFIC.matcher(rawText).matches()
                ? parser.parseDecimal(text, start, end)
                : Optional.empty();
        number.ifPresent(isDecimal ? this::addDecimal : this::addScientific);
        return number.isPresent();
    }

    Type getType() {
        if (maxScale == 0 && !hasExponent) {
            // An integer that exceeds BIGINT is assumed to be an identifier.
            return exceedsLong ? Type.Text.UNLIMITED : Type.Int.ofBits(Long.SIZE);
        }
        int scale = maxScale + EXTRA_SCALE;
        if (!hasExponent && !exceedsSafeDigits && scale <= MAX_SCALE && maxIntegerDigits + scale <= PRECISION) {
            return new Type.Decimal(PRECISION, scale);
        }
        return exceedsDouble ? Type.Decimal.UNLIMITED : new Type.Real(false);
    }

    /// The fast path, for digits with an optional minus and fraction, and without a leading zero.
    private boolean addShortNumber(byte[] text, int start, int end, char separator) {
        int first = text[start] == '-' ? start + 1 : start;
        int integerEnd = end;
        for (int index = first; index < end; index++) {
            if (text[index] == separator && integerEnd == end) {
                integerEnd = index;
            } else if (text[index] < '0' || text[index] > '9') {
                return false;
            }
        }
        if (integerEnd == first || (text[first] == '0' && integerEnd > first + 1)) {
            return false;
        }
        maxIntegerDigits = Math.max(maxIntegerDigits, integerEnd - first);
        maxScale = Math.max(maxScale, end - integerEnd - 1);
        return true;
    }

    private void addDecimal(BigDecimal number) {
        maxIntegerDigits = Math.max(maxIntegerDigits, number.precision() - number.scale());
        maxScale = Math.max(maxScale, number.scale());
        exceedsLong |= number.scale() == 0 && number.unscaledValue().bitLength() >= Long.SIZE;
        if (number.stripTrailingZeros().precision() > SAFE_DIGITS) {
            exceedsSafeDigits = true;
            // A program that prints doubles writes such numbers as 0.30000000000000004.
            exceedsDouble = exceedsDouble
                    || isOutsideDoubleRange(number)
                    || BigDecimal.valueOf(number.doubleValue()).compareTo(number) != 0;
        } else {
            exceedsDouble |= isOutsideDoubleRange(number);
        }
    }

    private void addScientific(BigDecimal number) {
        hasExponent = true;
        exceedsDouble |= isOutsideDoubleRange(number);
    }

    private static boolean isOutsideDoubleRange(BigDecimal number) {
        double value = number.doubleValue();
        return Double.isInfinite(value) || (value == 0 && number.signum() != 0);
    }
}
