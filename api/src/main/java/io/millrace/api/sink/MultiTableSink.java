package io.millrace.api.sink;

import io.millrace.api.ledger.TransactionScope;
import org.jspecify.annotations.Nullable;

/// An optional capability of a [Sink]: committing the changes of several tables together. Thread-safe.
public interface MultiTableSink {
    /// Like [Sink#begin], for a transaction that may write to any table.
    MultiTableTransaction beginMultiTable(TransactionScope scope);

    /// Like [Sink#describeWriteMethod], for the transactions of [#beginMultiTable]. It is `null` if they do not
    /// differ.
    default @Nullable String describeMultiTableWriteMethod(WritePlan plan) {
        return null;
    }

    /// Returns the schema of a job's tables, such that a table name with it never selects a table of another
    /// schema.
    ///
    /// @param schema the schema that the job specifies, or `null` for the default one
    /// @throws io.millrace.api.InvalidJobException if the schema does not exist
    default @Nullable String resolveSchema(@Nullable String schema) {
        return schema;
    }
}
