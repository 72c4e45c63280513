package io.millrace.source.kafka;

import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.source.Feed;
import io.millrace.source.kafka.TopicAdminClient.Offsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/// Checks that a reader's positions are still valid in their partition logs. If one is not, it throws a
/// [MillraceException] that describes the lost data, with a remediation that accepts the loss.
record DataLossDetector(
        String job, TopicSubscription subscription, TopicAdminClient adminClient, List<PartitionCursor> cursors) {
    DataLossDetector {
        cursors = cursors.stream()
                .sorted(Comparator.comparing(
                        PartitionCursor::getPartition,
                        Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition)))
                .toList();
    }

    DataLossDetector withCursors(List<PartitionCursor> otherCursors) {
        return new DataLossDetector(job, subscription, adminClient, otherCursors);
    }

    /// Checks the topics' ids, and emits the positions that did not have one.
    void checkAndAdoptTopicIds(Feed feed) {
        TopicDescriptions topics = checkTopicIds();
        cursors.forEach(cursor -> cursor.adoptTopicId(topics.getTopicId(cursor.getPartition()), feed));
    }

    /// Describes the topics, and checks that the positions belong to them.
    TopicDescriptions checkTopicIds() {
        TopicDescriptions topics = adminClient.describeTopics(listTopics(cursors.stream()));
        List<String> recreatedTopics = listTopics(cursors.stream()
                .filter(cursor -> !cursor.getPosition().matchesTopicId(topics.getTopicId(cursor.getPartition()))));
        if (!recreatedTopics.isEmpty()) {
            boolean isSingular = recreatedTopics.size() == 1;
            throw createError(
                    (isSingular ? "Topic %s was" : "Topics %s were")
                                    .formatted(Wording.quote(String.join(", ", recreatedTopics)))
                            + " deleted and recreated, so the job's offsets are invalid and unread messages are lost.",
                    Remediation.Action.REWIND_SPLITS,
                    isSingular
                            ? "To load the new topic from its beginning"
                            : "To load the new topics from their beginning",
                    subscription.formatRewindOptions(recreatedTopics));
        }
        return topics;
    }

    private static List<String> listTopics(Stream<PartitionCursor> cursors) {
        return cursors.map(cursor -> cursor.getPartition().topic()).distinct().toList();
    }

    void checkOffsetsInRange() {
        checkOffsetsInRange(Map.of());
    }

    /// Throws the data loss that caused `exception`. If there is none, returns a transient failure.
    OutageException diagnoseOutOfRange(OffsetOutOfRangeException exception) {
        if (exception instanceof LogTruncationException truncation) {
            checkOffsetsInRange(truncation.divergentOffsets());
            checkEpochsKnown(truncation);
        } else {
            checkOffsetsInRange();
        }
        return new OutageException(
                "A broker rejected the job's offset in %s, although it is in range.".formatted(exception.partitions()),
                exception);
    }

    /// Throws the data loss that made the consumer reset `partition` to `offset`. If there is none, returns a transient
    /// failure.
    OutageException diagnoseOffsetReset(TopicPartition partition, long offset) {
        // The consumer resets to the low watermark if its offset is out of range, and to the divergent offset after a
        // log truncation.
        boolean isReset =
                offset == adminClient.fetchLowWatermarks(List.of(partition)).getOffset(partition);
        checkOffsetsInRange(isReset ? Map.of() : Map.of(partition, new OffsetAndMetadata(offset)));
        return new OutageException(
                "The consumer reset its offset in %s, although the job's offset is in range.".formatted(partition));
    }

    /// @param truncationOffsets the offsets at which logs were truncated; they may have grown past the job's offsets
    ///     again
    private void checkOffsetsInRange(Map<TopicPartition, OffsetAndMetadata> truncationOffsets) {
        checkTopicIds();
        List<TopicPartition> partitions =
                cursors.stream().map(PartitionCursor::getPartition).toList();
        Offsets lowWatermarks = adminClient.fetchLowWatermarks(partitions);
        Offsets highWatermarks = adminClient.fetchHighWatermarks(partitions);

        var losses = new ArrayList<String>();
        var resumeOffsets = new LinkedHashMap<TopicPartition, Long>();
        for (PartitionCursor cursor : cursors) {
            long lowWatermark = lowWatermarks.getOffset(cursor.getPartition());
            OffsetAndMetadata truncationOffset = truncationOffsets.get(cursor.getPartition());
            long validEndOffset = truncationOffset == null
                    ? highWatermarks.getOffset(cursor.getPartition())
                    : truncationOffset.offset();
            if (cursor.getOffset() > validEndOffset) {
                losses.add(formatTruncation(cursor, validEndOffset));
                resumeOffsets.put(cursor.getPartition(), Math.max(lowWatermark, validEndOffset));
            } else if (cursor.getOffset() < lowWatermark) {
                losses.add(formatExpiration(cursor, lowWatermark));
                resumeOffsets.put(cursor.getPartition(), lowWatermark);
            }
        }
        failOnDataLoss(losses, resumeOffsets);
    }

    /// A broker reports no divergent offset if its log never had the job's leader epoch, as after a restore from a
    /// backup.
    private void checkEpochsKnown(LogTruncationException exception) {
        var losses = new ArrayList<String>();
        var resumeOffsets = new LinkedHashMap<TopicPartition, Long>();
        for (PartitionCursor cursor : cursors) {
            TopicPartition partition = cursor.getPartition();
            if (exception.partitions().contains(partition)
                    && !exception.divergentOffsets().containsKey(partition)) {
                losses.add(
                        "%s was truncated at an unknown offset before the job's offset %s, so earlier offsets may have unread messages."
                                .formatted(cursor.getSplit().id(), cursor.getOffset()));
                resumeOffsets.put(cursor.getPartition(), cursor.getOffset());
            }
        }
        failOnDataLoss(losses, resumeOffsets);
    }

    private void failOnDataLoss(List<String> losses, Map<TopicPartition, Long> resumeOffsets) {
        if (!losses.isEmpty()) {
            boolean isAdvance = cursors.stream()
                    .filter(cursor -> resumeOffsets.containsKey(cursor.getPartition()))
                    .allMatch(cursor -> cursor.getOffset() <= resumeOffsets.getOrDefault(cursor.getPartition(), 0L));
            throw createError(
                    String.join(" ", losses),
                    isAdvance ? Remediation.Action.ADVANCE_SPLITS : Remediation.Action.REWIND_SPLITS,
                    "To accept the data loss and resume",
                    "'kafka_partitions' = '%s', 'kafka_offsets' = '%s'"
                            .formatted(
                                    formatList(resumeOffsets.keySet().stream()
                                            .map(subscription::formatPartition)
                                            .toList()),
                                    formatList(resumeOffsets.values())));
        }
    }

    private static String formatExpiration(PartitionCursor cursor, long lowWatermark) {
        long lostCount = lowWatermark - cursor.getOffset();
        return "%s lost %s %s that the job had not read: the job is at offset %s, and the log now begins at %s."
                .formatted(
                        cursor.getSplit().id(),
                        lostCount,
                        lostCount == 1 ? "message" : "messages",
                        cursor.getOffset(),
                        lowWatermark);
    }

    private static String formatTruncation(PartitionCursor cursor, long truncationOffset) {
        return "%s was truncated to offset %s, and the job is at %s: Kafka no longer has the messages read in between."
                .formatted(cursor.getSplit().id(), truncationOffset, cursor.getOffset());
    }

    private MillraceException createError(String reason, Remediation.Action action, String purpose, String settings) {
        return new MillraceException(
                ErrorCode.SOURCE_DATA_LOSS,
                reason,
                new Remediation(action, purpose, job, "FROM STREAM (" + settings + ")"));
    }

    private static String formatList(Collection<?> values) {
        return values.stream().map(String::valueOf).collect(joining(","));
    }
}
