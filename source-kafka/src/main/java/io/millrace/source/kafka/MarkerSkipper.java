package io.millrace.source.kafka;

import static java.util.stream.Collectors.toMap;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/// Advances cursors past the transaction markers and aborted records at the ends of their logs, which an external
/// consumer does not report. They would count as lag, block a merge, and later count as data loss.
final class MarkerSkipper {
    private static final Duration PROBE_TIMEOUT = Duration.ofMillis(100);
    private static final Duration MIN_CHECK_INTERVAL = Duration.ofMillis(50);
    /// Limits the share of the time that probes take, since each opens a consumer.
    private static final int INTERVAL_TO_DURATION_RATIO = 2;
    /// While the consumer delivers records, a longer backlog is assumed to consist of records too.
    private static final long MAX_MARKER_COUNT = 10;

    private final Source source;
    private final CursorSet cursors;
    private final EndOffsetTracker endOffsets;
    private Map<Split, Long> previousOffsets = Map.of();
    private long nextCheckNanos = System.nanoTime();

    MarkerSkipper(Source source, CursorSet cursors, EndOffsetTracker endOffsets) {
        this.source = source;
        this.cursors = cursors;
        this.endOffsets = endOffsets;
    }

    /// Probes the partitions that have had a backlog at the same offset since the previous check.
    void skipMarkersIfDue(boolean isConsumerIdle, Feed feed) {
        long startNanos = System.nanoTime();
        if (startNanos - nextCheckNanos < 0) {
            return;
        }
        List<PartitionCursor> laggingCursors = cursors.streamActiveCursors()
                .filter(cursor -> endOffsets.hasBacklog(cursor)
                        && (isConsumerIdle || endOffsets.getBacklog(cursor) <= MAX_MARKER_COUNT))
                .toList();
        Map<Split, Position> stalledPositions = laggingCursors.stream()
                .filter(cursor -> previousOffsets.getOrDefault(cursor.getSplit(), -1L) == cursor.getOffset())
                .collect(toMap(
                        PartitionCursor::getSplit,
                        cursor -> cursor.getPosition().encode()));
        previousOffsets = laggingCursors.stream().collect(toMap(PartitionCursor::getSplit, PartitionCursor::getOffset));
        if (!stalledPositions.isEmpty()) {
            probePositions(source, stalledPositions).forEach((split, position) -> {
                OffsetAndMetadata next = KafkaPosition.decode(position).toOffsetAndMetadata();
                cursors.getCursor(split).advanceTo(next.offset(), next.leaderEpoch(), feed);
            });
        }
        long endNanos = System.nanoTime();
        nextCheckNanos =
                endNanos + Math.max(MIN_CHECK_INTERVAL.toNanos(), INTERVAL_TO_DURATION_RATIO * (endNanos - startNanos));
    }

    /// Polls once, and returns the position that each split without messages advances to.
    static Map<Split, Position> probePositions(Source source, Map<Split, Position> startPositions) {
        var advancedPositions = new HashMap<Split, Position>();
        var splitsWithMessages = new HashSet<Split>();
        try (SplitReader reader = source.open(startPositions, 0)) {
            var _ = reader.poll(
                    new Feed() {
                        @Override
                        public void accept(Split split, Message message) {
                            splitsWithMessages.add(split);
                        }

                        @Override
                        public void advance(Split split, Position next) {
                            advancedPositions.put(split, next);
                        }
                    },
                    PROBE_TIMEOUT);
        }
        advancedPositions.keySet().removeAll(splitsWithMessages);
        return advancedPositions;
    }
}
