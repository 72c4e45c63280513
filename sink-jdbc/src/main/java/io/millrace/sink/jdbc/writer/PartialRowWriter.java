package io.millrace.sink.jdbc.writer;

import io.millrace.api.OutageException;
import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.RowValidationException;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Upserts rows that have unchanged values. For each round of distinct keys, it looks up the keys, updates the stored
/// rows and inserts the others, with a few set-based statements.
public final class PartialRowWriter implements AutoCloseable {
    private final RowWriterFactory factory;
    private final JdbcSession session;
    private final WritePlan plan;
    private final Chunk updates;
    private final Chunk inserts;
    private @Nullable RowUpdater updater;
    private @Nullable RowWriter inserter;

    public PartialRowWriter(RowWriterFactory factory, JdbcSession session, WritePlan plan) {
        this.factory = factory;
        this.session = session;
        this.plan = plan;
        updates = plan.createChunk();
        inserts = plan.createChunk();
    }

    /// Writes the rows `[startRow, endRow)`, none of which is a deletion, and returns the number that the database
    /// dropped.
    long writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        long droppedCount = 0;
        for (List<Integer> round : new CompactedChanges(plan, chunk, startRow, endRow).listRounds()) {
            droppedCount += writeRound(chunk, round);
        }
        return droppedCount;
    }

    private long writeRound(Chunk chunk, List<Integer> rows) throws SQLException {
        updates.truncate(0);
        inserts.truncate(0);
        BitSet storedRows = getUpdater().findStoredRows(chunk, rows);
        for (int row : rows) {
            if (chunk.isUpdateOnly(row) && !storedRows.get(row)) {
                throw new RowValidationException(new RowError(
                        "the row has Debezium's placeholder for an unchanged value, and no row with its key (%s) is stored. Load the row's snapshot first, or set REPLICA IDENTITY FULL on the source table."
                                .formatted(String.join(", ", plan.key()))));
            }
        }
        // Runs of rows are copied column by column, which is several times faster.
        for (int index = 0, end; index < rows.size(); index = end) {
            int firstRow = rows.get(index);
            end = index + 1;
            while (end < rows.size()
                    && rows.get(end) == firstRow + end - index
                    && storedRows.get(firstRow + end - index) == storedRows.get(firstRow)) {
                end++;
            }
            (storedRows.get(firstRow) ? updates : inserts).add(chunk, firstRow, firstRow + end - index);
        }
        long droppedCount = updates.size() == 0 ? 0 : getUpdater().updateRows(updates);
        if (inserts.size() > 0) {
            if (inserter == null) {
                inserter = new OmittedColumnsWriter(factory, session, plan.toInsertPlan());
            }
            inserter.writeRows(inserts, 0, inserts.size());
            droppedCount += inserter.flush();
        }
        inserts.truncate(0);
        return droppedCount;
    }

    /// Called after a single row has failed and been rolled back. Throws if it failed only because another writer
    /// inserted its key between the lookup and the insert.
    void checkNoConcurrentInsert() throws SQLException {
        boolean isStored = inserts.size() == 1
                && !getUpdater().findStoredRows(inserts, List.of(0)).isEmpty();
        inserts.truncate(0);
        if (isStored) {
            throw new OutageException("Another writer inserted the same key into %s, so the batch is retried."
                    .formatted(plan.table().name()));
        }
    }

    private RowUpdater getUpdater() throws SQLException {
        if (updater == null) {
            updater = factory.createUpdater(session, plan);
        }
        return updater;
    }

    /// The writer remains usable, even after a rollback that has dropped its temporary tables.
    @Override
    public void close() throws SQLException {
        try (RowUpdater _ = updater;
                RowWriter _ = inserter) {
            updater = null;
            inserter = null;
        }
    }
}
