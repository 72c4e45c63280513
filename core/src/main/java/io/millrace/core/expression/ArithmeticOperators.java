package io.millrace.core.expression;

import io.millrace.api.InvalidJobException;
import io.millrace.core.internal.convert.InvalidValueException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Arithmetic that is exact unless an operand is floating-point. Division by zero returns NULL.
final class ArithmeticOperators {
    /// The precision that a non-terminating quotient has in addition to that of its dividend.
    private static final int QUOTIENT_DIGITS = 38;
    /// Each multiplication can double the number of digits, so a chain of them could exhaust the heap.
    static final int MAX_DIGITS = 10_000;

    private ArithmeticOperators() {}

    static CompiledExpression compileOperator(
            Operator operator, CompiledExpression first, CompiledExpression second, TypeCoercion coercion) {
        ExpressionType type = TypeCoercion.findComparisonType(
                List.of(first, second, CompiledExpression.ofConstant(ExpressionType.INTEGER, 0L)));
        if (type.isTemporal()) {
            throw new InvalidJobException(
                    "the operator %s cannot be applied to %s. Use INTERVAL, as in d + INTERVAL 1 DAY, or datediff."
                            .formatted(operator.getSymbol(), type.getDescription()));
        }
        if (type == ExpressionType.INTEGER && operator == Operator.DIVIDE) {
            type = ExpressionType.DECIMAL;
        }
        CompiledExpression left = coercion.coerce(type, first);
        CompiledExpression right = coercion.coerce(type, second);
        return switch (type) {
            case INTEGER -> left.combine(right, type, (a, b) -> evaluateInteger(operator, (Long) a, (Long) b));
            case REAL -> left.combine(right, type, (a, b) -> evaluateReal(operator, (Double) a, (Double) b));
            default -> left.combine(right, type, (a, b) -> evaluateDecimal(operator, (BigDecimal) a, (BigDecimal) b));
        };
    }

    private static @Nullable Long evaluateInteger(Operator operator, long a, long b) {
        try {
            return switch (operator) {
                case ADD -> Math.addExact(a, b);
                case SUBTRACT -> Math.subtractExact(a, b);
                case MULTIPLY -> Math.multiplyExact(a, b);
                case QUOTIENT -> b == 0 ? null : Math.divideExact(a, b);
                default -> b == 0 ? null : a % b;
            };
        } catch (ArithmeticException _) {
            throw new InvalidValueException("%d %s %d does not fit in 64 bits.".formatted(a, operator.getSymbol(), b));
        }
    }

    private static @Nullable Double evaluateReal(Operator operator, double a, double b) {
        Double result = switch (operator) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> b == 0 ? null : a / b;
            case QUOTIENT -> b == 0 ? null : a / b - a / b % 1;
            default -> b == 0 ? null : a % b;
        };
        if (result != null && !Double.isFinite(result) && Double.isFinite(a) && Double.isFinite(b)) {
            throw new InvalidValueException(
                    "%s %s %s is too large for a double.".formatted(a, operator.getSymbol(), b));
        }
        return result;
    }

    private static @Nullable BigDecimal evaluateDecimal(Operator operator, BigDecimal a, BigDecimal b) {
        BigDecimal result = switch (operator) {
            case ADD -> a.add(b);
            case SUBTRACT -> a.subtract(b);
            case MULTIPLY -> a.multiply(b);
            case DIVIDE -> b.signum() == 0 ? null : divideDecimal(a, b);
            case QUOTIENT -> b.signum() == 0 ? null : a.divide(b, 0, RoundingMode.DOWN);
            default -> b.signum() == 0 ? null : computeRemainder(a, b);
        };
        if (result != null && exceedsMaxDigits(result)) {
            throw new InvalidValueException(
                    "The result of %s has more than %d digits.".formatted(operator.getSymbol(), MAX_DIGITS));
        }
        return result;
    }

    static boolean exceedsMaxDigits(BigDecimal number) {
        return Math.max(number.precision(), Math.abs((long) number.scale())) > MAX_DIGITS;
    }

    private static BigDecimal divideDecimal(BigDecimal a, BigDecimal b) {
        // Most divisions convert a unit, as in ms / 1000, which only moves the decimal point.
        int magnitude = b.precision() - b.scale() - 1;
        return b.compareTo(BigDecimal.ONE.scaleByPowerOfTen(magnitude)) == 0
                ? a.movePointLeft(magnitude)
                : a.divide(b, new MathContext(a.precision() + QUOTIENT_DIGITS));
    }

    private static BigDecimal computeRemainder(BigDecimal a, BigDecimal b) {
        return a.subtract(a.divide(b, 0, RoundingMode.DOWN).multiply(b));
    }
}
