package io.millrace.sink.jdbc.store;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerRecord.OfProgress;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/// Stores progress records in the progress table, with their tokens in the column `claim`. Splits are inserted only
/// under their job's lock, so an insert does not check for an existing row.
record ProgressDao(Handle handle, String progressTable) implements RecordDao {
    @Override
    public List<LedgerRecord> readRecords(LedgerQuery query) {
        Set<String> ids = query.ids().size() > MAX_LIST_SIZE ? Set.of() : query.ids();
        String sql = "SELECT * FROM %s WHERE job_id = ?%s"
                .formatted(progressTable, ids.isEmpty() ? "" : " AND split" + RecordDao.formatInList(ids.size()));
        return selectRecords(
                sql, Stream.concat(Stream.of(query.minJobId()), ids.stream()).toArray());
    }

    List<LedgerRecord> readRecordsOfJobs(List<Long> jobIds) {
        return jobIds.stream()
                .gather(Gatherers.windowFixed(MAX_LIST_SIZE))
                .flatMap(ids -> selectRecords(
                        "SELECT * FROM %s WHERE job_id%s".formatted(progressTable, RecordDao.formatInList(ids.size())),
                        ids.toArray())
                        .stream())
                .toList();
    }

    private List<LedgerRecord> selectRecords(String sql, Object[] parameters) {
        return handle.select(sql, parameters)
                .<LedgerRecord>map((row, _) ->
                        new OfProgress(row.getLong("job_id"), mapRow(row), ColumnCodecs.readText(row, "claim")))
                .list();
    }

    @Override
    public boolean writeRecords(List<LedgerWrite> writes) {
        long jobId = writes.getFirst().key().jobId();
        return switch (writes.getFirst()) {
            case LedgerWrite.Insert _ -> {
                var _ = executeBatch(
                        """
                        INSERT INTO %s VALUES (:job, :split, :claim, :next, :loaded, :filtered, :ignored, :rejected, :nulled,
                            :bytes, :batches, :millis, :since, :rows, :errors, :skip, :pending, :unmapped, :tables, :state)""",
                        writes.stream()
                                .map(write -> (OfProgress) ((LedgerWrite.Insert) write).record())
                                .toList());
                yield true;
            }
            case LedgerWrite.Update _ ->
                updateProgress(
                        jobId,
                        writes.stream()
                                .map(LedgerWrite.Update.class::cast)
                                .map(update -> new OfProgress(
                                        jobId, ((OfProgress) update.record()).progress(), update.expectedVersion()))
                                .toList());
            case LedgerWrite.SetToken write -> {
                String expectedToken = write.expectedVersion();
                String sql = "UPDATE %s SET claim = ? WHERE job_id = ? AND ".formatted(progressTable);
                yield expectedToken == null
                        ? RecordDao.executeForIds(handle, sql + "split", writes, write.token(), jobId)
                        : RecordDao.executeForIds(
                                handle, sql + "claim = ? AND split", writes, write.token(), jobId, expectedToken);
            }
            case LedgerWrite.Delete _ ->
                RecordDao.executeForIds(
                        handle, "DELETE FROM %s WHERE job_id = ? AND split".formatted(progressTable), writes, jobId);
            case LedgerWrite.Lock(var _, String expectedToken)
            when expectedToken != null -> throw RecordDao.createUnsupportedException(writes.getFirst());
            case LedgerWrite.Lock _ ->
                RecordDao.executeForIds(
                        handle,
                        "UPDATE %s SET claim = claim WHERE job_id = ? AND split".formatted(progressTable),
                        writes,
                        jobId);
        };
    }

    /// Blocks until all batches of the job have ended, and blocks new ones.
    void lockAnchors(long jobId) {
        handle.execute(
                "UPDATE %s SET claim = claim WHERE job_id = ? AND claim LIKE ?".formatted(progressTable),
                jobId,
                "%" + OfProgress.ANCHOR_SEPARATOR + "%");
    }

    /// Updates the rows that still have the tokens of `records`.
    private boolean updateProgress(long jobId, List<OfProgress> records) {
        // Some databases store an empty token as NULL.
        String tokenCondition =
                records.stream().allMatch(record -> record.token().isEmpty())
                        ? "(claim = :claim OR claim IS NULL)"
                        : "claim = :claim";
        int[] updateCounts = executeBatch("""
                UPDATE %s SET next_position = :next, loaded = :loaded, filtered = :filtered, ignored = :ignored,
                    rejected = :rejected, nulled = :nulled, bytes = :bytes, batches = :batches, batch_ms = :millis,
                    window_since_ms = :since, window_rows = :rows, window_errors = :errors, skip_next = :skip,
                    pending = :pending, unmapped_fields = :unmapped, table_counters = :tables, order_state = :state
                WHERE job_id = :job AND split = :split AND\s""" + tokenCondition, records);
        return RecordDao.isFullyApplied(updateCounts, () -> hasTokens(jobId, records));
    }

    /// A replaced token never returns, so a row that has its token now also had it during the update.
    private boolean hasTokens(long jobId, List<OfProgress> records) {
        Set<String> ids = records.stream().map(record -> record.getKey().id()).collect(toSet());
        Map<LedgerKey, String> tokens =
                readRecords(LedgerQuery.ofJob(LedgerKey.Kind.PROGRESS, jobId).withIds(ids)).stream()
                        .collect(toMap(LedgerRecord::getKey, LedgerRecord::getVersion));
        return records.stream().allMatch(record -> record.token().equals(tokens.get(record.getKey())));
    }

    private static SplitProgress mapRow(ResultSet row) throws SQLException {
        return new SplitProgress(
                new Split(row.getString("split")),
                new Position(ColumnCodecs.readText(row, "next_position")),
                new LoadCounters(
                        row.getLong("loaded"),
                        row.getLong("filtered"),
                        row.getLong("ignored"),
                        row.getLong("rejected"),
                        row.getLong("nulled"),
                        row.getLong("bytes"),
                        row.getLong("batches"),
                        row.getLong("batch_ms")),
                new SplitProgress.ErrorWindow(
                        Instant.ofEpochMilli(row.getLong("window_since_ms")),
                        row.getLong("window_rows"),
                        row.getLong("window_errors")),
                row.getBoolean("skip_next"),
                ColumnCodecs.readText(row, "pending"),
                ColumnCodecs.decodeCounts(ColumnCodecs.readText(row, "unmapped_fields")),
                ColumnCodecs.decodeTableCounters(ColumnCodecs.readText(row, "table_counters")),
                ColumnCodecs.readText(row, "order_state"));
    }

    private int[] executeBatch(String template, List<OfProgress> records) {
        try (var batch = handle.prepareBatch(template.formatted(progressTable))) {
            for (OfProgress record : records) {
                SplitProgress row = record.progress();
                batch.bind("job", record.jobId())
                        .bind("split", row.split().id())
                        .bind("claim", record.token())
                        .bind("next", row.nextPosition().token())
                        .bind("loaded", row.counters().loaded())
                        .bind("filtered", row.counters().filtered())
                        .bind("ignored", row.counters().ignored())
                        .bind("rejected", row.counters().rejected())
                        .bind("nulled", row.counters().nulled())
                        .bind("bytes", row.counters().bytes())
                        .bind("batches", row.counters().batches())
                        .bind("millis", row.counters().millis())
                        .bind("since", row.errorWindow().since().toEpochMilli())
                        .bind("rows", row.errorWindow().rowCount())
                        .bind("errors", row.errorWindow().errorCount())
                        .bind("skip", row.skipNextError())
                        .bind("pending", row.pendingCommit())
                        .bind("unmapped", ColumnCodecs.encodeCounts(row.unmappedFields()))
                        .bind("tables", ColumnCodecs.encodeTableCounters(row.tableCounters()))
                        .bind("state", row.orderState())
                        .add();
            }
            return batch.execute();
        }
    }
}
