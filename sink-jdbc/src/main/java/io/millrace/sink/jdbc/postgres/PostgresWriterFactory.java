package io.millrace.sink.jdbc.postgres;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/// Creates writers that use `COPY`, directly or into a staging table.
sealed class PostgresWriterFactory implements RowWriterFactory permits PostgresMultiTableFactory {
    /// By table id, the number of rows to stage before [OptimisticCopyWriter] tries a direct `COPY`.
    private final Map<String, AtomicLong> rowsUntilDirectCopy;

    PostgresWriterFactory(Map<String, AtomicLong> rowsUntilDirectCopy) {
        this.rowsUntilDirectCopy = rowsUntilDirectCopy;
    }

    PostgresWriteStrategy getStrategy(JdbcSession session, WritePlan plan) {
        return PostgresWriteStrategy.of(session, plan);
    }

    /// Creates the writer that handles conflicts.
    RowWriter createMergingWriter(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy)
            throws SQLException {
        return new PostgresWriter(session, plan, strategy);
    }

    PostgresUpdater.RowSource createUpdateSource(JdbcSession session, WritePlan plan, PostgresWriteStrategy strategy)
            throws SQLException {
        return new PostgresWriter(session, plan, strategy.toStaged(), PostgresStagingTable.UPDATE_PURPOSE);
    }

    @Override
    public RowWriterFactory createMultiTableFactory() {
        return new PostgresMultiTableFactory(rowsUntilDirectCopy);
    }

    @Override
    public RowWriter createWriter(JdbcSession session, WritePlan plan) throws SQLException {
        PostgresWriteStrategy strategy = getStrategy(session, plan);
        RowWriter writer = createMergingWriter(session, plan, strategy);
        if (!strategy.canCopyNewKeys()) {
            return writer;
        }
        AtomicLong remainingRows = rowsUntilDirectCopy.computeIfAbsent(
                plan.table().id(), _ -> new AtomicLong(OptimisticCopyWriter.INITIAL_STAGED_ROWS));
        return new OptimisticCopyWriter(session, plan, writer, remainingRows);
    }

    @Override
    public RowUpdater createUpdater(JdbcSession session, WritePlan plan) throws SQLException {
        PostgresWriteStrategy strategy = getStrategy(session, plan);
        return new PostgresUpdater(session, plan, strategy, createUpdateSource(session, plan, strategy));
    }

    @Override
    public void validatePlan(JdbcSession session, WritePlan plan) throws SQLException {
        session.begin();
        var strategy = PostgresWriteStrategy.of(session, plan);
        new PostgresPrivileges(session, plan).checkPrivileges(strategy.isStaged());
        ConflictIndex.validatePlan(session, plan);
        try (RowWriter writer = new PostgresWriter(session, plan, strategy)) {
            writer.tryWriteRows(plan.createChunk(), 0, 0);
        }
    }

    @Override
    public String describeWriteMethod(JdbcSession session, WritePlan plan) {
        var strategy = PostgresWriteStrategy.of(session, plan);
        boolean isBinary = BinaryCopyEncoder.create(
                        session, plan, new PostgresCatalog(session).findServerTypes(plan), false)
                .isPresent();
        return (isBinary ? "binary COPY" : "COPY as text")
                + (strategy.isStaged() ? " into a temporary table, and one statement from there" : "")
                + (strategy.canCopyNewKeys() ? "; a backlog of new keys is copied directly" : "");
    }

    @Override
    public boolean supportsPartitions() {
        return true;
    }

    @Override
    public String formatTextParameter(Column column) {
        return "CAST(? AS %s)".formatted(column.typeName());
    }
}
