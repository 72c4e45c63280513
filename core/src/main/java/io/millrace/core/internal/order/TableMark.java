package io.millrace.core.internal.order;

import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.SourcePosition;
import java.util.EnumMap;
import java.util.Map;

/// The high-water mark of the changes of one source table, in one split or in all.
///
/// @param sourceTable the qualified name in the source
/// @param targetTable the name of the table that the changes were routed to
/// @param maxTimeMillis the latest source time, which no repeated event exceeds
/// @param lastByEffect the last position of each effect other than a write
/// @param recentChanges those of the split whose change was added last
record TableMark(
        String connector,
        String sourceTable,
        String targetTable,
        SourcePosition last,
        long maxTimeMillis,
        Map<Effect, SourcePosition> lastByEffect,
        RecentChanges recentChanges) {

    static TableMark of(QueuedMessage change, String targetTable, RecentChanges recentChanges) {
        SourcePosition position = change.getSourcePosition();
        Effect effect = change.getEffect();
        return new TableMark(
                change.getOrder().connector(),
                change.getSourceTable(),
                targetTable,
                position,
                position.timeMillis(),
                effect == Effect.WRITE ? Map.of() : Map.of(effect, position),
                recentChanges);
    }

    /// Returns the mark of the changes of both marks, of which `other` was created later.
    TableMark mergeWith(TableMark other) {

        Map<Effect, SourcePosition> positions = lastByEffect;
        if (!other.lastByEffect.isEmpty()) {
            var merged = new EnumMap<>(other.lastByEffect);
            lastByEffect.forEach((effect, position) -> merged.merge(effect, position, TableMark::selectLater));
            positions = merged;
        }

        return new TableMark(
                connector,
                sourceTable,
                other.targetTable,
                selectLater(last, other.last),
                Math.max(maxTimeMillis, other.maxTimeMillis),
                positions,
                other.recentChanges);
    }

    /// Returns whether a change with `effect` is known to follow `position`.
    boolean hasLaterEffect(Effect effect, SourcePosition position) {
        SourcePosition lastPosition = lastByEffect.get(effect);
        return lastPosition != null && position.isAppliedBefore(lastPosition);
    }

    static SourcePosition selectLater(SourcePosition first, SourcePosition second) {
        return first.isAppliedBefore(second) ? second : first;
    }
}
