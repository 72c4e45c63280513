package io.millrace.source.kafka;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Reads partitions up to the end offsets in their positions. It pauses each partition that has reached its end.
final class BoundedReader implements SplitReader {
    private final SplitReader reader;
    private final List<PartitionCursor> cursors;
    private final Set<Split> splits;
    private final Set<Split> finishedSplits = new HashSet<>();

    /// @param cursors the cursors of `reader`
    BoundedReader(SplitReader reader, List<PartitionCursor> cursors) {
        this.reader = reader;
        this.cursors = cursors;
        splits = cursors.stream().map(PartitionCursor::getSplit).collect(toSet());
    }

    /// Returns `true` only at the end offsets, because an open transaction can precede them.
    @Override
    public boolean poll(Feed feed, Duration timeout) {
        if (finishedSplits.size() < splits.size()) {
            var _ = reader.poll(feed, timeout);
            if (finishedSplits.addAll(cursors.stream()
                    .filter(cursor -> cursor.getPosition().isAtEndOffset())
                    .map(PartitionCursor::getSplit)
                    .toList())) {
                reader.setPausedSplits(finishedSplits);
            }
        }
        return finishedSplits.size() == splits.size();
    }

    @Override
    public void committed(Map<Split, Position> positions) {
        var readPositions = new HashMap<>(positions);
        readPositions.keySet().retainAll(splits);
        reader.committed(readPositions);
    }

    @Override
    public void close() {
        reader.close();
    }
}
