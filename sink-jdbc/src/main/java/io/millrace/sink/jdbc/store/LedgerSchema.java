package io.millrace.sink.jdbc.store;

import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/// Generates the DDL of the ledger's tables for the database of `session`.
record LedgerSchema(LedgerTables tables, JdbcSession session) {
    /// In order of creation and upgrade, which not every database makes atomic, so [#JOBS] is complete last.
    enum Table {
        PROGRESS("millrace_progress", """
                job_id <number> NOT NULL,
                split <key> NOT NULL,
                claim <key><required>,
                next_position <text><required>,
                loaded <number> NOT NULL,
                filtered <number> NOT NULL,
                ignored <number> NOT NULL,
                rejected <number> NOT NULL,
                nulled <number> NOT NULL,
                bytes <number> NOT NULL,
                batches <number> NOT NULL,
                batch_ms <number> NOT NULL,
                window_since_ms <number> NOT NULL,
                window_rows <number> NOT NULL,
                window_errors <number> NOT NULL,
                skip_next <flag> NOT NULL,
                pending <text><required>,
                unmapped_fields <text>,
                table_counters <text>,
                order_state <text>,
                PRIMARY KEY (job_id, split)""", "unmapped_fields table_counters order_state"),
        REJECTS("millrace_rejects", """
                job_id <number> NOT NULL,
                rejected_ms <number> NOT NULL,
                reject_id <key> NOT NULL,
                split <key> NOT NULL,
                location <text><required>,
                line <number> NOT NULL,
                <raw> <bytes><required>,
                head <bytes>,
                envelope <text><required>,
                reason <text><required>,
                column_name <text>,
                truncated <flag>,
                table_name <text>,
                PRIMARY KEY (job_id, reject_id)""", "column_name truncated table_name"),
        /// The unique constraint is the index for expiry. It is the only kind of index that `CREATE TABLE` accepts in
        /// every database.
        DELETIONS("millrace_deletions", """
                job_id <number> NOT NULL,
                key_hash <number> NOT NULL,
                ordinal INTEGER NOT NULL,
                row_key <text><required>,
                row_version <text><required>,
                deleted_ms <number> NOT NULL,
                PRIMARY KEY (key_hash, job_id, ordinal),
                UNIQUE (job_id, deleted_ms, key_hash, ordinal)""", ""),
        JOBS("millrace_jobs", """
                job_id <number> NOT NULL PRIMARY KEY,
                format INTEGER NOT NULL,
                name <key> NOT NULL,
                live_name <key> NOT NULL UNIQUE,
                revision <number> NOT NULL,
                created_ms <number> NOT NULL,
                state <key> NOT NULL,
                state_since_ms <number> NOT NULL,
                reason <text><required>,
                blocked_split <key>,
                definition <text><required>,
                original <text><required>,
                lease_owner <key>,
                lease_beat_ms <number> NOT NULL,
                lease_trouble <text><required>,
                kind <key>,
                error_code <key>,
                remediations <text>""", "kind error_code remediations");

        final String tableName;
        private final String definition;
        /// The names of the columns that were added after format 1. They are nullable and last, as `ALTER TABLE` adds
        /// them.
        private final String addedColumns;

        Table(String tableName, String definition, String addedColumns) {
            this.tableName = tableName;
            this.definition = definition;
            this.addedColumns = addedColumns;
        }
    }

    boolean tableExists(Table table) throws SQLException {
        return tables.sql().tableExists(session, tables.schema(), table.tableName);
    }

    /// Returns the statements that create or upgrade `table`. Each takes effect separately, so the sequence can be
    /// resumed.
    List<String> findPendingDdl(Table table) throws SQLException {
        if (!tableExists(table)) {
            return List.of(formatCreate(table));
        }
        Set<String> existingColumns = readColumnNames(table);
        List<String> addedColumnNames = List.of(table.addedColumns.split(" "));
        return renderDefinition(table)
                .lines()
                .filter(line -> {
                    String column = line.substring(0, line.indexOf(' '));
                    return addedColumnNames.contains(column) && !existingColumns.contains(column);
                })
                .map(line -> "ALTER TABLE %s ADD %s".formatted(tables.qualifyName(table), line.replaceFirst(",$", "")))
                .toList();
    }

    String formatCreate(Table table) throws SQLException {
        LedgerDdlSyntax syntax = tables.sql().getDdlSyntax(session);
        return "%s %s (\n%s)%s"
                .formatted(
                        syntax.createTable(),
                        tables.qualifyName(table),
                        renderDefinition(table).indent(4).stripTrailing(),
                        syntax.tableOptions());
    }

    private Set<String> readColumnNames(Table table) throws SQLException {
        var names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        try (var statement = session.getConnection().createStatement();
                ResultSet rows =
                        statement.executeQuery("SELECT * FROM %s WHERE 1 = 0".formatted(tables.qualifyName(table)))) {
            ResultSetMetaData columns = rows.getMetaData();
            for (int index = 1; index <= columns.getColumnCount(); index++) {
                names.add(columns.getColumnName(index));
            }
        }
        return names;
    }

    private String renderDefinition(Table table) throws SQLException {
        LedgerDdlSyntax syntax = tables.sql().getDdlSyntax(session);
        // Oracle reserves the word "raw".
        return table.definition
                .replace("<raw>", session.getQuoter().quote("raw"))
                .replace("<number>", syntax.integerType())
                .replace("<key>", syntax.keyType())
                .replace("<text>", syntax.textType())
                .replace("<flag>", syntax.booleanType())
                .replace("<bytes>", syntax.binaryType())
                .replace("<required>", syntax.emptyIsNull() ? "" : " NOT NULL");
    }
}
