package io.millrace.testkit;

import io.millrace.api.OutageException;
import io.millrace.api.data.Chunk;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.RowRejectedException;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/// A transaction of a [MemorySink]. It applies changes to copies of the tables. If another transaction commits first,
/// the commit applies them again to the new data.
final class MemoryTransaction implements MultiTableTransaction, MultiTableSinkWriter {
    private final MemoryLedger ledger;
    private final MemoryLedger.WriteSet ledgerWrites;
    private final Function<TableName, MemoryTable> tables;
    private final Map<TableName, MemoryTableWriter> writers = new HashMap<>();
    private final Map<TableName, TableChunk> appliedRows = new HashMap<>();
    private final MultiTableChunk appliedChanges = new MultiTableChunk();

    MemoryTransaction(MemoryLedger ledger, Function<TableName, MemoryTable> tables) {
        this.ledger = ledger;
        this.tables = tables;
        ledgerWrites = ledger.new WriteSet();
    }

    @Override
    public List<LedgerRecord> readLedger(LedgerQuery query) {
        return ledgerWrites.readLedger(query);
    }

    @Override
    public boolean writeLedger(List<LedgerWrite> writes) {
        return ledgerWrites.writeLedger(writes);
    }

    @Override
    public SinkWriter<Chunk> openWriter(WritePlan plan) {
        return new MemorySingleTableWriter(this, plan);
    }

    @Override
    public MultiTableSinkWriter openMultiTableWriter() {
        return this;
    }

    @Override
    public void write(MultiTableChunk changes) {
        tryWrite(changes, 0, changes.size()).ifPresent(error -> {
            throw new RowRejectedException(error.reason(), null);
        });
    }

    @Override
    public Optional<RowError> tryWrite(MultiTableChunk changes, int start, int end) {
        Optional<RowError> error = applyChanges(changes, start, end);
        if (error.isEmpty()) {
            appliedChanges.addCopies(changes, start, end, appliedRows);
        }
        return error;
    }

    @Override
    public long flush() {
        return writers.values().stream()
                .mapToLong(MemoryTableWriter::getIgnoredCount)
                .sum();
    }

    @Override
    public Map<TableName, Long> getIgnoredCounts() {
        var counts = new HashMap<TableName, Long>();
        writers.forEach((name, writer) -> counts.put(name, writer.getIgnoredCount()));
        counts.values().removeIf(count -> count == 0);
        return counts;
    }

    @Override
    public void commit() {
        synchronized (ledger) {
            ledgerWrites.checkConflicts();
            if (writers.values().stream().anyMatch(MemoryTableWriter::isStale)) {
                Map<TableName, Long> reportedCounts = getIgnoredCounts();
                writers.clear();
                if (applyChanges(appliedChanges, 0, appliedChanges.size()).isPresent()
                        || !getIgnoredCounts().equals(reportedCounts)) {
                    throw new OutageException("The transaction conflicts with a concurrent commit.");
                }
            }
            ledgerWrites.commit();
            writers.values().forEach(MemoryTableWriter::publishData);
        }
    }

    /// Does nothing, because the transaction holds no lock.
    @Override
    public void close() {}

    /// Applies the changes `[start, end)` atomically.
    private Optional<RowError> applyChanges(MultiTableChunk changes, int start, int end) {
        var modified = new HashMap<TableName, MemoryTableWriter>();
        for (int index = start; index < end; index++) {
            WritePlan plan = changes.getTable(index).getPlan();
            Optional<RowError> error = modified.computeIfAbsent(
                            plan.table().name(),
                            name -> writers.containsKey(name)
                                    ? writers.get(name).copy()
                                    : new MemoryTableWriter(tables.apply(name), plan))
                    .applyChange(changes, index);
            if (error.isPresent()) {
                return error;
            }
        }
        writers.putAll(modified);
        return Optional.empty();
    }
}
