package io.millrace.core.expression;

import io.millrace.api.InvalidJobException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;

/// Compiles operator calls.
final class OperatorCompiler {
    private OperatorCompiler() {}

    static CompiledExpression compileOperator(
            Operator operator, List<CompiledExpression> operands, TypeCoercion coercion) {
        return switch (operator) {
            case OR, AND ->
                Predicates.compileConnective(
                        coercion.coerceAll(ExpressionType.BOOLEAN, operands), operator == Operator.OR);
            case NOT -> Predicates.compileNot(coercion.coerce(ExpressionType.BOOLEAN, operands.getFirst()));
            case IS_NULL -> Predicates.compileIsNull(operands.getFirst());
            case EQUAL -> compileComparison(coercion.coerceForComparison(operands), order -> order == 0);
            case NOT_EQUAL -> compileComparison(coercion.coerceForComparison(operands), order -> order != 0);
            case LESS -> compileComparison(coercion.coerceForComparison(operands), order -> order < 0);
            case AT_MOST -> compileComparison(coercion.coerceForComparison(operands), order -> order <= 0);
            case GREATER -> compileComparison(coercion.coerceForComparison(operands), order -> order > 0);
            case AT_LEAST -> compileComparison(coercion.coerceForComparison(operands), order -> order >= 0);
            case BETWEEN -> {
                List<CompiledExpression> coerced = coercion.coerceForComparison(operands);
                yield Predicates.compileBetween(coerced.getFirst(), coerced.get(1), coerced.getLast());
            }
            case SAME -> {
                List<CompiledExpression> coerced = coercion.coerceForComparison(operands);
                yield Predicates.compileNullSafeEquals(coerced.getFirst(), coerced.getLast());
            }
            case IN -> Predicates.compileIn(coercion.coerceForComparison(operands));
            case LIKE -> compileLike(coercion.coerceAll(ExpressionType.TEXT, operands));
            case NEGATE ->
                ArithmeticOperators.compileOperator(
                        Operator.SUBTRACT,
                        CompiledExpression.ofConstant(ExpressionType.INTEGER, 0L),
                        operands.getFirst(),
                        coercion);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, QUOTIENT, REMAINDER ->
                ArithmeticOperators.compileOperator(operator, operands.getFirst(), operands.getLast(), coercion);
            case CASE -> compileCase(operands, test -> coercion.coerce(ExpressionType.BOOLEAN, test), coercion);
            case SWITCH -> {
                var value = new MemoizedExpression(operands.getFirst());
                yield value.withRefresh(compileCase(
                        operands.subList(1, operands.size()),
                        other -> compileOperator(Operator.EQUAL, List.of(value.getReference(), other), coercion),
                        coercion));
            }
            case CAST ->
                CastCompiler.compileCast(
                        operands.getFirst(),
                        operands.getLast().findStringConstant().orElse(""),
                        coercion);
        };
    }

    /// @param operands pairs of a `WHEN` operand and a result, then the `ELSE` result
    private static CompiledExpression compileCase(
            List<CompiledExpression> operands, UnaryOperator<CompiledExpression> toCondition, TypeCoercion coercion) {
        var conditions = new ArrayList<CompiledExpression>();
        var results = new ArrayList<CompiledExpression>();
        for (int i = 0; i + 1 < operands.size(); i += 2) {
            conditions.add(toCondition.apply(operands.get(i)));
            results.add(operands.get(i + 1));
        }
        results.add(operands.getLast());
        return Predicates.compileCase(conditions, coercion.coerceBranches(results));
    }

    private static CompiledExpression compileComparison(List<CompiledExpression> coerced, IntPredicate order) {
        return Predicates.compileComparison(coerced.getFirst(), coerced.getLast(), order);
    }

    private static CompiledExpression compileLike(List<CompiledExpression> strings) {
        int escape = strings.size() == 2 ? '\\' : getEscapeCharacter(strings.getLast());
        CompiledExpression pattern =
                strings.get(1).map(ExpressionType.TEXT, text -> new LikePattern((byte[]) text, escape));
        return strings.getFirst()
                .combine(
                        pattern,
                        ExpressionType.BOOLEAN,
                        (text, like) -> Predicates.of(((LikePattern) like).matches((byte[]) text)));
    }

    private static int getEscapeCharacter(CompiledExpression operand) {
        if (operand.isConstant() && operand.evaluate() instanceof byte[] bytes && bytes.length <= 1) {
            return bytes.length == 0 ? -1 : bytes[0];
        }
        throw new InvalidJobException("the ESCAPE of LIKE must be one ASCII character in quotes.");
    }
}
