package io.millrace.core.expression;

import io.millrace.api.function.FunctionDeclaration;
import java.util.List;

/// A built-in function that a [SqlFunction] cannot express, because it evaluates its arguments lazily, or its types
/// depend on theirs.
record SpecialForm(String signature, String help, Compiler compiler) implements FunctionDeclaration {
    interface Compiler {
        CompiledExpression compile(List<CompiledExpression> arguments, TypeCoercion coercion);
    }
}
