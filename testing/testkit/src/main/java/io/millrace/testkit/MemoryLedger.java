package io.millrace.testkit;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.WriterFencedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/// The ledger records of a [MemorySink]. Its monitor also makes the commit of a [MemoryTransaction] atomic.
final class MemoryLedger implements LedgerStore {
    /// @param commitNumber identifies the transaction that last wrote the record
    private record Entry(LedgerRecord record, long commitNumber) {}

    private final NavigableMap<String, Entry> entries = new TreeMap<>();
    private long lastCommitNumber;

    @Override
    public List<LedgerRecord> readLedger(LedgerQuery query) {
        return new WriteSet().readLedger(query);
    }

    /// Holds the monitor throughout, so that only batches can fail because of a conflict.
    @Override
    public synchronized <T> T runTransaction(TransactionScope scope, Function<LedgerAccess, T> action) {
        var writes = new WriteSet();
        T result = action.apply(writes);
        writes.commit();
        return result;
    }

    /// The uncommitted writes of an optimistic transaction, which otherwise reads the latest committed records.
    final class WriteSet implements LedgerAccess {
        private final NavigableMap<String, Optional<LedgerRecord>> writtenRecords = new TreeMap<>();

        /// The entry that each first write of a key has found.
        private final Map<String, Optional<Entry>> overwrittenEntries = new LinkedHashMap<>();

        @Override
        public List<LedgerRecord> readLedger(LedgerQuery query) {
            var records = new TreeMap<>(writtenRecords.subMap(query.getStartKey(), query.getEndKey()));
            synchronized (MemoryLedger.this) {
                entries.subMap(query.getStartKey(), query.getEndKey()).entrySet().stream()
                        .limit((long) query.limit() + records.size())
                        .forEach(entry -> records.putIfAbsent(
                                entry.getKey(), Optional.of(entry.getValue().record())));
            }
            return records.values().stream()
                    .flatMap(Optional::stream)
                    .limit(query.limit())
                    .toList();
        }

        @Override
        public boolean writeLedger(List<LedgerWrite> writes) {
            synchronized (MemoryLedger.this) {
                for (LedgerWrite write : writes) {
                    String key = write.key().encode();
                    Optional<Entry> overwritten =
                            overwrittenEntries.computeIfAbsent(key, _ -> Optional.ofNullable(entries.get(key)));
                    LedgerRecord stored = writtenRecords
                            .getOrDefault(key, overwritten.map(Entry::record))
                            .orElse(null);
                    if (!write.matches(stored)) {
                        return false;
                    }
                    writtenRecords.put(key, Optional.ofNullable(write.applyTo(stored)));
                }
                return true;
            }
        }

        /// Fails if another transaction has committed a write of a key that this one has written.
        void checkConflicts() {
            synchronized (MemoryLedger.this) {
                overwrittenEntries.forEach((key, overwritten) -> {
                    if (!overwritten.equals(Optional.ofNullable(entries.get(key)))) {
                        // A batch loses a record that it has changed only to a new claim.
                        throw writtenRecords.getOrDefault(key, Optional.empty()).equals(overwritten.map(Entry::record))
                                ? new OutageException("The transaction conflicts with a concurrent commit.")
                                : new WriterFencedException();
                    }
                });
            }
        }

        /// Publishes the writes. The caller has held the monitor since [#checkConflicts], or since the first write.
        void commit() {
            synchronized (MemoryLedger.this) {
                long commitNumber = ++lastCommitNumber;
                writtenRecords.forEach((key, record) -> record.ifPresentOrElse(
                        value -> entries.put(key, new Entry(value, commitNumber)), () -> entries.remove(key)));
            }
        }
    }
}
