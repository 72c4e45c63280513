package io.millrace.core.internal.order;

import io.millrace.api.sink.Table;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.order.OrderState.EndMark;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The marks of one connector over all splits. They decide whether a late change can be applied.
final class ConnectorHistory {
    private final Map<String, TableMark> marksByTable = new HashMap<>();
    private @Nullable SourcePosition last;
    private long maxTimeMillis;
    private @Nullable EndMark endMark;

    ConnectorHistory(String connector, Collection<SplitQueue> queues) {
        for (SplitQueue queue : queues) {
            OrderState state = queue.getState();
            state.marks().stream()
                    .filter(mark -> mark.connector().equals(connector))
                    .forEach(this::addMark);
            if (state.endMark() != null && state.endMark().connector().equals(connector)) {
                addEndMark(state.endMark());
            }
        }
    }

    void addMark(TableMark mark) {
        marksByTable.merge(mark.sourceTable(), mark, TableMark::mergeWith);
        last = last == null ? mark.last() : TableMark.selectLater(last, mark.last());
        maxTimeMillis = Math.max(maxTimeMillis, mark.maxTimeMillis());
    }

    void addEndMark(EndMark mark) {
        endMark = endMark == null ? mark : endMark.mergeWith(mark);
    }

    @Nullable
    EndMark findEndMark() {
        return endMark;
    }

    boolean hasEndEvents() {
        return endMark != null;
    }

    boolean hasCompleteTransaction() {
        return endMark != null && endMark.hasCompleteTransaction();
    }

    /// Returns whether the `END` event of `transaction`, or that of a later one, has been taken.
    boolean hasEnded(TransactionMetadata transaction) {
        return endMark != null && endMark.covers(transaction.sequence());
    }

    /// Returns whether a change after `position` has been taken.
    boolean hasPassed(SourcePosition position) {
        return last != null && position.isBefore(last);
    }

    /// Returns the position of the last change that has been taken.
    @Nullable
    SourcePosition findLastPosition() {
        return last;
    }

    /// Returns the latest source time of the changes that have been taken.
    long getMaxTimeMillis() {
        return maxTimeMillis;
    }

    Collection<TableMark> listMarks() {
        return marksByTable.values();
    }

    /// Returns whether `position` is newer than all changes, and yet earlier in the log.
    boolean indicatesReset(SourcePosition position) {
        return position.timeMillis() > maxTimeMillis && hasPassed(position);
    }

    @Nullable
    TableMark findMark(String sourceTable) {
        return marksByTable.get(sourceTable);
    }

    /// Returns the table whose later changes may conflict with `change`, or an empty `Optional` if applying it now has
    /// the same result as applying it in order.
    ///
    /// @param position the earliest position that `change` may have
    /// @param table the definition of `targetTable`, if it is known
    Optional<String> findConflict(
            QueuedMessage change,
            boolean hasRowKey,
            SourcePosition position,
            String targetTable,
            @Nullable Table table,
            TableReferences references) {
        Effect effect = change.getEffect();
        // Changes of one key are in one split, so only a second key or a foreign key relates different splits.
        boolean affectsOnlyItsKey = (effect == Effect.WRITE || effect == Effect.DELETE)
                && hasRowKey
                && table != null
                && table.keys().size() == 1
                && !references.hasReference(targetTable, targetTable);
        // A table without a key only gets inserts, whose order has no effect.
        boolean isAppend =
                effect == Effect.WRITE && table != null && table.keys().isEmpty();
        TableMark splitMark = change.getQueue().getState().findMark(change.getSourceTable());
        if (!isAppend && splitMark != null && position.isBefore(splitMark.last())) {
            return Optional.of(targetTable);
        }
        return marksByTable.values().stream()
                .filter(mark -> position.isAppliedBefore(mark.last()))
                .filter(mark -> {
                    boolean hasMovedKeys = mark.hasLaterEffect(Effect.KEY_CHANGE, position)
                            || mark.hasLaterEffect(Effect.TRUNCATE, position);
                    if (mark.targetTable().equalsIgnoreCase(targetTable)) {
                        return hasMovedKeys || !(affectsOnlyItsKey || isAppend);
                    }
                    return (effect != Effect.WRITE && references.hasReference(mark.targetTable(), targetTable))
                            || (references.hasReference(targetTable, mark.targetTable())
                                    && (hasMovedKeys || mark.hasLaterEffect(Effect.DELETE, position)));
                })
                .map(TableMark::targetTable)
                .min(Comparator.naturalOrder());
    }
}
