package io.millrace.core.internal.order;

import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.envelope.TransactionMetadata.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// What the merge knows about the messages of one split before a position. It is committed with that position.
///
/// @param marks the mark of each source table
/// @param snapshotMarks the last snapshot of each source table
record OrderState(
        Start start,
        List<TableMark> marks,
        Map<String, SnapshotMark> snapshotMarks,
        @Nullable RunStart runStart,
        @Nullable EndMark endMark)
        implements Supplier<String> {
    static final OrderState INITIAL = new OrderState(Start.UNKNOWN, List.of(), Map.of(), null, null);

    /// Where the job started to read the split.
    enum Start {
        UNKNOWN,
        BEGINNING,
        MID_STREAM
    }

    /// The first change that the latest run of a connector has repeated in the split.
    record RunStart(ConnectorRun run, SourcePosition position) {}

    /// The high-water mark of the `END` events.
    ///
    /// @param last the last sequence, with the latest time
    /// @param lastPartial the last transaction that may have changes which the job has not taken
    /// @param hasCompleteTransaction whether all changes of one of the transactions were read
    /// @param runId the [ConnectorRun#id] of the event that was added last
    record EndMark(
            String connector,
            Sequence last,
            @Nullable Sequence lastPartial,
            boolean hasCompleteTransaction,
            long runId) {
        EndMark mergeWith(EndMark other) {
            Sequence later = selectLater(last, other.last);
            long maxTimeMillis = Math.max(last.timeMillis(), other.last.timeMillis());
            return new EndMark(
                    connector,
                    new Sequence(later.domain(), later.major(), later.minor(), maxTimeMillis),
                    lastPartial == null ? other.lastPartial : selectLater(lastPartial, other.lastPartial),
                    hasCompleteTransaction || other.hasCompleteTransaction,
                    other.runId);
        }

        /// Returns whether `sequence` is not after this mark, in a source that has not been reset since.
        boolean covers(Sequence sequence) {
            return sequence.compareOrder(last) <= 0 && sequence.timeMillis() <= last.timeMillis();
        }

        /// Returns whether the transaction `sequence` may have ended without some of its changes.
        boolean mayBePartial(Sequence sequence) {
            return lastPartial != null && sequence.compareOrder(lastPartial) <= 0;
        }

        private static Sequence selectLater(Sequence first, @Nullable Sequence second) {
            return second == null || first.compareOrder(second) > 0 ? first : second;
        }
    }

    @Nullable
    TableMark findMark(String sourceTable) {
        int index = findIndex(sourceTable);
        return index < 0 ? null : marks.get(index);
    }

    /// Returns whether the split may have had changes or `END` events before all that the job has taken.
    boolean isAtMidStreamStart() {
        return start == Start.MID_STREAM && marks.isEmpty() && endMark == null;
    }

    /// Returns whether the state records an event of the run `runId`, which is never the case for 0.
    boolean hasEventOfRun(long runId) {
        return runId != 0
                && ((endMark != null && endMark.runId() == runId)
                        || (runStart != null && runStart.run().id() == runId)
                        || snapshotMarks.values().stream().anyMatch(mark -> mark.runId() == runId)
                        || marks.stream()
                                .map(mark -> mark.recentChanges().findLastEntry())
                                .anyMatch(entry -> entry != null && entry.runId() == runId));
    }

    OrderState withRunStart(RunStart newRunStart) {
        return new OrderState(start, marks, snapshotMarks, newRunStart, endMark);
    }

    OrderState withStart(Start newStart) {
        return new OrderState(newStart, marks, snapshotMarks, runStart, endMark);
    }

    OrderState plusMark(TableMark mark) {
        var newMarks = new ArrayList<>(marks);
        int index = findIndex(mark.sourceTable());
        if (index < 0) {
            newMarks.add(mark);
        } else {
            newMarks.set(index, marks.get(index).mergeWith(mark));
        }
        return new OrderState(start, newMarks, snapshotMarks, runStart, endMark);
    }

    OrderState plusSnapshotMark(SnapshotMark mark) {
        var newMarks = new HashMap<>(snapshotMarks);
        newMarks.put(mark.sourceTable(), mark);
        return new OrderState(start, marks, newMarks, runStart, endMark);
    }

    OrderState plusEndMark(EndMark mark) {
        boolean isSameConnector = endMark != null && endMark.connector().equals(mark.connector());
        return new OrderState(
                start,
                marks,
                snapshotMarks,
                runStart,
                endMark != null && isSameConnector ? endMark.mergeWith(mark) : mark);
    }

    /// Returns a copy without the positions of `connector`, which still records the tables that it has loaded.
    OrderState withoutConnector(String connector) {
        var newSnapshotMarks = new HashMap<>(snapshotMarks);
        marks.stream()
                .filter(mark -> mark.connector().equals(connector))
                .forEach(mark -> newSnapshotMarks.putIfAbsent(
                        mark.sourceTable(),
                        new SnapshotMark(connector, mark.sourceTable(), mark.targetTable(), 0, 0, 0)));
        return new OrderState(
                start,
                marks.stream()
                        .filter(mark -> !mark.connector().equals(connector))
                        .toList(),
                newSnapshotMarks,
                runStart,
                endMark != null && endMark.connector().equals(connector) ? null : endMark);
    }

    /// Returns the text that the ledger stores.
    @Override
    public String get() {
        return OrderStateCodec.encodeState(this);
    }

    private int findIndex(String sourceTable) {
        for (int index = 0; index < marks.size(); index++) {
            if (marks.get(index).sourceTable().equals(sourceTable)) {
                return index;
            }
        }
        return -1;
    }
}
