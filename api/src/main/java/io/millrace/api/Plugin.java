package io.millrace.api;

import io.millrace.api.function.SqlFunction;
import java.util.List;

/// The entry point of a plugin jar, loaded by [java.util.ServiceLoader]. An implementation is stateless, and has a
/// public no-argument constructor.
public interface Plugin {
    /// Returns the factories of the sources, formats and targets that this plugin provides.
    List<Factory<?>> factories();

    /// Returns the functions that this plugin adds to expressions.
    default List<SqlFunction> listFunctions() {
        return List.of();
    }
}
