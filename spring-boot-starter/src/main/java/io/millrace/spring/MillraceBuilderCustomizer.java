package io.millrace.spring;

import io.millrace.core.MillraceBuilder;

/// A bean that configures the auto-configured [io.millrace.core.Millrace] before it is opened.
@FunctionalInterface
public interface MillraceBuilderCustomizer {
    /// Changes `builder`, to which the properties and the plugin beans have been applied.
    void customizeBuilder(MillraceBuilder builder);
}
