package io.millrace.source.kinesis;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// The state of a stream at a point in time.
///
/// @param time that point in time, according to the service's clock
/// @param shards sorted by id, which puts parents before their children; closed shards are listed until they expire
record StreamSnapshot(Instant time, Instant creationTime, Duration retention, Map<String, ShardInfo> shards) {
    /// The lineage and hash key range of a shard.
    ///
    /// @param parents one after a split and two after a merge, whether or not they still exist
    record ShardInfo(String id, List<String> parents, boolean isClosed, ShardHashRange hashRange) {}

    ShardCheckpoint createCheckpoint(ShardPosition position, Instant unreadSince) {
        return new ShardCheckpoint(creationTime, unreadSince, retention, false, position);
    }

    boolean isOpen(String shardId) {
        ShardInfo shardInfo = shards.get(shardId);
        return shardInfo != null && !shardInfo.isClosed();
    }

    ShardHashRange getHashRange(String shardId) {
        ShardInfo shardInfo = shards.get(shardId);
        return shardInfo == null ? ShardHashRange.ALL : shardInfo.hashRange();
    }

    /// The children of `ancestors`, transitively.
    Set<String> findDescendants(Collection<String> ancestors) {
        var descendants = new HashSet<String>();
        for (ShardInfo shard : shards.values()) {
            if (shard.parents().stream().anyMatch(id -> ancestors.contains(id) || descendants.contains(id))) {
                descendants.add(shard.id());
            }
        }
        return descendants;
    }
}
