package io.millrace.sink.jdbc.multitable;

import io.millrace.api.data.Chunk;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.ForeignKey.Action;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/// Consecutive upserts and deletions that are written table by table: first the upserts with parents before children,
/// and then the deletions with children before parents.
///
/// That order either has the same result as the original one or violates a constraint. A change that could make the
/// result differ without an error does not join the segment.
final class Segment {
    /// Rows of one table, which are written with one call, in their original order.
    record Batch(TargetTable table, MultiTableChunk changes) {}

    private static final class TableChanges {
        final TargetTable table;
        /// The upserts. It includes the deletions if no foreign key references the table, because they affect no other
        /// row.
        final MultiTableChunk upserts = new MultiTableChunk();
        final MultiTableChunk deletions = new MultiTableChunk();
        /// The keys that must not be upserted again in this segment, by hash.
        final Set<Long> closedKeys = new HashSet<>();

        TableChanges(TargetTable table) {
            this.table = table;
        }
    }

    private final Map<TableName, TableChanges> changesByTable = new HashMap<>();
    /// The tables from which the deletions may delete unknown rows.
    private final Set<TableName> cascadeTargets = new HashSet<>();
    private boolean hasDeletions;
    private boolean isClosed;

    /// Adds the change `index`, an upsert or a deletion in `table`, unless it must start a new segment. An empty
    /// segment accepts any change.
    boolean tryAddChange(TargetTable table, MultiTableChunk changes, int index) {
        Chunk chunk = changes.getTable(index).getChunk();
        int row = changes.getRow(index);
        boolean isDeletion = chunk.isDeletion(row);
        if (!changesByTable.isEmpty()
                && (isClosed
                        || table.needsSerialWrite(isDeletion)
                        || (!isDeletion && conflictsWithUpsert(table, chunk, row)))) {
            return false;
        }
        isClosed = table.needsSerialWrite(isDeletion);
        TableChanges tableChanges = changesByTable.computeIfAbsent(table.getName(), _ -> new TableChanges(table));
        boolean isDelayed = isDeletion && table.isReferenced();
        if (isDelayed && tableChanges.deletions.size() == 0) {
            cascadeTargets.addAll(table.getCascadeTargets());
            hasDeletions = true;
        }
        if (isDelayed || table.hasUpdateActions()) {
            tableChanges.closedKeys.add(table.hashKey(chunk, row));
        }
        (isDelayed ? tableChanges.deletions : tableChanges.upserts).addRow(changes.getTable(index), row);
        return true;
    }

    /// Returns the batches in the order in which they must be written.
    List<Batch> listBatches() {
        List<TableChanges> tables = changesByTable.values().stream()
                .sorted(Comparator.comparing(changes -> changes.table, TargetTable.PARENTS_FIRST))
                .toList();
        return Stream.concat(
                        tables.stream().map(changes -> new Batch(changes.table, changes.upserts)),
                        tables.reversed().stream().map(changes -> new Batch(changes.table, changes.deletions)))
                .filter(batch -> batch.changes().size() > 0)
                .toList();
    }

    private boolean conflictsWithUpsert(TargetTable table, Chunk chunk, int row) {
        if (!hasDeletions && !table.hasUpdateActions()) {
            return false;
        }
        TableChanges previous = changesByTable.get(table.getName());
        if (table.hasUpdateActions() && (previous == null || changesByTable.size() > 1)) {
            // The upsert would precede the changes of its children, so its action would miss them.
            return true;
        }
        return (previous != null
                        && !previous.closedKeys.isEmpty()
                        && previous.closedKeys.contains(table.hashKey(chunk, row)))
                || (cascadeTargets.contains(table.getName()) && table.dependsOnStoredRow(chunk, row))
                || mayReferenceDeletedRow(table, chunk, row);
    }

    /// Returns whether the `ON DELETE` action of a delayed deletion could reach `row`.
    private boolean mayReferenceDeletedRow(TargetTable table, Chunk chunk, int row) {
        for (ForeignKey key : table.getOutgoingKeys()) {
            TableChanges parent = changesByTable.get(key.parent());
            if (key.onDelete() == Action.NONE) {
                continue;
            }
            if (cascadeTargets.contains(key.parent())) {
                return true;
            } else if (parent != null && parent.deletions.size() > 0) {
                OptionalLong reference = table.hashReference(key, parent.table, chunk, row);
                if (reference.isEmpty() || parent.closedKeys.contains(reference.getAsLong())) {
                    return true;
                }
            }
        }
        return false;
    }
}
