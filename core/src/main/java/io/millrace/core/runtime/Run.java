package io.millrace.core.runtime;

import java.time.Duration;
import java.util.List;

/// Jobs that are running in this process.
public interface Run extends AutoCloseable {
    /// Waits until the run has ended, and returns the last state change of each job, sorted by job name.
    List<JobEvent.StateChanged> await();

    /// Waits for at most `timeout`, and returns whether the run has ended.
    boolean await(Duration timeout);

    default boolean isDone() {
        return await(Duration.ZERO);
    }

    /// Makes the jobs commit what they have read, and waits for their threads. Within a listener it does not wait.
    @Override
    void close();
}
