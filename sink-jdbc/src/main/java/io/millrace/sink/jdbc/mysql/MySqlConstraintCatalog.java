package io.millrace.sink.jdbc.mysql;

import static io.millrace.jdbc.IdentifierQuoter.BACKTICKS;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.writer.ConstraintCatalog;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/// Reads the constraints of `table` from `information_schema`. Its rows need `JSON_TABLE`, of MariaDB 10.6 or MySQL 8.
record MySqlConstraintCatalog(JdbcSession session, Table table) implements ConstraintCatalog {
    // Vendor codes.
    static final int NO_REFERENCED_ROW = 1216;
    static final int NO_REFERENCED_ROW_2 = 1452;
    private static final int DUPLICATE_ENTRY = 1062;
    private static final int DUPLICATE_ENTRY_WITH_KEY_NAME = 1586;
    private static final int MYSQL_CHECK_VIOLATED = 3819;
    private static final int MARIADB_CHECK_VIOLATED = 4025;

    @Override
    public Optional<ConstraintType> classifyViolation(SQLException error) {
        return switch (error.getErrorCode()) {
            case MYSQL_CHECK_VIOLATED, MARIADB_CHECK_VIOLATED -> Optional.of(ConstraintType.CHECK);
            case NO_REFERENCED_ROW, NO_REFERENCED_ROW_2 -> Optional.of(ConstraintType.FOREIGN_KEY);
            case DUPLICATE_ENTRY, DUPLICATE_ENTRY_WITH_KEY_NAME -> Optional.of(ConstraintType.UNIQUE);
            // In REPLACE mode, the writer reports a conflict in another key, and cannot name the row.
            default ->
                error instanceof RowValidationException validation
                                && validation.getRowError().row().isEmpty()
                        ? Optional.of(ConstraintType.UNIQUE)
                        : Optional.empty();
        };
    }

    @Override
    public List<String> readCheckExpressions() throws SQLException {
        var catalog = new MySqlCatalog(session);
        if (catalog.isMariaDb()) {
            // JSON is validated before it is written, and would be the largest part of the query.
            List<String> jsonChecks = table.columns().stream()
                    .map(column -> MySqlCatalog.formatJsonCheck(column.name()))
                    .toList();
            return catalog.readCheckClauses(table.name()).stream()
                    .filter(clause -> !jsonChecks.contains(clause))
                    .toList();
        }
        // MySQL escapes the quotes and backslashes of a clause once more.
        return session
                .queryStrings(
                        "SELECT check_clause FROM information_schema.table_constraints"
                                + " JOIN information_schema.check_constraints USING (constraint_schema, constraint_name)"
                                + MySqlCatalog.TABLE_CONDITION + " AND enforced = 'YES'",
                        table.name().schema(),
                        table.name().name())
                .stream()
                .map(clause -> clause.replaceAll("\\\\(['\\\\])", "$1"))
                .toList();
    }

    @Override
    public List<ForeignKeyColumn> readForeignKeyColumns() {
        return session.getHandle()
                .select(
                        "SELECT constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name"
                                + " FROM information_schema.key_column_usage" + MySqlCatalog.TABLE_CONDITION
                                + " AND referenced_table_name IS NOT NULL",
                        table.name().schema(),
                        table.name().name())
                .map((row, _) -> new ForeignKeyColumn(
                        row.getString(1),
                        row.getString(2),
                        new TableName(row.getString(3), row.getString(4)),
                        row.getString(5)))
                .list();
    }

    @Override
    public String formatJsonRows(List<Column> columns) {
        Map<String, String> collations = session.queryMap(
                "SELECT column_name, concat(' CHARACTER SET ', character_set_name, ' COLLATE ', collation_name) FROM information_schema.columns"
                        + MySqlCatalog.TABLE_CONDITION + " AND collation_name IS NOT NULL",
                table.name().schema(),
                table.name().name());
        String values = columns.stream()
                .map(column -> (column.type() instanceof Type.Binary ? "unhex(substr(%s, 3)) AS %<s" : "%s")
                        .formatted(BACKTICKS.quote(column.name())))
                .collect(joining(", "));
        String definitions = IntStream.range(0, columns.size())
                .mapToObj(index -> {
                    Column column = columns.get(index);
                    return "%s %s%s PATH '$[%s]'"
                            .formatted(
                                    BACKTICKS.quote(column.name()),
                                    formatJsonTableType(column),
                                    collations.getOrDefault(column.name(), ""),
                                    index);
                })
                .collect(joining(", "));
        return "SELECT %s - 1 AS %<s, %s FROM JSON_TABLE(?, '$[*]' COLUMNS (%1$s FOR ORDINALITY, %s)) millrace_json"
                .formatted(ORDINAL, values, definitions);
    }

    /// `JSON_TABLE` lacks some types, such as `ENUM` and `UUID`, and would read a `BIT` as text.
    private static String formatJsonTableType(Column column) {
        return switch (column.type()) {
            case Type.Int _, Type.Bool _ -> "BIGINT";
            case Type.Other _, Type.Binary _ -> "LONGTEXT";
            default -> column.typeName();
        };
    }

    @Override
    public long readMaxStatementBytes() throws SQLException {
        return session.execute("SELECT @@max_allowed_packet");
    }
}
