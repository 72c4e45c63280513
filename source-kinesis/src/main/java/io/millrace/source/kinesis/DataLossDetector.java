package io.millrace.source.kinesis;

import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/// Checks that a job can resume from its checkpoints without a gap. If it cannot, it throws a [MillraceException] that
/// describes the lost data, with a remediation that accepts the loss.
record DataLossDetector(String job, StreamSubscription subscription) {
    static boolean isSameStream(StreamSnapshot snapshot, Map<String, ShardCheckpoint> checkpoints) {
        return checkpoints.values().stream()
                .allMatch(checkpoint -> checkpoint.streamCreationTime().toEpochMilli()
                        == snapshot.creationTime().toEpochMilli());
    }

    void checkShardsExist(StreamSnapshot snapshot, Map<String, ShardCheckpoint> checkpoints) {
        if (!isSameStream(snapshot, checkpoints)) {
            throw createError(
                    "Stream %s was deleted and recreated, so the job's positions are invalid and unread records are lost."
                            .formatted(formatStreamName()),
                    Remediation.Action.REWIND_SPLITS,
                    "To load the new stream from its beginning",
                    "'kinesis_shards_pos' = 'TRIM_HORIZON'");
        }
        List<String> missingShardIds = checkpoints.entrySet().stream()
                .filter(entry ->
                        !entry.getValue().isFinished() && !snapshot.shards().containsKey(entry.getKey()))
                .map(Map.Entry::getKey)
                .toList();
        if (!missingShardIds.isEmpty()) {
            throw createError(
                    "Stream %s no longer has %s, which the job had not read to the end. The unread records have expired, and the oldest records of the child shards may have expired too."
                            .formatted(formatStreamName(), formatShardIds(missingShardIds)),
                    Remediation.Action.ADVANCE_SPLITS,
                    "To accept the data loss and resume",
                    formatStartSettings(missingShardIds, StartPosition.SHARD_END));
        }
    }

    /// Checks that the job reads the child shards of each finished shard.
    void checkChildShardsSelected(ShardLineage lineage, Map<String, ShardCheckpoint> checkpoints) {
        StreamSnapshot snapshot = lineage.snapshot();
        Set<String> selectedShardIds = lineage.selectShards(checkpoints.keySet());
        Predicate<String> isFinished =
                id -> checkpoints.containsKey(id) && checkpoints.get(id).isFinished();
        List<StreamSnapshot.ShardInfo> unselectedChildren = snapshot.shards().values().stream()
                .filter(shard -> !selectedShardIds.contains(shard.id())
                        && shard.parents().stream().anyMatch(isFinished))
                .toList();
        if (!unselectedChildren.isEmpty()) {
            throw createError(
                    "Stream %s was resharded. The job has read %s to the end, and kinesis_shards does not include the child shards %s."
                            .formatted(
                                    formatStreamName(),
                                    formatShardIds(unselectedChildren.stream()
                                            .flatMap(shard -> shard.parents().stream())
                                            .filter(isFinished)
                                            .toList()),
                                    formatShardIds(unselectedChildren.stream()
                                            .map(StreamSnapshot.ShardInfo::id)
                                            .toList())),
                    Remediation.Action.ALTER,
                    "To continue with the child shards",
                    "'kinesis_follow_resharding' = 'true'");
        } else if (!selectedShardIds.isEmpty()
                && selectedShardIds.stream().allMatch(isFinished)
                && Collections.disjoint(selectedShardIds, snapshot.shards().keySet())) {
            throw createError(
                    "The job's shards of stream %s are closed, and their child shards have expired."
                            .formatted(formatStreamName()),
                    Remediation.Action.ADVANCE_SPLITS,
                    "To accept the data loss and read all remaining shards",
                    formatStartSettings(snapshot.shards().keySet(), "TRIM_HORIZON"));
        }
    }

    MillraceException createExpiredError(Collection<String> shardIds) {
        return createError(
                "Stream %s may have lost records that the job had not read: the position in %s is older than the retention period."
                        .formatted(formatStreamName(), formatShardIds(shardIds)),
                Remediation.Action.ADVANCE_SPLITS,
                "To accept the data loss and resume",
                formatStartSettings(shardIds, "TRIM_HORIZON"));
    }

    private MillraceException createError(String reason, Remediation.Action action, String purpose, String settings) {
        return new MillraceException(
                ErrorCode.SOURCE_DATA_LOSS,
                reason,
                new Remediation(action, purpose, job, "FROM KINESIS (" + settings + ")"));
    }

    private String formatStreamName() {
        return Wording.quote(subscription.stream());
    }

    private static String formatStartSettings(Collection<String> shardIds, String position) {
        return "'kinesis_shards' = '%s', 'kinesis_shards_pos' = '%s'".formatted(formatShardIds(shardIds), position);
    }

    private static String formatShardIds(Collection<String> shardIds) {
        return shardIds.stream().distinct().sorted().collect(joining(", "));
    }
}
