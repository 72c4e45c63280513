package io.millrace.source.file;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.api.Wording;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipException;

/// Creates the errors after which the user must choose how `job` resumes.
record FileRecoveryErrors(String job) {
    MillraceException createChangedError(Path file, FilePosition position) {
        return new MillraceException(
                ErrorCode.SOURCE_DATA_LOSS,
                "%s has changed within the %s that the job has read.".formatted(formatPath(file), formatSize(position)),
                createRewindRemediation("To load the file again from its start", file),
                createSkipRemediation(file));
    }

    MillraceException createInodeMismatchError(Path file, FilePosition position) {
        return new MillraceException(
                ErrorCode.SOURCE_DATA_LOSS,
                "%s starts with the %s that the job has read from %s, which is no longer at its path, but has another inode."
                        .formatted(formatPath(file), formatSize(position), formatPath(position.path())),
                new Remediation(
                        Action.ALTER,
                        "To continue after those bytes, in this file and in every later copy or compressed file",
                        job,
                        "FROM STREAM ('file_identity' = 'content')"),
                createRewindRemediation("To load it from its start as a new file", file));
    }

    MillraceException createMissingError(Path file) {
        return new MillraceException(
                ErrorCode.SOURCE_DATA_LOSS,
                "%s no longer exists, and was not read to its end.".formatted(formatPath(file)),
                Remediation.of(Action.RESUME, "To resume after restoring the file", job),
                createSkipRemediation(file));
    }

    MillraceException createUnreadableError(Path file, IOException cause) {
        String reason = switch (cause) {
            case AccessDeniedException _ -> "cannot be read: permission denied";
            case EOFException _, ZipException _ -> "is a truncated or corrupt gzip file";
            default -> "cannot be read (%s)".formatted(cause.getMessage());
        };
        return new MillraceException(
                ErrorCode.GENERIC_ERROR,
                "%s %s.".formatted(formatPath(file), reason),
                List.of(
                        Remediation.of(Action.RESUME, "To resume after fixing the file", job),
                        createSkipRemediation(file)),
                cause);
    }

    private Remediation createRewindRemediation(String purpose, Path file) {
        return new Remediation(Action.REWIND_SPLITS, purpose, job, formatFromClause(file, "OFFSET_BEGINNING"));
    }

    private Remediation createSkipRemediation(Path file) {
        return new Remediation(Action.ADVANCE_SPLITS, "To skip the file", job, formatFromClause(file, "OFFSET_END"));
    }

    private static String formatFromClause(Path file, String offset) {
        String path = Glob.escape(file.toString()).replace("\\", "\\\\").replace("'", "''");
        return "FROM STREAM ('path' = '%s', 'file_offsets' = '%s')".formatted(path, offset);
    }

    private static String formatSize(FilePosition position) {
        return Wording.formatCount(position.prefix().offset(), "byte");
    }

    private static String formatPath(Path file) {
        return Wording.escapeControlCharacters(file.toString());
    }
}
