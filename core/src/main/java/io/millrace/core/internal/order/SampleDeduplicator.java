package io.millrace.core.internal.order;

import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Message;
import io.millrace.api.source.Split;
import io.millrace.core.internal.envelope.Envelope;
import io.millrace.core.internal.envelope.EnvelopeReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// Marks the repeated events in the sample of a dry run, as a [MergingReader] would. It does not reorder them. Not
/// thread-safe.
public final class SampleDeduplicator implements AutoCloseable {
    private final EnvelopeReader envelope;
    private final RepeatDetector detector;
    private final Map<Split, SplitQueue> queues = new HashMap<>();
    private final Map<String, List<SplitQueue>> queuesByTopic = new HashMap<>();
    private final Map<String, ConnectorHistory> historiesByConnector = new HashMap<>();

    public SampleDeduplicator(Envelope envelope) {
        this.envelope = envelope.openReader();
        detector = new RepeatDetector(
                this.envelope, topic -> queuesByTopic.getOrDefault(topic, List.of()), queues::values);
    }

    /// Returns a copy of `message` with its event, which is marked if an earlier message had the same change.
    public Message markRepetition(Split split, Message message) {
        SplitQueue queue = queues.computeIfAbsent(split, _ -> addQueue(split, message));
        var change = new QueuedMessage(queue, message, message.envelope(), envelope.readEvent(message), 0);
        if (change.isOrdered() && !change.getOrder().isSnapshot()) {
            ConnectorHistory history = historiesByConnector.computeIfAbsent(
                    change.getOrder().connector(), connector -> new ConnectorHistory(connector, List.of()));

            boolean isRepeated = detector.classifyChange(change, history) == RepeatDetector.Result.REPEATED;
            var mark = TableMark.of(change, "", detector.recordChange(change, isRepeated));
            queue.setState(queue.getState().plusMark(mark));
            history.addMark(mark);
            if (isRepeated) {
                change.markRepeated();
            }
        }
        return change;
    }

    @Override
    public void close() {
        envelope.close();
    }

    private SplitQueue addQueue(Split split, Message message) {
        String topic = Objects.requireNonNullElse(message.getTopic(), "");
        SplitQueue queue = createQueue(split, message, topic);
        // An empty queue represents the messages outside the sample, so that no position counts as complete.
        queuesByTopic
                .computeIfAbsent(topic, _ -> new ArrayList<>(List.of(createQueue(split, message, topic))))
                .add(queue);
        return queue;
    }

    private static SplitQueue createQueue(Split split, Message message, String topic) {
        SplitProgress progress = SplitProgress.createInitial(split, message.position(), Instant.EPOCH);
        return new SplitQueue(progress, topic, 0, OrderState.INITIAL, new MessageCopier());
    }
}
