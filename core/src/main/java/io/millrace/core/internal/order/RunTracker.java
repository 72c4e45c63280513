package io.millrace.core.internal.order;

import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.order.OrderState.RunStart;
import java.util.Collection;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Determines whether a run of a connector has resumed before a position, or possibly among the changes that share it.
final class RunTracker {
    private final Supplier<Collection<SplitQueue>> queues;

    /// The last result of a search, which usually applies to the next change too.
    private @Nullable RunStart cachedStart;

    RunTracker(Supplier<Collection<SplitQueue>> queues) {
        this.queues = queues;
    }

    /// Stores the first position that the run of `change` has repeated in its split.
    void recordRepetition(QueuedMessage change) {
        OrderState state = change.getQueue().getState();
        ConnectorRun run = ConnectorRun.of(change);
        RunStart start = state.runStart();
        boolean isSameRun = start != null && start.run().isSameRun(run);
        // A run without an id is followed from one timestamp to the next.
        if (!isSameRun || run.id() == 0) {
            SourcePosition position = start != null && isSameRun ? start.position() : change.getSourcePosition();
            change.getQueue().setState(state.withRunStart(new RunStart(run, position)));
        }
    }

    /// Returns whether the run of `change` has sent a change with an earlier position.
    boolean hasResumedBefore(QueuedMessage change) {
        ConnectorRun run = ConnectorRun.of(change);
        Predicate<RunStart> isEarlier = start -> start.position().isBefore(change.getSourcePosition())
                && start.run().isSameRun(run);
        if (cachedStart == null || !isEarlier.test(cachedStart)) {
            Stream<RunStart> storedStarts =
                    queues.get().stream().map(SplitQueue::getState).flatMap(RunTracker::streamStarts);
            Stream<RunStart> queuedStarts = queues.get().stream()
                    .flatMap(SplitQueue::streamMessages)
                    .filter(other -> isComparable(other, change)
                            && other.getSourcePosition().isBefore(change.getSourcePosition()))
                    .map(other -> new RunStart(ConnectorRun.of(other), other.getSourcePosition()));
            cachedStart = Stream.concat(storedStarts, queuedStarts)
                    .filter(isEarlier)
                    .findFirst()
                    .orElse(null);
        }
        return cachedStart != null;
    }

    /// Returns whether an earlier run than that of `change` has sent a later change that the merge has not taken.
    boolean hasQueuedLaterChange(QueuedMessage change) {
        ConnectorRun run = ConnectorRun.of(change);
        return queues.get().stream()
                .map(SplitQueue::peekFirst)
                .anyMatch(head -> head != null
                        && isComparable(head, change)
                        && change.getSourcePosition().isBefore(head.getSourcePosition())
                        && !ConnectorRun.of(head).isSameRun(run)
                        && ConnectorRun.readSendMillis(head) <= run.sendMillis());
    }

    private static Stream<RunStart> streamStarts(OrderState state) {
        return Stream.concat(
                Stream.ofNullable(state.runStart()),
                state.marks().stream()
                        .flatMap(mark -> mark.recentChanges().listEntries().stream())
                        .map(entry -> new RunStart(entry.getRun(), entry.position())));
    }

    private static boolean isComparable(QueuedMessage other, QueuedMessage change) {
        return other.isOrdered()
                && !other.getOrder().isSnapshot()
                && other.getOrder().connector().equals(change.getOrder().connector());
    }
}
