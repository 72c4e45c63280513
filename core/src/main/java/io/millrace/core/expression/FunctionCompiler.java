package io.millrace.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.function.FunctionDeclaration;
import io.millrace.api.function.ParameterType;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.core.internal.convert.InvalidValueException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Compiles function calls.
final class FunctionCompiler {
    /// The size limit of a format, a path or a pattern, each byte of which may become an object.
    private static final int MAX_PARSED_BYTES = 5000;

    private FunctionCompiler() {}

    static CompiledExpression compileCall(
            FunctionDeclaration function, List<CompiledExpression> arguments, TypeCoercion coercion) {
        if (!function.acceptsArgumentCount(arguments.size())) {
            throw new InvalidJobException("%s does not accept %s. Usage: %s."
                    .formatted(
                            function.getNames().getFirst(),
                            Wording.formatCount(arguments.size(), "argument"),
                            function.getUsage()));
        }
        return function instanceof SpecialForm form
                ? form.compiler().compile(arguments, coercion)
                : compileBodyCall((SqlFunction) function, arguments, coercion);
    }

    /// Converts `argument` to `type`.
    static CompiledExpression bindArgument(ParameterType type, CompiledExpression argument, TypeCoercion coercion) {
        return switch (type) {
            case ValueType valueType -> coercion.coerce(ExpressionType.of(valueType), argument);
            case ParameterType.Parsed parsed ->
                coercion.coerce(ExpressionType.TEXT, argument)
                        .map(ExpressionType.TEXT, text -> parseArgument(parsed, (byte[]) text));
            default -> ((ArgumentBinder) type).bind(argument, coercion);
        };
    }

    private static CompiledExpression compileBodyCall(
            SqlFunction function, List<CompiledExpression> operands, TypeCoercion coercion) {
        List<ParameterType> types = function.parameterTypes();
        List<CompiledExpression> bound = IntStream.range(0, operands.size())
                .mapToObj(i -> bindArgument(types.get(Math.min(i, types.size() - 1)), operands.get(i), coercion))
                .toList();
        var arguments = new EvaluatedArguments(function, bound, coercion.getContext());
        ExpressionType resultType = ExpressionType.of(function.resultType());
        Supplier<@Nullable Object> evaluator = () -> arguments.evaluateAll() ? arguments : null;
        CompiledExpression evaluatedArguments = function.isDeterministic()
                ? CompiledExpression.of(resultType, bound, evaluator)
                : new CompiledExpression(resultType, false, evaluator);
        SqlFunction.Body body = function.body();
        return coercion.mapOrCoerceToNull(evaluatedArguments, resultType, _ -> {
            Object value = body.apply(arguments);
            arguments.clear();
            return value instanceof String text ? text.getBytes(UTF_8) : value;
        });
    }

    private static Object parseArgument(ParameterType.Parsed type, byte[] bytes) {
        if (bytes.length > MAX_PARSED_BYTES) {
            throw new InvalidValueException("%s has more than %s. Shorten it."
                    .formatted(Wording.quote(bytes, 0, bytes.length), Wording.formatCount(MAX_PARSED_BYTES, "byte")));
        }
        String text = new String(bytes, UTF_8);
        try {
            return type.parser().apply(text);
        } catch (IllegalArgumentException e) {
            throw new InvalidValueException("%s is invalid: %s.".formatted(Wording.quote(text), e.getMessage()));
        }
    }
}
