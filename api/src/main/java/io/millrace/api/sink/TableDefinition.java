package io.millrace.api.sink;

import java.util.List;

/// A table to create. All columns but those of the primary key are nullable.
///
/// @param primaryKey the names of the key's columns, or an empty list
public record TableDefinition(TableName name, List<ColumnDefinition> columns, List<String> primaryKey) {
    public TableDefinition {
        columns = List.copyOf(columns);
        primaryKey = List.copyOf(primaryKey);
    }
}
