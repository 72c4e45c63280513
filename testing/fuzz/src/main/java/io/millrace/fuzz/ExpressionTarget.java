package io.millrace.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.expression.EvaluationContext;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.ExpressionCompiler;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.sql.Expressions;
import java.util.List;

/// Evaluates an expression on a row that has the columns of [ValueTarget#TYPES], with values from the input.
record ExpressionTarget(ValueFormatOptions options, boolean isNonStrict) implements EvaluationContext {
    static void checkExpression(FuzzInput input) {
        Expression expression = Expressions.parse(new String(input.getData(), UTF_8));
        var context = new ExpressionTarget(
                input.getValueFormatOptions(), input.getValue("strict_mode", "").equals("false"));
        var compiler = new ExpressionCompiler(context);
        List<String> names = List.copyOf(ValueTarget.TYPES.keySet());
        var row = new Chunk(List.copyOf(ValueTarget.TYPES.values()));
        for (int i = 0; i < names.size(); i++) {
            ValueTarget.setValue(
                    row.vector(i),
                    context.options,
                    input.getValue(names.get(i), "1").getBytes(UTF_8));
            compiler.defineColumn(names.get(i), row, i);
        }
        compiler.defineComputedValue("result", expression).run();
        var text = new Chunk(List.of(Type.Text.UNLIMITED));
        compiler.compileAssignment("result", text, 0, "text").run();
        assertThat(text.vector(0).isNull(0) ? "" : ValueText.of(text.vector(0), 0))
                .isEqualTo(compiler.compileToString("result").get());
    }

    @Override
    public FunctionRegistry getFunctions() {
        return FunctionRegistry.BUILT_IN;
    }

    @Override
    public ValueFormatOptions getValueFormatOptions() {
        return options;
    }

    @Override
    public boolean tryCoerceToNull() {
        return isNonStrict;
    }

    @Override
    public MessageMetadata getMessageMetadata() {
        return MessageMetadata.NONE;
    }
}
