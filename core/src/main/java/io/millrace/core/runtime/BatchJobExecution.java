package io.millrace.core.runtime;

import io.millrace.core.job.Job;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/// One run of a bounded job: its `preSql` statements, the load, and its `postSql` statements. The caller invokes
/// [#beginRun], runs the job until it has caught up, and invokes [#finishRun]. The ledger records each step, so that an
/// interrupted run can be resumed.
public interface BatchJobExecution {
    /// A job and the statements to execute on its target.
    ///
    /// @param groupName the runs that differ only in their variables have this name, or start with it and a colon
    /// @param emptiesTarget whether each new run deletes the rows that the other runs of its group have loaded
    record Plan(Job job, List<String> preSql, List<String> postSql, String groupName, boolean emptiesTarget) {
        /// A run that belongs to no group.
        public Plan(Job job, List<String> preSql, List<String> postSql) {
            this(job, preSql, postSql, job.name(), false);
        }
    }

    /// How a previous run with the same name is treated.
    enum StartMode {
        /// Starts a new run, and fails if the previous run is unfinished.
        NEW,
        /// Resumes the unfinished run, and fails if there is none.
        RESUME,
        /// Stops any unfinished run, and starts a new run.
        RESTART,
        /// Resumes the run if it is unfinished, and does nothing if it has finished.
        ONCE
    }

    /// Returns whether the ledger has an unfinished run with the job's name that loads the same rows.
    boolean isResumable();

    /// Executes the remaining `preSql` statements, and makes the job ready to load.
    ///
    /// @param assumedCompleted the user's declaration of whether the statement or batch that is in doubt completed
    /// @return `false` if the run has already finished
    boolean beginRun(StartMode mode, Optional<Boolean> assumedCompleted, Consumer<String> warningListener);

    /// Returns whether the run is in its loading stage, so that rows may remain to be loaded.
    boolean isLoading();

    /// Executes the remaining `postSql` statements, and marks the run as finished.
    void finishRun();
}
