package io.millrace.source.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/// Estimates the age of the oldest unread message by a binary search over offset lookups by timestamp. It needs no
/// consumer, and fetches no message.
///
/// @param nextOffsets the first unread offset of each partition that has one
record MessageAgeEstimator(TopicAdminClient adminClient, Map<TopicPartition, Long> nextOffsets, Instant now) {
    /// The age is underestimated by less than a second or a sixteenth, whichever is greater.
    private static final int PRECISION_DIVISOR = 16;

    Optional<Duration> estimateAge() {
        long lowerBoundSeconds = 0;
        long upperBoundSeconds = 1;
        while (isOlderThan(upperBoundSeconds)) {
            if (upperBoundSeconds > now.getEpochSecond()) {
                // The messages have no timestamps, or retention has deleted them.
                return Optional.empty();
            }
            lowerBoundSeconds = upperBoundSeconds;
            upperBoundSeconds *= 4;
        }
        while (upperBoundSeconds - lowerBoundSeconds > Math.max(1, lowerBoundSeconds / PRECISION_DIVISOR)) {
            long middleSeconds = (lowerBoundSeconds + upperBoundSeconds) / 2;
            if (isOlderThan(middleSeconds)) {
                lowerBoundSeconds = middleSeconds;
            } else {
                upperBoundSeconds = middleSeconds;
            }
        }
        return Optional.of(Duration.ofSeconds(lowerBoundSeconds));
    }

    private boolean isOlderThan(long seconds) {
        TopicAdminClient.Offsets firstOffsets =
                adminClient.fetchOffsetsForTime(nextOffsets.keySet(), now.minusSeconds(seconds));
        return nextOffsets.entrySet().stream().anyMatch(entry -> {
            long firstOffset = firstOffsets.getOffset(entry.getKey());
            return firstOffset < 0 || firstOffset > entry.getValue();
        });
    }
}
