package io.millrace.core.internal.order;

import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Determines when a connector has written a whole snapshot. A connector writes its tables in any order, so until then
/// the parent of a row may be missing, and no row is proven absent.
final class SnapshotTracker {
    private static final long PROBE_INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();

    /// A snapshot that has no marked last row is scanned once no split has grown for this long.
    private static final long QUIET_NANOS = Duration.ofSeconds(30).toNanos();

    /// Limits the memory of a probe while the connector is writing changes.
    private static final int MAX_TAIL_EVENT_COUNT = 10_000;

    /// What is known about a snapshot.
    enum Status {
        /// The connector is writing it.
        INCOMPLETE,
        /// The connector has stopped in the middle of a table.
        INTERRUPTED,
        /// It has probably ended, and the job is reading ahead.
        ENDING,
        COMPLETE,
        /// It was interrupted, and the connector has begun another one.
        SUPERSEDED
    }

    private final MergeContext context;
    private final String connector;
    private final SplitQueues queues;
    private final EnvelopeReader envelope;
    private final ConnectorMerge.Coordinator coordinator;

    /// The latest of the changes and the last snapshot rows that have arrived.
    private @Nullable QueuedMessage latestArrival;

    /// The changes and the last snapshot rows at the ends of the splits.
    private final List<EventStamp> tailEvents = new ArrayList<>();

    private Map<Split, Position> tailPositions = Map.of();

    /// The snapshot that the remaining fields describe.
    private long snapshotId;

    private Status status = Status.INCOMPLETE;
    private @Nullable SnapshotScan scan;
    private boolean isEndProven;
    private long endNanos;
    private long probeNanos;
    private long growthNanos;

    SnapshotTracker(
            MergeContext context,
            String connector,
            SplitQueues queues,
            EnvelopeReader envelope,
            ConnectorMerge.Coordinator coordinator) {
        this.context = context;
        this.connector = connector;
        this.queues = queues;
        this.envelope = envelope;
        this.coordinator = coordinator;
    }

    void recordArrival(QueuedMessage message) {
        if (mayEndSnapshot(message.getOrder())
                && (latestArrival == null
                        || message.getSourcePosition().timeMillis()
                                >= latestArrival.getSourcePosition().timeMillis())) {
            latestArrival = message;
        }
    }

    /// Returns the status of `snapshot`, all of whose rows are in their splits if it is complete.
    ///
    /// @param needsScan whether the caller needs [#getScan]
    Status updateStatus(EventStamp snapshot, boolean needsScan) {
        if (snapshotId != snapshot.snapshotId()) {
            snapshotId = snapshot.snapshotId();
            status = Status.INCOMPLETE;
            scan = null;
            isEndProven = false;
            growthNanos = queues.getNanoTime();
            // Usually the queues soon show the end, without a probe.
            probeNanos = growthNanos + context.getReorderNanos();
        }
        if (status == Status.INCOMPLETE || status == Status.INTERRUPTED) {
            detectEnd(snapshot);
        }
        if (status == Status.ENDING && coordinator.isReady(endNanos)) {
            status = !snapshot.order().isInitialSnapshot() || (isEndProven && !needsScan)
                    ? Status.COMPLETE
                    : scanSnapshot(snapshot);
        }
        return status;
    }

    /// Returns the time by which all rows of a complete snapshot were in their splits.
    long getEndNanos() {
        return endNanos;
    }

    SnapshotScan getScan() {
        return Objects.requireNonNull(scan);
    }

    private void detectEnd(EventStamp snapshot) {
        long nowNanos = queues.getNanoTime();
        if (status == Status.INCOMPLETE
                && latestArrival != null
                && tryEnd(snapshot, EventStamp.of(latestArrival), latestArrival.getReadyNanos())
                && isEndProven) {
            return;
        }
        if (status == Status.ENDING || nowNanos >= probeNanos) {
            if (probeSplitEnds() && status == Status.INTERRUPTED) {
                status = Status.INCOMPLETE;
            }
            probeNanos = queues.getNanoTime() + PROBE_INTERVAL_NANOS;
            if (status != Status.INTERRUPTED) {
                tailEvents.forEach(event -> tryEnd(snapshot, event, growthNanos + context.getReorderNanos()));
            }
            if (status == Status.INCOMPLETE
                    && nowNanos - growthNanos >= (context.isBounded() ? PROBE_INTERVAL_NANOS : QUIET_NANOS)) {
                status = Status.ENDING;
                endNanos = nowNanos;
            }
        }
    }

    /// Returns whether `event` is the last row of `snapshot`, or follows it.
    private boolean tryEnd(EventStamp snapshot, EventStamp event, long readyNanos) {
        boolean isRow = event.order().isSnapshot();
        boolean isEnd = isRow
                ? event.position().timeMillis() >= snapshot.position().timeMillis()
                : !event.precedesSnapshot(snapshot);
        if (isEnd) {
            status = Status.ENDING;
            endNanos = readyNanos;
            // An event of another run may belong to a snapshot that supersedes this one.
            isEndProven |= event.snapshotId() == snapshotId || event.hasRunIdOf(snapshot);
        }
        return isEnd;
    }

    private Status scanSnapshot(EventStamp snapshot) {
        if (scan == null) {
            scan = new SnapshotScan(context, envelope, queues.listQueues(), snapshot);
        }
        if (!scan.tryFinish()) {
            return Status.ENDING;
        } else if (isEndProven || scan.isComplete()) {
            return Status.COMPLETE;
        }
        return scan.isSuperseded() ? Status.SUPERSEDED : Status.INTERRUPTED;
    }

    /// Reads the last messages of all splits, and returns whether a split has grown.
    private boolean probeSplitEnds() {
        Map<Split, Position> positions =
                context.source().findTailPositions(queues.listQueues().size());
        if (positions.isEmpty() || positions.equals(tailPositions)) {
            return false;
        }
        tailPositions = positions;
        growthNanos = queues.getNanoTime();
        tailEvents.clear();
        var _ = new SplitScanner(context, envelope, positions).scanSplits((_, message, event) -> {
            EventOrder order = event.order();
            if (order.position() != null
                    && event.kind() != ChangeEvent.Kind.NO_ROWS
                    && order.connector().equals(connector)
                    && mayEndSnapshot(order)) {
                tailEvents.add(EventStamp.of(message, event));
            }
            return tailEvents.size() < MAX_TAIL_EVENT_COUNT;
        });
        return true;
    }

    private static boolean mayEndSnapshot(EventOrder order) {
        return !order.isSnapshot() || order.phase() == EventOrder.Phase.LAST_SNAPSHOT_ROW;
    }
}
