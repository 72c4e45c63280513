package io.millrace.api.sink;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// An optional capability of a [Sink]: listing foreign keys, so that a job can load parent rows first. Thread-safe.
public interface ForeignKeyLister {
    /// A foreign key, whose `columns` of `table` reference the `parentColumns` of `parentTable`.
    record Reference(String table, List<String> columns, String parentTable, List<String> parentColumns) {
        public Reference {
            columns = List.copyOf(columns);
            parentColumns = List.copyOf(parentColumns);
        }
    }

    /// Returns the foreign keys between the tables of `schema`, or of the default schema if it is `null`.
    List<Reference> listForeignKeys(@Nullable String schema);

    /// Returns the tables of any schema that have a foreign key to one of `parents`, by parent.
    Map<TableName, Set<TableName>> listChildTables(Set<TableName> parents);
}
