package io.millrace.api.sink;

import io.millrace.api.data.Type;

/// An optional capability of a [Sink]: changing a table's columns for `schema_evolution`. Thread-safe.
///
/// A change has a short lock timeout, so that other sessions do not queue behind it. After the timeout it throws
/// [io.millrace.api.OutageException].
public interface TableAlterer {
    /// Throws [io.millrace.api.InvalidJobException] if the user cannot alter `table`.
    default void checkAlterPrivileges(Table table) {}

    /// Returns the statement that [#addColumn] runs, for a table that the sink has described. It does no I/O.
    String generateAddColumn(TableName table, ColumnDefinition column);

    /// Adds `column`, which is nullable.
    void addColumn(TableName table, ColumnDefinition column);

    /// Returns whether the target can [change the type][#widenColumn] of `column`, and that type only limits a value's
    /// size. A domain also has constraints, which a wider type would lose. It does no I/O.
    boolean canWidenColumn(Column column);

    /// Returns the statement that [#widenColumn] runs.
    String generateWidenColumn(TableName table, Column column, Type type);

    /// Changes the type of `column` to one that can store all values of `type`, and preserves its other attributes.
    void widenColumn(TableName table, Column column, Type type);
}
