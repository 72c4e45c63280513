package io.millrace.core;

import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.random.RandomGenerator;

/// A scheduler for single-threaded tests. Its time advances only by waiting, and waiting returns immediately.
public final class ManualScheduler implements Scheduler {
    private final RandomGenerator random = new SplittableRandom(1);
    private Duration elapsed = Duration.ZERO;

    @Override
    public Thread startThread(String name, Runnable task) {
        throw new AssertionError("Unexpected thread " + name);
    }

    @Override
    public boolean await(CountDownLatch latch, Duration timeout) {
        if (latch.getCount() > 0) {
            elapsed = elapsed.plus(timeout);
        }
        return latch.getCount() == 0;
    }

    @Override
    public Duration getMonotonicTime() {
        return elapsed;
    }

    @Override
    public Instant instant() {
        return Instant.parse("2030-01-01T00:00:00Z").plus(elapsed);
    }

    @Override
    public RandomGenerator getRandom() {
        return random;
    }
}
