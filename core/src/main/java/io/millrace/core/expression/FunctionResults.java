package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.millrace.api.function.ValueType;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.toolkit.Internal;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Optional;

/// Validates the result of a plugin's function, and converts it to the representation of its [ExpressionType].
/// Built-in functions return that representation directly.
@Internal
public final class FunctionResults {
    private FunctionResults() {}

    /// Converts `result`, or returns an empty `Optional` if its class does not match `type`.
    ///
    /// @throws InvalidValueException if `result` is outside the range of `type`
    public static Optional<Object> convertResult(ValueType type, Object result) {
        return Optional.ofNullable(
                switch (type) {
                    case TEXT -> result instanceof String text ? encodeText(text) : null;
                    // The function may reuse its array.
                    case BINARY ->
                        result instanceof byte[] bytes ? checkLength(bytes).clone() : null;
                    case BOOLEAN -> result instanceof Boolean flag ? Predicates.of(flag) : null;
                    case INTEGER -> isInteger(result) ? Long.valueOf(((Number) result).longValue()) : null;
                    case DECIMAL -> result instanceof BigDecimal number ? checkDigits(number) : null;
                    case REAL -> result instanceof Double ? result : null;
                    case DATE -> result instanceof LocalDate date ? toMicros(date.atStartOfDay()) : null;
                    case DATETIME -> result instanceof LocalDateTime time ? toMicros(time) : null;
                    case INSTANT -> result instanceof Instant time ? toMicros(time) : null;
                    case TIME -> result instanceof LocalTime time ? toMicros(time.atDate(LocalDate.EPOCH)) : null;
                });
    }

    private static boolean isInteger(Object value) {
        return value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte;
    }

    /// `String.getBytes` would replace an unpaired surrogate with a question mark.
    private static byte[] encodeText(String text) {
        try {
            var _ = Utf8.encodedLength(text);
        } catch (IllegalArgumentException _) {
            throw new InvalidValueException("The result has an unpaired surrogate, which is not valid Unicode.");
        }
        return checkLength(text.getBytes(UTF_8));
    }

    private static byte[] checkLength(byte[] bytes) {
        StringFunctions.checkLength(bytes.length);
        return bytes;
    }

    private static BigDecimal checkDigits(BigDecimal number) {
        if (ArithmeticOperators.exceedsMaxDigits(number)) {
            throw new InvalidValueException(
                    "The result has more than %d digits.".formatted(ArithmeticOperators.MAX_DIGITS));
        }
        return number;
    }

    private static Long toMicros(LocalDateTime time) {
        return DateTimeArithmetic.checkRange(() -> DateTimeArithmetic.toEpochMicros(time));
    }

    private static Long toMicros(Instant time) {
        return DateTimeArithmetic.checkRange(
                () -> DateTimeArithmetic.toEpochMicros(LocalDateTime.ofInstant(time, ZoneOffset.UTC)));
    }
}
