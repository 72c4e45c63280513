package io.millrace.core.internal.order;

import io.millrace.api.Wording;
import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.envelope.TransactionMetadata.End;
import io.millrace.core.internal.order.OrderState.EndMark;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Compares the changes that the merge has taken of a transaction with the counts in its `END` event.
final class TransactionChecker {
    private static final long LATE_TIMEOUT_NANOS = Duration.ofSeconds(30).toNanos();

    private final MergeContext context;
    private final String connector;
    private final SplitQueues queues;
    private final Map<String, Boolean> isSubscribedByCollection = new HashMap<>();
    private final @Nullable EndMark initialEndMark;
    private boolean expectsEndEvents;
    private boolean hasWarned;

    TransactionChecker(MergeContext context, String connector, SplitQueues queues, ConnectorHistory history) {
        this.context = context;
        this.connector = connector;
        this.queues = queues;
        initialEndMark = history.findEndMark();
        expectsEndEvents = history.hasEndEvents()
                || !queues.listQueues(connector + ".transaction").isEmpty();
    }

    /// Records what `message` reveals about topics that do not have the default names.
    void recordArrival(QueuedMessage message) {
        switch (message.getOrder().transaction()) {
            case End _ -> expectsEndEvents = true;
            case TransactionMetadata.Change change -> isSubscribedByCollection.put(change.collection(), true);
            case null -> {}
        }
    }

    /// Returns whether the job reads the connector's transaction topic.
    boolean expectsEndEvents() {
        return expectsEndEvents;
    }

    /// Returns whether the `END` event of `transaction` may have been taken without some of its changes, as before a
    /// topic was added to the job. The topics and settings only change between two merges.
    boolean mayHaveEnded(TransactionMetadata transaction, ConnectorHistory history) {
        return history.hasEnded(transaction)
                && (!context.pausesOnOrderError()
                        || (initialEndMark != null && initialEndMark.mayBePartial(transaction.sequence())));
    }

    /// Returns how long an event waits for the rest of its transaction, if that rest may have been taken already.
    long getLateTimeoutNanos() {
        return context.pausesOnOrderError() ? LATE_TIMEOUT_NANOS : 0;
    }

    /// Returns a subscribed table of which `end` counts more changes than `group` has, or `null` if there is none.
    @Nullable
    String findIncompleteCollection(End end, @Nullable AtomicGroup group) {
        for (Map.Entry<String, Long> count : end.eventCounts().entrySet()) {
            if (countChanges(group, count.getKey()) < count.getValue() && isSubscribed(count.getKey())) {
                return count.getKey();
            }
        }
        return null;
    }

    /// Describes the events that are missing, as the start of a sentence.
    ///
    /// @param end `null` if the `END` event of `group` is missing
    String describeMissingEvents(@Nullable End end, @Nullable AtomicGroup group) {
        if (end == null) {
            AtomicGroup incomplete = Objects.requireNonNull(group);
            return "Transaction %s of connector %s, which has a change at %s, lacks its END event"
                    .formatted(
                            Wording.quote(Objects.requireNonNull(incomplete.findTransaction())
                                    .id()),
                            Wording.quote(connector),
                            incomplete.getFirst().formatLocation());
        }
        String collection = Objects.requireNonNull(findIncompleteCollection(end, group));
        long expectedCount = end.eventCounts().getOrDefault(collection, 0L);
        return "Transaction %s of connector %s lacks %d of its %s of table %s"
                .formatted(
                        Wording.quote(end.id()),
                        Wording.quote(connector),
                        expectedCount - countChanges(group, collection),
                        Wording.formatCount(expectedCount, "change"),
                        Wording.quote(collection));
    }

    /// Returns whether an incomplete transaction is applied, and warns of the first one.
    boolean toleratesMissingEvents(@Nullable End end, @Nullable AtomicGroup group, ConnectorHistory history) {
        boolean mayPrecedeStart = mayPrecedeStart(history);
        if (!mayPrecedeStart && context.pausesOnOrderError()) {
            return false;
        } else if (!hasWarned) {
            hasWarned = true;
            context.warningListener()
                    .accept(describeMissingEvents(end, group)
                            + (mayPrecedeStart ? ", probably because the job started in the middle of the stream" : "")
                            + ". Its other changes are applied.");
        }
        return true;
    }

    /// Returns whether missing events may precede the positions at which the job started.
    private boolean mayPrecedeStart(ConnectorHistory history) {
        return queues.listQueues().stream()
                .map(SplitQueue::getState)
                .anyMatch(state -> history.hasCompleteTransaction()
                        ? state.isAtMidStreamStart()
                        : state.start() == OrderState.Start.MID_STREAM);
    }

    /// By default, a table's topic is named after the connector and the table, with underscores for other characters.
    private boolean isSubscribed(String collection) {
        return isSubscribedByCollection.computeIfAbsent(
                collection,
                _ -> !queues.listQueues((connector + "." + collection).replaceAll("[^a-zA-Z0-9._-]", "_"))
                        .isEmpty());
    }

    private static long countChanges(@Nullable AtomicGroup group, String collection) {
        return group == null ? 0 : group.countChanges(collection);
    }
}
