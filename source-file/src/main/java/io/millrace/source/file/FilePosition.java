package io.millrace.source.file;

import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The identity of a split's file, and the prefix of it that has been read.
///
/// @param path where the file was last seen
/// @param storedBytes the approximate on-disk size of the prefix
/// @param completionMarker derived from the modification time if the file was read to its end, so that it need not be
///     read again; otherwise 0
record FilePosition(Path path, FileId id, Prefix prefix, long storedBytes, long completionMarker) {
    /// The completion marker of a file that was skipped without being read.
    private static final long SKIPPED = -1;
    /// The completion marker of a split whose file was reassigned to another split.
    private static final long RETIRED = -3;

    /// Release 0.1.0 stored the first six numbers only.
    private static final Pattern TOKEN =
            Pattern.compile("((?:-?\\d{1,19}:){5}[01](?:(?::-?\\d{1,19}){8})?)(?::(\\D.*))?", Pattern.DOTALL);

    private static final Pattern COLON = Pattern.compile(":");

    /// The part of a file that has been read.
    ///
    /// @param offset its length in bytes, after any decompression
    /// @param line the number of the line that starts at `offset`
    /// @param checksum the CRC-32C of its bytes
    /// @param isUnterminated whether its last record had no delimiter, so that appended bytes would change that
    ///     record
    record Prefix(
            long offset,
            long line,
            long checksum,
            boolean isUnterminated,
            RecordDigest firstRecord,
            RecordDigest lastRecord) {
        static final Prefix EMPTY = new Prefix(0, 1, 0, false, RecordDigest.NONE, RecordDigest.NONE);
        /// No content has this checksum, so a file that becomes readable pauses the job.
        static final Prefix UNREADABLE = new Prefix(0, 1, -1, false, RecordDigest.NONE, RecordDigest.NONE);

        /// Up to this length, verifying all bytes costs no more than verifying two records.
        static final int SAMPLE_BYTES = 64 << 10;

        /// Whether it contains more than a header, which many files may have in common.
        boolean hasDataRow() {
            return offset > 0 && !firstRecord.equals(RecordDigest.NONE);
        }

        /// Whether a file that grows is verified by the first and the last record only.
        boolean isSampled() {
            return offset > SAMPLE_BYTES && lastRecord.isPresent();
        }
    }

    static FilePosition atStartOf(FileStat file) {
        return new FilePosition(file.path(), file.id(), Prefix.EMPTY, 0, 0);
    }

    static FilePosition atEndOf(FileStat file, Prefix prefix) {
        return new FilePosition(file.path(), file.id(), prefix, file.size(), getCompletionMarker(file));
    }

    /// The position for a path that has no file yet.
    static FilePosition ofAbsentFile(Path path) {
        return new FilePosition(path, FileId.UNKNOWN, Prefix.EMPTY, 0, SKIPPED);
    }

    static FilePosition decode(Split split, Position position) {
        Matcher token = TOKEN.matcher(position.token());
        if (!token.matches()) {
            throw new MillraceException("%s is not a valid file position.".formatted(Wording.quote(position.token())));
        }
        long[] parts =
                COLON.splitAsStream(token.group(1)).mapToLong(Long::parseLong).toArray();
        boolean hasIdentity = parts.length > 6;
        return new FilePosition(
                Path.of(token.group(2) == null ? split.id() : token.group(2)),
                hasIdentity ? new FileId(parts[6], parts[7]) : FileId.UNKNOWN,
                new Prefix(
                        parts[0],
                        parts[1],
                        parts[2],
                        parts[5] == 1,
                        hasIdentity ? new RecordDigest(parts[8], parts[9], parts[10]) : RecordDigest.UNKNOWN,
                        hasIdentity ? new RecordDigest(parts[11], parts[12], parts[13]) : RecordDigest.UNKNOWN),
                parts[3],
                parts[4]);
    }

    Position encode() {
        return new Position(
                prefix.offset + ":" + prefix.line + ":" + prefix.checksum + ":" + storedBytes + ":" + completionMarker
                        + ":" + (prefix.isUnterminated ? 1 : 0) + ":" + id.inode() + ":" + id.birthMicros() + ":"
                        + prefix.firstRecord.encode() + ":" + prefix.lastRecord.encode() + ":" + path);
    }

    /// This position in `file`, which continues the one that was read.
    FilePosition withFile(FileStat file) {
        return new FilePosition(file.path(), file.id(), prefix, storedBytes, completionMarker);
    }

    /// This position, marked so that the unread remainder of a missing file is skipped.
    FilePosition toSkipped() {
        return new FilePosition(path, id, prefix, storedBytes, SKIPPED);
    }

    FilePosition toRetired() {
        return new FilePosition(path, id, prefix, storedBytes, RETIRED);
    }

    boolean isRetired() {
        return completionMarker == RETIRED;
    }

    boolean isFinished() {
        return completionMarker != 0;
    }

    /// Whether this position is the end of the current version of `file`.
    boolean isEndOf(FileStat file) {
        return completionMarker == getCompletionMarker(file) && storedBytes == file.size();
    }

    /// Never 0, even for a file whose modification time is the epoch.
    private static long getCompletionMarker(FileStat file) {
        return file.modifiedTime().to(TimeUnit.MICROSECONDS) * 2 + 1;
    }
}
