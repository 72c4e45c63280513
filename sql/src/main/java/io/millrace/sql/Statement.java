package io.millrace.sql;

import io.millrace.api.Settings;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.CreateMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One statement of a script.
public sealed interface Statement {
    /// Returns whether the statement only reads Millrace's state. A pass-through statement may write, so it never is.
    default boolean isReadOnly() {
        return this instanceof ShowJobs
                || this instanceof ShowTasks
                || this instanceof ShowTables
                || this instanceof ShowPartitions
                || this instanceof ShowCreate
                || this instanceof ShowErrors
                || this instanceof ShowDatasources;
    }

    /// Creates a job.
    ///
    /// @param warnings messages about settings that were ignored or translated
    record Create(Job job, CreateMode createMode, List<String> warnings) implements Statement {}

    /// Alters a job.
    ///
    /// @param format the format properties, which can be interpreted only when the job's format type is known
    record Alter(String job, JobUpdate update, FormatProperties format, List<String> warnings) implements Statement {}

    /// Pauses `job`, or all jobs if it is null.
    record Pause(@Nullable String job) implements Statement {}

    /// Resumes `job`, or all jobs if it is null.
    record Resume(@Nullable String job, boolean skipError) implements Statement {}

    /// Resumes a job that is paused because the commit state of a batch is unknown.
    record ResolveInDoubtBatch(String job, boolean isLoaded) implements Statement {}

    record Stop(String job) implements Statement {}

    /// Deletes a stopped job.
    ///
    /// @param force whether a job that has rejected rows or a pending batch is also deleted
    record Drop(String job, boolean ifExists, boolean force) implements Statement {}

    record Replay(String job, boolean force) implements Statement {}

    record Purge(String job) implements Statement {}

    /// Shows `job`, or the jobs that match the `LIKE` pattern `pattern`, or all jobs if both are null.
    ///
    /// @param schema the schema of the jobs' tables; a job whose table has no schema always matches
    record ShowJobs(
            boolean includesStopped,
            @Nullable String job,
            @Nullable String pattern,
            @Nullable String schema,
            ShowFilter filter)
            implements Statement {}

    /// Shows the counters of each table of `job`.
    record ShowTables(String job, ShowFilter filter) implements Statement {}

    /// Shows the position and the lag of each split of `job`.
    record ShowPartitions(String job, ShowFilter filter) implements Statement {}

    /// Shows the workers of `job`, or of all jobs if it is null.
    record ShowTasks(@Nullable String job) implements Statement {}

    record ShowCreate(String job) implements Statement {}

    /// Shows the first `limit` rejected rows of `job`: those of `table`, or all if it is null.
    record ShowErrors(String job, @Nullable String table, int limit) implements Statement {}

    record CreateDatasource(String name, Settings settings, CreateMode createMode) implements Statement {}

    record DropDatasource(String name, boolean ifExists) implements Statement {}

    record ShowDatasources() implements Statement {}

    /// A statement that is not a Millrace statement, and is sent to the target unchanged.
    record PassThrough(String sql) implements Statement {}
}
