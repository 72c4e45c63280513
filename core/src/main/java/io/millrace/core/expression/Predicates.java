package io.millrace.core.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Comparisons and logical operators, with SQL's three-valued logic.
final class Predicates {
    private static final Long TRUE = 1L;
    private static final Long FALSE = 0L;

    private Predicates() {}

    static Long of(boolean value) {
        return value ? TRUE : FALSE;
    }

    static boolean isTrue(@Nullable Object value) {
        return TRUE.equals(value);
    }

    static CompiledExpression compileNot(CompiledExpression condition) {
        return condition.map(ExpressionType.BOOLEAN, value -> of(!isTrue(value)));
    }

    /// Compiles `OR` or `AND`, with short-circuit evaluation.
    static CompiledExpression compileConnective(List<CompiledExpression> conditions, boolean isOr) {
        return CompiledExpression.of(ExpressionType.BOOLEAN, conditions, () -> {
            Long result = of(!isOr);
            for (CompiledExpression condition : conditions) {
                Object value = condition.evaluate();
                if (value == null) {
                    result = null;
                } else if (isTrue(value) == isOr) {
                    return value;
                }
            }
            return result;
        });
    }

    /// Compares two operands of the same type.
    static CompiledExpression compileComparison(CompiledExpression left, CompiledExpression right, IntPredicate order) {
        return left.combine(
                right,
                ExpressionType.BOOLEAN,
                (a, b) -> of(order.test(left.type().compare(a, b))));
    }

    static CompiledExpression compileNullSafeEquals(CompiledExpression left, CompiledExpression right) {
        return CompiledExpression.of(ExpressionType.BOOLEAN, List.of(left, right), () -> {
            Object a = left.evaluate();
            Object b = right.evaluate();
            if (a == null || b == null) {
                return of(a == null && b == null);
            }
            return of(left.type().compare(a, b) == 0);
        });
    }

    static CompiledExpression compileIsNull(CompiledExpression operand) {
        return CompiledExpression.of(ExpressionType.BOOLEAN, List.of(operand), () -> of(operand.evaluate() == null));
    }

    /// Evaluates `value` once, because two evaluations would double the cost at each nesting level.
    static CompiledExpression compileBetween(
            CompiledExpression value, CompiledExpression low, CompiledExpression high) {
        return CompiledExpression.of(ExpressionType.BOOLEAN, List.of(value, low, high), () -> {
            Object actual = value.evaluate();
            if (actual == null) {
                return null;
            }
            Object lowValue = low.evaluate();
            if (lowValue != null && value.type().compare(actual, lowValue) < 0) {
                return FALSE;
            }
            Object highValue = high.evaluate();
            if (highValue != null && value.type().compare(actual, highValue) > 0) {
                return FALSE;
            }
            return lowValue == null || highValue == null ? null : TRUE;
        });
    }

    /// Tests whether the first operand equals any other. Constants are looked up in a set, since there can be
    /// thousands.
    static CompiledExpression compileIn(List<CompiledExpression> operands) {
        CompiledExpression value = operands.getFirst();
        var constants = new TreeSet<Object>(value.type()::compare);
        var nonConstants = new ArrayList<CompiledExpression>();
        for (CompiledExpression item : operands.subList(1, operands.size())) {
            Object constant = item.isConstant() ? item.evaluate() : null;
            if (constant == null) {
                nonConstants.add(item);
            } else {
                constants.add(constant);
            }
        }
        return CompiledExpression.of(ExpressionType.BOOLEAN, operands, () -> {
            Object actual = value.evaluate();
            if (actual == null) {
                return null;
            }
            if (constants.contains(actual)) {
                return TRUE;
            }
            Long result = FALSE;
            for (CompiledExpression other : nonConstants) {
                Object item = other.evaluate();
                if (item == null) {
                    result = null;
                } else if (value.type().compare(actual, item) == 0) {
                    return TRUE;
                }
            }
            return result;
        });
    }

    /// Selects the result for the first condition that is true, or the last result if none is.
    static CompiledExpression compileCase(List<CompiledExpression> conditions, List<CompiledExpression> results) {
        return CompiledExpression.of(
                results.getLast().type(),
                Stream.concat(conditions.stream(), results.stream()).toList(),
                () -> {
                    int index = 0;
                    while (index < conditions.size()
                            && !isTrue(conditions.get(index).evaluate())) {
                        index++;
                    }
                    return results.get(index).evaluate();
                });
    }
}
