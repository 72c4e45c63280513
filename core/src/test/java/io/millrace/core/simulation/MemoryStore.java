package io.millrace.core.simulation;

import static io.millrace.testkit.MemoryTable.integerColumn;

import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Sink;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemoryTable;
import java.util.List;

/// An in-memory database, about 100 times as fast as a real one.
final class MemoryStore implements SimulationStore {
    private MemorySink sink;
    private MemoryTable table;

    @Override
    public void reset(boolean hasKey) {
        sink = new MemorySink();
        table = sink.createTable(
                        "t", integerColumn("id"), integerColumn("tag"), integerColumn("amount"), integerColumn("note"))
                .setDefault("note", Long.toString(DEFAULT_NOTE))
                .addConstraint(
                        row -> row.get(2) == null || Long.parseLong(row.get(2)) >= 0,
                        new RowError("The amount is negative."));
        if (hasKey) {
            table.setPrimaryKey("id");
        }
    }

    @Override
    public Sink getWriteSink() {
        return sink;
    }

    @Override
    public Sink getReadSink() {
        return sink;
    }

    @Override
    public List<Row> listRows() {
        return table.getRows().stream().map(Row::of).toList();
    }
}
