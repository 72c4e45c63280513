package io.millrace.source.file;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Finds the files to which a rotation may have moved a file. It lists each directory once.
final class DirectoryIndex {
    private final Map<Path, NavigableMap<String, FileStat>> filesByName = new HashMap<>();
    private final Map<Path, Map<Long, FileStat>> filesByInode = new HashMap<>();

    /// Returns the file with `id` in the directory of `path`, or in a direct subdirectory such as `old`.
    Optional<FileStat> findById(Path path, FileId id) {
        Map<Long, FileStat> files = filesByInode.computeIfAbsent(path.resolveSibling(""), directory -> {
            var index = new HashMap<Long, FileStat>();
            Stream.concat(Stream.of(directory), listEntries(directory).stream().filter(Files::isDirectory))
                    .flatMap(parent -> listFiles(parent).values().stream())
                    .forEach(file -> index.putIfAbsent(file.id().inode(), file));
            return index;
        });
        return Optional.ofNullable(files.get(id.inode())).filter(file -> id.isKnown() && id.matches(file.id()));
    }

    /// Returns the siblings of `path` whose names extend its name or its stem, such as `app.log.1.gz` and
    /// `app-2026-01-05.log.gz` for `app.log`.
    List<FileStat> listRotatedFiles(Path path) {
        String name = String.valueOf(path.getFileName());
        String stem = name.replaceFirst("(?<=.)\\.[^.]*$", "");
        NavigableMap<String, FileStat> files = listFiles(path.resolveSibling(""));
        return Stream.of(name, stem + ".", stem + "-", stem + "_")
                .flatMap(prefix -> files.subMap(prefix, prefix + Character.MAX_VALUE).values().stream())
                .filter(file -> !file.getName().equals(name))
                .distinct()
                .toList();
    }

    private NavigableMap<String, FileStat> listFiles(Path directory) {
        return filesByName.computeIfAbsent(directory, _ -> {
            var files = new TreeMap<String, FileStat>();
            listEntries(directory)
                    .forEach(path -> FileStat.read(path).ifPresent(file -> files.put(file.getName(), file)));
            return files;
        });
    }

    private static List<Path> listEntries(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        } catch (IOException | UncheckedIOException _) {
            // The job does not select this directory, so it need not be readable.
            return List.of();
        }
    }
}
