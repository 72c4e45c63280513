package io.millrace.api.function;

import java.util.function.Function;

/// The type to which an argument is converted before the call. A plugin uses a [ValueType] or [#parsedWith], and does
/// not implement this interface.
public interface ParameterType {
    /// Returns the type of a string of at most 5,000 bytes, such as a pattern, that `parser` converts to an object
    /// for [FunctionArguments#get]. A constant is parsed in advance, so that `CREATE` reports its error.
    ///
    /// @param parser throws an [IllegalArgumentException] that states the expected syntax
    static ParameterType parsedWith(Function<String, Object> parser) {
        return new Parsed(parser);
    }

    /// The result of [#parsedWith].
    record Parsed(Function<String, Object> parser) implements ParameterType {}
}
