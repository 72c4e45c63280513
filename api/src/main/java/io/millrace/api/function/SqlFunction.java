package io.millrace.api.function;

import io.millrace.api.Wording;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A function that `COLUMNS`, `WHERE` and every other expression can call. The argument checks, the conversions, NULL
/// handling and the documentation derive from this declaration.
///
/// ```java
/// SqlFunction.declare("abs(number)", "The absolute value.")
///         .withParameters(ValueType.DECIMAL)
///         .returning(ValueType.DECIMAL, arguments -> arguments.getDecimal(0).abs())
/// ```
///
/// @param parameterTypes the type of each parameter; the last one also applies to all later parameters
/// @param acceptsNulls whether `body` is called if an argument is NULL; otherwise the result is NULL
/// @param isDeterministic whether a call with constant arguments may be evaluated in advance
public record SqlFunction(
        String signature,
        String help,
        List<ParameterType> parameterTypes,
        boolean acceptsNulls,
        boolean isDeterministic,
        ValueType resultType,
        Body body)
        implements FunctionDeclaration {
    /// Validates the declaration.
    ///
    /// @throws IllegalArgumentException if `signature` is malformed, or does not match `parameterTypes`
    public SqlFunction {
        Signatures.checkSyntax(signature);
        parameterTypes = List.copyOf(parameterTypes);
        long parameterCount = Signatures.countParameters(signature);
        if (parameterTypes.size() > parameterCount || (parameterTypes.isEmpty() && parameterCount > 0)) {
            throw new IllegalArgumentException(
                    "The function %s has %s, but %s. Pass the type of each parameter to withParameters."
                            .formatted(
                                    signature,
                                    Wording.formatCount(parameterCount, "parameter"),
                                    Wording.formatCount(parameterTypes.size(), "parameter type")));
        }
    }

    /// The implementation of a function. All workers call it concurrently, and may call it again for the same row.
    @FunctionalInterface
    public interface Body {
        /// Returns a value of the result type's Java class, or `null` for NULL.
        ///
        /// @throws IllegalArgumentException if the row is invalid
        /// @throws io.millrace.api.OutageException if the batch must be retried
        @Nullable
        Object apply(FunctionArguments arguments);
    }

    /// Starts the declaration of a function that is deterministic, and returns NULL if any argument is NULL.
    ///
    /// @param signature see [FunctionDeclaration#signature]
    public static Builder declare(String signature, String help) {
        return new Builder(signature, help);
    }

    /// Builds a [SqlFunction].
    public static final class Builder {
        private final String signature;
        private final String help;
        private List<ParameterType> parameterTypes = List.of();
        private boolean acceptsNulls;
        private boolean isDeterministic = true;

        private Builder(String signature, String help) {
            this.signature = signature;
            this.help = help;
        }

        /// Sets the type of each parameter. The last one also applies to all later parameters.
        public Builder withParameters(ParameterType... types) {
            parameterTypes = List.of(types);
            return this;
        }

        /// Makes a call with a NULL argument reach the body, which must test [FunctionArguments#isNull].
        public Builder acceptingNulls() {
            acceptsNulls = true;
            return this;
        }

        /// Makes a call be evaluated for each row, even if its arguments are constant.
        public Builder nondeterministic() {
            isDeterministic = false;
            return this;
        }

        /// Completes the declaration.
        public SqlFunction returning(ValueType resultType, Body body) {
            return new SqlFunction(signature, help, parameterTypes, acceptsNulls, isDeterministic, resultType, body);
        }
    }
}
