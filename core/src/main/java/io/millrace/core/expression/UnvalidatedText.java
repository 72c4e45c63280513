package io.millrace.core.expression;

import io.millrace.core.internal.convert.ValueConverter;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Evaluates to bytes from a message and validates them as UTF-8, unless they are used [as bytes][#skipValidation].
record UnvalidatedText(Supplier<@Nullable Object> bytes) implements Supplier<@Nullable Object> {
    static CompiledExpression createOperand(Supplier<@Nullable Object> bytes) {
        return new CompiledExpression(ExpressionType.TEXT, false, new UnvalidatedText(bytes));
    }

    static boolean isEvaluatorOf(CompiledExpression operand) {
        return operand.evaluator() instanceof UnvalidatedText;
    }

    /// Returns an expression with the same values as `operand`, which may be any bytes.
    static CompiledExpression skipValidation(CompiledExpression operand) {
        return operand.evaluator() instanceof UnvalidatedText text
                ? new CompiledExpression(ExpressionType.TEXT, false, text.bytes())
                : operand;
    }

    @Override
    public @Nullable Object get() {
        return bytes.get() instanceof byte[] text
                ? ValueConverter.validateText(text, 0, text.length, Integer.MAX_VALUE)
                : null;
    }
}
