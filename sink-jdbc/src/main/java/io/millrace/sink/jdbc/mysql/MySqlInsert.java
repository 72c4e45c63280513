package io.millrace.sink.jdbc.mysql;

import static io.millrace.jdbc.IdentifierQuoter.BACKTICKS;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.SqlFragments;
import io.millrace.sink.jdbc.writer.ValuesClause;
import io.millrace.toolkit.Identifiers;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/// Generates the `INSERT` statements for a plan.
///
/// `INSERT IGNORE` would turn every error into a warning, so both `IGNORE` and `REPLACE` use `ON DUPLICATE KEY UPDATE`.
/// That fires for any unique key, so [#CONFLICT_COUNTER] counts the rows that `IGNORE` drops, or that conflict on
/// another key than the one of `REPLACE`.
///
/// @param partitions the partitions that may receive rows; empty for all
record MySqlInsert(WritePlan plan, List<String> partitions) {
    static final String CONFLICT_COUNTER = "@millrace_conflicts";

    static MySqlInsert of(JdbcSession session, WritePlan plan) {
        return new MySqlInsert(plan, resolvePartitions(session, plan));
    }

    String formatSingleRowInsert() {
        return formatInsert(createValuesClause().getSql());
    }

    /// Returns the statement for comma-separated `tuples`.
    String formatInsert(String tuples) {
        return "%s VALUES %s%s".formatted(formatInsertInto(), tuples, formatOnDuplicateKey());
    }

    ValuesClause createValuesClause() {
        return new ValuesClause(plan, BACKTICKS);
    }

    /// Returns the quoted table name with the job's `PARTITION` clause.
    String formatTarget() {
        return BACKTICKS.quote(plan.table().name())
                + (partitions.isEmpty() ? "" : " PARTITION (%s)".formatted(BACKTICKS.quoteAll(partitions)));
    }

    /// Returns a statement that inserts no rows, for validation.
    String formatEmptyInsert() {
        String nulls = String.join(
                ", ", Collections.nCopies(SqlFragments.listInsertedColumns(plan).size(), "NULL"));
        return "%s SELECT %s FROM DUAL WHERE 1 = 0%s".formatted(formatInsertInto(), nulls, formatOnDuplicateKey());
    }

    private String formatInsertInto() {
        return "INSERT INTO %s (%s)"
                .formatted(formatTarget(), BACKTICKS.quoteAll(SqlFragments.listInsertedColumns(plan)));
    }

    private String formatOnDuplicateKey() {
        return switch (plan.mode()) {
            case INSERT -> "";
            case IGNORE -> formatCountingUpdate(plan.getColumnNames().getFirst(), "1");
            case REPLACE -> {
                String isSameRow = plan.key().stream()
                        .map(BACKTICKS::quote)
                        .map("%s = VALUES(%<s)"::formatted)
                        .collect(joining(" AND "));
                // An assignment sees the preceding ones, so the sequence column comes last.
                yield formatCountingUpdate(plan.key().getFirst(), "((%s) IS NOT TRUE)".formatted(isSameRow))
                        + SqlFragments.listReplacedColumns(plan).stream()
                                .sorted(Comparator.comparing(name -> name.equals(plan.sequenceColumn())))
                                .map(BACKTICKS::quote)
                                .map(name -> ", %s = %s".formatted(name, formatNewValue(name)))
                                .collect(joining());
            }
        };
    }

    private String formatNewValue(String column) {
        String value = "VALUES(%s)".formatted(column);
        return SqlFragments.quoteSequenceColumn(plan, BACKTICKS)
                .map(name -> "IF(%s, %s, %s)"
                        .formatted(SqlFragments.formatIsNewer("VALUES(%s)".formatted(name), name), value, column))
                .orElse(value);
    }

    /// Returns an update that leaves `column` unchanged and adds `addend` to the counter.
    private static String formatCountingUpdate(String column, String addend) {
        return " ON DUPLICATE KEY UPDATE %s = IF(%s := %<s + %s, %1$s, %1$s)"
                .formatted(BACKTICKS.quote(column), CONFLICT_COUNTER, addend);
    }

    private static List<String> resolvePartitions(JdbcSession session, WritePlan plan) {
        if (plan.partitions().isEmpty()) {
            return List.of();
        }
        TableName table = plan.table().name();
        List<String> names = Stream.of("partition_name", "subpartition_name")
                .map(("SELECT DISTINCT %s FROM information_schema.partitions" + MySqlCatalog.TABLE_CONDITION
                        + " AND %<s IS NOT NULL")::formatted)
                .flatMap(sql -> session.queryStrings(sql, table.schema(), table.name()).stream())
                .toList();
        if (names.isEmpty()) {
            throw new InvalidJobException("Table %s has no partitions. Remove the PARTITION clause.".formatted(table));
        }
        return plan.partitions().stream()
                .map(name -> Identifiers.resolveName(name, names, "partition", "the table " + table))
                .toList();
    }
}
