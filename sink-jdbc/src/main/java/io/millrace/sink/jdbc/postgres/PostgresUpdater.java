package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.SqlFragments;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Updates stored rows with one join against the new rows.
final class PostgresUpdater implements RowUpdater {
    /// Makes rows available to a statement.
    interface RowSource extends AutoCloseable {
        /// A table or a subquery with the loaded columns and a zero-based [ordinal][PostgresStagingTable#ORDINAL].
        record Relation(String sql, List<byte[]> parameters) {}

        /// Returns the rows of `chunk`, in a relation that is valid until the next call.
        Relation provideRows(Chunk chunk) throws SQLException;

        @Override
        default void close() throws SQLException {}
    }

    private final JdbcSession session;
    private final WritePlan plan;
    private final PostgresWriteStrategy strategy;
    private final RowSource source;

    PostgresUpdater(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy, RowSource source) {
        this.session = session;
        this.plan = plan;
        this.strategy = strategy;
        this.source = source;
    }

    @Override
    public BitSet findStoredRows(Chunk chunk, List<Integer> rows) throws SQLException {
        return runWithIndexJoin(_ -> strategy.createKeyStatements(session, plan).findStoredRows(chunk, rows));
    }

    @Override
    public long updateRows(Chunk chunk) throws SQLException {
        List<Integer> columns = RowUpdater.findChangedColumns(
                plan, chunk, IntStream.range(0, chunk.size()).boxed().toList());
        var assignments = new ArrayList<String>();
        var flags = new byte[chunk.size() * columns.size()];
        for (int index = 0; index < columns.size(); index++) {
            ColumnVector vector = chunk.vector(columns.get(index));
            for (int row = 0; row < chunk.size(); row++) {
                flags[row * columns.size() + index] = (byte) (vector.isUnchanged(row) ? 1 : 0);
            }
            String name = ANSI.quote(plan.columns().get(columns.get(index)).name());
            assignments.add(
                    "%s = CASE get_byte(millrace_flags.bytes, millrace_row.%s::int * %d + %d) WHEN 1 THEN %s.%1$s ELSE millrace_row.%1$s END"
                            .formatted(
                                    name,
                                    PostgresStagingTable.ORDINAL,
                                    columns.size(),
                                    index,
                                    SqlFragments.TARGET_ALIAS));
        }
        if (assignments.isEmpty() && plan.resetColumns().isEmpty()) {
            return 0;
        }
        RowSource.Relation rows = source.provideRows(chunk);
        var parameters = new ArrayList<>(rows.parameters());
        parameters.add(flags);
        String sql = formatUpdate(
                assignments, rows.sql() + " millrace_row, (SELECT ?::bytea AS bytes) millrace_flags", "millrace_row");
        long updatedCount = runWithIndexJoin(_ -> JsonRowSet.executeStatement(session, sql, parameters));
        return strategy.hasTriggers() ? chunk.size() - updatedCount : 0;
    }

    @Override
    public boolean changeKey(Chunk chunk) throws SQLException {
        List<String> assignments = RowUpdater.findKeyChangeColumns(chunk).stream()
                .map(column -> "%s = millrace_row.%<s"
                        .formatted(ANSI.quote(plan.columns().get(column).name())))
                .toList();
        RowSource.Relation rows = source.provideRows(chunk);
        var parameters = new ArrayList<>(rows.parameters());
        parameters.addAll(rows.parameters());
        String sql = formatUpdate(
                        assignments,
                        "%s millrace_row, %<s millrace_previous".formatted(rows.sql()),
                        "millrace_previous")
                + " AND millrace_previous.%s = 0 AND millrace_row.%<s = 1".formatted(PostgresStagingTable.ORDINAL);
        return JsonRowSet.executeStatement(session, sql, parameters) > 0;
    }

    /// Returns the statement that updates the stored rows with the keys of the relation `keyAlias` in `fromList`.
    private String formatUpdate(List<String> assignments, String fromList, String keyAlias) {
        return "UPDATE %s AS %s SET %s FROM %s WHERE %s%s"
                .formatted(
                        ANSI.quote(plan.table().name()),
                        SqlFragments.TARGET_ALIAS,
                        Stream.concat(
                                        assignments.stream(),
                                        plan.resetColumns().stream().map(name -> ANSI.quote(name) + " = DEFAULT"))
                                .collect(joining(", ")),
                        fromList,
                        plan.key().stream()
                                .map(name -> "%s.%s = %s.%2$s"
                                        .formatted(SqlFragments.TARGET_ALIAS, ANSI.quote(name), keyAlias))
                                .collect(joining(" AND ")),
                        SqlFragments.formatSequenceCondition(plan, "millrace_row", SqlFragments.TARGET_ALIAS));
    }

    /// Forces a nested loop join. The planner would otherwise scan a table of up to millions of rows for each
    /// statement, at several times the cost. After an error, the rollback restores the settings.
    private <T> T runWithIndexJoin(SessionManager.SessionCallback<T> join) throws SQLException {
        session.execute("SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off");
        T result = join.apply(session);
        session.execute("SET LOCAL enable_hashjoin = DEFAULT; SET LOCAL enable_mergejoin = DEFAULT");
        return result;
    }

    @Override
    public void close() throws SQLException {
        source.close();
    }
}
