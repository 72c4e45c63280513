package io.millrace.core.expression;

import io.millrace.api.function.FunctionDeclaration;
import java.util.List;

/// Functions that return one of their arguments, and evaluate only the arguments that they need.
final class ConditionalFunctions {
    static final List<FunctionDeclaration> ALL = List.of(
            new SpecialForm(
                    "if(condition, a, b)",
                    "`a` if `condition` is true, otherwise `b`.",
                    (arguments, coercion) -> OperatorCompiler.compileOperator(Operator.CASE, arguments, coercion)),
            new SpecialForm("ifnull|nvl(a, b)", "`a`, or `b` if `a` is NULL.", ConditionalFunctions::compileCoalesce),
            new SpecialForm(
                    "isnull(value)",
                    "`value IS NULL`.",
                    (arguments, _) -> Predicates.compileIsNull(arguments.getFirst())),
            new SpecialForm(
                    "coalesce(value, ...)",
                    "The first argument that is not NULL.",
                    ConditionalFunctions::compileCoalesce),
            new SpecialForm("nullif(a, b)", "`a`, or NULL if it equals `b`.", ConditionalFunctions::compileNullIf),
            new SpecialForm(
                    "greatest(value, ...)",
                    "The largest argument, or NULL if any argument is NULL.",
                    (arguments, coercion) -> compileExtremum(coercion.coerceForComparison(arguments), 1)),
            new SpecialForm(
                    "least(value, ...)",
                    "The smallest argument, or NULL if any argument is NULL.",
                    (arguments, coercion) -> compileExtremum(coercion.coerceForComparison(arguments), -1)));

    private ConditionalFunctions() {}

    private static CompiledExpression compileCoalesce(List<CompiledExpression> arguments, TypeCoercion coercion) {
        List<CompiledExpression> choices = coercion.coerceBranches(arguments);
        return CompiledExpression.of(choices.getFirst().type(), choices, () -> {
            Object value = null;
            for (int i = 0; value == null && i < choices.size(); i++) {
                value = choices.get(i).evaluate();
            }
            return value;
        });
    }

    private static CompiledExpression compileNullIf(List<CompiledExpression> arguments, TypeCoercion coercion) {
        var value = new MemoizedExpression(arguments.getFirst());
        CompiledExpression isEqual = OperatorCompiler.compileOperator(
                Operator.EQUAL, List.of(value.getReference(), arguments.getLast()), coercion);
        return value.withRefresh(Predicates.compileCase(
                List.of(isEqual),
                List.of(CompiledExpression.ofConstant(ExpressionType.NULL, null), value.getReference())));
    }

    private static CompiledExpression compileExtremum(List<CompiledExpression> operands, int direction) {
        ExpressionType type = operands.getFirst().type();
        return CompiledExpression.of(type, operands, () -> {
            Object extremum = null;
            for (CompiledExpression operand : operands) {
                Object value = operand.evaluate();
                if (value == null) {
                    return null;
                }
                extremum = extremum == null || type.compare(value, extremum) * direction > 0 ? value : extremum;
            }
            return extremum;
        });
    }
}
