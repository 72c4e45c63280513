package io.millrace.core.internal.order;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Reads all splits into their queues within a memory limit, and tracks up to which time no event can be missing.
final class SplitQueues implements Feed {
    private static final long MAX_BUFFER_BYTES = 256 << 20;

    /// A longer queue hides no further latency, and the garbage collector has to move its messages.
    private static final long MAX_QUEUE_BYTES = 400 << 10;

    /// A message that is this much older than `reorder_timeout` is part of a backlog, which does not wait.
    private static final long BACKLOG_AGE_NANOS = Duration.ofSeconds(5).toNanos();

    private final MergeContext context;
    private final SplitReader reader;
    private final EnvelopeReader envelope;
    private final Feed output;
    private final Consumer<QueuedMessage> arrivalListener;
    private final Map<Split, SplitQueue> queues = new LinkedHashMap<>();
    private final ListMultimap<String, SplitQueue> queuesByTopic = ArrayListMultimap.create();
    private final Set<Split> pausedSplits = new HashSet<>();
    private final Map<SplitQueue, Position> emptyQueuePositions = new LinkedHashMap<>();
    private final long reorderNanos;
    private final long maxBytes;
    private final long originNanos;
    private int activeCount;
    private long totalBytes;
    private long pollNumber;
    private long idleNanos = SplitQueue.NEVER;

    /// Creates the queues of the splits in `progress`.
    ///
    /// @param arrivalListener receives each message once it is in its queue
    SplitQueues(
            MergeContext context,
            List<SplitProgress> progress,
            Function<Map<Split, Position>, SplitReader> readerFactory,
            EnvelopeReader envelope,
            Feed output,
            Consumer<QueuedMessage> arrivalListener) {
        this.context = context;

        this.envelope = envelope;
        this.output = output;
        this.arrivalListener = arrivalListener;
        reorderNanos = context.getReorderNanos();
        maxBytes = Math.min(MAX_BUFFER_BYTES, context.memoryBytes() / 4);
        originNanos = context.scheduler().getNanoTime();
        var copiersByTopic = new HashMap<String, MessageCopier>();
        for (SplitProgress split : progress) {
            String topic = context.source().findTopic(split.split()).orElse("");

            MessageCopier copier = copiersByTopic.computeIfAbsent(topic, _ -> new MessageCopier());
            queues.put(split.split(), new SplitQueue(split, topic, queues.size(), decodeState(split), copier));
            queuesByTopic.put(topic, getQueue(split.split()));
        }
        activeCount = queues.size();
        reader = readerFactory.apply(SplitProgress.toPositions(progress));
    }

    /// Returns the reader, which the caller closes.
    SplitReader getReader() {
        return reader;
    }

    /// Polls the reader, and returns whether all splits have been read to their ends.
    boolean readMessages(Duration timeout) {
        resumeSplits();
        pollNumber++;
        long startNanos = getNanoTime();
        boolean areAllAtEnd = reader.poll(this, timeout);
        queues.values().forEach(this::pauseIfFull);
        idleNanos = Long.MAX_VALUE;
        activeCount = 0;
        for (SplitQueue queue : queues.values()) {
            boolean isAtEnd = !queue.isPaused() && reader.isAtEnd(queue.getSplit(), areAllAtEnd);
            if (isAtEnd) {
                queue.setAtEndNanos(startNanos);
            }
            if (queue.peekFirst() == null) {
                idleNanos = Math.min(idleNanos, queue.getAtEndNanos());
            }
            activeCount += isAtEnd && queue.peekFirst() == null ? 0 : 1;
        }
        return areAllAtEnd && pausedSplits.isEmpty();
    }

    @Override
    public void accept(Split split, Message message) {
        SplitQueue queue = getQueue(split);
        ByteBuffer value = message.value();
        output.reserveMemory(value == null ? 0 : value.remaining());
        MessageMetadata metadata = message.envelope();
        ChangeEvent event = envelope.readEvent(message);
        var queued = new QueuedMessage(queue, message, metadata, event, computeReadyNanos(queue, metadata.timestamp()));
        QueuedMessage previous = queue.peekLast();
        if (previous != null) {
            previous.setNextPosition(queued.position());
        }
        if (queue.getState().start() == OrderState.Start.UNKNOWN) {
            boolean isFirst = metadata.offset() == null || metadata.offset() == 0;
            queue.setState(
                    queue.getState().withStart(isFirst ? OrderState.Start.BEGINNING : OrderState.Start.MID_STREAM));
        }
        queue.addMessage(queued, pollNumber);
        totalBytes += queued.getSizeBytes();
        arrivalListener.accept(queued);
        // A pause during a poll discards the split's fetched messages, so it usually waits for the end of the poll.
        if (totalBytes > maxBytes) {
            pauseIfFull(queue);
        }
    }

    @Override
    public void advance(Split split, Position next) {
        SplitQueue queue = getQueue(split);
        QueuedMessage last = queue.peekLast();
        if (last != null) {
            last.setNextPosition(next);
        } else {
            emptyQueuePositions.put(queue, next);
        }
    }

    @Override
    public void reserveMemory(int sizeBytes) {
        output.reserveMemory(sizeBytes);
    }

    /// Passes on and forgets the positions that the reader has reported for empty queues.
    void drainPositions(BiConsumer<SplitQueue, Position> consumer) {
        emptyQueuePositions.forEach(consumer);
        emptyQueuePositions.clear();
    }

    /// Removes `head` from its queue, and returns the new head.
    @Nullable
    QueuedMessage removeHead(QueuedMessage head) {
        SplitQueue queue = head.getQueue();
        queue.removeFirst();
        totalBytes -= head.getSizeBytes();
        if (queue.peekFirst() == null) {
            idleNanos = Math.min(idleNanos, queue.getAtEndNanos());
        }
        return queue.peekFirst();
    }

    /// Returns the time up to which each split whose queue is empty is known to have no further message.
    long getIdleNanos() {
        return idleNanos;
    }

    /// Returns the time since this instance was created, which is the clock of the merge.
    long getNanoTime() {
        return context.scheduler().getNanoTime() - originNanos;
    }

    long getPollNumber() {
        return pollNumber;
    }

    boolean isEmpty() {
        return totalBytes == 0;
    }

    Collection<SplitQueue> listQueues() {
        return queues.values();
    }

    List<SplitQueue> listQueues(String topic) {
        return queuesByTopic.get(topic);
    }

    private void pauseIfFull(SplitQueue queue) {
        if (exceedsQuota(queue.getSizeBytes()) && pausedSplits.add(queue.getSplit())) {
            queue.setPaused(true);
            reader.setPausedSplits(pausedSplits);
        }
    }

    private void resumeSplits() {
        int pausedCount = pausedSplits.size();
        for (SplitQueue queue : queues.values()) {
            if (queue.isPaused() && !exceedsQuota(2 * queue.getSizeBytes())) {
                queue.setPaused(false);
                pausedSplits.remove(queue.getSplit());
            }
        }
        if (pausedSplits.size() < pausedCount) {
            reader.setPausedSplits(pausedSplits);
        }
    }

    /// The active splits share the limit. Once idle splits have become active and exceeded it, each split gets a
    /// small quota. An empty queue never exceeds its quota, so the merge can always read the split that it waits
    /// for.
    private boolean exceedsQuota(long queueBytes) {
        return queueBytes
                > Math.min(
                        MAX_QUEUE_BYTES,
                        maxBytes / Math.max(1, totalBytes > maxBytes ? 4 * queues.size() : activeCount));
    }

    private long computeReadyNanos(SplitQueue queue, @Nullable Instant timestamp) {
        long nowNanos = getNanoTime();
        // In a split that has just been at its end, the message is new, whatever the clock of its producer says.
        if (timestamp == null || nowNanos - queue.getAtEndNanos() < BACKLOG_AGE_NANOS) {
            return nowNanos + reorderNanos;
        }
        long ageMillis = Math.clamp(context.scheduler().millis() - timestamp.toEpochMilli(), 0, Integer.MAX_VALUE);
        return nowNanos + reorderNanos - Math.max(0, TimeUnit.MILLISECONDS.toNanos(ageMillis) - BACKLOG_AGE_NANOS);
    }

    private SplitQueue getQueue(Split split) {
        return Objects.requireNonNull(queues.get(split), "The reader emitted a message of an unassigned split");
    }

    private static OrderState decodeState(SplitProgress split) {
        try {
            return OrderStateCodec.decodeState(split.orderState());
        } catch (IllegalArgumentException e) {
            throw new MillraceException(
                    "The order_state of split %s in the ledger is malformed. Set it to an empty string."
                            .formatted(Wording.quote(split.split().id())),
                    e);
        }
    }
}
