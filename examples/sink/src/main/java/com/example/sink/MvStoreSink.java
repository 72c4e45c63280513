package com.example.sink;

import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Column.Fill;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.jspecify.annotations.Nullable;

/// Stores tables and the ledger in one MVStore file. A table has an integer key, followed by text columns.
final class MvStoreSink implements Sink {
    private final Semaphore lock = new Semaphore(1, true); // A commit covers all maps, so transactions are serial.
    private final Path file;
    private final Map<String, String[]> tables;
    private final Pattern pattern;
    private @Nullable MVStore store;

    MvStoreSink(Path file, Map<String, String[]> tables, Pattern pattern) {
        this.file = file;
        this.tables = tables;
        this.pattern = pattern;
    }

    @Override
    public String description() {
        return "mvstore:" + file;
    }

    @Override
    public Table describe(TableName name) {
        String[] names = tables.get(name.toString());
        if (names == null) {
            String suggestion = Wording.formatSuggestion(name.name(), tables.keySet());
            throw new InvalidJobException("The URL has no table " + Wording.quote(name.toString()) + ". " + suggestion);
        }
        var columns = new ArrayList<>(List.of(new Column(names[0], Type.Int.ofBits(64), "INT", false, Fill.NULL)));
        for (int index = 1; index < names.length; index++) {
            columns.add(new Column(names[index], Type.Text.UNLIMITED, "TEXT", true, Fill.NULL));
        }
        // Tables are never dropped, so a name identifies one.
        return new Table(name, name.name(), columns, List.of(new Table.Key(List.of(names[0]), true)));
    }

    @Override
    public String prepare(WritePlan plan) {
        if (plan.sequenceColumn() != null || !plan.partitions().isEmpty()) {
            throw new InvalidJobException("An MVStore target supports neither ORDER BY nor PARTITION.");
        }
        return plan.table().id();
    }

    @Override
    public Transaction begin(TransactionScope scope) {
        var transaction = new StoreTransaction(openStore(), lock, pattern);
        try {
            if (lock.tryAcquire(10, TimeUnit.SECONDS)) {
                return transaction;
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        throw new OutageException("Another transaction holds the lock on " + description() + ".");
    }

    @Override
    public synchronized void close() {
        Optional.ofNullable(store).ifPresent(MVStore::closeImmediately); // MVStore.close would commit.
    }

    private synchronized MVStore openStore() {
        if (store == null || store.isClosed()) {
            // Without both settings, MVStore would store uncommitted changes.
            var builder = new MVStore.Builder().autoCommitDisabled().autoCommitBufferSize(0);
            store = builder.fileName(file.toString()).open();
        }
        return store;
    }

    private record StoreTransaction(MVStore store, Semaphore lock, Pattern pattern) implements Transaction {
        @Override
        public List<LedgerRecord> readLedger(LedgerQuery query) {
            var records = new ArrayList<LedgerRecord>();
            var cursor = store.<String, byte[]>openMap("ledger").cursor(query.getStartKey());
            String endKey = query.getEndKey();
            while (records.size() < query.limit() && cursor.hasNext() && endKey.compareTo(cursor.next()) > 0) {
                records.add(LedgerRecord.decode(cursor.getValue()));
            }
            return records;
        }

        @Override
        public boolean writeLedger(List<LedgerWrite> writes) {
            MVMap<String, byte[]> ledger = store.openMap("ledger");
            for (LedgerWrite write : writes) {
                String key = write.key().encode();
                LedgerRecord stored = ledger.containsKey(key) ? LedgerRecord.decode(ledger.get(key)) : null;
                if (!write.matches(stored)) {
                    return false;
                }
                LedgerRecord next = write.applyTo(stored);
                var _ = next == null ? ledger.remove(key) : ledger.put(key, next.encode());
            }
            return true;
        }

        @Override
        public SinkWriter<Chunk> openWriter(WritePlan plan) {
            return new RowWriter(store.openMap("table." + plan.table().name()), plan, pattern, new AtomicLong());
        }

        @Override
        public void commit() {
            store.commit();
            store.sync();
        }

        @Override
        public void close() {
            if (!store.isClosed() && store.hasUnsavedChanges()) {
                store.rollback();
            }
            lock.release();
        }
    }

    private record RowWriter(MVMap<Long, String[]> rows, WritePlan plan, Pattern pattern, AtomicLong ignoredCount)
            implements SinkWriter<Chunk> {
        @Override
        public void write(Chunk chunk) {
            List<Column> columns = plan.table().columns();
            var keys = chunk.vector(plan.columns().indexOf(columns.getFirst()));
            for (int row = 0; row < chunk.size(); row++) {
                long key = keys.getLong(row);
                String[] stored = rows.get(key);
                if (chunk.isDeletion(row)) {
                    rows.remove(key);
                } else if (stored != null && plan.mode() == WriteMode.IGNORE) {
                    ignoredCount.incrementAndGet();
                } else if (stored == null ? chunk.isUpdateOnly(row) : plan.mode() == WriteMode.INSERT) {
                    throw new RowRejectedException("Key " + key + (stored == null ? " is missing." : " exists."), null);
                } else {
                    rows.put(key, mergeRow(stored == null ? new String[columns.size()] : stored.clone(), chunk, row));
                }
            }
        }

        private String[] mergeRow(String[] values, Chunk chunk, int row) {
            for (int index = 0; index < values.length; index++) {
                Column column = plan.table().columns().get(index);
                int loadedIndex = plan.columns().indexOf(column);
                var vector = loadedIndex < 0 ? null : chunk.vector(loadedIndex);
                if (vector == null ? plan.resetColumns().contains(column.name()) : !vector.isUnchanged(row)) {
                    values[index] = vector == null || vector.isNull(row) ? null : ValueText.of(vector, row);
                }
                if (index > 0
                        && values[index] != null
                        && !pattern.matcher(values[index]).matches()) {
                    throw new RowRejectedException(column.name() + " must match " + pattern + ".", null);
                }
            }
            return values;
        }

        @Override
        public long flush() {
            return ignoredCount.get();
        }
    }
}
