package io.millrace.core;

import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.random.RandomGenerator;

/// A scheduler with real threads whose timeouts elapse 100 times faster.
final class AcceleratedScheduler implements Scheduler {
    private static final int SPEEDUP = 100;

    @Override
    public Thread startThread(String name, Runnable task) {
        return SYSTEM.startThread(name, task);
    }

    @Override
    public boolean await(CountDownLatch latch, Duration timeout) {
        return SYSTEM.await(latch, timeout.dividedBy(SPEEDUP));
    }

    @Override
    public Duration getMonotonicTime() {
        return SYSTEM.getMonotonicTime().multipliedBy(SPEEDUP);
    }

    @Override
    public Instant instant() {
        return SYSTEM.instant();
    }

    @Override
    public RandomGenerator getRandom() {
        return SYSTEM.getRandom();
    }
}
