package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.MultiTableChunk.TableChunk;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A copy of changes, including their rows.
final class ChangeBuffer {
    private final MultiTableChunk changes = new MultiTableChunk();
    private final Map<TableName, TableChunk> tables = new HashMap<>();

    MultiTableChunk getChanges() {
        return changes;
    }

    long estimateSizeBytes() {
        return estimateSizeBytes(tables.values().stream());
    }

    /// Returns the size of all chunks that `changes` refer to.
    static long estimateSizeBytes(MultiTableChunk changes) {
        return estimateSizeBytes(
                IntStream.range(0, changes.size()).mapToObj(changes::getTable).distinct());
    }

    private static long estimateSizeBytes(Stream<TableChunk> tables) {
        return tables.mapToLong(table -> table.getChunk().estimateSizeBytes()).sum();
    }

    /// Appends copies of the changes `[start, end)` of `source`.
    void addChanges(MultiTableChunk source, int start, int end) {
        for (int index = start; index < end; index++) {
            WritePlan plan = source.getTable(index).getPlan();
            TableChunk table =
                    tables.computeIfAbsent(plan.table().name(), _ -> new TableChunk(plan, plan.createChunk()));
            Operation operation = source.getOperation(index);
            if (operation == Operation.TRUNCATE) {
                changes.addTruncation(table);
                continue;
            }
            for (int row = source.getFirstRow(index); row <= source.getRow(index); row++) {
                table.getChunk().add(source.getTable(index).getChunk(), row);
            }
            if (operation == Operation.CHANGE_KEY) {
                changes.addKeyChange(table, table.getChunk().size() - 1);
            } else {
                changes.addRow(table, table.getChunk().size() - 1);
            }
        }
    }
}
