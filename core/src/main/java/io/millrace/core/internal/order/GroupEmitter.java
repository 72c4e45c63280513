package io.millrace.core.internal.order;

import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.load.ChangeFeed;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Emits the messages that the merge has taken. It holds back those of an atomic group until the group is complete, so
/// that a group that waits for an event does not delay the commit of earlier ones. A group that exceeds the memory
/// limit is streamed instead.
final class GroupEmitter {
    private static final long MAX_BUFFER_BYTES = 8 << 20;
    private static final int SCRATCH_BYTES = 32 << 10;

    /// A message or only a position, and the state of the split after it.
    private record Entry(Split split, @Nullable QueuedMessage message, Position next, OrderState state) {}

    private final ChangeFeed feed;
    private final long maxBytes;
    private final byte[] valueScratch = new byte[SCRATCH_BYTES];
    private final List<Entry> buffer = new ArrayList<>();
    /// For each split, the number of the last group that has buffered one of its messages.
    private final long[] groupNumbers;
    private long groupNumber = 1;
    private long bufferedBytes;
    private long firstReadyNanos = Long.MAX_VALUE;
    private int openCount;
    private boolean isStreaming;

    GroupEmitter(MergeContext context, ChangeFeed feed, int splitCount) {
        this.feed = feed;
        maxBytes = Math.min(MAX_BUFFER_BYTES, context.memoryBytes() / 16);
        groupNumbers = new long[splitCount];
    }

    /// Returns the ready time of the first message of the open group, or [Long#MAX_VALUE].
    long getFirstReadyNanos() {
        return firstReadyNanos;
    }

    boolean isInGroup() {
        return openCount > 0;
    }

    /// Starts a group. Groups that overlap are committed together.
    void beginGroup() {
        openCount++;
    }

    /// Makes the open group a batch of its own, in which the messages of a split may be in any order.
    void startStreaming() {
        if (!isStreaming) {
            isStreaming = true;
            emitBuffer(true);
        }
    }

    /// Makes the messages of the only open group count as repeated, and returns `false` if some have been emitted.
    boolean tryDiscardGroup() {
        if (isStreaming || openCount > 1) {
            return false;
        }
        buffer.stream()
                .flatMap(entry -> Stream.ofNullable(entry.message()))
                .filter(QueuedMessage::isOrdered)
                .forEach(QueuedMessage::markRepeated);
        return true;
    }

    void endGroup() {
        if (--openCount > 0) {
            return;
        }
        if (!isStreaming) {
            emitBuffer(false);
        }
        isStreaming = false;
        firstReadyNanos = Long.MAX_VALUE;
        feed.endAtomicGroup();
    }

    /// Emits `message`, whose queue has the state after it.
    ///
    /// @param isMember `false` if the message may be committed before the current group
    void emitMessage(QueuedMessage message, boolean isMember) {
        if (isMember && openCount > 0) {
            firstReadyNanos = Math.min(firstReadyNanos, message.getReadyNanos());
        }
        SplitQueue queue = message.getQueue();
        addEntry(queue, new Entry(queue.getSplit(), message, queue.getTakenPosition(), queue.getState()), isMember);
    }

    void emitPosition(SplitQueue queue, Position next) {
        addEntry(queue, new Entry(queue.getSplit(), null, next, queue.getState()), false);
    }

    /// Commits the states of `queues`, which have changed without a message, in a batch of their own.
    void commitStates(Collection<SplitQueue> queues) {
        feed.beginAtomicGroup(true);
        queues.forEach(queue -> feed.setOrderState(queue.getSplit(), queue.getState()));
        feed.endAtomicGroup();
    }

    private void addEntry(SplitQueue queue, Entry entry, boolean isMember) {
        if (openCount == 0 || isStreaming || !(isMember || groupNumbers[queue.getIndex()] == groupNumber)) {
            emitEntry(entry);
            return;
        }
        groupNumbers[queue.getIndex()] = groupNumber;
        buffer.add(entry);
        bufferedBytes += entry.message() == null ? 0 : entry.message().getSizeBytes();
        if (bufferedBytes > maxBytes) {
            startStreaming();
        }
    }

    private void emitBuffer(boolean isUnbounded) {
        feed.beginAtomicGroup(isUnbounded);
        buffer.forEach(this::emitEntry);
        buffer.clear();
        bufferedBytes = 0;
        groupNumber++;
    }

    private void emitEntry(Entry entry) {
        if (entry.message() != null) {
            entry.message().emitTo(feed, valueScratch);
            feed.setOrderState(entry.split(), entry.state());
        }
        feed.advance(entry.split(), entry.next());
    }
}
