package io.millrace.sink.jdbc.multitable;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.ValueText;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.ForeignKey.Action;
import io.millrace.sink.jdbc.writer.RowKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/// A table that a transaction writes, and what its foreign keys imply for the order of changes.
final class TargetTable {
    /// Sorts parents before children. All workers write tables in this order, which avoids most deadlocks.
    static final Comparator<TargetTable> PARENTS_FIRST = Comparator.<TargetTable>comparingInt(table -> table.depth)
            .thenComparing(table -> table.getName().name());

    private final WritePlan plan;
    private final ForeignKeyGraph graph;
    private final int depth;
    private final List<Integer> keyIndexes;
    private final boolean isReferenced;
    private final boolean hasDeleteActions;
    private final boolean hasUpdateActions;
    private final boolean needsSerialUpserts;
    private final boolean needsSerialDeletions;
    private final boolean replacesAllColumns;
    private final Set<TableName> cascadeTargets;
    private final IdentityHashMap<ForeignKey, List<Integer>> referenceIndexes = new IdentityHashMap<>();

    TargetTable(WritePlan plan, ForeignKeyGraph graph) {
        this.plan = plan;
        this.graph = graph;
        TableName name = plan.table().name();
        List<ForeignKey> incomingKeys = graph.getIncomingKeys(name);
        depth = graph.getDepth(name);
        keyIndexes = plan.getColumnIndexes(plan.key());
        isReferenced = !incomingKeys.isEmpty();
        hasDeleteActions = incomingKeys.stream().anyMatch(key -> key.onDelete() != Action.NONE);
        hasUpdateActions = plan.mode() == WriteMode.REPLACE
                && incomingKeys.stream()
                        .anyMatch(key ->
                                key.onUpdate() != Action.NONE && !plan.key().containsAll(key.parentColumns()));
        needsSerialUpserts =
                hasUpdateActions && graph.findDescendants(name, _ -> true).contains(name);
        cascadeTargets = graph.findDescendants(name, key -> key.onDelete() == Action.CASCADE);
        needsSerialDeletions = Stream.concat(Stream.of(name), cascadeTargets.stream())
                .flatMap(table -> graph.getIncomingKeys(table).stream())
                .anyMatch(this::mayChangeKeyOnDelete);
        replacesAllColumns = plan.mode() != WriteMode.IGNORE
                && plan.sequenceColumn() == null
                && plan.table().columns().stream()
                        .allMatch(column -> column.fill() == Column.Fill.GENERATED
                                || plan.columns().contains(column)
                                || plan.resetColumns().contains(column.name()));
    }

    WritePlan getPlan() {
        return plan;
    }

    TableName getName() {
        return plan.table().name();
    }

    ForeignKeyGraph getGraph() {
        return graph;
    }

    List<ForeignKey> getOutgoingKeys() {
        return graph.getOutgoingKeys(getName());
    }

    boolean isReferenced() {
        return isReferenced;
    }

    /// Returns whether an upsert can modify other rows, through `ON UPDATE` of a referenced column outside the key.
    boolean hasUpdateActions() {
        return hasUpdateActions;
    }

    /// Returns whether a change that is a deletion, or else an upsert, has effects that allow no reordering at all.
    boolean needsSerialWrite(boolean isDeletion) {
        return isDeletion ? needsSerialDeletions : needsSerialUpserts;
    }

    /// Returns the tables from which a deletion in this table can delete rows.
    Set<TableName> getCascadeTargets() {
        return cascadeTargets;
    }

    /// Returns whether upserting `row` has another result if a cascade has first deleted the stored row. An update-only
    /// row has no such result, because it is then invalid.
    boolean dependsOnStoredRow(Chunk chunk, int row) {
        return !chunk.isUpdateOnly(row)
                && (hasDeleteActions || !replacesAllColumns || chunk.hasUnchanged(row, row + 1));
    }

    /// Returns the [hash][RowKeys#hashValues] of the key of `row`.
    long hashKey(Chunk chunk, int row) {
        return RowKeys.hashValues(chunk, row, keyIndexes);
    }

    /// Returns whether two rows of `chunk` have identical keys.
    boolean hasSameKey(Chunk chunk, int row, int otherRow) {
        return keyIndexes.stream()
                .map(chunk::vector)
                .allMatch(vector -> !vector.isNull(row)
                        && !vector.isNull(otherRow)
                        && ValueText.of(vector, row).equals(ValueText.of(vector, otherRow)));
    }

    /// Returns the [#hashKey] of the row of `parent` that `row` references through `key`, if `row` determines it.
    OptionalLong hashReference(ForeignKey key, TargetTable parent, Chunk chunk, int row) {
        List<Integer> indexes = referenceIndexes.computeIfAbsent(key, _ -> findReferenceIndexes(key, parent.plan));
        for (int index : indexes) {
            if (chunk.vector(index).isAbsent(row)) {
                return OptionalLong.empty();
            }
        }
        return indexes.isEmpty() ? OptionalLong.empty() : OptionalLong.of(RowKeys.hashValues(chunk, row, indexes));
    }

    /// Returns the indexes of the loaded columns that correspond to the key of `parent`, or none if they are not
    /// comparable.
    private List<Integer> findReferenceIndexes(ForeignKey key, WritePlan parent) {
        var indexes = new ArrayList<Integer>();
        for (int parentIndex : parent.getColumnIndexes(parent.key())) {
            Column parentColumn = parent.columns().get(parentIndex);
            int keyPosition = key.parentColumns().indexOf(parentColumn.name());
            int index = keyPosition < 0
                    ? -1
                    : plan.getColumnNames().indexOf(key.columns().get(keyPosition));
            if (index < 0
                    || !plan.columns()
                            .get(index)
                            .type()
                            .getClass()
                            .equals(parentColumn.type().getClass())) {
                return List.of();
            }
            indexes.add(index);
        }
        return List.copyOf(indexes);
    }

    /// Returns whether the `ON DELETE` action of `key` makes a row reference another parent, or changes a referenced
    /// value.
    private boolean mayChangeKeyOnDelete(ForeignKey key) {
        return key.onDelete() == Action.SET_DEFAULT
                || (key.onDelete() == Action.SET_NULL
                        && graph.getIncomingKeys(key.child()).stream()
                                .anyMatch(other -> !Collections.disjoint(other.parentColumns(), key.columns())));
    }
}
