package io.millrace.source.kinesis;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.kinesis.model.InvalidArgumentException;

/// Resolves the configured start positions to checkpoints, when a job is created or altered.
final class StartPositionResolver {
    private final Context context;
    private final StreamSubscription subscription;
    private final KinesisStreamClient client;
    private final StreamSnapshot snapshot;
    /// `LATEST` resolves to this duration before the current time.
    private final Duration lookback;
    private final Set<String> warnings = new LinkedHashSet<>();

    StartPositionResolver(
            Context context, StreamSubscription subscription, KinesisStreamClient client, Duration lookback) {
        this.lookback = lookback;
        this.context = context;
        this.subscription = subscription;
        this.client = client;
        snapshot = client.describeStream();
    }

    /// Resolves each shard that is not in `knownShardIds` and has no unfinished parent. [ShardLineage] adds the others
    /// later.
    Map<String, ShardCheckpoint> resolveCheckpoints(Set<String> knownShardIds) {
        var checkpoints = new LinkedHashMap<String, ShardCheckpoint>();
        subscription.listedShardIds().stream()
                .filter(id -> !knownShardIds.contains(id) && !snapshot.shards().containsKey(id))
                .forEach(id -> checkpoints.put(id, skipMissingShard(id)));
        Set<String> selectedShardIds = new ShardLineage(subscription, snapshot).selectShards(knownShardIds);
        Set<String> descendantIds = snapshot.findDescendants(knownShardIds);
        for (StreamSnapshot.ShardInfo shard : snapshot.shards().values()) {
            String id = shard.id();
            if (knownShardIds.contains(id) || !subscription.hasStartPosition(id)) {
                continue;
            }
            if (!ShardLineage.hasUnfinishedParent(shard, selectedShardIds, checkpoints)) {
                checkpoints.put(
                        id,
                        descendantIds.contains(id)
                                ? createHorizonCheckpoint()
                                : resolveCheckpoint(id, subscription.getStartPosition(id)));
            } else if (!descendantIds.contains(id)) {
                validateChildStart(shard);
            }
        }
        warnings.forEach(context.warningListener());
        return checkpoints;
    }

    private ShardCheckpoint resolveCheckpoint(String shardId, StartPosition start) {
        return switch (start) {
            case StartPosition.Latest _
            when lookback.isPositive() ->
                createTimestampCheckpoint(snapshot.time().minus(lookback));
            case StartPosition.Latest _ -> {
                warnings.add(("Starting at LATEST skips the existing records of stream %s. To load from the start,"
                                + " set 'kinesis_shards_pos' = 'TRIM_HORIZON'.")
                        .formatted(Wording.quote(client.getStreamName())));
                yield snapshot.isOpen(shardId)
                        ? createTimestampCheckpoint(snapshot.time())
                        : createTimestampCheckpoint(snapshot.time()).toFinished();
            }
            case StartPosition.End _ -> {
                if (snapshot.isOpen(shardId)) {
                    throw new InvalidJobException(
                            "%s is open, so it has no SHARD_END. In kinesis_shards_pos, specify LATEST."
                                    .formatted(shardId));
                }
                yield createHorizonCheckpoint().toFinished();
            }
            case StartPosition.LocalTimestamp(LocalDateTime time) ->
                createTimestampCheckpoint(time.atZone(context.zone()).toInstant());
            case StartPosition.Explicit(ShardPosition.AtTimestamp(Instant time)) -> createTimestampCheckpoint(time);
            case StartPosition.Explicit(ShardPosition.TrimHorizon _) -> createHorizonCheckpoint();
            case StartPosition.Explicit(ShardPosition.SequenceBased position) -> {
                validateSequenceNumber(shardId, position);
                // The record's age is unknown, so unless the stream is younger than its retention period, the reader
                // must verify that the record exists.
                yield snapshot.createCheckpoint(position, snapshot.creationTime());
            }
        };
    }

    private ShardCheckpoint createHorizonCheckpoint() {
        return snapshot.createCheckpoint(new ShardPosition.TrimHorizon(), snapshot.time());
    }

    private ShardCheckpoint createTimestampCheckpoint(Instant time) {
        Instant unreadSince =
                Collections.max(List.of(snapshot.creationTime(), Collections.min(List.of(time, snapshot.time()))));
        ShardCheckpoint start = snapshot.createCheckpoint(new ShardPosition.AtTimestamp(time), unreadSince);
        if (!start.mayHaveExpired(snapshot.time(), snapshot.retention())) {
            return start;
        }
        warnings.add("Stream %s retains records for %s, which does not include %s. The job starts at the oldest record."
                .formatted(
                        Wording.quote(client.getStreamName()),
                        Wording.formatCount(snapshot.retention().toHours(), "hour"),
                        time));
        return createHorizonCheckpoint();
    }

    /// `SHARD_END` is the only valid start position for a shard that does not exist.
    private ShardCheckpoint skipMissingShard(String shardId) {
        if (!(subscription.getStartPosition(shardId) instanceof StartPosition.End)) {
            throw new InvalidJobException(Wording.joinSentences(
                    "Stream %s has no shard %s"
                            .formatted(Wording.quote(client.getStreamName()), Wording.quote(shardId)),
                    Wording.formatSuggestion(shardId, snapshot.shards().keySet()),
                    "Change kinesis_shards"));
        }
        return createHorizonCheckpoint().toFinished();
    }

    /// Only the shards that start now are stored, so a child that waits for its parents cannot have its own position.
    private void validateChildStart(StreamSnapshot.ShardInfo shard) {
        StartPosition start = subscription.getStartPosition(shard.id());
        boolean isInherited = shard.parents().stream()
                .filter(subscription::hasStartPosition)
                .allMatch(parent -> subscription.getStartPosition(parent).equals(start));
        if (!isInherited && !start.equals(new StartPosition.Explicit(new ShardPosition.TrimHorizon()))) {
            throw new InvalidJobException(("%s is a child of %s, so it is read afterwards and from its beginning."
                            + " In kinesis_shards_pos, specify TRIM_HORIZON for it, or SHARD_END for its parents.")
                    .formatted(shard.id(), String.join(" and ", shard.parents())));
        }
    }

    private void validateSequenceNumber(String shardId, ShardPosition.SequenceBased position) {
        try {
            var _ = client.getShardIterator(shardId, position);
        } catch (InvalidArgumentException _) {
            throw new InvalidJobException(
                    "%s is not a sequence number of %s. In kinesis_shards_pos, specify one from each shard, or TRIM_HORIZON."
                            .formatted(
                                    position.sequenceNumber(),
                                    subscription.toSplit(shardId).id()));
        } catch (SdkException e) {
            throw client.getExceptionTranslator().translateException(e);
        }
    }
}
