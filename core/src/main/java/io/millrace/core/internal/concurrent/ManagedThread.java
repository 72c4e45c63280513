package io.millrace.core.internal.concurrent;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;

/// A thread that is started and joined through the [Scheduler].
public final class ManagedThread {
    private final OneShotLatch exited;
    private final Thread thread;

    /// Starts `task` on a new thread.
    public ManagedThread(Scheduler scheduler, String name, Runnable task) {
        exited = new OneShotLatch(scheduler);
        thread = scheduler.startThread(name, () -> {
            try {
                task.run();
            } finally {
                exited.signal();
            }
        });
    }

    public boolean isDone() {
        return exited.isSignaled();
    }

    /// Runs `listener` once [#isDone] is true.
    public void addExitListener(Runnable listener) {
        exited.addListener(listener);
    }

    /// Waits until the thread has terminated.
    public void join() {
        exited.await();
        Uninterruptibles.joinUninterruptibly(thread);
    }

    /// Waits for at most `timeout`, and returns whether the task is done.
    public boolean await(Duration timeout) {
        return exited.await(timeout);
    }
}
