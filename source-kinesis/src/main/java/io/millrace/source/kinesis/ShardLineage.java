package io.millrace.source.kinesis;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/// Determines which shards a job may read now. A key's records continue in a shard's children, so a child is not read
/// until its parents are finished.
record ShardLineage(StreamSubscription subscription, StreamSnapshot snapshot) {
    /// The shards that the job reads or will read, given the shards for which it has positions.
    Set<String> selectShards(Set<String> knownShardIds) {
        var selectedShardIds = new HashSet<String>();
        Stream.concat(
                        snapshot.shards().keySet().stream().filter(subscription::hasStartPosition),
                        knownShardIds.stream())
                .filter(subscription::coversShard)
                .forEach(selectedShardIds::add);
        if (subscription.followsResharding()) {
            selectedShardIds.addAll(snapshot.findDescendants(selectedShardIds));
        }
        return selectedShardIds;
    }

    /// Whether a selected parent of `shard` is not yet finished.
    static boolean hasUnfinishedParent(
            StreamSnapshot.ShardInfo shard, Set<String> selectedShardIds, Map<String, ShardCheckpoint> checkpoints) {
        return shard.parents().stream()
                .filter(selectedShardIds::contains)
                .map(checkpoints::get)
                .anyMatch(parent -> parent == null || !parent.isFinished());
    }

    /// The start checkpoints of the new shards that have no unfinished parent.
    Map<String, ShardCheckpoint> findReadyShards(Map<String, ShardCheckpoint> committed) {
        Set<String> selectedShardIds = selectShards(committed.keySet());
        var readyShards = new LinkedHashMap<String, ShardCheckpoint>();
        for (StreamSnapshot.ShardInfo shard : snapshot.shards().values()) {
            if (!selectedShardIds.contains(shard.id())
                    || committed.containsKey(shard.id())
                    || hasUnfinishedParent(shard, selectedShardIds, committed)) {
                continue;
            }
            List<ShardCheckpoint> parents = shard.parents().stream()
                    .map(committed::get)
                    .filter(Objects::nonNull)
                    .toList();
            if (!parents.isEmpty()) {
                readyShards.put(shard.id(), createChildCheckpoint(parents));
            } else if (!subscription.hasListedShards()) {
                // If it has parents, they expired before they were discovered. The old timestamp makes the reader
                // report the loss.
                Instant unreadSince = shard.parents().isEmpty() ? snapshot.time() : snapshot.creationTime();
                readyShards.put(shard.id(), snapshot.createCheckpoint(new ShardPosition.TrimHorizon(), unreadSince));
            }
        }
        return readyShards;
    }

    /// A child is read from its beginning, unless its parents ended before the job's start timestamp.
    private static ShardCheckpoint createChildCheckpoint(List<ShardCheckpoint> parents) {
        ShardCheckpoint latest = Collections.max(parents, Comparator.comparing(ShardCheckpoint::unreadSince));
        boolean endedBeforeStart = latest.position() instanceof ShardPosition.AtTimestamp
                && parents.stream().allMatch(parent -> parent.position().equals(latest.position()));
        return new ShardCheckpoint(
                latest.streamCreationTime(),
                latest.unreadSince(),
                latest.retention(),
                false,
                endedBeforeStart ? latest.position() : new ShardPosition.TrimHorizon());
    }
}
