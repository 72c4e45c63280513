package io.millrace.core.internal.order;

import io.millrace.api.Wording;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.envelope.TransactionMetadata.Sequence;
import io.millrace.core.internal.load.BatchRestartException;
import io.millrace.core.internal.load.ChangeFeed;
import io.millrace.core.internal.order.OrderState.EndMark;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Checks each change of one connector against the changes before it, and records it in the state of its split.
final class ChangeApplier {
    private final MergeContext context;
    private final String connector;
    private final SplitQueues queues;
    private final ChangeFeed feed;
    private final GroupEmitter emitter;
    private final RepeatDetector repeats;
    private final boolean pausesOnOrderError;
    private final Map<String, String> targetsBySourceTable = new HashMap<>();
    private final Set<String> warnedTables = new HashSet<>();
    private ConnectorHistory history;
    private @Nullable QueuedMessage previous;
    private long previousPollNumber;

    /// The last position whose changes were processed so far apart that the connector may have restarted.
    private @Nullable SourcePosition resentPosition;

    ChangeApplier(
            MergeContext context,
            String connector,
            SplitQueues queues,
            EnvelopeReader envelope,
            ChangeFeed feed,
            GroupEmitter emitter) {
        this.context = context;
        // Reading an option parses it, which is too slow for each row.
        pausesOnOrderError = context.pausesOnOrderError();
        this.connector = connector;
        this.queues = queues;
        this.feed = feed;
        this.emitter = emitter;
        repeats = new RepeatDetector(envelope, queues::listQueues, queues::listQueues);
        history = new ConnectorHistory(connector, queues.listQueues());
    }

    ConnectorHistory getHistory() {
        return history;
    }

    String getTargetTable(QueuedMessage change) {
        return targetsBySourceTable.computeIfAbsent(
                change.getSourceTable(), _ -> feed.getTableLocator().findTableName(change));
    }

    /// Determines whether `change` has been taken before.
    ///
    /// @param group the open group, if `change` belongs to it
    /// @param hasEndEvents whether the job reads the connector's transaction topic
    RepeatDetector.Result classifyChange(QueuedMessage change, @Nullable AtomicGroup group, boolean hasEndEvents) {
        TransactionMetadata transaction = change.getOrder().transaction();
        if (transaction == null || !isCountedKeylessRow(change, hasEndEvents)) {
            return repeats.classifyChange(change, history);
        }
        // If the change is in fact missing from its transaction, the END event reveals that.
        boolean isRepeated = RepeatDetector.isCovered(change, history.findMark(change.getSourceTable()))
                && (history.hasEnded(transaction)
                        ? !wasOmitted(change)
                        : group != null
                                && group.hasChange(change.getSourcePosition().totalOrder()));
        return isRepeated ? RepeatDetector.Result.REPEATED : RepeatDetector.Result.NEW;
    }

    /// Throws unless `change` is in order or can be applied anyway.
    ///
    /// @param mayRestart whether reading the uncommitted messages again can restore the order
    void checkOrder(QueuedMessage change, boolean mayRestart) {
        SourcePosition last = history.findLastPosition();
        if (last == null || last.isBefore(change.getSourcePosition())) {
            return;
        }
        SourcePosition position = findEarliestPosition(change, last);
        if (!position.isAppliedBefore(last)) {
            return;
        }
        if (mayRestart
                && previous != null
                && change.getSourcePosition().isAppliedBefore(previous.getSourcePosition())
                && change.getQueue().getRefillPollNumber() > previousPollNumber
                && change.getQueue().getIndex() != previous.getQueue().getIndex()) {
            // The later changes may be uncommitted, and the next reader finds this one in its split.
            throw new BatchRestartException("A change arrived after reorder_timeout.");
        }
        TableMark splitMark = change.getQueue().getState().findMark(change.getSourceTable());
        if (history.indicatesReset(position) && splitMark != null && position.isBefore(splitMark.last())) {
            reportViolation(
                    change,
                    "The change at %s is newer than all earlier changes of connector %s, but its position in the database's log is lower. The source was reset or replaced, so changes may be missing."
                            .formatted(change.formatLocation(), Wording.quote(connector)));
            clearHistory();
            return;
        }
        String table = getTargetTable(change);
        history.findConflict(
                        change,
                        repeats.hasRowKey(change),
                        position,
                        table,
                        feed.getTableLocator().findTable(change).orElse(null),
                        context.references())
                .ifPresent(conflictingTable -> reportViolation(
                        change,
                        "The change of table %s at %s arrived after later changes of table %s had been applied, and may conflict with them. It was delayed by more than reorder_timeout, or sent again after a restart of the connector."
                                .formatted(
                                        Wording.quote(table),
                                        change.formatLocation(),
                                        Wording.quote(conflictingTable))));
    }

    void recordChange(QueuedMessage change, boolean hasEndEvents) {
        RecentChanges recent = isCountedKeylessRow(change, hasEndEvents) && pausesOnOrderError
                ? createCompleteChanges(change)
                : repeats.recordChange(change, false);
        history.addMark(addSplitMark(change, recent));
        previous = change;
        previousPollNumber = queues.getPollNumber();
    }

    /// Returns whether the state of the split now refers to the original of `change`, which may be in the open group.
    boolean recordRepetition(QueuedMessage change, boolean hasEndEvents) {
        if (isCountedKeylessRow(change, hasEndEvents)) {
            return false;
        }
        RecentChanges recent = repeats.recordChange(change, true);
        boolean isChanged = !recent.equals(RepeatDetector.getRecentChanges(change.getQueue(), change));
        if (isChanged) {
            var _ = addSplitMark(change, recent);
        }
        return isChanged;
    }

    /// Makes `change` an invalid row. It counts as a repetition, so that identical rows beyond the loaded ones are new.
    void rejectAmbiguousChange(QueuedMessage change) {
        var _ = recordRepetition(change, false);
        change.markInvalid(
                "The change of table %s has no key, and may repeat a row that has been loaded. Compare the table with the source, and replay this row if it is missing. The connector setting provide.transaction.metadata=true prevents this."
                        .formatted(Wording.quote(getTargetTable(change))));
    }

    /// Records that the transaction of `end` has ended, with the changes of `group`.
    ///
    /// @param isComplete whether `group` has all changes of the subscribed tables
    void recordEnd(QueuedMessage end, @Nullable AtomicGroup group, boolean isComplete) {
        TransactionMetadata.End transaction = EndEvents.getEnd(end);
        // Nothing is known about the transactions before the first END event. A late one may be a repetition.
        boolean isPartial = !history.hasEndEvents()
                || (!history.hasEnded(transaction) && (group == null || !group.hasAllChanges(transaction)));
        Sequence sequence = transaction.sequence();
        var mark = new EndMark(connector, sequence, isPartial ? sequence : null, isComplete, end.getRunId());
        history.addEndMark(mark);
        end.getQueue().setState(end.getQueue().getState().plusEndMark(mark));
    }

    /// Returns whether `change` was missing when `on_order_error` let its transaction be applied.
    private boolean wasOmitted(QueuedMessage change) {
        return !pausesOnOrderError && repeats.classifyChange(change, history) == RepeatDetector.Result.NEW;
    }

    /// Only complete transactions are committed, so no change up to `change` is missing.
    private static RecentChanges createCompleteChanges(QueuedMessage change) {
        SourcePosition position = change.getSourcePosition();
        var next = new SourcePosition(
                position.major(),
                position.minor(),
                position.transactionId(),
                position.totalOrder() + 1,
                position.timeMillis());
        SourcePosition stored =
                RepeatDetector.getRecentChanges(change.getQueue(), change).findCompletePosition();
        return new RecentChanges(List.of(), stored == null ? next : TableMark.selectLater(stored, next), null);
    }

    /// A change that a crash has lost gets a new processing time when it is sent again. If changes that an earlier run
    /// has sent follow it, it may precede all that have been applied at its position.
    private SourcePosition findEarliestPosition(QueuedMessage change, SourcePosition last) {
        SourcePosition position = change.getSourcePosition();
        long processingNanos = change.getOrder().processingNanos();
        if (processingNanos == 0 || position.isBefore(last)) {
            return position;
        } else if (processingNanos - last.tieOrder()
                >= TimeUnit.MILLISECONDS.toNanos(ConnectorRun.MIN_RESTART_MILLIS)) {
            resentPosition = position;
        }
        boolean isLost = resentPosition != null
                && resentPosition.compareOrder(position) == 0
                && queues.listQueues().stream()
                        .map(SplitQueue::peekFirst)
                        .anyMatch(head -> head != null && revealsLoss(head, change));
        return isLost
                ? new SourcePosition(position.major(), position.minor(), 0, 0, position.timeMillis(), 1)
                : position;
    }

    private boolean revealsLoss(QueuedMessage head, QueuedMessage change) {
        long processingNanos = head.getOrder().processingNanos();
        return processingNanos != 0
                && !head.getOrder().isSnapshot()
                && head.getOrder().connector().equals(connector)
                && (processingNanos < change.getOrder().processingNanos()
                        || (ConnectorRun.of(head).isSameRun(ConnectorRun.of(change))
                                && repeats.classifyChange(head, history) == RepeatDetector.Result.REPEATED));
    }

    private TableMark addSplitMark(QueuedMessage change, RecentChanges recent) {
        var mark = TableMark.of(change, getTargetTable(change), recent);
        change.getQueue().setState(change.getQueue().getState().plusMark(mark));
        return mark;
    }

    /// Returns whether `change` is a row that any split may repeat, and that an `END` event counts.
    private static boolean isCountedKeylessRow(QueuedMessage change, boolean hasEndEvents) {
        return hasEndEvents
                && change.envelope().key() == null
                && change.getOrder().transaction() != null
                && change.getOrder().effect() != Effect.TRUNCATE;
    }

    /// Forgets all positions, because the source has another log.
    void clearHistory() {
        // Inside a group nothing can be committed, and the connector's next event finds the reset again.
        if (!emitter.isInGroup()) {
            queues.listQueues().forEach(queue -> queue.setState(queue.getState().withoutConnector(connector)));
            emitter.commitStates(queues.listQueues());
            history = new ConnectorHistory(connector, queues.listQueues());
            previous = null;
        }
    }

    void reportViolation(QueuedMessage change, String reason) {
        if (pausesOnOrderError) {
            feed.commit();
            throw context.createOrderError(reason);
        } else if (warnedTables.add(change.getSourceTable())) {
            context.warningListener().accept(reason);
        }
    }
}
