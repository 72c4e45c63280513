package io.millrace.api.sink;

import io.millrace.api.data.Type;

/// A column of a table.
///
/// @param typeName the name of the type in the target's SQL dialect
/// @param nullable whether the column accepts NULL
/// @param invisible whether the column is loaded only by a job that lists it
public record Column(String name, Type type, String typeName, boolean nullable, Fill fill, boolean invisible) {
    public Column(String name, Type type, String typeName, boolean nullable, Fill fill) {
        this(name, type, typeName, nullable, fill, false);
    }

    /// The value that the target assigns to a column that a job does not load.
    public enum Fill {
        /// NULL, which is an error if the column is not nullable.
        NULL,
        /// The column's default.
        DEFAULT,
        /// The next number of a sequence.
        IDENTITY,
        /// A value computed from other columns. No job can load it.
        GENERATED
    }
}
