package io.millrace.sink.jdbc.store;

import static java.util.stream.Collectors.joining;

import io.millrace.sink.jdbc.connection.JdbcSession;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;

/// One job's deletion versions in the ledger, grouped into buckets by `RowKeys.hashKey`.
///
/// From its first deletion on, the job also has a lock row, which each transaction locks before it writes. Otherwise
/// one worker could insert an old row while another deletes its key, and neither would see the other's change.
public record DeletionStore(JdbcSession session, LedgerTables tables, long jobId) {
    /// The greatest version at which `key` was deleted.
    public record Deletion(List<String> key, BigDecimal version, long deletedMillis) {}

    public record RowId(long keyHash, long ordinal) {}

    private static final List<String> COLUMN_TYPES =
            List.of("bigint", "bigint", "bigint", "varchar", "varchar", "bigint");

    private static final String LOCK_ROW_CONDITION =
            "job_id = ? AND key_hash = 0 AND ordinal = -1 AND deleted_ms = " + Long.MAX_VALUE;
    /// Oracle's limit for `IN`.
    private static final int MAX_LIST_SIZE = 1000;
    /// Limits the cleanup in one transaction after a long pause. It exceeds the number of rows that a batch adds.
    private static final int MAX_EXPIRED_ROWS = 200_000;

    /// Locks the job's lock row, or returns `false` if there is none.
    public boolean acquireLock() {
        String lock = "UPDATE %s SET row_version = row_version WHERE %s"
                .formatted(tables.getDeletionsTable(), LOCK_ROW_CONDITION);
        return session.getHandle().execute(lock, jobId) == 1;
    }

    /// Inserts the lock row after all transactions that began without it have ended. Requires a separate
    /// transaction.
    public void createLockRow() {
        session.getHandle()
                .execute("UPDATE %s SET revision = revision WHERE job_id = ?".formatted(tables.getJobsTable()), jobId);
        if (session.queryStrings(
                        "SELECT job_id FROM %s WHERE %s".formatted(tables.getDeletionsTable(), LOCK_ROW_CONDITION),
                        jobId)
                .isEmpty()) {
            new ProgressDao(session.getHandle(), tables.getProgressTable()).lockAnchors(jobId);
            insertLockRow();
        }
    }

    void insertLockRow() {
        String insert = "INSERT INTO %s VALUES (?, 0, -1, '', '', ?)".formatted(tables.getDeletionsTable());
        session.getHandle().execute(insert, jobId, Long.MAX_VALUE);
    }

    /// Returns the stored buckets of `keyHashes`, each as a map from ordinal to deletion.
    public Map<Long, Map<Long, Deletion>> readBuckets(Collection<Long> keyHashes) throws SQLException {
        var buckets = new HashMap<Long, Map<Long, Deletion>>();
        int listSize = tables.sql().supportsArrayParameters() ? Math.max(1, keyHashes.size()) : MAX_LIST_SIZE;
        for (List<Long> hashes : keyHashes.stream()
                .sorted()
                .gather(Gatherers.windowFixed(listSize))
                .toList()) {
            // `job_id + 0` prevents a planner without statistics from scanning the job's range of the expiry index.
            String sql = """
                    SELECT key_hash, ordinal, row_key, row_version, deleted_ms FROM %s
                    WHERE key_hash IN (%s) AND job_id + 0 = %s AND ordinal >= 0""".formatted(
                            tables.getDeletionsTable(),
                            tables.sql().supportsArrayParameters()
                                    ? "SELECT unnest(CAST(? AS bigint[]))"
                                    : hashes.stream().map(String::valueOf).collect(joining(",")),
                            jobId);
            // Uses plain JDBC, because Jdbi would parse and cache each of these long statements.
            try (PreparedStatement select = session.getConnection().prepareStatement(sql)) {
                if (tables.sql().supportsArrayParameters()) {
                    select.setArray(1, session.getConnection().createArrayOf("bigint", hashes.toArray()));
                }
                try (ResultSet rows = select.executeQuery()) {
                    while (rows.next()) {
                        buckets.computeIfAbsent(rows.getLong(1), _ -> new HashMap<>())
                                .put(
                                        rows.getLong(2),
                                        new Deletion(
                                                ColumnCodecs.decodeList(ColumnCodecs.readText(rows, "row_key")),
                                                new BigDecimal(rows.getString(4)),
                                                rows.getLong(5)));
                    }
                }
            }
        }
        return buckets;
    }

    public void insertBuckets(Map<Long, List<Deletion>> buckets) throws SQLException {
        var rows = new ArrayList<List<Object>>();
        buckets.forEach((keyHash, bucket) -> {
            long ordinal = 0;
            for (Deletion deletion : bucket) {
                rows.add(List.of(
                        jobId,
                        keyHash,
                        ordinal++,
                        ColumnCodecs.encodeList(deletion.key()),
                        deletion.version().toString(),
                        deletion.deletedMillis()));
            }
        });
        String values = tables.sql().supportsArrayParameters()
                ? COLUMN_TYPES.stream()
                        .map("unnest(CAST(? AS %s[]))"::formatted)
                        .collect(joining(", ", "SELECT ", ""))
                : "VALUES (?, ?, ?, ?, ?, ?)";
        executeForRows("INSERT INTO %s %s".formatted(tables.getDeletionsTable(), values), rows);
    }

    /// Deletes by the full primary key, because in MySQL any scan would wait for the locked rows of other jobs.
    public void deleteRows(List<RowId> ids) throws SQLException {
        String sql = tables.sql().supportsArrayParameters()
                ? """
                DELETE FROM %s USING (SELECT unnest(CAST(? AS bigint[])) AS h, unnest(CAST(? AS bigint[])) AS o) ids
                WHERE key_hash = h AND ordinal = o AND job_id + 0 = %s"""
                : "DELETE FROM %s WHERE key_hash = ? AND ordinal = ? AND job_id = %s";
        executeForRows(
                sql.formatted(tables.getDeletionsTable(), jobId),
                ids.stream()
                        .map(id -> List.<Object>of(id.keyHash(), id.ordinal()))
                        .toList());
    }

    /// Deletes up to [#MAX_EXPIRED_ROWS] of the versions that were recorded before `cutoffMillis`.
    public void deleteExpired(long cutoffMillis) throws SQLException {
        String sql = "SELECT key_hash, ordinal FROM %s WHERE job_id = ? AND deleted_ms < ?%s"
                .formatted(tables.getDeletionsTable(), tables.sql().formatLimit(MAX_EXPIRED_ROWS));
        deleteRows(session.getHandle()
                .select(sql, jobId, cutoffMillis)
                .setMaxRows(MAX_EXPIRED_ROWS)
                .map((row, _) -> new RowId(row.getLong(1), row.getLong(2)))
                .list());
    }

    void deleteAll() {
        session.getHandle().execute("DELETE FROM %s WHERE job_id = ?".formatted(tables.getDeletionsTable()), jobId);
    }

    /// Executes `sql` with one array for each column if the database supports arrays, and otherwise as a batch.
    private void executeForRows(String sql, List<List<Object>> rows) throws SQLException {
        if (rows.isEmpty()) {
            return;
        }
        try (PreparedStatement statement = session.getConnection().prepareStatement(sql)) {
            if (tables.sql().supportsArrayParameters()) {
                for (int index = 0; index < rows.getFirst().size(); index++) {
                    int column = index;
                    Object[] values = rows.stream().map(row -> row.get(column)).toArray();
                    String type = values[0] instanceof Long ? "bigint" : "varchar";
                    statement.setArray(index + 1, session.getConnection().createArrayOf(type, values));
                }
                statement.executeUpdate();
                return;
            }
            for (List<Object> row : rows) {
                for (int index = 0; index < row.size(); index++) {
                    statement.setObject(index + 1, row.get(index));
                }
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }
}
