package io.millrace.core.internal.order;

import static io.millrace.core.internal.order.EndEvents.getEnd;

import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.envelope.TransactionMetadata.End;
import io.millrace.core.internal.load.BatchRestartException;
import io.millrace.core.internal.load.ChangeFeed;
import io.millrace.core.internal.order.RepeatDetector.Result;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Selects the next event of one connector among the heads of the queues.
final class ConnectorMerge {
    /// What the merge of all connectors provides.
    interface Coordinator {
        /// Returns whether every event that precedes a message with the ready time `readyNanos` has been read.
        boolean isReady(long readyNanos);

        /// Removes `head` from its queue. The caller emits it.
        void removeHead(QueuedMessage head);
    }

    private final Coordinator coordinator;
    private final SplitQueues queues;
    private final GroupEmitter emitter;
    private final ChangeApplier applier;
    private final TransactionChecker checker;
    private final SnapshotMerge snapshots;
    private final RestartScanner restarts;
    private final PriorityQueue<QueuedMessage> changes = new PriorityQueue<>(QueuedMessage::compareOrder);
    private final PriorityQueue<QueuedMessage> ends = new PriorityQueue<>(EndEvents.COMMIT_ORDER);
    private final DeferredHeads deferredHeads = new DeferredHeads(changes, ends);
    private @Nullable AtomicGroup group;
    private long groupPollNumber;

    private @Nullable Supplier<String> missingEvents;
    private long waitStartNanos;
    private boolean isWaiting;

    ConnectorMerge(
            MergeContext context,
            String connector,
            SplitQueues queues,
            EnvelopeReader envelope,
            ChangeFeed feed,
            GroupEmitter emitter,
            Coordinator coordinator) {

        this.queues = queues;
        this.coordinator = coordinator;
        this.emitter = emitter;
        applier = new ChangeApplier(context, connector, queues, envelope, feed, emitter);
        checker = new TransactionChecker(context, connector, queues, applier.getHistory());
        snapshots = new SnapshotMerge(
                context,
                envelope,
                new SnapshotTracker(context, connector, queues, envelope, coordinator),
                applier,
                new SnapshotApplier(context, connector, queues, feed, emitter, applier),
                deferredHeads,
                emitter,
                coordinator);
        restarts = new RestartScanner(context, connector, queues, envelope);
    }

    void recordArrival(QueuedMessage message) {
        checker.recordArrival(message);
        if (message.isOrdered()) {
            snapshots.recordArrival(message);
        }
    }

    /// Adds a snapshot row, a change or an `END` event that has become the head of its queue.
    void addHead(QueuedMessage head) {
        if (!head.isOrdered()) {
            ends.add(head);
        } else if (head.getOrder().isSnapshot()) {
            snapshots.addHead(head);
        } else {
            changes.add(head);
        }
    }

    boolean hasOpenGroup() {
        return group != null || snapshots.hasOpenGroup();
    }

    @Nullable
    QueuedMessage peekChange() {
        return changes.peek();
    }

    /// Describes the events that the last [#tryAdvance] has found missing.
    Optional<String> describeMissingEvents() {
        return Optional.ofNullable(missingEvents).map(Supplier::get);
    }

    /// Describes the snapshot that the last [#tryAdvance] has found incomplete.
    Optional<String> describeIncompleteSnapshot() {
        return snapshots.describeWait();
    }

    boolean hasInterruptedSnapshot() {
        return snapshots.isInterrupted();
    }

    /// Returns the time since which this merge has had events but no progress. It must be called after each poll.
    long updateWaitStartNanos() {
        if (!isWaiting) {
            waitStartNanos = queues.getNanoTime();
        }
        isWaiting = hasOpenGroup() || !changes.isEmpty() || !ends.isEmpty() || snapshots.hasRows();
        return waitStartNanos;
    }

    /// Takes one event or ends a group, and returns `false` if it has to wait instead.
    boolean tryAdvance() {
        boolean hasAdvanced = tryTakeNext();
        isWaiting &= !hasAdvanced;
        return hasAdvanced;
    }

    private boolean tryTakeNext() {
        missingEvents = null;
        deferredHeads.updateHeads(snapshots.hasRows(), applier.getHistory().getMaxTimeMillis());
        QueuedMessage change = changes.peek();
        QueuedMessage end = ends.peek();
        if (change != null && restarts.isSuperseded(change)) {
            return ignoreChange(change);
        }
        boolean isMember = change != null && group != null && group.includes(change);
        Result result = change == null
                ? Result.NEW
                : applier.classifyChange(change, isMember ? group : null, checker.expectsEndEvents());
        if (change != null && result == Result.REPEATED) {
            boolean dependsOnGroup = applier.recordRepetition(change, checker.expectsEndEvents());
            change.markRepeated();
            takeMessage(changes.remove(), dependsOnGroup);
            return true;
        } else if (end != null && EndEvents.isRepeatedEnd(end)) {
            takeMessage(ends.remove(), false);
            return true;
        } else if (group == null && snapshots.isNext(change)) {
            return (end != null && snapshots.startsLaterRun(end)) ? tryTakeUnmatchedEnd(end) : snapshots.tryAdvance();
        }
        QueuedMessage next = group == null ? change : group.getFirst();
        if (end != null
                && (group == null || !group.includes(end))
                && (next == null || EndEvents.precedesChange(end, next))) {
            return tryTakeUnmatchedEnd(end);
        } else if (change != null
                && (group == null
                        || isMember
                        || change.getSourcePosition().isBefore(group.getFirst().getSourcePosition()))) {
            return tryTakeChange(change, result == Result.AMBIGUOUS);
        }
        return group != null
                && (tryEndGroup(group, end != null && group.includes(end) ? end : null)
                        || (missingEvents != null && tryPassSnapshot(group)));
    }

    /// Handles a snapshot that the connector has begun in the middle of the transaction of `openGroup`.
    private boolean tryPassSnapshot(AtomicGroup openGroup) {
        EventStamp snapshot = snapshots.peekSnapshot();

        if (snapshot == null) {
            return snapshots.hasOpenGroup() && snapshots.tryAdvance();
        } else if (snapshots.startsLaterRun(openGroup.getFirst())) {
            // The connector was reset, so it never sends the remaining changes. The snapshot has their effects.
            if (!emitter.tryDiscardGroup()) {
                return false;
            }
            group = null;
            emitter.endGroup();
            return true;
        }
        // The remaining changes follow the rows of a blocking snapshot in their splits.
        boolean isInterrupting =
                changes.isEmpty() || !EventStamp.of(changes.element()).precedesSnapshot(snapshot);
        if (isInterrupting && snapshots.tryAdvance()) {
            return true;
        }
        missingEvents = snapshots.describeWait().isPresent() ? null : missingEvents;
        return false;
    }

    private void takeMessage(QueuedMessage head, boolean isMember) {
        coordinator.removeHead(head);
        emitter.emitMessage(head, isMember);
    }

    private boolean tryTakeChange(QueuedMessage change, boolean isAmbiguous) {
        // The change that resolves an ambiguity may still arrive behind the head of another queue.
        if (!coordinator.isReady(change.getReadyNanos())
                || (isAmbiguous && queues.getNanoTime() < change.getReadyNanos())) {
            return false;
        } else if (!isAmbiguous) {
            applier.checkOrder(change, !restarts.hasRestart(change.getQueue()));
        }
        // The truncations of one statement, and the halves of a key change, are only valid together. One SKIP ERROR
        // rejects all ambiguous rows of a position.
        Effect effect = change.getEffect();
        if (group == null
                && (change.getOrder().transaction() != null
                        || isAmbiguous
                        || effect == Effect.TRUNCATE
                        || effect == Effect.KEY_CHANGE)) {
            group = new AtomicGroup(change);
            groupPollNumber = queues.getPollNumber();
            emitter.beginGroup();
        }
        if (group != null && group.includes(change)) {
            group.addChange(change);
        }
        if (isAmbiguous) {
            applier.rejectAmbiguousChange(change);
        } else {
            applier.recordChange(change, checker.expectsEndEvents());
        }
        takeMessage(changes.remove(), true);
        return true;
    }

    /// Takes the `END` event of a transaction of which no change has been read.
    private boolean tryTakeUnmatchedEnd(QueuedMessage end) {
        if (!coordinator.isReady(end.getReadyNanos())) {
            return false;
        }
        if (!snapshots.startsLaterRun(end) && checker.findIncompleteCollection(getEnd(end), null) != null) {
            if (applier.getHistory().hasEnded(getEnd(end))) {
                // The event is late, or repeated in another split than its original because the topic has grown.
                if (!coordinator.isReady(end.getReadyNanos() + checker.getLateTimeoutNanos())) {
                    return false;
                }
            } else if (group != null && end.getQueue().getRefillPollNumber() > groupPollNumber) {
                throw new BatchRestartException("An END event arrived after reorder_timeout.");
            } else if (!toleratesMissingEvents(getEnd(end), null)) {
                return tryRevealRepetition(getEnd(end), null);
            }
        }
        applier.recordEnd(end, null, false);
        takeMessage(ends.remove(), false);
        return true;
    }

    private boolean tryEndGroup(AtomicGroup openGroup, @Nullable QueuedMessage end) {
        if (!coordinator.isReady(
                Math.max(openGroup.getReadyNanos(), end == null ? SplitQueue.NEVER : end.getReadyNanos()))) {
            return false;
        }
        if (end != null) {
            boolean isComplete = checker.findIncompleteCollection(getEnd(end), openGroup) == null;
            if (!isComplete && !toleratesMissingEvents(getEnd(end), openGroup)) {
                return tryRevealRepetition(getEnd(end), openGroup);
            }
            applier.recordEnd(end, openGroup, isComplete);
            takeMessage(ends.remove(), true);
        } else if (!toleratesMissingEnd(openGroup)) {
            return false;
        }
        group = null;
        emitter.endGroup();
        return true;
    }

    private boolean toleratesMissingEnd(AtomicGroup openGroup) {
        if (!(openGroup.findTransaction() instanceof TransactionMetadata.Change transaction)
                || !checker.expectsEndEvents()) {
            return true;
        }
        return checker.mayHaveEnded(transaction, applier.getHistory())
                ? coordinator.isReady(openGroup.getReadyNanos() + checker.getLateTimeoutNanos())
                : toleratesMissingEvents(null, openGroup);
    }

    /// Takes a superseded head, behind which the connector has repeated a change that the transaction lacks.
    private boolean tryRevealRepetition(End end, @Nullable AtomicGroup openGroup) {
        String collection = Objects.requireNonNull(checker.findIncompleteCollection(end, openGroup));
        if (!restarts.scanSplits(end, collection, changes)) {
            missingEvents = null;
        }
        return changes.stream()
                .filter(restarts::isSuperseded)
                .findFirst()
                .map(this::ignoreChange)
                .orElse(false);
    }

    private boolean ignoreChange(QueuedMessage head) {
        changes.remove(head);
        head.markRepeated();
        takeMessage(head, false);
        return true;
    }

    private boolean toleratesMissingEvents(@Nullable End end, @Nullable AtomicGroup openGroup) {

        // An END event follows a long transaction by more than reorder_timeout, and precedes the next change.
        boolean mayArrive = end == null && changes.isEmpty() && ends.isEmpty();
        if (mayArrive || !checker.toleratesMissingEvents(end, openGroup, applier.getHistory())) {
            missingEvents = () -> checker.describeMissingEvents(end, openGroup);
            return false;
        }
        return true;
    }
}
