package io.millrace.source.file;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/// A snapshot of the metadata of a regular file.
///
/// @param key the [BasicFileAttributes#fileKey], which is equal for all links to one file
record FileStat(Path path, Object key, FileId id, long size, FileTime modifiedTime) {
    private static final String ATTRIBUTES = "fileKey,isRegularFile,size,creationTime,lastModifiedTime";

    /// Returns the metadata, or an empty `Optional` if no regular file is accessible at `path`.
    static Optional<FileStat> read(Path path) {
        try {
            boolean isUnix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
            Map<String, Object> values = Files.readAttributes(path, isUnix ? "unix:ino," + ATTRIBUTES : ATTRIBUTES);
            if (!Boolean.TRUE.equals(values.get("isRegularFile"))) {
                return Optional.empty();
            }
            var created = (FileTime) requireNonNull(values.get("creationTime"));
            var modified = (FileTime) requireNonNull(values.get("lastModifiedTime"));
            // Without a birth time, the JDK reports the modification time instead.
            boolean hasBirthTime = !created.equals(modified) || hasBirthTime(path.resolveSibling("."));
            return Optional.of(new FileStat(
                    path,
                    requireNonNullElse(values.get("fileKey"), path),
                    new FileId(
                            (Long) values.getOrDefault("ino", 0L),
                            hasBirthTime ? created.to(TimeUnit.MICROSECONDS) : 0),
                    (Long) requireNonNull(values.get("size")),
                    modified));
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    String getName() {
        return String.valueOf(path.getFileName());
    }

    /// The time since the last modification, which is negative if the file system's clock is ahead.
    Duration getAge() {
        return Duration.between(modifiedTime.toInstant(), Instant.now());
    }

    /// Waits until the last modification is `minAge` ago.
    void waitUntilAge(Duration minAge) {
        Duration age = getAge();
        if (age.abs().compareTo(minAge) < 0) {
            long deadlineNanos = System.nanoTime() + minAge.minus(age).toNanos();
            while (deadlineNanos - System.nanoTime() > 0
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(deadlineNanos - System.nanoTime());
            }
        }
    }

    /// Calls [#waitUntilAge], and returns whether another write has changed the file by then.
    boolean isModifiedWithin(Duration minAge) {
        waitUntilAge(minAge);
        return read(path).filter(current -> !current.hasSameVersion(this)).isPresent();
    }

    boolean hasSameVersion(FileStat other) {
        return isSameFile(other) && size == other.size && modifiedTime.equals(other.modifiedTime);
    }

    boolean isSameFile(FileStat other) {
        return key.equals(other.key) && id.matches(other.id);
    }

    private static boolean hasBirthTime(Path directory) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(directory, BasicFileAttributes.class);
        return !attributes.creationTime().equals(attributes.lastModifiedTime());
    }
}
