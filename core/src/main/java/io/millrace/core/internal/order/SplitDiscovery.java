package io.millrace.core.internal.order;

import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Checks the source for splits that the merge does not read. A connector creates a table's topic for its first event,
/// so an event must not be applied until a check that started after its arrival has found no new split.
final class SplitDiscovery {
    private static final long MIN_INTERVAL_NANOS = Duration.ofMillis(50).toNanos();

    /// Limits the share of the worker's time that the checks take.
    private static final int INTERVAL_TO_DURATION_RATIO = 10;

    private final Source source;
    private final Map<Split, Position> knownPositions;
    private final SplitQueues queues;
    private final long reorderNanos;
    private long readyNanos = SplitQueue.NEVER;
    private long nextCheckNanos = SplitQueue.NEVER;
    private Set<Split> newSplits = Set.of();

    SplitDiscovery(MergeContext context, List<SplitProgress> progress, SplitQueues queues) {
        this.queues = queues;
        source = context.source();
        knownPositions = SplitProgress.toPositions(progress);
        reorderNanos = context.getReorderNanos();
    }

    /// Checks the source, unless it was checked recently.
    void checkIfDue() {
        long startNanos = queues.getNanoTime();
        if (startNanos < nextCheckNanos) {
            return;
        }
        newSplits = source.discover(knownPositions).keySet();
        if (newSplits.isEmpty()) {
            readyNanos = startNanos + reorderNanos;
        }
        long durationNanos = queues.getNanoTime() - startNanos;
        nextCheckNanos = startNanos
                + Math.max(Math.max(MIN_INTERVAL_NANOS, reorderNanos / 2), INTERVAL_TO_DURATION_RATIO * durationNanos);
    }

    /// Returns the latest [ready time][QueuedMessage#getReadyNanos] of a message that no unknown split precedes.
    long getReadyNanos() {
        return readyNanos;
    }

    Set<Split> getNewSplits() {
        return newSplits;
    }
}
