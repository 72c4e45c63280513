package io.millrace.api;

/// Resolves the references, such as `${file:PATH}`, in one plugin's settings. Thread-safe.
@FunctionalInterface
public interface References {
    /// Returns the settings with each reference resolved again. Call it at each login, so that a rotated password takes
    /// effect.
    ///
    /// @throws InvalidJobException if a reference cannot be resolved
    Settings resolveSettings();

    /// Returns a third-party `message` with each resolved value replaced by its reference.
    default String redactValues(String message) {
        return message;
    }
}
