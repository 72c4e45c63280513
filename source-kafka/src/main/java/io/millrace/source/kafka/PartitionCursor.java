package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/// The position up to which a reader has emitted one partition.
final class PartitionCursor {
    private final Split split;
    private final TopicPartition partition;
    private KafkaPosition position;

    PartitionCursor(Split split, TopicPartition partition, KafkaPosition position) {
        this.split = split;
        this.partition = partition;
        this.position = position;
    }

    Split getSplit() {
        return split;
    }

    TopicPartition getPartition() {
        return partition;
    }

    KafkaPosition getPosition() {
        return position;
    }

    long getOffset() {
        return position.offset();
    }

    /// Stores `topicId` in a position that has none, as after an upgrade of the brokers.
    void adoptTopicId(Uuid topicId, Feed feed) {
        if (position.topicId().equals(Uuid.ZERO_UUID) && !topicId.equals(Uuid.ZERO_UUID)) {
            position = new KafkaPosition(position.offset(), position.leaderEpoch(), topicId, position.end());
            feed.advance(split, position.encode());
        }
    }

    /// Emits `records`, and advances to `next`, which is also past any subsequent transaction markers, aborted messages
    /// and compaction gaps. `records` may therefore be empty.
    ///
    /// @return false if the partition was paused or ended before the last record, so that the rest is discarded
    boolean emitRecords(
            List<ConsumerRecord<ByteBuffer, ByteBuffer>> records,
            OffsetAndMetadata next,
            Feed feed,
            CursorSet cursors) {
        var message = new RecordView(next.leaderEpoch());
        long endOffset = position.getEndOffset();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
            if (record.offset() >= endOffset || cursors.isPaused(split)) {
                advanceTo(record.offset(), record.leaderEpoch().or(next::leaderEpoch), feed);
                return false;
            }
            message.record = record;
            feed.accept(split, message);
        }
        advanceTo(next.offset(), next.leaderEpoch(), feed);
        return true;
    }

    void advanceTo(long offset, Optional<Integer> leaderEpoch, Feed feed) {
        long nextOffset = Math.min(offset, position.getEndOffset());
        if (nextOffset > position.offset()) {
            position = position.withOffset(nextOffset, leaderEpoch);
            feed.advance(split, position.encode());
        }
    }

    /// A reusable view of the current record, so that a message needs no allocation and no copy.
    private final class RecordView implements Message {
        /// The epoch of a record that has none.
        private final Optional<Integer> fallbackEpoch;

        private final HeaderCache headerCache = new HeaderCache();
        private @Nullable ConsumerRecord<ByteBuffer, ByteBuffer> record;

        /// The part of the token that the records with the epoch `suffixEpoch` share.
        private String tokenSuffix = "";

        private Optional<Integer> suffixEpoch = Optional.empty();

        RecordView(Optional<Integer> fallbackEpoch) {
            this.fallbackEpoch = fallbackEpoch;
        }

        @Override
        public @Nullable ByteBuffer value() {
            return getRecord().value();
        }

        @Override
        public Position position() {
            Optional<Integer> epoch =
                    getRecord().leaderEpoch().isPresent() ? getRecord().leaderEpoch() : fallbackEpoch;
            if (tokenSuffix.isEmpty() || !epoch.equals(suffixEpoch)) {
                tokenSuffix = position.withOffset(0, epoch).formatTokenSuffix();
                suffixEpoch = epoch;
            }
            return new Position(getRecord().offset() + tokenSuffix);
        }

        @Override
        public String location() {
            return "offset " + getRecord().offset();
        }

        @Override
        public String getTopic() {
            return getRecord().topic();
        }

        @Override
        public @Nullable ByteBuffer findHeader(String name) {
            Header header = getRecord().headers().lastHeader(name);
            return header == null || header.value() == null ? null : ByteBuffer.wrap(header.value());
        }

        @Override
        public MessageMetadata envelope() {
            ConsumerRecord<ByteBuffer, ByteBuffer> current = getRecord();
            return new MessageMetadata(
                    current.topic(),
                    (long) partition.partition(),
                    current.offset(),
                    current.timestamp() < 0 ? null : Instant.ofEpochMilli(current.timestamp()),
                    // A view would retain the entire fetch buffer.
                    current.key() == null ? null : ByteBuffer.wrap(MessageMetadata.copyBytes(current.key())),
                    headerCache.convertToMap(current.headers()),
                    current.value() == null);
        }

        private ConsumerRecord<ByteBuffer, ByteBuffer> getRecord() {
            return requireNonNull(record);
        }
    }
}
