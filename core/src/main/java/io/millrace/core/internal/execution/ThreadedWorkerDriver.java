package io.millrace.core.internal.execution;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.source.Split;
import io.millrace.core.internal.catalog.StoredJob;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.internal.tables.TableGuard;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/// Runs a job's workers on threads of this process, and reassigns the splits whenever the source has new ones.
final class ThreadedWorkerDriver implements JobExecution.WorkerDriver {
    private static final Duration DISCOVERY_INTERVAL = Duration.ofSeconds(10);

    private final JobExecutionContext context;
    private final OneShotLatch stopSignal;
    private final TransientErrorTracker errorTracker;
    private final Set<Split> splits;
    private boolean isCaughtUp;

    ThreadedWorkerDriver(JobExecutionContext context, OneShotLatch stopSignal, TransientErrorTracker errorTracker) {
        this.context = context;
        this.stopSignal = stopSignal;
        this.errorTracker = errorTracker;
        if (context.commitProtocol().hasReliableRowPresence()) {
            createTableGuard().warnIfEmptied();
        }
        splits = new LinkedHashSet<>(context.committedPositions().keySet());
        splits.addAll(context.discoverSplits());
        // The first poll would be too late: opening a driver resets the execution's backoff and retry timeout.
        recoverPendingCommits();
    }

    /// Runs one [WorkerGroup], and blocks until it ends or the splits must be reassigned.
    @Override
    public Duration poll() {
        if (runWorkers() && context.isBounded()) {
            finishLoad();
            isCaughtUp = true;
        } else if (!stopSignal.isSignaled()) {
            recoverPendingCommits();
        }
        return Duration.ZERO;
    }

    @Override
    public boolean isCaughtUp() {
        return isCaughtUp;
    }

    /// The next assignment of the splits may differ from the one under which pending commits were made.
    private void recoverPendingCommits() {
        StoredJob job = context.job();
        context.commitProtocol().recoverAll(job.record(), context.owner(), job.getDefinition());
    }

    /// Returns whether the workers have finished and the source has no new splits.
    private boolean runWorkers() {
        errorTracker.clearErrors();
        Consumer<String> discoveryErrorReporter = errorTracker.createReporter();
        var workers = new WorkerGroup(context, List.copyOf(splits), stopSignal, errorTracker);
        boolean hasNewSplits = false;
        try {
            while (!hasNewSplits && !workers.awaitEnd(DISCOVERY_INTERVAL)) {
                try {
                    hasNewSplits = splits.addAll(context.discoverSplits());
                    discoveryErrorReporter.accept("");
                } catch (OutageException e) {
                    discoveryErrorReporter.accept(e.getReason());
                }
            }
        } catch (RuntimeException | Error e) {
            var _ = workers.stopAndJoin();
            throw e;
        }
        // Reading a split to its end can make its successors available.
        return workers.stopAndJoin() && !hasNewSplits && !splits.addAll(context.discoverSplits());
    }

    private TableGuard createTableGuard() {
        return new TableGuard(context.job(), context.commitProtocol().getSink(), context.createWarningListener());
    }

    private void finishLoad() {
        StoredJob job = context.job();

        context.loadContext().errorBudget().checkLimits(job.getName(), true);
        createTableGuard().advanceSequences();
        // A batch run finishes only after its postSql statements.
        if (context.source().isBounded() && job.record().kind() != JobKind.BATCH_RUN) {
            var _ = job.updateStatus(
                    JobRecord.Status.finished(context.getScheduler().instant()));
        }
    }
}
