package io.millrace.core.runtime;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/// The only source of threads, waits, time and randomness in core. A simulation provides its own implementation, and
/// so controls which thread runs when. [#instant] is the wall-clock time.
public interface Scheduler extends InstantSource {
    /// The implementation that uses the JVM's threads and clocks.
    Scheduler SYSTEM = new Scheduler() {
        @Override
        public Thread startThread(String name, Runnable task) {
            return Thread.ofPlatform().name(name).start(task);
        }

        @Override
        public void startDaemon(String name, Runnable task) {
            Thread.ofPlatform().name(name).daemon().start(task);
        }

        @Override
        public boolean await(CountDownLatch latch, Duration timeout) {
            return Uninterruptibles.awaitUninterruptibly(latch, timeout);
        }

        @Override
        public Duration getMonotonicTime() {
            return Duration.ofNanos(System.nanoTime());
        }

        @Override
        public Instant instant() {
            return Instant.now();
        }

        @Override
        public RandomGenerator getRandom() {
            return ThreadLocalRandom.current();
        }
    };

    /// Runs `task` on a new thread.
    Thread startThread(String name, Runnable task);

    /// Runs `task` on a new thread that does not keep the JVM alive.
    default void startDaemon(String name, Runnable task) {
        var _ = startThread(name, task);
    }

    /// Waits for at most `timeout`, and returns whether `latch` is open.
    boolean await(CountDownLatch latch, Duration timeout);

    /// Returns the time since an arbitrary origin. It never decreases.
    Duration getMonotonicTime();

    /// Returns [#getMonotonicTime] in nanoseconds.
    default long getNanoTime() {
        return getMonotonicTime().toNanos();
    }

    /// Returns a generator for the calling thread.
    RandomGenerator getRandom();

    /// Blocks the calling thread for `duration`.
    default void sleep(Duration duration) {
        var _ = await(new CountDownLatch(1), duration);
    }

    /// Returns whether more than `duration` has elapsed since `startTime`, which is an earlier result of
    /// [#getMonotonicTime].
    default boolean hasElapsed(Duration duration, Duration startTime) {
        return getMonotonicTime().minus(startTime).compareTo(duration) > 0;
    }
}
