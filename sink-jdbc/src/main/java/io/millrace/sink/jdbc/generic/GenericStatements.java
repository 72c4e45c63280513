package io.millrace.sink.jdbc.generic;

import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.OceanBaseTenants;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.SqlFragments;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// Generates a plan's statements in portable SQL. That has no upsert, so a row's key is looked up first.
final class GenericStatements {
    private static final String FALSE_CONDITION = "1 = 0";

    /// A statement, with the index of the chunk's column for each of its parameters.
    record Template(String sql, List<Integer> columns) {}

    private final IdentifierQuoter quoter;
    private final WritePlan plan;
    private final String table;
    private final boolean isH2;
    private final boolean isOceanBase;
    private final boolean needsKeyLookup;

    GenericStatements(JdbcSession session, WritePlan plan) throws SQLException {
        quoter = session.getQuoter();
        this.plan = plan;
        table = quoter.quote(plan.table().name());
        isH2 = GenericDialect.isH2(session);
        isOceanBase = OceanBaseTenants.isOracleMode(session.getConnection());
        needsKeyLookup = !listLookupKeys().isEmpty();
    }

    /// Returns the `INSERT` for rows in which the loaded `defaultColumns` are absent.
    Template createInsert(Set<String> defaultColumns) {
        List<String> names = plan.getColumnNames();
        return createTemplate(
                "%s VALUES (%s)"
                        .formatted(
                                formatInsertInto(),
                                names.stream()
                                        .map(name -> defaultColumns.contains(name) ? "DEFAULT" : formatParameter(name))
                                        .collect(joining(", "))),
                names.stream().filter(name -> !defaultColumns.contains(name)).toList());
    }

    /// Returns whether a row's key is looked up before the row is inserted.
    boolean needsKeyLookup() {
        return needsKeyLookup;
    }

    /// Returns the statements that find or update the stored row with a new row's key, in the order to try them. With a
    /// sequence column, an update count of 0 does not prove that the key is absent.
    List<Template> createMatchStatements(Set<String> defaultColumns) {
        List<List<String>> keys = listLookupKeys();
        if (keys.isEmpty()) {
            return List.of();
        }
        String condition = keys.stream()
                .map(key -> key.stream().map(this::formatEquality).collect(joining(" AND ", "(", ")")))
                .collect(joining(" OR "));
        List<String> keyColumns = keys.stream().flatMap(List::stream).toList();
        Template lookup = createTemplate(formatLookup(condition), keyColumns);
        if (listUpdatedColumns().isEmpty()) {
            return List.of(lookup);
        }
        Template update = createTemplate(
                formatUpdate(
                        condition + SqlFragments.formatSequenceCondition(plan, quoter, this::formatParameter),
                        name -> defaultColumns.contains(name)
                                ? quoter.quote(name) + " = DEFAULT"
                                : formatEquality(name)),
                Stream.of(
                                listUpdatedColumns().stream()
                                        .filter(plan.getColumnNames()::contains)
                                        .filter(name -> !defaultColumns.contains(name)),
                                keyColumns.stream(),
                                Stream.ofNullable(plan.sequenceColumn()))
                        .flatMap(names -> names)
                        .toList());
        return plan.sequenceColumn() == null ? List.of(update) : List.of(update, lookup);
    }

    /// Returns statements that affect no row, but require the same privileges as the real ones, plus `SELECT`.
    List<String> listValidationStatements() {
        String columns = quoter.quoteAll(plan.getColumnNames());
        var statements = new ArrayList<>(List.of(
                "%s SELECT %s FROM %s WHERE %s".formatted(formatInsertInto(), columns, table, FALSE_CONDITION)));
        if (!listUpdatedColumns().isEmpty()) {
            statements.add(formatUpdate(FALSE_CONDITION, name -> "%s = %<s".formatted(quoter.quote(name))));
        }
        if (plan.hasDeletions()) {
            statements.add("DELETE FROM %s WHERE %s".formatted(table, FALSE_CONDITION));
        }
        return statements;
    }

    private String formatLookup(String condition) {
        return "SELECT 1 FROM %s WHERE %s".formatted(table, condition);
    }

    private String formatUpdate(String condition, UnaryOperator<String> assignment) {
        String assignments = listUpdatedColumns().stream()
                .map(name ->
                        plan.resetColumns().contains(name) ? quoter.quote(name) + " = DEFAULT" : assignment.apply(name))
                .collect(joining(", "));
        return "UPDATE %s SET %s WHERE %s".formatted(table, assignments, condition);
    }

    private List<List<String>> listLookupKeys() {
        return switch (plan.mode()) {
            case INSERT -> List.of();
            case IGNORE -> SqlFragments.listLoadedKeys(plan);
            case REPLACE -> List.of(plan.key());
        };
    }

    private List<String> listUpdatedColumns() {
        return plan.mode() == WriteMode.REPLACE ? SqlFragments.listReplacedColumns(plan) : List.of();
    }

    /// `OVERRIDING SYSTEM VALUE` is standard SQL, but most databases reject it.
    private String formatInsertInto() {
        boolean overridesIdentity =
                isH2 && plan.columns().stream().anyMatch(column -> column.fill() == Column.Fill.IDENTITY);
        return "INSERT INTO %s (%s)%s"
                .formatted(
                        table,
                        quoter.quoteAll(plan.getColumnNames()),
                        overridesIdentity ? " OVERRIDING SYSTEM VALUE" : "");
    }

    private String formatEquality(String column) {
        return quoter.quote(column) + " = " + formatParameter(column);
    }

    /// Returns the expression for a parameter of the column `name`.
    String formatParameter(String name) {
        Column column = plan.columns().get(plan.getColumnNames().indexOf(name));
        if (isTextTimestamp(column)) {
            return OracleTimestamps.formatParameter(column);
        }
        // Without `FORMAT JSON`, H2 would store a document as a JSON string.
        return isH2 && column.type() instanceof Type.Json ? "? FORMAT JSON" : "?";
    }

    /// Returns whether the values of `column` are bound as [OracleTimestamps].
    boolean isTextTimestamp(Column column) {
        return isOceanBase && column.type() instanceof Type.Timestamp;
    }

    private Template createTemplate(String sql, List<String> columns) {
        return new Template(sql, plan.getColumnIndexes(columns));
    }
}
