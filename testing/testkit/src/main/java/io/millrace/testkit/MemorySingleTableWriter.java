package io.millrace.testkit;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.MultiTableSinkWriter;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.SinkWriter;
import io.millrace.api.sink.WritePlan;
import java.util.Optional;

/// Restricts `delegate` to the table of `plan`.
record MemorySingleTableWriter(MultiTableSinkWriter delegate, WritePlan plan) implements SinkWriter<Chunk> {
    @Override
    public void write(Chunk chunk) {
        delegate.write(toChanges(chunk, 0, chunk.size()));
    }

    @Override
    public Optional<RowError> tryWrite(Chunk chunk, int start, int end) {
        return delegate.tryWrite(toChanges(chunk, start, end), 0, end - start);
    }

    @Override
    public long flush() {
        return delegate.flush();
    }

    private MultiTableChunk toChanges(Chunk chunk, int start, int end) {
        var table = new TableChunk(plan, chunk);
        var changes = new MultiTableChunk();
        for (int row = start; row < end; row++) {
            changes.addRow(table, row);
        }
        return changes;
    }
}
