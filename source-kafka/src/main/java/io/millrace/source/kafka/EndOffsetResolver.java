package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Remediation;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.source.kafka.TopicAdminClient.Offsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/// Converts `kafka_end_offsets` to an offset for each partition. The result is stored in the partition's position, so
/// that it is resolved only once.
final class EndOffsetResolver {
    static final Option<List<StartOffset>> END_OFFSETS = Option.text("kafka_end_offsets")
            .map(text -> text.isEmpty()
                    ? List.<StartOffset>of()
                    : TopicSubscription.parseList(text, EndOffsetResolver::parseEntry))
            .help("Where the job finishes, exclusive: a number, a time or OFFSET_END for each listed partition,"
                    + " or one for all. By default, the job has no end.");

    private final ZoneId zone;
    private final TopicSubscription subscription;
    private final TopicAdminClient adminClient;
    private final List<StartOffset> entries;

    EndOffsetResolver(Context context, TopicSubscription subscription, TopicAdminClient adminClient) {
        this.subscription = subscription;
        this.adminClient = adminClient;
        zone = context.zone();
        entries = context.settings().find(END_OFFSETS).orElse(List.of());
    }

    boolean hasEndOffsets() {
        return !entries.isEmpty();
    }

    /// Implements [io.millrace.api.source.Source#resolveEndPositions].
    BiFunction<Split, Position, Position> resolveEndPositions(
            Map<Split, Position> positions, Map<Split, Position> previous) {
        Map<Split, KafkaPosition.End> ends = hasEndOffsets() ? resolveEnds(positions, previous) : Map.of();
        return (split, position) -> {
            KafkaPosition next = KafkaPosition.decode(position);
            // A running job may have discovered a partition since, all of whose messages follow the statement.
            var emptyRange = new KafkaPosition.End(next.offset(), "OFFSET_END");
            return next.withEnd(hasEndOffsets() ? ends.getOrDefault(split, emptyRange) : null)
                    .encode();
        };
    }

    private Map<Split, KafkaPosition.End> resolveEnds(Map<Split, Position> positions, Map<Split, Position> previous) {
        validateSettings(positions.isEmpty(), previous.isEmpty());
        List<TopicPartition> partitions =
                positions.keySet().stream().map(subscription::getPartition).toList();
        // An `ALTER` that keeps all ends needs no broker.
        var stableOffsets = new HashMap<TopicPartition, Long>();
        var offsetsByTime = new HashMap<LocalDateTime, Offsets>();
        var ends = new HashMap<Split, KafkaPosition.End>();
        positions.forEach((split, position) -> {
            TopicPartition partition = subscription.getPartition(split);
            KafkaPosition start = KafkaPosition.decode(position);
            StartOffset entry = subscription.selectEntry(entries, partition);
            KafkaPosition.End end = findStoredEnd(previous.get(split), start, entry)
                    .orElseGet(() -> {
                        if (stableOffsets.isEmpty()) {
                            Offsets offsets = adminClient.fetchLastStableOffsets(partitions);
                            partitions.forEach(other -> stableOffsets.put(other, offsets.getOffset(other)));
                        }
                        long stableOffset = requireNonNull(stableOffsets.get(partition));
                        long offset = switch (entry) {
                            case StartOffset.Absolute(long number) ->
                                checkOffsetExists(partition, number, stableOffset);
                            case StartOffset.Timestamp(LocalDateTime time) -> {
                                long firstOffset = offsetsByTime
                                        .computeIfAbsent(time, _ -> fetchOffsets(partitions, time))
                                        .getOffset(partition);
                                yield firstOffset < 0 ? stableOffset : firstOffset;
                            }
                            default -> stableOffset;
                        };
                        return new KafkaPosition.End(offset, formatEntry(entry));
                    });
            if (end.offset() < start.offset()) {
                throw new InvalidJobException(
                        "The end offset of %s is %d, which precedes the job's next offset, %d. Change kafka_end_offsets or kafka_offsets."
                                .formatted(partition, end.offset(), start.offset()));
            }
            ends.put(split, end);
        });
        return ends;
    }

    /// The constructor cannot check these, because an `ALTER` that moves some partitions lists only those.
    private void validateSettings(boolean hasNoPartitions, boolean isNewJob) {
        subscription.checkEntries(END_OFFSETS.name(), entries);
        if (subscription.isDiscoveryEnabled() && !subscription.listedOffsets().isEmpty()) {
            throw new InvalidJobException(
                    "A job with kafka_end_offsets does not discover partitions. Remove kafka_partition_discovery, and list all partitions.");
        } else if (hasNoPartitions) {
            throw new InvalidJobException(
                    "No topic matches kafka_topic_pattern, and a job with kafka_end_offsets does not discover later topics. Change the pattern.");
        } else if (isNewJob && subscription.startsAtEnd()) {
            throw new InvalidJobException(
                    "A job with kafka_end_offsets would load nothing, because it starts at OFFSET_END.",
                    List.of(Remediation.setOption(
                            "To start at the oldest message", TopicSubscription.OFFSETS.name(), "'OFFSET_BEGINNING'")));
        }
    }

    /// Returns the end in `previous`, if it was resolved from `entry` in the log that contains `start`.
    private Optional<KafkaPosition.End> findStoredEnd(
            @Nullable Position previous, KafkaPosition start, StartOffset entry) {
        return Optional.ofNullable(previous)
                .map(KafkaPosition::decode)
                .filter(stored -> stored.matchesTopicId(start.topicId()))
                .map(KafkaPosition::end)
                .filter(end -> end.setting().equals(formatEntry(entry)));
    }

    private long checkOffsetExists(TopicPartition partition, long offset, long stableOffset) {
        long highWatermark = offset <= stableOffset
                ? stableOffset
                : adminClient.fetchHighWatermarks(List.of(partition)).getOffset(partition);
        if (offset > highWatermark) {
            throw new InvalidJobException(
                    "Offset %d of %s is above the high watermark, %d. In kafka_end_offsets, specify %<d or less, or OFFSET_END."
                            .formatted(offset, partition, highWatermark));
        }
        return offset;
    }

    private Offsets fetchOffsets(List<TopicPartition> partitions, LocalDateTime time) {
        Instant instant = time.atZone(zone).toInstant();
        if (instant.isAfter(Instant.now())) {
            throw new InvalidJobException(
                    "The time %s in the zone %s is in the future, so it has no offset yet. In kafka_end_offsets, specify a past time or OFFSET_END."
                            .formatted(time, zone));
        }
        return adminClient.fetchOffsetsForTime(partitions, instant);
    }

    private String formatEntry(StartOffset entry) {
        return switch (entry) {
            case StartOffset.Absolute(long offset) -> Long.toString(offset);
            case StartOffset.Timestamp(LocalDateTime time) ->
                time.atZone(zone).toInstant().toString();
            default -> "OFFSET_END";
        };
    }

    private static StartOffset parseEntry(String text) {
        String expected =
                "expected OFFSET_END, a non-negative integer or a time such as 2024-01-05 10:00:00, or a comma-separated list of them";
        if (text.equalsIgnoreCase("OFFSET_BEGINNING")) {
            throw new IllegalArgumentException(expected);
        }
        try {
            return StartOffset.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }
}
