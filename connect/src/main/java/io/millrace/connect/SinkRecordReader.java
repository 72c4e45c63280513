package io.millrace.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.millrace.api.InvalidJobException;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.Intake;
import io.millrace.source.kafka.ExternalConsumerAdapter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/// Adapts Connect's consumer to a [SplitReader]. Opening it seeks that consumer to the ledger's positions, and discards
/// the records that Connect has delivered from other positions.
final class SinkRecordReader implements Intake.ReaderProvider, SplitReader {
    /// A poll with fewer records indicates that there is no backlog.
    private static final int MIN_BACKLOG_RECORD_COUNT = 100;

    private final SinkTaskContext context;
    private final Map<String, String> config;
    private final Map<Split, Position> committedPositions = new HashMap<>();
    private Collection<SinkRecord> pendingRecords = List.of();
    private @Nullable ExternalConsumerAdapter adapter;
    /// The partitions that Connect's consumer fetches, or `null` if the assignment has changed since they were set.
    private @Nullable Set<TopicPartition> activePartitions;

    SinkRecordReader(SinkTaskContext context, Map<String, String> config) {
        this.context = context;
        this.config = config;
    }

    /// Buffers the records of a Connect poll for the next poll of the intake.
    void setPendingRecords(Collection<SinkRecord> records) {
        pendingRecords = records;
    }

    void onAssignmentChanged() {
        activePartitions = null;
    }

    /// Ends a poll of the intake: resumes the partitions that are being loaded, and pauses the others.
    void finishPoll(Set<TopicPartition> assignedPartitions) {
        if (!pendingRecords.isEmpty() && adapter != null) {
            throw new IllegalStateException("Records were delivered, and the open reader was not polled");
        }
        pendingRecords = List.of();
        Set<TopicPartition> partitions = adapter == null ? Set.of() : adapter.listActivePartitions();
        if (!partitions.equals(activePartitions)) {
            context.pause(Sets.difference(assignedPartitions, partitions).toArray(TopicPartition[]::new));
            context.resume(partitions.toArray(TopicPartition[]::new));
            activePartitions = partitions;
        }
    }

    /// Returns the offsets that are committed in the ledger, capped at Connect's `currentOffsets`.
    Map<TopicPartition, OffsetAndMetadata> getCommittedOffsets(Map<TopicPartition, OffsetAndMetadata> currentOffsets) {
        var offsets = new HashMap<TopicPartition, OffsetAndMetadata>();
        currentOffsets.forEach((partition, currentOffset) -> {
            Position position = committedPositions.get(ExternalConsumerAdapter.toSplit(partition));
            if (position != null) {
                offsets.put(
                        partition,
                        new OffsetAndMetadata(
                                Math.min(ExternalConsumerAdapter.getOffset(position), currentOffset.offset())));
            }
        });
        if (adapter != null) {
            // Connect retries a commit for a deleted topic until it times out, which blocks the rebalance.
            Set<String> existingTopics = adapter.listExistingTopics();
            offsets.keySet().removeIf(partition -> !existingTopics.contains(partition.topic()));
        }
        return offsets;
    }

    @Override
    public void validateJob(Job job) {
        ConnectorConfigValidator.validateConfig(job, config);
        // An ALTER may have changed the stored job.
        if (ConnectorConfigValidator.preservesSourceOrder(job)
                && !config.getOrDefault(ConnectorSettings.TASK_COUNT, "1").equals("1")) {
            throw new InvalidJobException(
                    "The job preserves the source's order, so its connector must have one task. Set 'tasks.max' to '1'.");
        }
    }

    @Override
    public SplitReader openReader(Source source, Map<Split, Position> positions) {
        adapter = ExternalConsumerAdapter.open(source, positions);
        context.offset(adapter.getNextOffsets());
        pendingRecords = List.of();
        committedPositions.clear();
        committedPositions.putAll(positions);
        return this;
    }

    @Override
    public boolean poll(Feed feed, Duration timeout) {
        Collection<SinkRecord> records = pendingRecords;
        pendingRecords = List.of();

        var recordsByPartition = new LinkedHashMap<TopicPartition, List<ConsumerRecord<ByteBuffer, ByteBuffer>>>();
        for (SinkRecord record : records) {
            recordsByPartition
                    .computeIfAbsent(
                            new TopicPartition(record.originalTopic(), record.originalKafkaPartition()),
                            _ -> new ArrayList<>())
                    .add(toConsumerRecord(record));
        }
        requireNonNull(adapter).emitRecords(recordsByPartition, feed).forEach(context::offset);
        return records.size() < MIN_BACKLOG_RECORD_COUNT;
    }

    @Override
    public boolean isAtEnd(Split split, boolean areAllAtEnd) {
        return requireNonNull(adapter).isAtEnd(split);
    }

    @Override
    public void setPausedSplits(Set<Split> splits) {
        requireNonNull(adapter).setPausedSplits(splits);
    }

    @Override
    public void committed(Map<Split, Position> positions) {
        committedPositions.putAll(positions);
    }

    @Override
    public void close() {
        adapter = null;
    }

    private static ConsumerRecord<ByteBuffer, ByteBuffer> toConsumerRecord(SinkRecord record) {
        var headers = new RecordHeaders();
        if (!record.headers().isEmpty()) {
            record.headers().forEach(header -> headers.add(header.key(), (byte[]) header.value()));
        }
        return new ConsumerRecord<>(
                record.originalTopic(),
                record.originalKafkaPartition(),
                record.originalKafkaOffset(),
                requireNonNullElse(record.timestamp(), ConsumerRecord.NO_TIMESTAMP),
                record.timestampType(),
                ConsumerRecord.NULL_SIZE,
                ConsumerRecord.NULL_SIZE,
                wrapBytes(record.key()),
                wrapBytes(record.value()),
                headers,
                Optional.empty());
    }

    private static @Nullable ByteBuffer wrapBytes(@Nullable Object bytes) {
        return bytes == null ? null : ByteBuffer.wrap((byte[]) bytes);
    }
}
