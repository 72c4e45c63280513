package io.millrace.source.kafka;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.source.Position;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/// A position in a partition. An offset alone is insufficient, because a log can be truncated or recreated and then
/// grow again.
///
/// @param offset the next offset to read
/// @param leaderEpoch the epoch in which the log was seen to reach `offset`, which reveals a truncation
/// @param topicId reveals a topic that was deleted and recreated
/// @param end where the job stops reading the partition, or `null` if it does not
record KafkaPosition(
        long offset,
        int leaderEpoch,
        Uuid topicId,
        @Nullable End end) {
    static final int NO_EPOCH = -1;

    /// @param offset the first offset that is not read
    /// @param setting the entry of `kafka_end_offsets` from which it was resolved
    record End(long offset, String setting) {}

    KafkaPosition(long offset, int leaderEpoch, Uuid topicId) {
        this(offset, leaderEpoch, topicId, null);
    }

    /// Reads a token of the form `offset:leaderEpoch:topicId[:endOffset:endSetting]`.
    static KafkaPosition decode(Position position) {
        String[] parts = position.token().split(":", 5);
        try {
            if ((parts.length != 3 && parts.length != 5) || parts[0].startsWith("-")) {
                throw new IllegalArgumentException("expected offset:leaderEpoch:topicId");
            }
            return new KafkaPosition(
                    Long.parseLong(parts[0]),
                    Integer.parseInt(parts[1]),
                    Uuid.fromString(parts[2]),
                    parts.length == 3 ? null : new End(Long.parseLong(parts[3]), parts[4]));
        } catch (IllegalArgumentException e) {
            throw new MillraceException(
                    "The stored position %s is not a valid Kafka position.".formatted(Wording.quote(position.token())),
                    e);
        }
    }

    Position encode() {
        return new Position(offset + formatTokenSuffix());
    }

    /// Returns the part of the token after the offset.
    String formatTokenSuffix() {
        return ":" + leaderEpoch + ":" + topicId + (end == null ? "" : ":" + end.offset() + ":" + end.setting());
    }

    long getEndOffset() {
        return end == null ? Long.MAX_VALUE : end.offset();
    }

    /// A job may have started after a transaction that is still open, so `stableOffset` can precede this position.
    long computeLag(long stableOffset) {
        return Math.max(0, Math.min(stableOffset, getEndOffset()) - offset);
    }

    boolean isAtEndOffset() {
        return offset >= getEndOffset();
    }

    KafkaPosition withEnd(@Nullable End newEnd) {
        return new KafkaPosition(offset, leaderEpoch, topicId, newEnd);
    }

    /// Brokers before Kafka 2.8, and some compatible services, report the zero id, which matches any other.
    boolean matchesTopicId(Uuid currentId) {
        return topicId.equals(currentId) || topicId.equals(Uuid.ZERO_UUID) || currentId.equals(Uuid.ZERO_UUID);
    }

    KafkaPosition withOffset(long newOffset, Optional<Integer> newEpoch) {
        return new KafkaPosition(newOffset, newEpoch.orElse(NO_EPOCH), topicId, end);
    }

    /// The argument of a seek. If it has an epoch, the consumer validates the position with the broker before it reads.
    OffsetAndMetadata toOffsetAndMetadata() {
        return new OffsetAndMetadata(offset, Optional.of(leaderEpoch).filter(epoch -> epoch != NO_EPOCH), "");
    }
}
