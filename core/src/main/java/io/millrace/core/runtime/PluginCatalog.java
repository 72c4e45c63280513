package io.millrace.core.runtime;

import io.millrace.api.Factory;
import io.millrace.api.function.FunctionDeclaration;
import java.util.List;

/// The factories of the available sources, formats, sinks and outlets, and the plugins' functions.
public interface PluginCatalog {
    List<Factory<?>> listFactories();

    /// Returns the functions that plugins provide, sorted by name.
    List<FunctionDeclaration> listFunctions();

    /// Returns the factory named `rawName`, or throws [io.millrace.api.InvalidJobException] with the nearest name.
    <T> Factory<T> find(Class<T> kind, String rawName);

    /// Returns the names of the factories that create a `kind`, such as `Format.class`.
    default List<String> listNames(Class<?> kind) {
        return listFactories().stream()
                .filter(factory -> factory.kind() == kind)
                .map(Factory::name)
                .toList();
    }
}
