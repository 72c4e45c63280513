package io.millrace.api.sink;

import io.millrace.api.data.Type;

/// A column to create. A target that has no exact type for it uses one that holds all its values.
///
/// @param type the type of the values or, if `isArray`, of their elements
/// @param isDeclared whether a schema declares the type, which is otherwise inferred from one value
public record ColumnDefinition(String name, Type type, Subtype subtype, boolean isArray, boolean isDeclared) {
    /// What a value is, if its [Type] is only text.
    public enum Subtype {
        /// The type describes the value.
        NONE,
        /// A UUID.
        UUID,
        /// A duration, in a syntax that PostgreSQL's `interval` accepts.
        INTERVAL
    }

    /// Returns a column whose `type` is inferred from a value.
    public static ColumnDefinition of(String name, Type type) {
        return new ColumnDefinition(name, type, Subtype.NONE, false, false);
    }

    /// Returns a copy named `newName`.
    public ColumnDefinition withName(String newName) {
        return new ColumnDefinition(newName, type, subtype, isArray, isDeclared);
    }

    /// Returns the type of a column that holds the values in a target without arrays and subtypes.
    public Type getPortableType() {
        return isArray
                ? new Type.Json()
                : subtype != Subtype.NONE || type instanceof Type.Other ? Type.Text.UNLIMITED : type;
    }
}
