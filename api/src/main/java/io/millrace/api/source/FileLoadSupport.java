package io.millrace.api.source;

import io.millrace.api.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/// What a file load requires of a source plugin: the settings that read one file, and the recognition of files that
/// earlier jobs have read. Thread-safe.
public interface FileLoadSupport {
    /// How a file relates to the position of a job.
    enum Relation {
        /// The position is the end of the file, at its current path.
        COMPLETE,
        /// The file starts with the content that the job has read.
        CONTINUED,
        /// The content that the job has read has been modified.
        CHANGED
    }

    /// The committed position of one split of `job`.
    record JobPosition<J>(J job, Split split, Position position) {}

    /// The job that has read from a file.
    record Match<J>(J job, Relation relation) {}

    /// Returns the name of the source's factory.
    String getSourceType();

    /// Returns the source settings that select exactly `file`.
    Settings createPathSettings(Path file);

    /// Returns the source settings for a file that is no longer being written, and that may have been copied or
    /// compressed since a job read it.
    Settings getCompleteFileSettings();

    /// Returns a match for each of `files` that one of `positions` refers to. A new file has no entry.
    <J> Map<Path, Match<J>> matchFiles(List<JobPosition<J>> positions, List<Path> files);
}
