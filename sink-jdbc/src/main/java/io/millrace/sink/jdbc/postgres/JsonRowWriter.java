package io.millrace.sink.jdbc.postgres;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;

/// Merges each range of rows with one statement that reads a [JsonRowSet]. It requires
/// [PostgresWriteStrategy#canCopyNewKeys].
final class JsonRowWriter implements RowWriter {
    private final JdbcSession session;
    private final WritePlan plan;
    private final PostgresWriteStrategy strategy;
    private final JsonRowSet rowSet;
    private long droppedCount;

    JsonRowWriter(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy, JsonRowSet rowSet) {
        this.session = session;
        this.plan = plan;
        this.strategy = strategy;
        this.rowSet = rowSet;
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        var statements = new MergeStatements(plan);
        PostgresUpdater.RowSource.Relation rows = rowSet.provideRows(chunk, startRow, endRow);
        String fromClause = "FROM %s millrace_row".formatted(rows.sql());
        if (plan.mode() != WriteMode.REPLACE) {
            String sql = statements.formatInsert(fromClause + " ORDER BY " + PostgresStagingTable.ORDINAL);
            droppedCount += endRow - startRow - JsonRowSet.executeStatement(session, sql, rows.parameters());
        } else if (strategy.hasTriggers()) {
            String sql = statements.formatCountingUpsert(
                    statements.formatLatestRows("", fromClause), MergeStatements.LATEST_CLAUSE);
            droppedCount += JsonRowSet.executeStatement(session, sql, rows.parameters());
        } else {
            var _ = JsonRowSet.executeStatement(
                    session, statements.formatUpsert(statements.formatLatestRows("", fromClause)), rows.parameters());
        }
    }

    @Override
    public long deleteRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return strategy.createKeyStatements(session, plan).deleteRows(chunk, rows);
    }

    @Override
    public long flush() {
        long count = droppedCount;
        droppedCount = 0;
        return count;
    }

    @Override
    public void discardPendingRows() {
        droppedCount = 0;
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) {
        return PostgresWriter.createRowError(session, plan, e, OptionalInt.empty(), null);
    }
}
