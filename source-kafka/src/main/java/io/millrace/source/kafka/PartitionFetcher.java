package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.api.source.Feed;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;

/// One consumer, which fetches from the positions of a reader's cursors and emits the records.
final class PartitionFetcher implements AutoCloseable {
    /// Producers create batches of up to this size, and an uncompressed one should fit in one poll.
    private static final long MIN_POLL_BYTES = 1 << 20;

    private final DataLossDetector dataLossDetector;
    private final CursorSet cursorSet;
    private final KafkaExceptionTranslator exceptionTranslator;
    private final Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();
    private final MetadataUpdateListener metadataListener = new MetadataUpdateListener();
    private final PollSizeLimiter pollSizeLimiter;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Metric receivedBytesMetric;
    private final long evictionIntervalBytes;
    private final boolean isTunedForPausing;
    private Set<TopicPartition> pausedPartitions = Set.of();
    /// The partitions that have been paused without interruption since the last eviction.
    private final Set<TopicPartition> evictablePartitions = new HashSet<>();

    private long receivedBytesAtEviction;
    private boolean isPositioned;

    PartitionFetcher(
            ClientSettings clientSettings,
            long bufferBytes,
            DataLossDetector dataLossDetector,
            CursorSet cursorSet,
            boolean isTunedForPausing) {
        this.cursorSet = cursorSet;
        this.dataLossDetector = dataLossDetector;
        this.isTunedForPausing = isTunedForPausing;
        exceptionTranslator = dataLossDetector.adminClient().getExceptionTranslator();
        dataLossDetector.cursors().forEach(cursor -> cursors.put(cursor.getPartition(), cursor));
        // One round of fetches is decompressed into polls while the next arrives.
        long fetchBytes = bufferBytes / 3;
        long pollBytes = Math.max(fetchBytes, MIN_POLL_BYTES);
        pollSizeLimiter = new PollSizeLimiter(pollBytes);
        evictionIntervalBytes = pollBytes;
        // The consumer would time out on a partition that a recreated topic does not have.
        int leaderCount = dataLossDetector.checkTopicIds().countLeaders(cursors.keySet());
        Map<String, Object> settings = isTunedForPausing
                ? clientSettings.createPausingConsumerConfig(fetchBytes, leaderCount, cursors.size())
                : clientSettings.createConsumerConfig(fetchBytes, leaderCount);
        consumer = exceptionTranslator.createClient(
                () -> new KafkaConsumer<>(settings, metadataListener, pollSizeLimiter));
        receivedBytesMetric = consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("incoming-byte-total")
                        && metric.metricName().group().equals("consumer-metrics"))
                .findFirst()
                .orElseThrow();
        consumer.assign(cursors.keySet());
    }

    boolean isTunedForPausing() {
        return isTunedForPausing;
    }

    /// Pauses exactly the partitions of the paused splits.
    void applyPausedSplits() {
        consumer.resume(pausedPartitions);
        pausedPartitions = cursorSet.listPausedPartitions();
        evictablePartitions.retainAll(pausedPartitions);
        consumer.pause(pausedPartitions);
    }

    /// Returns the partitions for which the fetch returned records or advanced the offset.
    Set<TopicPartition> fetchAndEmit(Feed feed, Duration timeout) {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = fetchRecords(feed, timeout);
        // Checked between the fetch and the emit, so that no record of a recreated topic is emitted.
        if (metadataListener.getAndClearUpdated()) {
            dataLossDetector.checkAndAdoptTopicIds(feed);
        }
        records.nextOffsets().forEach((partition, next) -> {
            if (!getCursor(partition).emitRecords(records.records(partition), next, feed, cursorSet)) {
                seekToCursor(partition);
            }
        });
        return records.nextOffsets().keySet();
    }

    /// Returns whether `partition` is not paused, and had further records at the time of its last fetch.
    boolean hasBacklog(TopicPartition partition) {
        return !cursorSet.isPaused(getCursor(partition).getSplit())
                && consumer.currentLag(partition).orElse(0) > 0;
    }

    @Override
    public void close() {
        // A graceful close would wait for the broker to complete the pending fetch.
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private ConsumerRecords<ByteBuffer, ByteBuffer> fetchRecords(Feed feed, Duration timeout) {
        try {
            if (!isPositioned) {
                seekToPositions();
            } else if (!pausedPartitions.isEmpty()
                    && getReceivedBytes() - receivedBytesAtEviction > evictionIntervalBytes) {
                evictPausedFetches();
            }
            pollSizeLimiter.beginPoll(feed);
            return consumer.poll(timeout);
        } catch (RecordDeserializationException e) {
            throw e.getCause() instanceof RuntimeException feedFailure
                    ? feedFailure
                    : exceptionTranslator.translateException(e);
        } catch (OffsetOutOfRangeException e) {
            throw dataLossDetector.diagnoseOutOfRange(e);
        } catch (KafkaException e) {
            throw exceptionTranslator.translateException(e);
        }
    }

    /// Seeks, and waits until the brokers have validated each position. Otherwise a log that was truncated and has
    /// regrown to the same length would appear to be fully read.
    private void seekToPositions() {
        // The consumer defers validation until it knows the partition leaders. Any request makes it look them up.
        var _ = consumer.beginningOffsets(cursors.keySet());
        cursors.keySet().forEach(this::seekToCursor);
        cursors.keySet().forEach(consumer::position);
        isPositioned = true;
        exceptionTranslator.loginPolicy().recordLogin();
    }

    /// The consumer keeps the fetched records of a paused partition, and they retain the entire response. It discards
    /// them when the partition is unassigned. A partition that is resumed within one interval keeps its records.
    private void evictPausedFetches() {
        if (!evictablePartitions.isEmpty()) {
            var keptPartitions = new HashSet<>(cursors.keySet());
            keptPartitions.removeAll(evictablePartitions);
            consumer.assign(keptPartitions);
            consumer.assign(cursors.keySet());
            consumer.pause(pausedPartitions);
            evictablePartitions.forEach(this::seekToCursor);
        }
        evictablePartitions.addAll(pausedPartitions);
        receivedBytesAtEviction = getReceivedBytes();
    }

    private long getReceivedBytes() {
        return ((Number) receivedBytesMetric.metricValue()).longValue();
    }

    private void seekToCursor(TopicPartition partition) {
        consumer.seek(partition, getCursor(partition).getPosition().toOffsetAndMetadata());
    }

    private PartitionCursor getCursor(TopicPartition partition) {
        return requireNonNull(cursors.get(partition));
    }
}
