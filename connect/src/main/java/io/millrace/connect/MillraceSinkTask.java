package io.millrace.connect;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.Intake;
import io.millrace.source.kafka.ExternalConsumerAdapter;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/// Passes the records of the partitions that Connect assigns to the job's [Intake].
public final class MillraceSinkTask extends SinkTask {
    private final Set<TopicPartition> assignedPartitions = new HashSet<>();
    private @Nullable Millrace millrace;
    private @Nullable SinkRecordReader reader;
    private @Nullable Intake intake;

    @Override
    public String version() {
        return MillraceSinkConnector.VERSION;
    }

    @Override
    public void start(Map<String, String> config) {
        var settings = new ConnectorSettings(config);
        millrace = settings.openMillrace();
        reader = new SinkRecordReader(context, config);
        intake = millrace.intake(settings.parseStatement().job(), settings.getLeaseOwner(), reader);
        context.timeout(1);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        assignedPartitions.addAll(partitions);
        updateAssignment();
    }

    @Override
    public void close(Collection<TopicPartition> partitions) {
        assignedPartitions.removeAll(Set.copyOf(partitions));
        updateAssignment();
    }

    /// Connect calls it after every poll, even an empty one, so the poll timeout schedules the intake's next poll.
    @Override
    public void put(Collection<SinkRecord> records) {
        requireNonNull(reader).setPendingRecords(records);
        try {
            context.timeout(Math.max(1, requireNonNull(intake).poll().toMillis()));
        } catch (MillraceException e) {
            throw new ConnectException(Wording.joinSentences(e.getMessage(), "Then restart this task."));
        }
        reader.finishPoll(assignedPartitions);
    }

    /// Connect's offsets are used only for monitoring, and never exceed those in the ledger.
    @Override
    public Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> currentOffsets) {
        return requireNonNull(reader).getCommittedOffsets(currentOffsets);
    }

    @Override
    public void stop() {
        Optional.ofNullable(intake).ifPresent(Intake::close);
        Optional.ofNullable(millrace).ifPresent(Millrace::close);
    }

    private void updateAssignment() {
        requireNonNull(intake)
                .assignSplits(assignedPartitions.stream()
                        .map(ExternalConsumerAdapter::toSplit)
                        .collect(toSet()));
        requireNonNull(reader).onAssignmentChanged();
    }
}
