package io.millrace.core.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/// Runs one thread at a time, in an order that a seed determines. Time advances only while all threads wait.
final class DeterministicScheduler {
    private static final class ThreadState {
        final Semaphore runPermit = new Semaphore(0);
        BooleanSupplier condition = () -> true;
        Duration deadline = Duration.ZERO;
    }

    private static final Duration MAX_WAIT = Duration.ofDays(1);

    final RandomGenerator random;
    private final List<ThreadState> threads = new ArrayList<>();
    private ThreadState running = new ThreadState();
    private Duration now = Duration.ZERO;

    /// Registers the calling thread as the running thread.
    DeterministicScheduler(long seed) {
        random = new SplittableRandom(seed);
        threads.add(running);
    }

    Duration getTime() {
        return now;
    }

    /// Returns `true` with a probability of `1 / denominator`.
    boolean isOneIn(int denominator) {
        return random.nextInt(denominator) == 0;
    }

    Duration nextDuration(Duration max) {
        return Duration.ofMillis(random.nextLong(max.toMillis()) + 1);
    }

    <T> T pickRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Thread startThread(Runnable task) {
        var thread = new ThreadState();
        threads.add(thread);
        return Thread.startVirtualThread(() -> {
            thread.runPermit.acquireUninterruptibly();
            try {
                task.run();
            } finally {
                threads.remove(thread);
                scheduleNextThread();
            }
        });
    }

    /// Runs other threads until `condition` holds or `timeout` elapses, and returns whether `condition` holds.
    boolean awaitCondition(BooleanSupplier condition, Duration timeout) {
        ThreadState current = running;
        current.condition = condition;
        current.deadline = now.plus(timeout.compareTo(MAX_WAIT) < 0 ? timeout : MAX_WAIT);
        scheduleNextThread();
        current.runPermit.acquireUninterruptibly();
        return condition.getAsBoolean();
    }

    void sleep(Duration duration) {
        awaitCondition(() -> false, duration);
    }

    /// Runs all other threads to completion, and returns whether they terminated.
    boolean awaitTermination() {
        return awaitCondition(() -> threads.size() == 1, MAX_WAIT);
    }

    private void scheduleNextThread() {
        var ready = new ArrayList<ThreadState>();
        ThreadState earliest = threads.getFirst();
        for (ThreadState thread : threads) {
            if (thread.deadline.compareTo(now) <= 0 || thread.condition.getAsBoolean()) {
                ready.add(thread);
            }
            if (thread.deadline.compareTo(earliest.deadline) < 0) {
                earliest = thread;
            }
        }
        if (ready.isEmpty()) {
            now = earliest.deadline;
            ready.add(earliest);
        }
        running = pickRandom(ready);
        running.runPermit.release();
    }
}
