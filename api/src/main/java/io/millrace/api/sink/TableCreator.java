package io.millrace.api.sink;

/// An optional capability of a [MultiTableSink]: creating tables for `create_tables`. Thread-safe.
public interface TableCreator extends TableAlterer {
    /// Throws [io.millrace.api.InvalidJobException] if the user cannot create `table`, or add columns to it. A `table`
    /// with an empty name stands for any table of its schema.
    void checkCreatePrivileges(TableName table);

    /// Returns the statement that [#createTable] runs.
    ///
    /// @throws io.millrace.api.InvalidJobException if the target would truncate a name
    String generateCreateTable(TableDefinition table);

    /// Creates `table`, with a short lock timeout.
    ///
    /// @throws io.millrace.api.MillraceException if the target rejects the statement, also because the table exists
    void createTable(TableDefinition table);
}
