package io.millrace.core.fileload;

import io.millrace.api.format.DetectionWarning;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/// Observes a file load. All methods are called on the thread that calls [FileLoader#loadFiles].
public interface FileLoadListener {
    default void onWarning(DetectionWarning warning) {}

    /// Called before `statement` creates the table.
    default void onCreateTable(String statement) {}

    default void onResult(FileLoadResult result) {}

    /// Starts the job of `file` with `starter`, and waits until it ends. Override it to show progress or to cancel.
    ///
    /// @return the final state of the job, or an empty `Optional` if the run was cancelled by closing it
    default Optional<JobEvent.StateChanged> runJob(Path file, String jobName, Supplier<Run> starter) {
        try (Run run = starter.get()) {
            return run.await().stream().findFirst();
        }
    }
}
