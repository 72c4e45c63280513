package io.millrace.source.kafka;

import static io.millrace.source.kafka.KafkaPosition.NO_EPOCH;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.source.kafka.TopicAdminClient.Offsets;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/// Converts the start offsets of some partitions to positions, with a constant number of requests.
final class StartPositionResolver {
    private final Context context;
    private final TopicAdminClient adminClient;
    private final TopicDescriptions topics;
    private final List<TopicPartition> partitions;
    private final Offsets lowWatermarks;
    private final Offsets endOffsets;
    private final Map<String, Long> skippedCountsByTopic = new HashMap<>();

    StartPositionResolver(
            Context context, TopicAdminClient adminClient, TopicDescriptions topics, List<TopicPartition> partitions) {
        this.context = context;
        this.adminClient = adminClient;
        this.topics = topics;
        this.partitions = partitions;
        lowWatermarks = adminClient.fetchLowWatermarks(partitions);
        endOffsets = adminClient.fetchLastStableOffsets(partitions);
    }

    /// @param tailMessageCount the total number of messages to read before the end, where the start is `OFFSET_END`
    Map<Split, Position> resolvePositions(Function<TopicPartition, StartOffset> startOffsets, int tailMessageCount) {
        var offsetsByTime = new HashMap<LocalDateTime, Offsets>();
        var positions = new LinkedHashMap<Split, Position>();
        for (TopicPartition partition : partitions) {
            long lowWatermark = lowWatermarks.getOffset(partition);
            long endOffset = endOffsets.getOffset(partition);
            int leaderEpoch = NO_EPOCH;
            long startOffset = switch (startOffsets.apply(partition)) {
                case StartOffset.Beginning _ -> lowWatermark;
                case StartOffset.End _
                when tailMessageCount > 0 ->
                    Math.max(lowWatermark, endOffset - Math.ceilDiv(tailMessageCount, partitions.size()));
                case StartOffset.End _ -> {
                    if (endOffset > lowWatermark) {
                        skippedCountsByTopic.merge(partition.topic(), endOffset - lowWatermark, Long::sum);
                    }
                    leaderEpoch = endOffsets.getLeaderEpoch(partition).orElse(NO_EPOCH);
                    yield endOffset;
                }
                case StartOffset.Timestamp(LocalDateTime time) -> {
                    long firstOffset = offsetsByTime
                            .computeIfAbsent(time, this::fetchOffsets)
                            .getOffset(partition);
                    yield firstOffset < 0 ? endOffset : firstOffset;
                }
                case StartOffset.Absolute(long offset) -> {
                    checkInRange(partition, offset, lowWatermark, endOffset);
                    yield offset;
                }
            };
            positions.put(
                    TopicSubscription.toSplit(partition),
                    new KafkaPosition(startOffset, leaderEpoch, topics.getTopicId(partition)).encode());
        }
        warnOfSkippedMessages();
        return positions;
    }

    private Offsets fetchOffsets(LocalDateTime time) {
        return adminClient.fetchOffsetsForTime(
                partitions, time.atZone(context.zone()).toInstant());
    }

    private void checkInRange(TopicPartition partition, long offset, long lowWatermark, long stableEnd) {
        if (offset < lowWatermark) {
            throw new InvalidJobException(
                    ("Offset %s of %s is below the low watermark, %s. In kafka_offsets, specify %s or more,"
                                    + " or OFFSET_BEGINNING.")
                            .formatted(offset, partition, lowWatermark, lowWatermark));
        }
        if (offset > stableEnd) {
            long highWatermark =
                    adminClient.fetchHighWatermarks(List.of(partition)).getOffset(partition);
            if (offset > highWatermark) {
                throw new InvalidJobException(
                        ("Offset %s of %s is above the high watermark, %s. In kafka_offsets, specify %s or less,"
                                        + " or OFFSET_END.")
                                .formatted(offset, partition, highWatermark, highWatermark));
            }
        }
    }

    private void warnOfSkippedMessages() {
        long skippedCount = skippedCountsByTopic.values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (skippedCount > 0) {
            context.warningListener()
                    .accept(
                            "Starting at OFFSET_END skips %s existing %s in %s. To load from the start, set 'kafka_offsets' = 'OFFSET_BEGINNING'."
                                    .formatted(
                                            skippedCount,
                                            skippedCount == 1 ? "message" : "messages",
                                            TopicFilter.formatTopics(skippedCountsByTopic.keySet())));
        }
    }
}
