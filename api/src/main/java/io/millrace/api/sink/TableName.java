package io.millrace.api.sink;

import org.jspecify.annotations.Nullable;

/// The name of a table.
///
/// @param schema the schema or database, or `null` for the connection's default
public record TableName(@Nullable String schema, String name) {
    /// Returns the name of a table in the connection's default schema.
    public static TableName of(String name) {
        return new TableName(null, name);
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
