package io.millrace.sink.jdbc.store;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.Reject;
import io.millrace.api.source.Split;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Stores reject records in the rejects table. Their ids are random, so an insert does not check for an existing row.
record RejectDao(JdbcSession session, LedgerTables tables) implements RecordDao {
    @Override
    public List<LedgerRecord> readRecords(LedgerQuery query) {
        // A space sorts before every id, and unlike an empty string no database treats it as NULL.
        String afterId = query.afterId().isEmpty() ? " " : query.afterId();
        return selectRejects("AND reject_id > ? ORDER BY reject_id", query.limit(), query.minJobId(), afterId).stream()
                .<LedgerRecord>map(reject -> new LedgerRecord.OfReject(query.minJobId(), reject))
                .toList();
    }

    List<Reject> readDescending(long jobId, @Nullable String maxId, int limit) {
        return maxId == null
                ? selectRejects("ORDER BY reject_id DESC", limit, jobId)
                : selectRejects("AND reject_id <= ? ORDER BY reject_id DESC", limit, jobId, maxId);
    }

    long countRejects(long jobId) {
        return session.getHandle()
                .select("SELECT COUNT(*) FROM %s WHERE job_id = ?".formatted(tables.getRejectsTable()), jobId)
                .mapTo(Long.class)
                .one();
    }

    private List<Reject> selectRejects(String clauses, int limit, Object... parameters) {
        String sql = "SELECT * FROM %s WHERE job_id = ? %s%s"
                .formatted(tables.getRejectsTable(), clauses, tables.sql().formatLimit(limit));
        return session.getHandle()
                .select(sql, parameters)
                .setMaxRows(limit)
                .map((row, _) -> mapRow(row))
                .list();
    }

    @Override
    public boolean writeRecords(List<LedgerWrite> writes) throws SQLException {
        long jobId = writes.getFirst().key().jobId();
        return switch (writes.getFirst()) {
            case LedgerWrite.Insert _ -> {
                new RejectWriter(session, tables, jobId, tables.sql().readStatementLimit(session))
                        .insertRejects(writes.stream()
                                .map(write -> ((LedgerRecord.OfReject) ((LedgerWrite.Insert) write).record()).reject())
                                .toList());
                yield true;
            }
            case LedgerWrite.Delete _ ->
                RecordDao.executeForIds(
                        session.getHandle(),
                        "DELETE FROM %s WHERE job_id = ? AND reject_id".formatted(tables.getRejectsTable()),
                        writes,
                        jobId);
            default -> throw RecordDao.createUnsupportedException(writes.getFirst());
        };
    }

    private static Reject mapRow(ResultSet row) throws SQLException {
        return new Reject(
                row.getString("reject_id"),
                new Split(row.getString("split")),
                ColumnCodecs.readText(row, "location"),
                row.getLong("line"),
                ByteBuffer.wrap(requireNonNullElse(row.getBytes("raw"), new byte[0])),
                Optional.ofNullable(row.getBytes("head")).map(ByteBuffer::wrap).orElse(null),
                // The column `envelope` stores the message metadata.
                MessageMetadataCodec.decodeMetadata(ColumnCodecs.readText(row, "envelope")),
                row.getString("table_name"),
                row.getString("column_name"),
                ColumnCodecs.readText(row, "reason"),
                Instant.ofEpochMilli(row.getLong("rejected_ms")),
                row.getBoolean("truncated"));
    }
}
