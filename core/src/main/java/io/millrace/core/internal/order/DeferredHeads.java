package io.millrace.core.internal.order;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/// Withholds changes and `END` events from their priority queues while they follow a queued initial snapshot, or a
/// change of an earlier run. If the source has a new log, their positions would sort them before the old log's.
final class DeferredHeads {
    private static final class QueuedSnapshot {
        final EventStamp stamp;
        long rowCount;

        QueuedSnapshot(EventStamp stamp) {
            this.stamp = stamp;
        }
    }

    private final Queue<QueuedMessage> changes;
    private final Queue<QueuedMessage> ends;
    private final Map<Long, QueuedSnapshot> snapshotsById = new HashMap<>();
    private final List<QueuedMessage> deferredHeads = new ArrayList<>();
    /// The changes of earlier runs for which deferred heads wait. A full queue may hide a snapshot behind them.
    private final List<QueuedMessage> earlierChanges = new ArrayList<>();

    /// The timestamp of a row of the earliest queued snapshot.
    private long snapshotMillis = Long.MAX_VALUE;

    DeferredHeads(Queue<QueuedMessage> changes, Queue<QueuedMessage> ends) {
        this.changes = changes;
        this.ends = ends;
    }

    /// Records that the snapshot row `row` has arrived.
    void addRow(EventStamp row) {
        if (row.order().isInitialSnapshot() && row.run().sendMillis() != 0) {
            snapshotsById.computeIfAbsent(row.snapshotId(), _ -> new QueuedSnapshot(row)).rowCount++;
            snapshotMillis = Math.min(snapshotMillis, row.run().sendMillis());
        }
    }

    /// Records that a row of `snapshot` has been taken.
    void removeRow(EventStamp snapshot) {
        QueuedSnapshot queued = snapshotsById.get(snapshot.snapshotId());
        if (queued != null && --queued.rowCount == 0) {
            snapshotsById.remove(snapshot.snapshotId());
            snapshotMillis = snapshotsById.values().stream()
                    .mapToLong(other -> other.stamp.run().sendMillis())
                    .min()
                    .orElse(Long.MAX_VALUE);
            releaseHeads();
        }
    }

    /// Ensures that the first change and the first `END` event do not have to be deferred.
    ///
    /// @param hasSnapshotHead whether a snapshot row is the head of its queue
    /// @param takenMillis the latest source time of the changes that have been taken
    void updateHeads(boolean hasSnapshotHead, long takenMillis) {
        if (!earlierChanges.isEmpty() && !changes.containsAll(earlierChanges)) {
            releaseHeads();
        }
        deferHeads(changes, takenMillis);
        deferHeads(ends, takenMillis);
        // The rows may be behind a deferred head, which then does not follow them.
        if (!hasSnapshotHead && changes.isEmpty() && ends.isEmpty()) {
            releaseHeads();
        }
    }

    private void deferHeads(Queue<QueuedMessage> heads, long takenMillis) {
        while (!heads.isEmpty()
                && (followsSnapshot(heads.element()) || tryAddEarlierChange(heads.element(), takenMillis))) {
            deferredHeads.add(heads.remove());
        }
    }

    private boolean followsSnapshot(QueuedMessage head) {
        return snapshotMillis != Long.MAX_VALUE && ConnectorRun.readSendMillis(head) >= snapshotMillis;
    }

    /// Searches for a change that another run had sent before the source made the event of `head`.
    private boolean tryAddEarlierChange(QueuedMessage head, long takenMillis) {
        long sourceMillis = head.isOrdered()
                ? head.getSourcePosition().timeMillis()
                : EndEvents.getEnd(head).sequence().timeMillis();
        long restartMillis = sourceMillis - ConnectorRun.MIN_RESTART_MILLIS;
        // This excludes nearly all events without a search.
        if (restartMillis < takenMillis) {
            return false;
        }
        ConnectorRun run = ConnectorRun.of(head);
        for (QueuedMessage change : changes) {
            ConnectorRun otherRun = ConnectorRun.of(change);
            if (otherRun.isEarlierRun(run)
                    && Math.max(
                                    otherRun.sendMillis(),
                                    change.getSourcePosition().timeMillis())
                            <= restartMillis) {
                earlierChanges.add(change);
                return true;
            }
        }
        return false;
    }

    private void releaseHeads() {
        deferredHeads.forEach(head -> (head.isOrdered() ? changes : ends).add(head));
        deferredHeads.clear();
        earlierChanges.clear();
    }
}
