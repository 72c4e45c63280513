package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.toolkit.Identifiers;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Compiles syntax trees against symbols whose types are known. Not thread-safe.
final class SyntaxTreeCompiler {
    /// Folded constants stay in memory, and a few nested calls can produce a large one.
    private static final int MAX_CONSTANT_BYTES = 16 << 20;

    private final TypeCoercion coercion;
    private final Map<String, CompiledExpression> symbols;
    private final @Nullable String deferredErrorSuffix;
    private long constantBytes;

    /// @param symbols a view, which the caller may extend
    /// @param deferredErrorSuffix if it is not `null`, a type error is thrown only when its subexpression is
    ///     evaluated, with this sentence appended
    SyntaxTreeCompiler(
            TypeCoercion coercion, Map<String, CompiledExpression> symbols, @Nullable String deferredErrorSuffix) {
        this.coercion = coercion;
        this.symbols = symbols;
        this.deferredErrorSuffix = deferredErrorSuffix;
    }

    CompiledExpression compileCondition(Expression expression) {
        return compileOrDefer(() -> coercion.coerce(ExpressionType.BOOLEAN, compile(expression)));
    }

    CompiledExpression compile(Expression expression) {
        CompiledExpression operand = compileOrDefer(() -> compileNode(expression));
        if (operand.isConstant() && operand.evaluate() instanceof byte[] text) {
            constantBytes += text.length;
        }
        if (constantBytes > MAX_CONSTANT_BYTES) {
            throw new InvalidJobException("the job's string constants exceed %d MiB in total. Shorten them."
                    .formatted(MAX_CONSTANT_BYTES >> 20));
        }
        return operand;
    }

    private CompiledExpression compileOrDefer(Supplier<CompiledExpression> compiler) {
        if (deferredErrorSuffix == null) {
            return compiler.get();
        }
        try {
            return compiler.get();
        } catch (InvalidJobException e) {
            return createFailure(e.getReason());
        } catch (InvalidValueException e) {
            return createFailure(e.getReason());
        }
    }

    private CompiledExpression createFailure(String reason) {
        return new CompiledExpression(ExpressionType.NULL, false, () -> {
            throw new InvalidValueException(reason + " " + deferredErrorSuffix);
        });
    }

    private CompiledExpression compileNode(Expression expression) {
        return switch (expression) {
            case Expression.NullLiteral _ -> CompiledExpression.ofConstant(ExpressionType.NULL, null);
            case Expression.StringLiteral(String text) ->
                CompiledExpression.ofConstant(ExpressionType.TEXT, text.getBytes(UTF_8));
            case Expression.NumericLiteral(BigDecimal number) ->
                number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE
                        ? CompiledExpression.ofConstant(ExpressionType.INTEGER, number.longValue())
                        : CompiledExpression.ofConstant(ExpressionType.DECIMAL, number);
            case Expression.ColumnReference(String name) -> resolveName(name);
            case Expression.FunctionCall(String name, List<Expression> arguments) ->
                FunctionCompiler.compileCall(
                        coercion.getContext().getFunctions().getFunction(name), compile(arguments), coercion);
            case Expression.OperatorCall(Operator operator, List<Expression> arguments) -> {
                List<CompiledExpression> operands = compile(arguments);
                if (operator != Operator.CAST && operands.stream().allMatch(CompiledExpression::isConstant)) {
                    arguments.forEach(this::rejectQuotedName);
                }
                yield OperatorCompiler.compileOperator(operator, operands, coercion);
            }
        };
    }

    List<CompiledExpression> compile(List<Expression> expressions) {
        return expressions.stream().map(this::compile).toList();
    }

    CompiledExpression resolveName(String name) {
        return requireNonNull(symbols.get(getDeclaredName(name)));
    }

    /// Returns the name of the symbol that `name` refers to, which may differ in case.
    String getDeclaredName(String name) {
        return Identifiers.resolveName(name, symbols.keySet(), "column", "the fields and columns of the job");
    }

    /// PostgreSQL users write `"status" = 'paid'`, which in MySQL's syntax compares two strings and filters every row.
    private void rejectQuotedName(Expression argument) {
        if (argument instanceof Expression.StringLiteral(String text)
                && Identifiers.findMatch(text, symbols.keySet()).isPresent()) {
            throw new InvalidJobException(
                    "%s is in quotes, so it is a string and not a column. Write the column name without quotes or in backticks."
                            .formatted(Wording.quote(text)));
        }
    }
}
