package io.millrace.core.expression;

import io.millrace.api.function.ParameterType;

/// A parameter type of a built-in function, whose conversion depends on the type of the argument.
interface ArgumentBinder extends ParameterType {

    /// Binds any value as the bytes of its text, which need not be valid UTF-8.
    ArgumentBinder BYTES = (argument, coercion) -> argument.type() == ExpressionType.BINARY
            ? argument.withType(ExpressionType.TEXT)
            : coercion.coerce(ExpressionType.TEXT, UnvalidatedText.skipValidation(argument));

    CompiledExpression bind(CompiledExpression argument, TypeCoercion coercion);
}
