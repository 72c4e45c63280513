package io.millrace.testkit;

import io.millrace.api.ErrorCode;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/// A transactional sink that stores its tables and its ledger in memory, for tests. Thread-safe.
///
/// ```java
/// var sink = new MemorySink();
/// MemoryTable orders = sink.createTable("orders", MemoryTable.integerColumn("id"), MemoryTable.textColumn("item"));
/// try (Millrace millrace = Millrace.builder(sink).open()) { ... }
/// ```
///
/// Transactions are optimistic: one that conflicts with a concurrent commit fails with an
/// [io.millrace.api.OutageException].
public final class MemorySink implements Sink, MultiTableSink {
    /// The URL that selects the sink of [#factory].
    public static final String MEMORY_URL = "memory:";

    private final Map<String, MemoryTable> tables = new ConcurrentHashMap<>();
    private final AtomicLong lastTableId = new AtomicLong();
    private final MemoryLedger ledger = new MemoryLedger();

    /// Creates a sink without tables.
    public MemorySink() {}

    /// Returns the factory for the URL scheme `memory`. It always returns this sink, so the data survives a
    /// restart.
    public Factory<Sink> factory() {
        return new Factory<>(Sink.class, "memory", List.of(URL), _ -> this);
    }

    /// Creates an empty table. It replaces an existing table that has the same `name`, and gets a new [Table#id].
    public MemoryTable createTable(String name, Column... columns) {
        var table = new MemoryTable(TableName.of(name), Long.toString(lastTableId.incrementAndGet()), List.of(columns));
        tables.put(name, table);
        return table;
    }

    @Override
    public String description() {
        return "memory";
    }

    @Override
    public Table describe(TableName name) {
        return getTable(name).describeTable();
    }

    @Override
    public RowPresence findRows(Table table) {
        return getTable(table.name()).getRows().isEmpty() ? RowPresence.ABSENT : RowPresence.PRESENT;
    }

    @Override
    public String prepare(WritePlan plan) {
        return describe(plan.table().name()).id();
    }

    @Override
    public Transaction begin(TransactionScope scope) {
        return beginMultiTable(scope);
    }

    @Override
    public MultiTableTransaction beginMultiTable(TransactionScope scope) {
        return new MemoryTransaction(ledger, this::getTable);
    }

    @Override
    public boolean supportsRowErrors() {
        return true;
    }

    @Override
    public LedgerStore getLedgerStore() {
        return ledger;
    }

    /// Does nothing: the sink remains usable.
    @Override
    public void close() {}

    private MemoryTable getTable(TableName name) {
        MemoryTable table = tables.get(name.name());
        if (table == null) {
            throw new InvalidJobException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "Table %s does not exist. %s"
                            .formatted(
                                    Wording.quote(name.toString()),
                                    Wording.formatSuggestion(name.name(), tables.keySet()))
                            .strip());
        }
        return table;
    }
}
