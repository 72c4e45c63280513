package io.millrace.core.internal.order;

import io.millrace.api.Wording;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.internal.envelope.EnvelopeReader;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/// Selects the next snapshot row of one connector, so that a table's rows follow those of the tables that it
/// references. The rows of tables in a cycle are reordered within their splits, and therefore are one atomic group.
/// So is a snapshot that replaces earlier rows.
final class SnapshotMerge {
    /// The head of a queue.
    ///
    /// @param snapshot one instance for all rows of a snapshot
    /// @param sequence interleaves the splits about as the connector wrote them, where that matters
    private record Head(
            QueuedMessage row, EventStamp snapshot, String table, int rank, boolean isInCycle, long sequence) {}

    /// The rows of one snapshot and rank are equal, apart from their splits. Positions restart with a new log.
    private static final Comparator<Head> STAGE_ORDER = Comparator.comparingLong(
                    (Head head) -> head.snapshot().position().timeMillis())
            .thenComparingLong(head -> head.snapshot().run().sendMillis())
            .thenComparingLong(head -> head.snapshot().snapshotId())
            .thenComparingInt(Head::rank)
            .thenComparing(Head::isInCycle);

    private final TableReferences references;
    private final SnapshotTracker tracker;
    private final ParentFirstSorter sorter;
    private final ChangeApplier changes;
    private final SnapshotApplier applier;
    private final DeferredHeads deferredHeads;
    private final GroupEmitter emitter;
    private final ConnectorMerge.Coordinator coordinator;
    private final Map<Long, EventStamp> snapshotsById = new HashMap<>();
    private final PriorityQueue<Head> heads = new PriorityQueue<>(STAGE_ORDER
            .thenComparingLong(Head::sequence)
            .thenComparingInt(head -> head.row().getQueue().getIndex()));

    /// The snapshot that `outdatedTables` and `isKnownComplete` describe.
    private long snapshotId;

    private Map<String, String> outdatedTables = Map.of();
    private boolean isKnownComplete;
    private boolean isReplacing;
    private long lastReadyNanos = SplitQueue.NEVER;

    /// The first row of the open group of a cycle.
    private @Nullable Head cycleHead;

    private @Nullable Head waitingHead;
    private boolean isInterrupted;

    SnapshotMerge(
            MergeContext context,
            EnvelopeReader envelope,
            SnapshotTracker tracker,
            ChangeApplier changes,
            SnapshotApplier applier,
            DeferredHeads deferredHeads,
            GroupEmitter emitter,
            ConnectorMerge.Coordinator coordinator) {
        references = context.references();
        sorter = new ParentFirstSorter(context, envelope, row -> emitter.emitMessage(row, true));
        this.tracker = tracker;
        this.changes = changes;
        this.applier = applier;
        this.deferredHeads = deferredHeads;
        this.emitter = emitter;
        this.coordinator = coordinator;
    }

    void recordArrival(QueuedMessage message) {
        tracker.recordArrival(message);
        if (message.getOrder().isSnapshot()) {
            deferredHeads.addRow(EventStamp.of(message));
        }
    }

    void addHead(QueuedMessage row) {
        EventStamp stamp = EventStamp.of(row);
        String table = changes.getTargetTable(row);
        boolean isInCycle = references.isInCycle(table);
        MessageMetadata metadata = row.envelope();
        long sequence = 0;
        if (isInCycle) {
            sequence = Objects.requireNonNullElse(metadata.offset(), 0L);
        } else if (metadata.key() == null) {
            // Two snapshots that have one id must not be mixed in a table without a key.
            sequence = stamp.position().timeMillis();
        }
        EventStamp snapshot = Objects.requireNonNullElse(snapshotsById.putIfAbsent(stamp.snapshotId(), stamp), stamp);
        heads.add(new Head(row, snapshot, table, references.getRank(table), isInCycle, sequence));
    }

    boolean hasRows() {
        return !heads.isEmpty();
    }

    boolean hasOpenGroup() {
        return cycleHead != null || isReplacing;
    }

    /// Returns the snapshot of the next row.
    @Nullable
    EventStamp peekSnapshot() {
        Head head = heads.peek();
        return head == null ? null : head.snapshot();
    }

    /// Returns whether the snapshot precedes `change`, which is the connector's next change if it has one.
    boolean isNext(@Nullable QueuedMessage change) {
        waitingHead = null;
        Head head = heads.peek();
        return hasOpenGroup()
                || (head != null && (change == null || !EventStamp.of(change).precedesSnapshot(head.snapshot())));
    }

    /// Returns whether the next snapshot starts a run after the one that has sent `message`.
    boolean startsLaterRun(QueuedMessage message) {
        EventStamp snapshot = peekSnapshot();
        return snapshot != null && !hasOpenGroup() && snapshot.startsRunAfter(ConnectorRun.of(message));
    }

    /// Returns whether the merge waits for a snapshot that the connector has stopped writing.
    boolean isInterrupted() {
        return waitingHead != null && isInterrupted;
    }

    Optional<String> describeWait() {
        return Optional.ofNullable(waitingHead)
                .map(head ->
                        "The snapshot of table %s waits until connector %s has written its whole snapshot, because %s."
                                .formatted(
                                        Wording.quote(head.table()),
                                        Wording.quote(head.row().getOrder().connector()),
                                        outdatedTables.isEmpty()
                                                ? "the table has a foreign key"
                                                : "it replaces earlier rows"));
    }

    /// Takes one row or ends a group, and returns `false` if it has to wait instead.
    boolean tryAdvance() {
        waitingHead = null;
        Head head = heads.peek();
        if ((cycleHead != null && (head == null || STAGE_ORDER.compare(head, cycleHead) != 0))
                || (isReplacing && (head == null || head.snapshot().snapshotId() != snapshotId))) {
            return tryEndGroup();
        }
        QueuedMessage row = Objects.requireNonNull(head).row();
        if (!coordinator.isReady(row.getReadyNanos())) {
            return false;
        }
        if (snapshotId != head.snapshot().snapshotId()) {
            snapshotId = head.snapshot().snapshotId();
            outdatedTables = applier.findOutdatedTables(head.snapshot());
            isKnownComplete = applier.hasLoadedChildRow(head.snapshot());
        }
        if (!isKnownComplete && (head.rank() > 0 || !outdatedTables.isEmpty())) {
            SnapshotTracker.Status status = tracker.updateStatus(head.snapshot(), !outdatedTables.isEmpty());
            if (status == SnapshotTracker.Status.SUPERSEDED) {
                row.markRepeated();
                removeHead();
                emitter.emitMessage(row, true);
                return true;
            } else if (status != SnapshotTracker.Status.COMPLETE || !tryBeginReplacement(head.snapshot())) {
                waitingHead = status == SnapshotTracker.Status.ENDING ? null : head;
                isInterrupted = status == SnapshotTracker.Status.INTERRUPTED;
                return false;
            }
            isKnownComplete = true;
            lastReadyNanos = tracker.getEndNanos();
        }
        takeRow(head);
        return true;
    }

    private boolean tryBeginReplacement(EventStamp snapshot) {
        if (outdatedTables.isEmpty() || tracker.getScan().isBlocking()) {
            return true;
        } else if (emitter.isInGroup()) {
            return false;
        }
        applier.beginReplacement(
                snapshot,
                outdatedTables,
                tracker.getScan(),
                heads.stream()
                        .filter(head -> head.snapshot().snapshotId() == snapshotId)
                        .map(Head::row)
                        .toList());
        isReplacing = true;
        return true;
    }

    private void takeRow(Head head) {
        QueuedMessage row = head.row();
        applier.recordRow(row, head.snapshot(), isReplacing);
        removeHead();
        lastReadyNanos = Math.max(lastReadyNanos, row.getReadyNanos());
        if (!head.isInCycle()) {
            emitter.emitMessage(row, true);
            return;
        }
        if (cycleHead == null) {
            cycleHead = head;
            emitter.beginGroup();
            emitter.startStreaming();
        }
        sorter.addRow(row, head.table());
    }

    private void removeHead() {
        Head head = heads.remove();
        coordinator.removeHead(head.row());
        deferredHeads.removeRow(head.snapshot());
    }

    private boolean tryEndGroup() {
        if (!coordinator.isReady(lastReadyNanos)) {
            return false;
        } else if (cycleHead != null) {
            sorter.flushRows();
            cycleHead = null;
        } else {
            isReplacing = false;
        }
        emitter.endGroup();
        return true;
    }
}
