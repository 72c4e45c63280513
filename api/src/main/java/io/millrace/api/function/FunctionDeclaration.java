package io.millrace.api.function;

import java.util.List;
import java.util.Locale;

/// The names, the call syntax and the description of a function. A plugin provides a [SqlFunction].
public interface FunctionDeclaration {
    /// Returns the function's names, separated by `|`, then its parameters, as in `substr|mid(text, start[, count])`.
    /// Parameters after `[` are optional, and a final `...` means that the last one may be repeated.
    String signature();

    /// Returns the description of the result.
    String help();

    /// Returns the function's name followed by its aliases, in lowercase.
    default List<String> getNames() {
        String names = signature().substring(0, signature().indexOf('('));
        return List.of(names.toLowerCase(Locale.ROOT).split("\\|", -1));
    }

    /// Returns the call syntax, such as `substr(text, start[, count])`.
    default String getUsage() {
        return getNames().getFirst() + signature().substring(signature().indexOf('('));
    }

    /// Returns whether the signature allows a call with `argumentCount` arguments.
    default boolean acceptsArgumentCount(int argumentCount) {
        return argumentCount >= Signatures.countRequiredParameters(signature())
                && (signature().contains("...") || argumentCount <= Signatures.countParameters(signature()));
    }
}
