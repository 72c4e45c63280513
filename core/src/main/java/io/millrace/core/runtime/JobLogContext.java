package io.millrace.core.runtime;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The job for which the current thread works. A logging backend can add it to the records of libraries, such as
/// Kafka's client and JDBC drivers.
public final class JobLogContext {
    /// Unlike a scoped value, it is inherited by the threads that a library starts.
    private static final InheritableThreadLocal<@Nullable String> JOB_NAME = new InheritableThreadLocal<>();

    private JobLogContext() {}

    /// Returns the name of the job for which the current thread works or was started.
    public static Optional<String> findJobName() {
        return Optional.ofNullable(JOB_NAME.get());
    }

    /// Runs `task` in the context of the job `jobName`.
    public static void runForJob(String jobName, Runnable task) {
        var _ = callForJob(jobName, () -> {
            task.run();
            return true;
        });
    }

    /// Runs `operation` in the context of the job `jobName`, and returns its result.
    public static <T> T callForJob(String jobName, Supplier<T> operation) {
        String previousName = JOB_NAME.get();
        JOB_NAME.set(jobName);
        try {
            return operation.get();
        } finally {
            JOB_NAME.set(previousName);
        }
    }
}
