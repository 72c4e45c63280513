package io.millrace.sink.jdbc.sqlite;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.ConstraintCatalog.ForeignKeyColumn;
import io.millrace.sink.jdbc.writer.KeyListStatements;
import java.sql.SQLException;
import java.util.List;

/// Looks up the parents of rows, because SQLite reports a missing parent and a change of a referenced value alike.
record SqliteForeignKeys(JdbcSession session, WritePlan plan, KeyListStatements.Binder binder) {

    /// Returns whether any of `rows` may refer to a row that does not exist.
    boolean mayLackParent(Chunk chunk, List<Integer> rows) throws SQLException {
        for (List<ForeignKeyColumn> key : new SqliteConstraintCatalog(session, plan.table())
                .readForeignKeyColumns().stream()
                        .collect(groupingBy(ForeignKeyColumn::keyName))
                        .values()) {
            for (int row : rows) {
                if (mayLackParent(key, chunk, row)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean mayLackParent(List<ForeignKeyColumn> key, Chunk chunk, int row) throws SQLException {
        List<Integer> indexes =
                plan.getColumnIndexes(key.stream().map(ForeignKeyColumn::name).toList());
        if (indexes.contains(-1)) {
            // A column that is not loaded refers to a parent only through its default.
            return plan.table().columns().stream()
                    .filter(column -> !plan.columns().contains(column) && column.fill() != Column.Fill.NULL)
                    .anyMatch(
                            column -> key.stream().anyMatch(part -> part.name().equals(column.name())));
        } else if (indexes.stream().map(chunk::vector).anyMatch(vector -> vector.isNull(row))) {
            // With a default, or with only some unchanged columns, the reference is unknown.
            List<ColumnVector> vectors = indexes.stream().map(chunk::vector).toList();
            return vectors.stream().anyMatch(vector -> vector.isAbsent(row))
                    && !vectors.stream().allMatch(vector -> vector.isUnchanged(row));
        }
        String condition = key.stream()
                .map(part -> ANSI.quote(part.parentColumn()) + " = ?")
                .collect(joining(" AND "));
        try (var query = session.getConnection()
                .prepareStatement("SELECT 1 FROM %s WHERE %s"
                        .formatted(ANSI.quote(key.getFirst().parent()), condition))) {
            for (int i = 0; i < indexes.size(); i++) {
                binder.bind(query, i + 1, chunk, row, indexes.get(i));
            }
            return !query.executeQuery().next();
        }
    }
}
