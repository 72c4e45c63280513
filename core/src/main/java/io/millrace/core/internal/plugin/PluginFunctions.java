package io.millrace.core.internal.plugin;

import io.millrace.api.Wording;
import io.millrace.api.function.SqlFunction;
import io.millrace.core.expression.FunctionRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/// Collects the functions of plugins, and refuses conflicting names. Not thread-safe.
final class PluginFunctions {
    private record Registration(SqlFunction function, String pluginDescription, boolean isExplicit) {}

    private final Map<String, Registration> registrationsByName = new TreeMap<>();
    private final Map<String, String> conflictsByName = new HashMap<>();

    /// Registers `function` under each of its names. Explicit plugins must be registered first.
    ///
    /// @param isExplicit whether the application has added the plugin, which then overrides the class path
    /// @param errorListener receives a message for each name that is refused
    void registerFunction(
            SqlFunction function, String pluginDescription, boolean isExplicit, Consumer<String> errorListener) {
        for (String name : function.getNames()) {
            if (FunctionRegistry.isReserved(name)) {
                errorListener.accept(
                        "The function %s of %s is refused, because it has the name of a built-in function or a keyword. Rename it."
                                .formatted(Wording.quote(name), pluginDescription));
                continue;
            }
            Registration existing =
                    registrationsByName.putIfAbsent(name, new Registration(function, pluginDescription, isExplicit));
            if (existing != null && existing.isExplicit() == isExplicit) {
                // Neither is used, because the order of the class path would decide what a job writes.
                String conflict = "The function %s is refused, because both %s and %s declare it. Remove or rename one."
                        .formatted(Wording.quote(name), existing.pluginDescription(), pluginDescription);
                conflictsByName.put(name, conflict);
                errorListener.accept(conflict);
            }
        }
    }

    /// Returns the functions that can be called, by name or alias.
    Map<String, SqlFunction> getFunctionsByName() {
        var functions = new TreeMap<String, SqlFunction>();
        registrationsByName.forEach((name, registration) -> functions.put(name, registration.function()));
        functions.keySet().removeAll(conflictsByName.keySet());
        return functions;
    }

    FunctionRegistry createRegistry() {
        return new FunctionRegistry(getFunctionsByName(), conflictsByName);
    }
}
