package io.millrace.sink.jdbc.store;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerRecord.OfLease;
import io.millrace.api.ledger.LedgerWrite;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/// Stores a lease record in the `lease_` columns of its job's row.
record LeaseDao(Handle handle, String jobsTable) implements RecordDao {
    @Override
    public List<LedgerRecord> readRecords(LedgerQuery query) {
        String sql = """
                SELECT job_id, lease_owner, lease_beat_ms, lease_trouble FROM %s
                WHERE lease_owner IS NOT NULL AND job_id BETWEEN ? AND ?""".formatted(jobsTable);
        return handle.select(sql, query.minJobId(), query.maxJobId())
                .<LedgerRecord>map((row, _) -> new OfLease(
                        row.getLong(1),
                        new Lease(
                                row.getString(2),
                                Instant.ofEpochMilli(row.getLong(3)),
                                ColumnCodecs.readText(row, "lease_trouble"))))
                .list();
    }

    @Override
    public boolean writeRecords(List<LedgerWrite> writes) {
        return switch (writes.getFirst()) {
            case LedgerWrite.Insert(OfLease(long jobId, Lease lease)) ->
                handle.execute(
                                formatUpdate("lease_owner IS NULL"),
                                lease.owner(),
                                lease.heartbeatTime().toEpochMilli(),
                                lease.lastError(),
                                jobId)
                        == 1;
            case LedgerWrite.Update _ ->
                updateLeases(writes.stream().map(LedgerWrite.Update.class::cast).toList());
            case LedgerWrite.Delete(LedgerKey key) ->
                handle.execute(
                                "UPDATE %s SET lease_owner = NULL WHERE job_id = ? AND lease_owner IS NOT NULL"
                                        .formatted(jobsTable),
                                key.jobId())
                        == 1;
            default -> throw RecordDao.createUnsupportedException(writes.getFirst());
        };
    }

    private boolean updateLeases(List<LedgerWrite.Update> updates) {
        try (var batch = handle.prepareBatch(formatUpdate("lease_beat_ms = ? AND lease_owner = ?"))) {
            for (LedgerWrite.Update update : updates) {
                Lease lease = ((OfLease) update.record()).lease();
                String[] expected = update.expectedVersion().split(" ", 2);
                batch.add(
                        lease.owner(),
                        lease.heartbeatTime().toEpochMilli(),
                        lease.lastError(),
                        update.key().jobId(),
                        Long.parseLong(expected[0]),
                        expected[1]);
            }
            return RecordDao.isFullyApplied(
                    batch.execute(),
                    () -> listVersions(readRecords(LedgerQuery.ofKind(LedgerKey.Kind.LEASE)).stream())
                            .containsAll(listVersions(updates.stream().map(LedgerWrite.Update::record))));
        }
    }

    private static Set<Map.Entry<LedgerKey, String>> listVersions(Stream<LedgerRecord> records) {
        return records.map(record -> Map.entry(record.getKey(), record.getVersion()))
                .collect(toSet());
    }

    private String formatUpdate(String condition) {
        return "UPDATE %s SET lease_owner = ?, lease_beat_ms = ?, lease_trouble = ? WHERE job_id = ? AND %s"
                .formatted(jobsTable, condition);
    }
}
