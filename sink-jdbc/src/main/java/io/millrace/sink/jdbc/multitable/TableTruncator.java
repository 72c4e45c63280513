package io.millrace.sink.jdbc.multitable;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.MillraceException;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/// Empties tables with `DELETE`. `TRUNCATE` would commit implicitly in some databases, and in PostgreSQL a reader with
/// an earlier snapshot would see an empty table.
record TableTruncator(JdbcSession session, TableCatalog catalog) {
    /// Empties `group`, children first.
    void truncateTables(List<TargetTable> group) throws SQLException {
        List<TargetTable> tables = group.stream()
                .distinct()
                .sorted(TargetTable.PARENTS_FIRST.reversed())
                .toList();
        Set<TableName> previousTables = new HashSet<>();
        for (TargetTable table : tables) {
            if (!table.getPlan().partitions().isEmpty()) {
                throw new MillraceException(
                        "The source truncated the table of %s, but the job may change only the partitions %s. Empty them, and alter the job to start after the event."
                                .formatted(
                                        table.getName(),
                                        String.join(", ", table.getPlan().partitions())));
            }
            if (catalog.checksForeignKeysPerRow()) {
                previousTables.add(table.getName());
            }
            clearReferences(table, previousTables);
            previousTables.add(table.getName());
        }
        for (TargetTable table : tables) {
            session.setActiveTable(table.getName());
            session.execute("DELETE FROM " + catalog.qualifyName(table.getName()));
        }
    }

    /// Breaks cycles, by setting the nullable columns of `table` that reference any of `parents` to NULL.
    private void clearReferences(TargetTable table, Set<TableName> parents) throws SQLException {
        Set<String> referencingColumns = table.getOutgoingKeys().stream()
                .filter(key -> parents.contains(key.parent()))
                .flatMap(key -> key.columns().stream())
                .collect(toSet());
        var assignments = new StringJoiner(", ");
        for (Column column : table.getPlan().table().columns()) {
            if (column.nullable()
                    && column.fill() != Column.Fill.GENERATED
                    && referencingColumns.contains(column.name())) {
                assignments.add(session.getQuoter().quote(column.name()) + " = NULL");
            }
        }
        if (assignments.length() > 0) {
            session.setActiveTable(table.getName());
            session.execute("UPDATE %s SET %s".formatted(catalog.qualifyName(table.getName()), assignments));
        }
    }
}
