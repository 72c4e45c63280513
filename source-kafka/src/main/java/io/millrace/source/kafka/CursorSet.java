package io.millrace.source.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.api.source.Split;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/// A reader's cursors by split, and which of them are paused.
final class CursorSet {
    private final Map<Split, PartitionCursor> cursors = new HashMap<>();
    /// The caller's set, because a merge may pause thousands of splits, one at a time.
    private Set<Split> pausedSplits = Set.of();

    CursorSet(List<PartitionCursor> initialCursors) {
        initialCursors.forEach(cursor -> cursors.put(cursor.getSplit(), cursor));
    }

    PartitionCursor getCursor(Split split) {
        return requireNonNull(cursors.get(split), split::id);
    }

    Stream<PartitionCursor> streamActiveCursors() {
        return cursors.values().stream().filter(cursor -> !isPaused(cursor.getSplit()));
    }

    void setPausedSplits(Set<Split> splits) {
        pausedSplits = splits;
    }

    boolean hasPausedSplits() {
        return !pausedSplits.isEmpty();
    }

    boolean isPaused(Split split) {
        return hasPausedSplits() && pausedSplits.contains(split);
    }

    Set<TopicPartition> listPausedPartitions() {
        return pausedSplits.stream()
                .map(split -> getCursor(split).getPartition())
                .collect(Collectors.toSet());
    }
}
