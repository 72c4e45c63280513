package io.millrace.core.internal.execution;

import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.commit.CommitProtocol;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.runtime.Scheduler;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/// The state that the workers of one [JobExecution] share.
///
/// @param owner the name of this process in leases
/// @param committedPositions a synchronized map, which each worker updates for its splits
record JobExecutionContext(
        StoredJob job,
        String owner,
        ExecutionMode mode,
        Source source,
        CommitProtocol commitProtocol,
        LoadContext loadContext,
        Map<Split, Position> committedPositions,
        EventDispatcher events) {
    /// Returns whether the workers end once they have read all available messages.
    boolean isBounded() {
        return mode == ExecutionMode.UNTIL_CAUGHT_UP || source.isBounded();
    }

    Scheduler getScheduler() {
        return loadContext.scheduler();
    }

    Consumer<String> createWarningListener() {
        return events.createWarningListener(job.getName());
    }

    /// Adds the splits that have appeared in the source to the ledger, and returns them.
    Set<Split> discoverSplits() {
        var snapshot = new HashMap<Split, Position>();
        // Unlike an iterator, forEach holds the map's lock.
        committedPositions.forEach(snapshot::put);
        Map<Split, Position> newSplits = source.discover(snapshot);
        if (!newSplits.isEmpty()) {
            Instant windowStart = loadContext.errorBudget().getWindowStart();
            job.getLedger()
                    .addSplits(
                            job.record(),
                            newSplits.entrySet().stream()
                                    .map(split ->
                                            SplitProgress.createInitial(split.getKey(), split.getValue(), windowStart))
                                    .toList());
            committedPositions.putAll(newSplits);
        }
        return newSplits.keySet();
    }
}
