package io.millrace.core.internal.plugin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.function.FunctionArguments;
import io.millrace.api.function.ParameterType;
import io.millrace.api.function.SqlFunction;
import io.millrace.api.function.ValueType;
import io.millrace.core.expression.FunctionResults;
import io.millrace.core.internal.convert.InvalidValueException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Calls the code of a plugin's function, validates its results, and names the function in its failures.
record GuardedFunction(SqlFunction function) implements SqlFunction.Body {
    /// The reason is stored with each rejected row, and may quote an argument of any length.
    private static final int MAX_REASON_LENGTH = 500;

    /// Returns the declaration of `function` with its body and its parsers guarded.
    SqlFunction createDeclaration() {
        return new SqlFunction(
                function.signature(),
                function.help(),
                function.parameterTypes().stream().map(this::guardParameter).toList(),
                function.acceptsNulls(),
                function.isDeterministic(),
                function.resultType(),
                this);
    }

    @Override
    public @Nullable Object apply(FunctionArguments arguments) {
        try {
            Object result = callBody(arguments);
            return result == null
                    ? null
                    : FunctionResults.convertResult(function.resultType(), result)
                            .orElseThrow(() -> createResultTypeException(result));
        } catch (InvalidValueException e) {
            throw new InvalidValueException(
                    Wording.joinSentences("the %s failed".formatted(getDescription()), e.getReason()));
        }
    }

    private @Nullable Object callBody(FunctionArguments arguments) {
        try {
            return function.body().apply(arguments);
        } catch (InvalidValueException e) {
            throw e;
        } catch (IllegalArgumentException e) {
            String reason = PluginFailures.redactCredentials(requireNonNullElse(e.getMessage(), e.toString()));
            throw new InvalidValueException(Wording.quoteExcerpt(reason, MAX_REASON_LENGTH, ""));
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            throw translateFailure(e);
        }
    }

    private ParameterType guardParameter(ParameterType type) {
        return switch (type) {
            case ValueType _ -> type;
            case ParameterType.Parsed parsed -> ParameterType.parsedWith(text -> parseArgument(parsed, text));
            default ->
                throw new IllegalArgumentException(
                        "The parameter type %s of %s is neither a ValueType nor a result of ParameterType.parsedWith"
                                .formatted(type.getClass().getName(), getDescription()));
        };
    }

    private Object parseArgument(ParameterType.Parsed type, String text) {
        try {
            return requireNonNull(type.parser().apply(text), "The parser returned null");
        } catch (IllegalArgumentException e) {
            throw e;
        } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
            throw translateFailure(e);
        }
    }

    /// Any other [MillraceException] is wrapped too: an [InvalidJobException] would be attributed to the job's clauses.
    private MillraceException translateFailure(Throwable failure) {
        return failure instanceof OutageException outage
                ? new OutageException(
                        outage.getKind(),
                        Wording.joinSentences("The %s failed".formatted(getDescription()), outage.getReason()),
                        outage)
                : PluginFailures.createException(getDescription(), failure, UnaryOperator.identity());
    }

    private MillraceException createResultTypeException(Object result) {
        return new MillraceException(
                ErrorCode.PLUGIN_ERROR,
                "The plugin for %s returned a %s, but declares the result type %s."
                        .formatted(getDescription(), result.getClass().getTypeName(), function.resultType()));
    }

    private String getDescription() {
        return "function " + Wording.quote(function.getNames().getFirst());
    }
}
