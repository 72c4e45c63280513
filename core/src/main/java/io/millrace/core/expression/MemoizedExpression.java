package io.millrace.core.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// Caches an expression's value for the current row, so that repeated references do not multiply the cost at each
/// nesting level.
final class MemoizedExpression {
    private final CompiledExpression source;
    private final boolean isUnvalidated;
    private @Nullable Object value;

    MemoizedExpression(CompiledExpression source) {
        this.source = UnvalidatedText.skipValidation(source);
        isUnvalidated = UnvalidatedText.isEvaluatorOf(source);
    }

    /// Evaluates the expression for the current row.
    void refresh() {
        value = source.evaluate();
    }

    /// Returns an expression for the value as of the last [#refresh].
    CompiledExpression getReference() {
        if (isUnvalidated) {
            return UnvalidatedText.createOperand(() -> value);
        }
        return source.isConstant() ? source : new CompiledExpression(source.type(), false, () -> value);
    }

    /// Returns an expression that calls [#refresh] and then evaluates `consumer`, which uses [#getReference].
    CompiledExpression withRefresh(CompiledExpression consumer) {
        return CompiledExpression.of(consumer.type(), List.of(source, consumer), () -> {
            refresh();
            return consumer.evaluate();
        });
    }
}
