package io.millrace.core.internal.concurrent;

import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/// A latch that is signaled once, and whose waits go through the [Scheduler].
public final class OneShotLatch {
    private final CompletableFuture<Boolean> future = new CompletableFuture<>();
    private final CountDownLatch latch = new CountDownLatch(1);
    private final Scheduler scheduler;

    public OneShotLatch(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void signal() {
        latch.countDown();
        future.complete(true);
    }

    public boolean isSignaled() {
        return latch.getCount() == 0;
    }

    public void await() {
        var _ = await(ChronoUnit.FOREVER.getDuration());
    }

    /// Waits for at most `timeout`, and returns whether the latch is signaled.
    public boolean await(Duration timeout) {
        return scheduler.await(latch, timeout);
    }

    /// Runs `listener` on the signaling thread, or immediately if the latch is already signaled.
    public void addListener(Runnable listener) {
        var _ = future.thenRun(listener);
    }
}
