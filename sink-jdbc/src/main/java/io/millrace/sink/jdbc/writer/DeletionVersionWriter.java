package io.millrace.sink.jdbc.writer;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.RowValidationException;
import io.millrace.sink.jdbc.store.DeletionStore;
import io.millrace.sink.jdbc.store.DeletionStore.Deletion;
import io.millrace.sink.jdbc.store.DeletionStore.RowId;
import io.millrace.toolkit.SinkOptions;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Records the version of each deletion in the ledger, and drops the rows that are older than a deletion of their key.
///
/// It keeps no state between calls, so a rollback to a savepoint needs no undo here.
public final class DeletionVersionWriter extends ForwardingRowWriter {
    private record KeyedRow(
            int row,
            List<String> key,
            long keyHash,
            @Nullable BigDecimal version) {}

    /// The result of checking a range of rows against the stored deletions.
    ///
    /// @param buckets the new content of the buckets that change
    /// @param replacedRows the stored rows of those buckets
    private record Resolution(BitSet staleRows, Map<Long, List<Deletion>> buckets, List<RowId> replacedRows) {}

    private final DeletionStore store;
    private final RowKeys rowKeys;
    private final KeyMatcher keyMatcher;

    private final long nowMillis = System.currentTimeMillis();
    private final long cutoffMillis;
    private final Chunk retainedRows;
    /// Whether the row index in an error of `delegate` refers to the caller's chunk.
    private boolean isErrorRowIndexValid;

    /// Wraps `delegate`, in a transaction that has [acquired the lock][DeletionStore#acquireLock].
    public DeletionVersionWriter(RowWriterFactory factory, DeletionStore store, WritePlan plan, RowWriter delegate)
            throws SQLException {
        super(delegate);
        this.store = store;
        rowKeys = new RowKeys(plan);
        keyMatcher = new KeyMatcher(factory, store, plan);

        cutoffMillis = nowMillis
                - plan.properties().get(SinkOptions.DELETION_RETENTION).toMillis();
        retainedRows = plan.createChunk();
        store.deleteExpired(cutoffMillis);
    }

    public static boolean appliesTo(WritePlan plan) {
        return plan.hasDeletions()
                && plan.sequenceColumn() != null
                && plan.properties().get(SinkOptions.DELETION_RETENTION).isPositive();
    }

    /// Returns whether any of the rows `[startRow, endRow)` is a deletion with a version to record.
    public static boolean hasVersionedDeletion(WritePlan plan, Chunk chunk, int startRow, int endRow) {
        if (!chunk.hasDeletion(startRow, endRow)) {
            return false;
        }
        var rowKeys = new RowKeys(plan);
        return IntStream.range(startRow, endRow)
                .anyMatch(row -> chunk.isDeletion(row) && rowKeys.readVersion(chunk, row) != null);
    }

    @Override
    public void writeRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        // The connection may be in a COPY, or in use by a background thread. Under ORDER BY no row counts as dropped.
        var _ = delegate.flush();
        Resolution resolution = resolveRows(chunk, startRow, endRow);
        saveDeletions(resolution);
        copyRetainedRows(chunk, startRow, endRow, resolution.staleRows());
        if (retainedRows.size() > 0) {
            delegate.writeRows(retainedRows, 0, retainedRows.size());
        }
    }

    @Override
    public long tryWriteRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        isErrorRowIndexValid = false;
        Resolution resolution = resolveRows(chunk, startRow, endRow);
        long droppedCount;
        if (resolution.staleRows().isEmpty()) {
            isErrorRowIndexValid = true;
            droppedCount = delegate.tryWriteRows(chunk, startRow, endRow);
        } else {
            copyRetainedRows(chunk, startRow, endRow, resolution.staleRows());
            try {
                droppedCount =
                        retainedRows.size() == 0 ? 0 : delegate.tryWriteRows(retainedRows, 0, retainedRows.size());
            } catch (RowValidationException e) {
                throw new RowValidationException(e.getRowError().withRow(OptionalInt.empty()), e.hasPartialChanges());
            }
        }
        // The deletions are saved last, because a row error may be reported without a rollback.
        saveDeletions(resolution);
        return droppedCount;
    }

    /// Returns whether `row` is older than a recorded deletion of its key.
    public boolean isStale(Chunk chunk, int row) throws SQLException {
        return resolveRows(chunk, row, row + 1).staleRows().get(row);
    }

    private Resolution resolveRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        var rows = new ArrayList<KeyedRow>(endRow - startRow);
        var allHashes = new HashSet<Long>();
        var deletedHashes = new HashSet<Long>();
        for (int row = startRow; row < endRow; row++) {
            List<String> key = rowKeys.readKey(chunk, row);
            if (key != null) {
                var keyedRow = new KeyedRow(row, key, rowKeys.hashKey(key), rowKeys.readVersion(chunk, row));
                rows.add(keyedRow);
                allHashes.add(keyedRow.keyHash());
                if (chunk.isDeletion(row) && keyedRow.version() != null) {
                    deletedHashes.add(keyedRow.keyHash());
                }
            }
        }
        Map<Long, Map<Long, Deletion>> storedBuckets = store.readBuckets(allHashes);
        rows.removeIf(row -> !storedBuckets.containsKey(row.keyHash()) && !deletedHashes.contains(row.keyHash()));

        var latestDeletions = new HashMap<List<String>, Deletion>();
        var keysByHash = new HashMap<Long, Set<List<String>>>();
        storedBuckets.forEach((keyHash, bucket) -> bucket.values().stream()
                .filter(deletion -> deletion.deletedMillis() >= cutoffMillis)
                .forEach(deletion -> {
                    latestDeletions.put(deletion.key(), deletion);
                    keysByHash
                            .computeIfAbsent(keyHash, _ -> new LinkedHashSet<>())
                            .add(deletion.key());
                }));
        rows.forEach(row -> keysByHash
                .computeIfAbsent(row.keyHash(), _ -> new LinkedHashSet<>())
                .add(row.key()));
        Map<List<String>, List<String>> aliases = keyMatcher.findAliases(keysByHash.values().stream()
                .filter(keys -> keys.size() > 1)
                .map(List::copyOf)
                .toList());

        var staleRows = new BitSet();
        var changedHashes = new HashSet<Long>();
        for (KeyedRow row : rows) {
            List<String> key = aliases.getOrDefault(row.key(), row.key());
            Deletion deletion = latestDeletions.get(key);
            BigDecimal version = row.version();
            boolean isOlder = deletion != null && (version == null || version.compareTo(deletion.version()) < 0);
            if (!chunk.isDeletion(row.row())) {
                staleRows.set(row.row(), isOlder);
            } else if (version != null && !isOlder) {
                latestDeletions.put(key, new Deletion(key, version, nowMillis));
                changedHashes.add(row.keyHash());
            }
        }
        var buckets = new HashMap<Long, List<Deletion>>();
        changedHashes.forEach(keyHash -> buckets.put(
                keyHash,
                keysByHash.getOrDefault(keyHash, Set.of()).stream()
                        .filter(latestDeletions::containsKey)
                        .map(latestDeletions::get)
                        .toList()));
        return new Resolution(
                staleRows,
                buckets,
                changedHashes.stream()
                        .flatMap(keyHash -> storedBuckets.getOrDefault(keyHash, Map.of()).keySet().stream()
                                .map(ordinal -> new RowId(keyHash, ordinal)))
                        .toList());
    }

    private void saveDeletions(Resolution resolution) throws SQLException {
        store.deleteRows(resolution.replacedRows());
        store.insertBuckets(resolution.buckets());
    }

    private void copyRetainedRows(Chunk chunk, int startRow, int endRow, BitSet staleRows) {
        retainedRows.truncate(0);
        for (int row = staleRows.nextClearBit(startRow); row < endRow; row = staleRows.nextClearBit(row + 1)) {
            retainedRows.add(chunk, row);
        }
    }

    /// A stale row is dropped before the database can reject it.
    @Override
    public Map<Integer, RowError> findSimilarErrors(Chunk chunk, BitSet rows, SQLException cause) throws SQLException {
        rows.andNot(resolveRows(chunk, rows.nextSetBit(0), rows.length()).staleRows());
        return rows.isEmpty() ? Map.of() : delegate.findSimilarErrors(chunk, rows, cause);
    }

    @Override
    public RowError describeRowError(SQLException e, int startRow) throws SQLException {
        RowError error = delegate.describeRowError(e, startRow);
        return isErrorRowIndexValid ? error : error.withRow(OptionalInt.empty());
    }

    @Override
    public long flush() throws SQLException {
        return delegate.flush();
    }

    @Override
    public void discardPendingRows() throws SQLException {
        delegate.discardPendingRows();
    }

    @Override
    public void close() throws SQLException {
        delegate.close();
    }
}
