package io.millrace.spring;

import io.millrace.api.sink.WriteMode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/// The definition of a job under `millrace.jobs`. Expressions have the syntax of statements.
///
/// @param table Name of the table. Without it, the job loads many tables.
/// @param schema Schema of the tables.
/// @param routeBy Expression for the name of each row's table.
/// @param columns Names of a row's fields, in order.
/// @param computedColumns Assignments such as "total = price * count", in the order of evaluation.
/// @param partitions Table partitions that may receive rows.
/// @param mode Handling of a row with a duplicate key.
/// @param precedingFilter Condition on a row's fields.
/// @param where Condition on the values that would be loaded.
/// @param deleteOn Condition for the rows that delete their key.
/// @param properties Job properties, such as max_error_number.
/// @param source Source of the messages.
/// @param format Format of the messages.
/// @param comment Description of the job.
public record JobProperties(
        @DefaultValue("") String table,
        @Nullable String schema,
        @Nullable String routeBy,
        @DefaultValue List<String> columns,
        @DefaultValue List<String> computedColumns,
        @DefaultValue List<String> partitions,
        @DefaultValue("insert") WriteMode mode,
        @Nullable String precedingFilter,
        @Nullable String where,
        @Nullable String deleteOn,
        @DefaultValue Map<String, String> properties,
        @DefaultValue PluginProperties source,
        @DefaultValue PluginProperties format,
        @DefaultValue("") String comment) {
    /// A source or a format.
    ///
    /// @param type Name of the plugin, such as kafka or json. The default format is csv.
    /// @param options Options of the plugin.
    public record PluginProperties(
            @Nullable String type, @DefaultValue Map<String, String> options) {
        /// Omits the values, which may be secrets.
        @Override
        public String toString() {
            return "PluginProperties[type=%s, options=%s]".formatted(type, options.keySet());
        }
    }
}
