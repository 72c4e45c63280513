package io.millrace.core.internal.order;

import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.util.ArrayDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The messages of one split that the merge has read and not taken yet.
final class SplitQueue {
    /// A time before all others.
    static final long NEVER = Long.MIN_VALUE / 2;

    private final Split split;
    private final String topic;
    private final int index;
    private final MessageCopier copier;
    private final ArrayDeque<QueuedMessage> messages = new ArrayDeque<>();
    private OrderState state;
    private Position takenPosition;
    private long sizeBytes;
    private long atEndNanos = NEVER;
    private long refillPollNumber;
    private @Nullable String connector;
    private boolean isShared;
    private boolean isPaused;

    SplitQueue(SplitProgress progress, String topic, int index, OrderState state, MessageCopier copier) {
        this.copier = copier;
        split = progress.split();
        takenPosition = progress.nextPosition();
        this.topic = topic;
        this.index = index;
        this.state = state;
    }

    Split getSplit() {
        return split;
    }

    /// Returns the topic, or an empty string.
    String getTopic() {
        return topic;
    }

    MessageCopier getCopier() {
        return copier;
    }

    int getIndex() {
        return index;
    }

    /// Returns the state after the last message that was taken.
    OrderState getState() {
        return state;
    }

    void setState(OrderState newState) {
        state = newState;
    }

    long getSizeBytes() {
        return sizeBytes;
    }

    /// Returns the last time at which the split had no unread message.
    long getAtEndNanos() {
        return atEndNanos;
    }

    void setAtEndNanos(long nanos) {
        atEndNanos = nanos;
    }

    /// Returns the number of the poll in which the queue last became non-empty.
    long getRefillPollNumber() {
        return refillPollNumber;
    }

    boolean isPaused() {
        return isPaused;
    }

    void setPaused(boolean newIsPaused) {
        isPaused = newIsPaused;
    }

    /// Returns whether the split has changes of several connectors.
    boolean isShared() {
        return isShared;
    }

    @Nullable
    QueuedMessage peekFirst() {
        return messages.peekFirst();
    }

    @Nullable
    QueuedMessage peekLast() {
        return messages.peekLast();
    }

    Stream<QueuedMessage> streamMessages() {
        return messages.stream();
    }

    void addMessage(QueuedMessage message, long pollNumber) {
        if (messages.isEmpty()) {
            refillPollNumber = pollNumber;
        }
        if (message.isOrdered()) {
            isShared |=
                    connector != null && !connector.equals(message.getOrder().connector());
            connector = message.getOrder().connector();
        }
        messages.addLast(message);
        sizeBytes += message.getSizeBytes();
    }

    void removeFirst() {
        QueuedMessage removed = messages.removeFirst();
        sizeBytes -= removed.getSizeBytes();
        takenPosition = removed.getNextPosition();
    }

    /// Returns the position after the messages that have been removed.
    Position getTakenPosition() {
        return takenPosition;
    }
}
