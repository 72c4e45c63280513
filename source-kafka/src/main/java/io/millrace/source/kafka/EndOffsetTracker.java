package io.millrace.source.kafka;

import io.millrace.source.kafka.TopicAdminClient.Offsets;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/// The last stable offsets of a reader's partitions, which are requested at most once for each poll.
final class EndOffsetTracker {
    /// The cost of a request grows with its partitions, and so does the minimum interval between two requests.
    private static final long INTERVAL_NANOS_PER_PARTITION = 30_000;

    /// While other partitions have a backlog, polls are short, and a request for each would dominate them.
    private static final long BUSY_INTERVAL_NANOS = 25_000_000;

    private final DataLossDetector dataLossDetector;
    private final List<TopicPartition> partitions;
    private @Nullable Offsets endOffsets;
    private long lastRequestNanos = System.nanoTime() - Long.MAX_VALUE / 2;
    private boolean isCurrent;

    EndOffsetTracker(DataLossDetector dataLossDetector) {
        this.dataLossDetector = dataLossDetector;
        partitions = dataLossDetector.cursors().stream()
                .map(PartitionCursor::getPartition)
                .toList();
    }

    void beginPoll() {
        isCurrent = false;
    }

    /// Returns whether the end offsets are from the current poll, after requesting them if the interval has elapsed.
    boolean tryRefresh() {
        if (!isCurrent && System.nanoTime() - lastRequestNanos >= partitions.size() * INTERVAL_NANOS_PER_PARTITION) {
            lastRequestNanos = System.nanoTime();
            Offsets offsets = dataLossDetector.adminClient().fetchLastStableOffsets(partitions);
            if (dataLossDetector.cursors().stream()
                    .anyMatch(cursor -> cursor.getOffset() > offsets.getOffset(cursor.getPartition()))) {
                dataLossDetector.checkOffsetsInRange();
            }
            endOffsets = offsets;
            isCurrent = true;
        }
        return isCurrent;
    }

    /// Returns the distance from `cursor` to the end offset that was requested last, or 0 if there is none.
    long getBacklog(PartitionCursor cursor) {
        return endOffsets == null ? 0 : Math.max(0, endOffsets.getOffset(cursor.getPartition()) - cursor.getOffset());
    }

    boolean hasBacklog(PartitionCursor cursor) {
        return getBacklog(cursor) > 0;
    }

    /// Returns whether `cursor` has reached the end offset that was requested last.
    boolean wasAtEnd(PartitionCursor cursor) {
        return endOffsets != null && !hasBacklog(cursor);
    }

    /// Returns whether `cursor` has reached an end offset that was requested during or after the current poll.
    boolean isAtEnd(PartitionCursor cursor, boolean isReaderBusy) {
        boolean isThrottled = isReaderBusy && !isCurrent && System.nanoTime() - lastRequestNanos < BUSY_INTERVAL_NANOS;
        return !isThrottled && !hasBacklog(cursor) && tryRefresh() && !hasBacklog(cursor);
    }
}
