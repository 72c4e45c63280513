package io.millrace.api.sink;

import io.millrace.api.FileAccess;

/// An optional capability of a [SqlSessionProvider]: describing a table that does not exist yet. Thread-safe.
public interface DdlInterpreter {
    /// Returns the table `name` as `CREATE TABLE` would create it. The target is unchanged, even if this process is
    /// killed.
    ///
    /// @param definition a user's SQL that follows `CREATE TABLE`, starting with the table's name
    /// @param files the files that `definition` may open
    /// @throws io.millrace.api.InvalidJobException if the target rejects `definition`
    Table describeDefinition(TableName name, String definition, FileAccess files);
}
