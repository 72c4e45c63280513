package io.millrace.core.fileload;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.job.Job;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// The result of loading one file.
///
/// @param previous the counters of earlier runs
/// @param total the counters including this run
/// @param wasTableEmpty whether the table was found empty before this run loaded any file
/// @param error the cause of [Outcome#FAILED] or [Outcome#CONFLICT], otherwise `null`
public record FileLoadResult(
        Path file,
        Job job,
        Outcome outcome,
        LoadCounters previous,
        LoadCounters total,
        Duration elapsed,
        boolean wasTableEmpty,
        @Nullable MillraceException error) {
    /// How the load of a file ended.
    public enum Outcome {
        /// The file is loaded to its end.
        LOADED,
        /// Earlier runs have loaded the whole file.
        ALREADY_LOADED,
        /// The file was skipped, because loading it requires another [FileLoadRequest.RerunPolicy].
        CONFLICT,
        /// The job failed or was paused. The next run continues at its committed position.
        FAILED,
        /// The listener cancelled the job. The next run continues at its committed position.
        CANCELLED
    }

    public boolean isComplete() {
        return outcome == Outcome.LOADED || outcome == Outcome.ALREADY_LOADED;
    }
}
