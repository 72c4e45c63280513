package io.millrace.api.sink;

import java.util.List;

/// The definition of a table in a target.
///
/// @param name the name in the target's catalog
/// @param id distinguishes the table from an earlier table with the same name, as [Sink#compareTable] determines; empty
///     if the catalog has no ids
/// @param keys the primary key and the unique keys
public record Table(TableName name, String id, List<Column> columns, List<Key> keys) {
    public Table {
        columns = List.copyOf(columns);
        keys = List.copyOf(keys);
    }

    /// Returns the names of the columns, in order.
    public List<String> getColumnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /// A primary or unique key.
    public record Key(List<String> columns, boolean primary) {
        public Key {
            columns = List.copyOf(columns);
        }
    }
}
