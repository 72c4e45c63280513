package io.millrace.sink.jdbc.multitable;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.MultiTableChunk.Operation;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/// Finds the later changes that can make a failed change valid, because one source statement produced them all.
final class Lookahead {
    /// Bounds the work for each invalid row, and the depth of the recursion.
    static final int MAX_CHANGE_COUNT = 1024;

    private record RowId(TableName table, long keyHash) {}

    private final SegmentWriter writer;
    private final MultiTableChunk changes;
    private final int start;
    private final int end;
    private final Map<TableName, TargetTable> tables = new HashMap<>();
    private final Map<RowId, Integer> indexesByRow = new HashMap<>();
    private final BitSet visited = new BitSet();

    /// Looks at the changes `[start, end)`, of which the first has failed.
    Lookahead(SegmentWriter writer, MultiTableChunk changes, int start, int end) {
        this.writer = writer;
        this.changes = changes;
        this.start = start;
        this.end = Math.min(end, start + MAX_CHANGE_COUNT);
    }

    /// Returns whether the failed change is an upsert, and the next change of its key overwrites all its values. If two
    /// foreign keys of a row cascade, PostgreSQL reports a version in which only the first has.
    boolean isOverwritten() {
        TargetTable table = writer.getTable(changes, start);
        if (changes.getOperation(start) != Operation.WRITE
                || table.getPlan().mode() != WriteMode.REPLACE
                || table.getPlan().sequenceColumn() != null) {
            return false;
        }
        Chunk chunk = changes.getTable(start).getChunk();
        int row = changes.getRow(start);
        for (int index = start + 1; index < end && changes.getOperation(index) != Operation.TRUNCATE; index++) {
            int nextRow = changes.getRow(index);
            if (changes.getTable(index).equals(changes.getTable(start))
                    && table.hasSameKey(chunk, row, changes.getFirstRow(index))) {
                return chunk.isDeletion(nextRow)
                        || IntStream.range(0, chunk.width())
                                .mapToObj(chunk::vector)
                                .allMatch(vector -> vector.isUnchanged(row) || !vector.isUnchanged(nextRow));
            }
        }
        return false;
    }

    /// Returns the shortest prefix of the changes that includes all parents of its rows, with each parent before its
    /// children. The prefix ends before any deletion, truncation or repeated key.
    MultiTableChunk sortParentsFirst() {
        int windowEnd = start;
        while (windowEnd < end && tryIndexChange(windowEnd)) {
            windowEnd++;
        }
        var sorted = new MultiTableChunk();
        for (int index = start; index < windowEnd && index < Math.max(start + 1, visited.length()); index++) {
            addWithParents(index, sorted);
        }
        return sorted;
    }

    private boolean tryIndexChange(int index) {
        Operation operation = changes.getOperation(index);
        if (operation == Operation.DELETE || operation == Operation.TRUNCATE) {
            return false;
        }
        TargetTable table = writer.getTable(changes, index);
        tables.put(table.getName(), table);
        // Without a key, a row cannot be identified as a parent.
        for (int row = changes.getFirstRow(index);
                row <= changes.getRow(index) && !table.getPlan().key().isEmpty();
                row++) {
            var id = new RowId(
                    table.getName(), table.hashKey(changes.getTable(index).getChunk(), row));
            if (indexesByRow.containsKey(id)) {
                return false;
            }
            indexesByRow.put(id, row == changes.getRow(index) ? index : -1);
        }
        return true;
    }

    private void addWithParents(int index, MultiTableChunk sorted) {
        if (index < 0 || visited.get(index)) {
            return;
        }
        visited.set(index);
        TargetTable table = writer.getTable(changes, index);
        for (ForeignKey key : table.getOutgoingKeys()) {
            TargetTable parent = tables.get(key.parent());
            if (parent != null) {
                table.hashReference(key, parent, changes.getTable(index).getChunk(), changes.getRow(index))
                        .ifPresent(hash ->
                                addWithParents(indexesByRow.getOrDefault(new RowId(key.parent(), hash), -1), sorted));
            }
        }
        sorted.add(changes, index, index + 1);
    }
}
