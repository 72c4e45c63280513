package io.millrace.core.runtime;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.LoadCounters;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Pauses, resumes, stops and drops jobs, and replays or deletes their rejected rows. Each method changes the ledger,
/// and so takes effect in whichever process runs the job.
public interface JobLifecycle {
    /// What a call did to a job.
    enum Outcome {
        PAUSED,
        RESUMED,
        ALREADY_RUNNING,
        STOPPED,
        DROPPED
    }

    /// The result of a state change.
    ///
    /// @param pendingCommitError why a staged batch of the job may still be loaded, or `null` if none can be
    record Result(String job, Outcome outcome, @Nullable MillraceException pendingCommitError) {
        /// Returns the result as a message for the user.
        public String formatMessage() {
            String message = switch (outcome) {
                case PAUSED -> "Paused the job %s.".formatted(job);
                case RESUMED -> "Resumed the job %s.".formatted(job);
                case ALREADY_RUNNING -> "The job %s is already running.".formatted(job);
                case STOPPED -> "Stopped the job %s.".formatted(job);
                case DROPPED -> "Dropped the job %s.".formatted(job);
            };
            return pendingCommitError == null
                    ? message
                    : "%s Its last batch is still pending, and may be loaded later. %s"
                            .formatted(message, pendingCommitError.getMessage());
        }
    }

    Result pause(String job);

    /// Resumes a routine load, and starts a new window for its error limits.
    ///
    /// @param skipError whether the invalid rows of the message that blocks the job are rejected
    default Result resume(String job, boolean skipError) {
        return resume(job, JobKind.ROUTINE_LOAD, skipError);
    }

    /// Like [#resume(String, boolean)], for the command that owns the jobs of `kind`.
    Result resume(String job, JobKind kind, boolean skipError);

    /// Declares whether the target has loaded the batch that is in doubt, and resumes the job.
    Result resolveInDoubtBatch(String job, JobKind kind, boolean isLoaded);

    Result stop(String job);

    /// Deletes the stopped jobs named `job`, with their progress, rejected rows, secrets and staged files. The loaded
    /// rows remain.
    ///
    /// @param force whether a job that has rejected rows or a pending batch is also deleted
    Result drop(String job, boolean force);

    /// Deletes the finished file loads or batch runs of `kind`, except the 20 most recent of each ledger and those
    /// with rejected rows. Their files and run ids stay known. After a failure, the next call continues.
    void archiveFinishedJobs(JobKind kind);

    /// Pauses every running job.
    ///
    /// @param warningListener receives a message for each datasource that does not respond
    List<Result> pauseAll(Consumer<String> warningListener);

    /// Resumes every paused or failed routine load.
    ///
    /// @param warningListener receives a message for each datasource that does not respond
    List<Result> resumeAll(Consumer<String> warningListener);

    /// Loads a job's rejected rows with its current definition, and returns their outcomes.
    ///
    /// @param force whether a rejected row may replace a row that was loaded later
    LoadCounters replayRejects(String job, boolean force);

    /// Deletes a job's rejected rows, and returns their number.
    long purgeRejects(String job);
}
