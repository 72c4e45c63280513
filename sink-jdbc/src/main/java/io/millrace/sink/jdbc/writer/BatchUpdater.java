package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.IdentifierQuoter;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;

/// Updates rows with JDBC batches of `UPDATE`. Subclasses override the parts that differ between databases.
public abstract class BatchUpdater implements RowUpdater {
    /// Above this number of combinations of unchanged columns, one statement with a flag parameter per column is used.
    private static final int MAX_STATEMENT_COUNT = 8;

    private static final long MAX_BATCH_BYTES = 1 << 17;

    private final KeyListStatements keyStatements;
    private final WritePlan plan;
    private final int keysPerStatement;

    /// Updates the table of `keyStatements` and binds values with its binder.
    protected BatchUpdater(KeyListStatements keyStatements, int keysPerStatement) {
        this.keyStatements = keyStatements;
        this.keysPerStatement = keysPerStatement;
        plan = keyStatements.plan();
    }

    /// Returns the keywords that precede the table name.
    protected String getUpdateKeyword() {
        return "UPDATE";
    }

    /// Returns the SQL expression for the default of `column`.
    protected String formatDefault(String column) throws SQLException {
        return "DEFAULT";
    }

    /// Returns the exception to throw for the error `e` of a statement that has updated `rows`.
    protected SQLException translateError(SQLException e, Chunk chunk, List<Integer> rows) throws SQLException {
        return e;
    }

    /// Throws `RowValidationException` for a row that cannot be sent.
    protected void validateRow(Chunk chunk, int row) throws SQLException {}

    @Override
    public final BitSet findStoredRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return keyStatements.findStoredRows(chunk, rows, keysPerStatement);
    }

    @Override
    public final long updateRows(Chunk chunk) throws SQLException {
        Collection<List<Integer>> groups = groupRows(chunk, true);
        for (List<Integer> rows : groups.size() <= MAX_STATEMENT_COUNT ? groups : groupRows(chunk, false)) {
            var _ = updateGroup(chunk, rows, RowUpdater.findChangedColumns(plan, chunk, rows), false);
        }
        return 0;
    }

    @Override
    public final boolean changeKey(Chunk chunk) throws SQLException {
        return updateGroup(chunk, List.of(1), RowUpdater.findKeyChangeColumns(chunk), true);
    }

    /// Groups rows by the columns that take their default, because `DEFAULT` cannot be part of an expression. With
    /// `byUnchangedColumns`, it also groups by unchanged columns, and stops above [#MAX_STATEMENT_COUNT] groups.
    private static Collection<List<Integer>> groupRows(Chunk chunk, boolean byUnchangedColumns) {
        var groups = new LinkedHashMap<BitSet, List<Integer>>();
        for (int row = 0; row < chunk.size() && !(byUnchangedColumns && groups.size() > MAX_STATEMENT_COUNT); row++) {
            var pattern = new BitSet();
            for (int column = 0; column < chunk.width(); column++) {
                ColumnVector vector = chunk.vector(column);
                if (vector.isNull(row) && vector.isAbsent(row) && (byUnchangedColumns || !vector.isUnchanged(row))) {
                    pattern.set(2 * column + (vector.isUnchanged(row) ? 1 : 0));
                }
            }
            groups.computeIfAbsent(pattern, _ -> new ArrayList<>()).add(row);
        }
        return groups.values();
    }

    /// Sets `columns`. If `isKeyChange`, the key of the only row is in row 0, and the result is whether a stored
    /// row has matched.
    private boolean updateGroup(Chunk chunk, List<Integer> rows, List<Integer> columns, boolean isKeyChange)
            throws SQLException {
        IdentifierQuoter quoter = keyStatements.quoter();
        var assignments = new ArrayList<String>();
        var boundColumns = new ArrayList<Integer>();
        var flaggedParameters = new BitSet();
        var defaultColumns = new ArrayList<String>();
        for (int column : columns) {
            String name = plan.columns().get(column).name();
            ColumnVector vector = chunk.vector(column);
            if (RowWriter.takesDefault(plan, vector, rows.getFirst())) {
                defaultColumns.add(name);
                continue;
            }
            boolean isFlagged = rows.stream().anyMatch(vector::isUnchanged);
            assignments.add((isFlagged ? "%s = CASE WHEN ? = 1 THEN %<s ELSE %s END" : "%s = %s")
                    .formatted(quoter.quote(name), keyStatements.binder().formatParameter(name)));
            flaggedParameters.set(boundColumns.size(), isFlagged);
            boundColumns.add(column);
        }
        // Defaults come last: in MySQL a default may read other columns, and sees only the preceding assignments.
        defaultColumns.addAll(plan.resetColumns());
        for (String name : defaultColumns) {
            assignments.add(quoter.quote(name) + " = " + formatDefault(name));
        }
        if (assignments.isEmpty()) {
            return false;
        }
        int keyStartIndex = boundColumns.size();
        boundColumns.addAll(plan.getColumnIndexes(SqlFragments.listKeyAndSequence(plan)));
        String sql = "%s %s SET %s WHERE %s%s"
                .formatted(
                        getUpdateKeyword(),
                        keyStatements.table(),
                        String.join(", ", assignments),
                        keyStatements.formatKeyCondition(),
                        SqlFragments.formatSequenceCondition(plan, quoter, keyStatements.binder()::formatParameter));
        try (var statement = keyStatements.session().getConnection().prepareStatement(sql)) {
            if (!isKeyChange) {
                executeInBatches(statement, chunk, rows, boundColumns, flaggedParameters);
                return true;
            }
            validateRow(chunk, 1);
            for (int index = 0; index < boundColumns.size(); index++) {
                boolean isPreviousKey = index >= keyStartIndex
                        && index < keyStartIndex + plan.key().size();
                keyStatements
                        .binder()
                        .bind(statement, index + 1, chunk, isPreviousKey ? 0 : 1, boundColumns.get(index));
            }
            return statement.executeUpdate() > 0;
        } catch (SQLException e) {
            throw translateError(e, chunk, rows);
        }
    }

    private void executeInBatches(
            PreparedStatement statement, Chunk chunk, List<Integer> rows, List<Integer> columns, BitSet flagged)
            throws SQLException {
        long batchBytes = 0;
        for (int row : rows) {
            validateRow(chunk, row);
            long rowBytes = ParameterBinder.estimateRowBytes(chunk, row);
            if (batchBytes > 0 && batchBytes + rowBytes > MAX_BATCH_BYTES) {
                statement.executeBatch();
                batchBytes = 0;
            }
            int parameter = 1;
            for (int index = 0; index < columns.size(); index++) {
                int column = columns.get(index);
                if (flagged.get(index)) {
                    statement.setInt(parameter++, chunk.vector(column).isUnchanged(row) ? 1 : 0);
                }
                keyStatements.binder().bind(statement, parameter++, chunk, row, column);
            }
            statement.addBatch();
            batchBytes += rowBytes;
        }
        statement.executeBatch();
    }
}
