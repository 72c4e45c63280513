package io.millrace.core.internal.execution;

import com.google.common.base.Throwables;
import io.millrace.api.source.Split;
import io.millrace.core.internal.concurrent.ManagedThread;
import io.millrace.core.internal.concurrent.OneShotLatch;
import io.millrace.core.internal.load.LoadContext;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// The workers for one assignment of a job's splits, each on its own thread. If one fails, the others commit and end.
final class WorkerGroup {
    private final OneShotLatch stopSignal;
    private final OneShotLatch endSignal;
    private final List<ManagedThread> threads = new ArrayList<>();
    private final AtomicInteger unfinishedCount;
    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

    /// Starts the workers.
    WorkerGroup(
            JobExecutionContext context,
            List<Split> splits,
            OneShotLatch jobStopSignal,
            TransientErrorTracker errorTracker) {
        List<List<Split>> assignments = context.job().getDefinition().job().assignSplits(splits);
        Scheduler scheduler = context.getScheduler();
        stopSignal = new OneShotLatch(scheduler);
        endSignal = new OneShotLatch(scheduler);
        unfinishedCount = new AtomicInteger(assignments.size());
        jobStopSignal.addListener(stopSignal::signal);
        stopSignal.addListener(endSignal::signal);
        LoadContext loadContext = context.loadContext().withWorkers(assignments.size(), context.source(), splits);
        for (int i = 0; i < assignments.size(); i++) {
            var worker = new Worker(
                    context,
                    loadContext,
                    Set.copyOf(assignments.get(i)),
                    positions -> context.source().open(positions, loadContext.getWorkerBufferBytes() / 2),
                    errorTracker);
            String threadName = "millrace-%s-%d".formatted(context.job().getName(), i);
            threads.add(new ManagedThread(scheduler, threadName, () -> runWorker(worker)));
        }
        if (assignments.isEmpty() && context.isBounded()) {
            endSignal.signal();
        }
    }

    /// Waits for at most `timeout`, and returns whether the workers have finished or are stopping.
    boolean awaitEnd(Duration timeout) {
        return endSignal.await(timeout);
    }

    /// Makes the workers commit and end, and rethrows the first failure of any of them.
    ///
    /// @return whether all workers had finished
    boolean stopAndJoin() {
        stopSignal.signal();
        threads.forEach(ManagedThread::join);
        Throwable failure = firstFailure.get();
        if (failure != null) {
            Throwables.throwIfUnchecked(failure);
        }
        return unfinishedCount.get() == 0;
    }

    private void runWorker(Worker worker) {
        try (worker) {
            while (!worker.isFinished() && !stopSignal.isSignaled()) {
                Duration delay = worker.poll();
                if (delay.isPositive()) {
                    var _ = stopSignal.await(delay);
                }
            }
            if (!worker.isFinished()) {
                worker.commit();
            } else if (unfinishedCount.decrementAndGet() == 0) {
                endSignal.signal();
            }
        } catch (RuntimeException | Error e) {
            firstFailure.compareAndSet(null, e);
            stopSignal.signal();
        }
    }
}
