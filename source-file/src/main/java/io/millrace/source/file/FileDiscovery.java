package io.millrace.source.file;

import static java.util.stream.Collectors.toSet;

import io.millrace.source.file.FileContent.FileMovedException;
import io.millrace.source.file.FileMatcher.KnownFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Decides which files get a new split while a job runs.
final class FileDiscovery<K> {
    /// The time within which `copytruncate` and `gzip` truncate or delete the original after writing its copy.
    static final Duration COPY_GRACE_PERIOD = Duration.ofSeconds(2);

    private record ExistingFile(KnownFile<?> known, FileStat file) {}

    private final FileMatcher.Result<K> match;
    private final List<ExistingFile> existingFiles;

    FileDiscovery(List<KnownFile<K>> knownFiles, FileMatcher.Result<K> match) {
        this.match = match;
        existingFiles = knownFiles.stream()
                .<ExistingFile>mapMulti((known, consumer) -> {
                    if (match.locations().get(known.key()) instanceof FileLookupResult.Found(FileStat file)) {
                        consumer.accept(new ExistingFile(known, file));
                    }
                })
                .toList();
    }

    /// Returns the new files that are recent copies of known ones. If the original then disappears, the copy
    /// continues it and is not new.
    List<FileStat> listRecentCopies(Instant now) {
        return match.listNewFiles().stream()
                .filter(file -> Duration.between(file.modifiedTime().toInstant(), now)
                                        .abs()
                                        .compareTo(COPY_GRACE_PERIOD)
                                < 0
                        && isCopy(file))
                .toList();
    }

    /// Returns the new files, oldest generation first, each with the path that names its split. An empty file may still
    /// become a copy, so it is deferred to a later discovery.
    Map<FileStat, Path> listNewFiles() {
        var files = new LinkedHashMap<FileStat, Path>();
        addMissedRotations(files);
        match.listNewFiles().forEach(file -> files.put(file, file.path()));
        files.keySet().removeIf(file -> file.size() == 0);
        return files;
    }

    /// After two rotations out of the glob, `app.log.2` is known and the newer `app.log.1` was never seen.
    private void addMissedRotations(Map<FileStat, Path> files) {
        Set<Object> selectedKeys = match.selected().stream().map(FileStat::key).collect(toSet());
        var seenKeys = new HashSet<>(selectedKeys);
        seenKeys.addAll(match.assignedKeys());
        var directories = new DirectoryIndex();
        for (ExistingFile rotated : existingFiles) {
            Path origin = rotated.known().origin();
            if (rotated.known().searchesSiblings()
                    && !selectedKeys.contains(rotated.file().key())) {
                String pattern = maskDigits(rotated.file());
                directories.listRotatedFiles(origin).stream()
                        .filter(file ->
                                file.modifiedTime().compareTo(rotated.file().modifiedTime()) > 0
                                        && (pattern.equals(maskDigits(file))
                                                || pattern.equals(maskDigits(file) + ".gz"))
                                        && seenKeys.add(file.key())
                                        && !isCopy(file))
                        .sorted(Comparator.comparing(FileStat::modifiedTime))
                        .forEach(file -> files.put(file, origin));
            }
        }
    }

    /// Whether `file` starts like a known file that still exists.
    private boolean isCopy(FileStat file) {
        try {
            byte[] start = ContentChecks.readStart(file);
            for (ExistingFile original : existingFiles) {
                RecordDigest first = original.known().position().prefix().firstRecord();
                boolean hasFirstRecord = first.isPresent()
                        && first.getEndOffset() <= start.length
                        && first.equals(RecordDigest.of(
                                first.offset(), start, (int) first.offset(), (int) first.getEndOffset()));
                if (hasFirstRecord
                        && Arrays.equals(
                                start, Arrays.copyOf(ContentChecks.readStart(original.file()), start.length))) {
                    return true;
                }
            }
            // A gzip file whose first block is not written yet has no content to compare.
            return start.length == 0 && file.size() > 0;
        } catch (FileMovedException _) {
            // The next discovery decides.
            return true;
        }
    }

    private static String maskDigits(FileStat file) {
        return file.getName().replaceAll("\\d+", "0");
    }
}
