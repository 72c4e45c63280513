package io.millrace.sink.jdbc.store;

import io.millrace.api.Option;
import io.millrace.sink.jdbc.store.LedgerSchema.Table;
import org.jspecify.annotations.Nullable;

/// The qualified names of the ledger's tables, and the dialect's SQL for them.
///
/// @param schema the schema of the tables, or `null` for the session's default
public record LedgerTables(LedgerSql sql, @Nullable String schema) {
    public static final Option<String> SCHEMA_OPTION = Option.text("ledger_schema")
            .help("The schema of the ledger's tables. By default, they are resolved with the search path.");

    /// The format version of the tables and their content. It is stored in each job's row.
    static final int FORMAT = 2;

    public String getJobsTable() {
        return qualifyName(Table.JOBS);
    }

    String getProgressTable() {
        return qualifyName(Table.PROGRESS);
    }

    String getRejectsTable() {
        return qualifyName(Table.REJECTS);
    }

    String getDeletionsTable() {
        return qualifyName(Table.DELETIONS);
    }

    String qualifyName(Table table) {
        return sql.qualifyTableName(schema, table.tableName);
    }
}
