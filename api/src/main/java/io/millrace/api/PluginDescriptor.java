package io.millrace.api;

/// Specifies a source or a format in the Java API. A plugin may provide an immutable implementation with a typed method
/// for each common option.
///
/// @param <T> `Source` or `Format`
public interface PluginDescriptor<T> {
    /// Returns the factory's [name][Factory#name].
    String type();

    /// Returns the option values.
    Settings settings();
}
