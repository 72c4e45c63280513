package io.millrace.core.internal.order;

import io.millrace.api.Wording;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.ChangeMessage;
import io.millrace.core.internal.envelope.EventOrder;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.SourcePosition;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// A copy of a message that waits in the merge.
final class QueuedMessage implements ChangeMessage {
    /// The estimated memory of a message in addition to its value.
    private static final int OVERHEAD_BYTES = 1024;

    /// All changes of a transaction may tie. So do the halves of a key change, of which the deletion is the first.
    private static final Comparator<QueuedMessage> TIE_ORDER = Comparator.comparingLong(
                    (QueuedMessage change) -> change.getOrder().processingNanos())
            // Rows without a key are taken run by run, so that a repetition follows its original.
            .thenComparingLong(change -> change.envelope().key() == null ? ConnectorRun.readSendMillis(change) : 0)
            .thenComparingLong(change -> change.getOrder().row())
            .thenComparing(change -> change.getOrder().effect())
            .thenComparingInt(change -> change.getQueue().getIndex());

    private final SplitQueue queue;
    private final MessageCopier.@Nullable ValueCopy value;
    private final Position position;
    private final String location;
    private final MessageMetadata metadata;
    private final long readyNanos;
    private ChangeEvent event;
    private Position nextPosition;
    private @Nullable ByteBuffer emittedValue;

    /// Copies `message`.
    ///
    /// @param readyNanos the time by which all earlier events are expected to be in their splits
    QueuedMessage(SplitQueue queue, Message message, MessageMetadata metadata, ChangeEvent event, long readyNanos) {
        this.queue = queue;
        this.metadata = metadata;
        this.event = event;
        this.readyNanos = readyNanos;
        value = queue.getCopier().copyValue(message.value());
        position = message.position();
        nextPosition = position;
        location = message.location();
    }

    @Override
    public @Nullable ByteBuffer value() {
        return value == null || emittedValue != null ? emittedValue : value.toBuffer();
    }

    @Override
    public Position position() {
        return position;
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public MessageMetadata envelope() {
        return metadata;
    }

    @Override
    public ChangeEvent getEvent() {
        return event;
    }

    /// Passes this message to `feed`, which does not retain it, so its value can be in the reused array `scratch`.
    void emitTo(Feed feed, byte[] scratch) {
        emittedValue = value == null ? null : value.toBuffer(scratch);
        try {
            feed.accept(queue.getSplit(), this);
        } finally {
            emittedValue = null;
        }
    }

    SplitQueue getQueue() {
        return queue;
    }

    EventOrder getOrder() {
        return event.order();
    }

    /// Returns whether the message is a snapshot row or a change that has a position.
    boolean isOrdered() {
        return event.kind() != ChangeEvent.Kind.NO_ROWS && getOrder().position() != null;
    }

    SourcePosition getSourcePosition() {
        return Objects.requireNonNull(getOrder().position());
    }

    String getSourceTable() {
        return event.table() == null ? getOrder().connector() : event.table().qualifiedName();
    }

    /// Returns the event's effect. Debezium marks the two halves of a key change only in their headers.
    Effect getEffect() {
        return findHeader("__debezium.newkey") != null || findHeader("__debezium.oldkey") != null
                ? Effect.KEY_CHANGE
                : getOrder().effect();
    }

    long getRunId() {
        return ConnectorRun.readId(this);
    }

    /// Compares two changes of one connector by the order in which they must be applied.
    int compareOrder(QueuedMessage other) {
        int comparison = getSourcePosition().compareOrder(other.getSourcePosition());
        return comparison != 0 ? comparison : TIE_ORDER.compare(this, other);
    }

    long getReadyNanos() {
        return readyNanos;
    }

    int getSizeBytes() {
        return OVERHEAD_BYTES + (value == null ? 0 : value.suffix().length);
    }

    Position getNextPosition() {
        return nextPosition;
    }

    void setNextPosition(Position next) {
        nextPosition = next;
    }

    void markRepeated() {
        event = event.withKind(ChangeEvent.Kind.REPEATED);
    }

    void markInvalid(String reason) {
        event = ChangeEvent.createInvalid(event.order(), reason, List.of());
    }

    /// Returns the location and the split, for an error message.
    String formatLocation() {
        return "%s of split %s"
                .formatted(location, Wording.quote(queue.getSplit().id()));
    }
}
