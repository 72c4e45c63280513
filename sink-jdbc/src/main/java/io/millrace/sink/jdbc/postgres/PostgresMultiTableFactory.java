package io.millrace.sink.jdbc.postgres;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.PostgresConnector;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.RowWriter;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.postgresql.util.ServerErrorMessage;

/// Creates the writers of one multi-table transaction. They avoid staging tables, because every commit would lock and
/// truncate one for each table that the connection has ever written.
final class PostgresMultiTableFactory extends PostgresWriterFactory {
    private final Map<WritePlan, PostgresWriteStrategy> strategies = new HashMap<>();
    private final Map<WritePlan, Map<String, ServerType>> serverTypes = new HashMap<>();
    private final Map<String, Map<String, String>> baseTypesByTableId = new HashMap<>();

    PostgresMultiTableFactory(Map<String, AtomicLong> rowsUntilDirectCopy) {
        super(rowsUntilDirectCopy);
    }

    @Override
    PostgresWriteStrategy getStrategy(JdbcSession session, WritePlan plan) {
        return strategies.computeIfAbsent(plan, _ -> super.getStrategy(session, plan));
    }

    @Override
    RowWriter createMergingWriter(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy)
            throws SQLException {
        return strategy.canCopyNewKeys()
                ? new JsonRowWriter(session, plan, strategy, createRowSet(session, plan, Map.of()))
                : super.createMergingWriter(session, plan, strategy);
    }

    @Override
    PostgresUpdater.RowSource createUpdateSource(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy)
            throws SQLException {
        if (!strategy.canCopyNewKeys()) {
            return super.createUpdateSource(session, plan, strategy);
        }
        // An unchanged value is sent as NULL, which a domain may forbid.
        return createRowSet(
                session,
                plan,
                baseTypesByTableId.computeIfAbsent(
                        plan.table().id(), _ -> new PostgresCatalog(session).findDomainBaseTypes(plan.table())));
    }

    @Override
    public String describeWriteMethod(JdbcSession session, WritePlan plan) {
        return getStrategy(session, plan).canCopyNewKeys()
                ? "one statement with the rows as a JSON parameter; a backlog of new keys is copied directly"
                : super.describeWriteMethod(session, plan);
    }

    /// The server names no column if it cannot parse a value of a [JsonRowSet], so each column is parsed alone.
    @Override
    public Optional<String> findInvalidColumn(JdbcSession session, WritePlan plan, Chunk rows, SQLException cause)
            throws SQLException {
        ServerErrorMessage serverError = PostgresConnector.getServerMessage(cause);
        if (serverError == null || serverError.getTable() != null) {
            return Optional.empty();
        }
        List<byte[]> parameters =
                createRowSet(session, plan, Map.of()).provideRows(rows).parameters();
        session.execute("SAVEPOINT millrace_column");
        Optional<String> result = Optional.empty();
        for (int index = 0; index < plan.columns().size() && result.isEmpty(); index++) {
            Column column = plan.columns().get(index);
            try {
                var _ = JsonRowSet.executeStatement(session, JsonRowSet.formatColumnQuery(index, column), parameters);
            } catch (SQLException e) {
                if (!session.isDataError(e)) {
                    throw e;
                }
                session.execute("ROLLBACK TO SAVEPOINT millrace_column");
                result = Optional.of(column.name()).filter(_ -> Objects.equals(e.getSQLState(), cause.getSQLState()));
            }
        }
        session.execute("RELEASE SAVEPOINT millrace_column");
        return result;
    }

    private JsonRowSet createRowSet(JdbcSession session, WritePlan plan, Map<String, String> typeOverrides) {
        return new JsonRowSet(
                session,
                plan,
                serverTypes.computeIfAbsent(plan, new PostgresCatalog(session)::findServerTypes),
                typeOverrides);
    }
}
