package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.millrace.api.MillraceException;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.source.kafka.TopicAdminClient.Offsets;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/// Emits the records that an external consumer, such as Kafka Connect's, has read. That consumer continues silently if
/// an offset is out of range or a topic is recreated, so this adapter checks for both. Not thread-safe.
public final class ExternalConsumerAdapter {
    /// A topic cannot be deleted, recreated and refilled within this interval.
    private static final Duration TOPIC_ID_CHECK_INTERVAL = Duration.ofMillis(100);

    private static final Duration IDLE_CHECK_INTERVAL = Duration.ofSeconds(5);

    private final TopicAdminClient adminClient;
    private final DataLossDetector dataLossDetector;
    private final CursorSet cursors;
    private final EndOffsetTracker endOffsets;
    private final MarkerSkipper markerSkipper;
    private final Map<TopicPartition, OffsetAndMetadata> highWatermarks = new HashMap<>();
    private final Map<String, Long> lastCheckNanosByTopic = new HashMap<>();
    private long lastIdleCheckNanos = System.nanoTime();

    ExternalConsumerAdapter(Source source, DataLossDetector dataLossDetector) {
        this.dataLossDetector = dataLossDetector;
        adminClient = dataLossDetector.adminClient();
        cursors = new CursorSet(dataLossDetector.cursors());
        endOffsets = new EndOffsetTracker(dataLossDetector);
        markerSkipper = new MarkerSkipper(source, cursors, endOffsets);
    }

    /// Starts at `startPositions` of a `kafka` source, after checking that they are still valid.
    public static ExternalConsumerAdapter open(Source kafkaSource, Map<Split, Position> startPositions) {
        // Validating a position's leader epoch with the broker requires an internal consumer.
        var _ = MarkerSkipper.probePositions(kafkaSource, startPositions);
        return ((KafkaSource) kafkaSource).createAdapter(startPositions);
    }

    public static Split toSplit(TopicPartition partition) {
        return TopicSubscription.toSplit(partition);
    }

    /// The offset of `position`.
    public static long getOffset(Position position) {
        return KafkaPosition.decode(position).offset();
    }

    /// The offset from which the consumer must read each partition.
    public Map<TopicPartition, Long> getNextOffsets() {
        return dataLossDetector.cursors().stream()
                .collect(toMap(PartitionCursor::getPartition, PartitionCursor::getOffset));
    }

    /// The partitions that the consumer must fetch. While a split is paused, they exclude the idle ones: a fetch that
    /// waits for their messages would delay that split once it is resumed.
    public Set<TopicPartition> listActivePartitions() {
        boolean excludesIdle = cursors.hasPausedSplits();
        return cursors.streamActiveCursors()
                .filter(cursor -> !(excludesIdle && endOffsets.wasAtEnd(cursor)))
                .map(PartitionCursor::getPartition)
                .collect(Collectors.toSet());
    }

    /// Returns the topics that exist, or none if the cluster does not list them.
    public Set<String> listExistingTopics() {
        try {
            return adminClient.listTopics();
        } catch (MillraceException _) {
            return Set.of();
        }
    }

    /// Implements [io.millrace.api.source.SplitReader#setPausedSplits].
    public void setPausedSplits(Set<Split> splits) {
        cursors.setPausedSplits(splits);
    }

    /// Implements [io.millrace.api.source.SplitReader#isAtEnd].
    public boolean isAtEnd(Split split) {
        return endOffsets.isAtEnd(cursors.getCursor(split), false);
    }

    /// Emits the result of one poll, which may be empty. Each list in `recordsByPartition` has at least one record.
    ///
    /// @return the offsets to which the consumer must seek, because their partitions were paused before the last
    ///     record
    public Map<TopicPartition, Long> emitRecords(
            Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> recordsByPartition, Feed feed) {
        endOffsets.beginPoll();
        if (recordsByPartition.isEmpty() && System.nanoTime() - lastIdleCheckNanos > IDLE_CHECK_INTERVAL.toNanos()) {
            lastIdleCheckNanos = System.nanoTime();
            dataLossDetector.checkOffsetsInRange();
            var _ = endOffsets.tryRefresh();
        }
        refreshLeaderEpochs(recordsByPartition);
        checkContinuity(recordsByPartition, feed);
        var seekOffsets = new HashMap<TopicPartition, Long>();
        recordsByPartition.forEach((partition, records) -> {
            PartitionCursor cursor = cursors.getCursor(toSplit(partition));
            Optional<Integer> epoch =
                    requireNonNull(highWatermarks.get(partition)).leaderEpoch();
            if (!cursor.emitRecords(
                    records, new OffsetAndMetadata(records.getLast().offset() + 1, epoch, ""), feed, cursors)) {
                seekOffsets.put(partition, cursor.getOffset());
            }
        });
        markerSkipper.skipMarkersIfDue(recordsByPartition.isEmpty(), feed);
        return seekOffsets;
    }

    /// The records have no leader epochs. Any epoch in which the log extended past them also reveals a later
    /// truncation, so one request is sufficient for an entire backlog.
    private void refreshLeaderEpochs(
            Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> recordsByPartition) {
        var stalePartitions = new ArrayList<TopicPartition>();
        recordsByPartition.forEach((partition, records) -> {
            OffsetAndMetadata highWatermark = highWatermarks.get(partition);
            if (highWatermark == null
                    || highWatermark.offset() <= records.getLast().offset()) {
                stalePartitions.add(partition);
            }
        });
        Offsets offsets = adminClient.fetchHighWatermarks(stalePartitions);
        stalePartitions.forEach(partition -> highWatermarks.put(
                partition, new OffsetAndMetadata(offsets.getOffset(partition), offsets.getLeaderEpoch(partition), "")));
    }

    /// Checks that the records follow the cursors in the same logs. The requests cover only the partitions of the poll.
    private void checkContinuity(
            Map<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>> recordsByPartition, Feed feed) {
        var cursorsBeforeGaps = new ArrayList<PartitionCursor>();
        var uncheckedTopics = new HashSet<String>();
        long nowNanos = System.nanoTime();
        recordsByPartition.forEach((partition, records) -> {
            PartitionCursor cursor = cursors.getCursor(toSplit(partition));
            long firstOffset = records.getFirst().offset();
            if (firstOffset < cursor.getOffset()) {
                throw dataLossDetector.diagnoseOffsetReset(partition, firstOffset);
            } else if (firstOffset > cursor.getOffset()) {
                cursorsBeforeGaps.add(cursor);
            }
            Long lastCheckNanos = lastCheckNanosByTopic.get(partition.topic());
            if (lastCheckNanos == null || nowNanos - lastCheckNanos > TOPIC_ID_CHECK_INTERVAL.toNanos()) {
                lastCheckNanosByTopic.put(partition.topic(), nowNanos);
                uncheckedTopics.add(partition.topic());
            }
        });
        if (!cursorsBeforeGaps.isEmpty()) {
            // A gap consists of transaction markers, aborted or compacted records, or expired records.
            dataLossDetector.withCursors(cursorsBeforeGaps).checkOffsetsInRange();
        }
        if (!uncheckedTopics.isEmpty()) {
            dataLossDetector
                    .withCursors(dataLossDetector.cursors().stream()
                            .filter(cursor -> uncheckedTopics.contains(
                                    cursor.getPartition().topic()))
                            .toList())
                    .checkAndAdoptTopicIds(feed);
        }
    }
}
