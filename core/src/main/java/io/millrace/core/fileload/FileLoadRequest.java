package io.millrace.core.fileload;

import io.millrace.api.sink.TableName;
import io.millrace.core.job.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/// The files to load into one table.
///
/// @param createsTable whether a missing table is created from the files, and a column is added for each new field
/// @param flattenDepth the number of levels of nested objects whose members are loaded into their own columns
/// @param formatSelector returns the candidate formats of a file, in order of preference
/// @param jobCustomizer sets the columns, write mode, properties and format settings of each file's job
public record FileLoadRequest(
        List<Path> files,
        TableName table,
        boolean createsTable,
        RerunPolicy rerunPolicy,
        int flattenDepth,
        Function<Path, List<String>> formatSelector,
        Consumer<Job.Builder> jobCustomizer) {
    /// What happens to a file from which an earlier run has loaded rows.
    public enum RerunPolicy {
        /// Continues after those rows, unless the file has changed or the table may have lost them.
        RESUME,
        /// Continues after those rows even if the table may have lost them. Errors suggest it as `RESUME_RUN`.
        KEEP_PROGRESS,
        /// Loads the file from its start. Errors suggest it as `RESTART_RUN`.
        RESTART
    }

    public FileLoadRequest {
        files = List.copyOf(files);
        if (files.isEmpty()) {
            throw new IllegalArgumentException("files is empty");
        }
    }
}
