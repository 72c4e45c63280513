package io.millrace.source.file;

import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.source.file.FileLookupResult.Changed;
import io.millrace.source.file.FileLookupResult.Found;
import io.millrace.source.file.FileLookupResult.Missing;
import io.millrace.source.file.FileMatcher.IdentityMode;
import io.millrace.source.file.FileMatcher.KnownFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/// Tracks the locations of the files of all of a job's splits. Discovery and all readers share it, so that no file
/// belongs to two splits. Thread-safe.
final class FileTracker {
    /// A listing can miss a file that is being renamed, so a file is missing only after two searches.
    private static final int MAX_SEARCH_COUNT = 2;

    private final Supplier<List<Path>> lister;
    private final Predicate<Split> isCovered;
    private final IdentityMode identityMode;
    private final Map<Split, FilePosition> positions = new ConcurrentHashMap<>();
    private final Map<Split, Position> uncommittedSplits = new LinkedHashMap<>();
    private final Map<Split, Integer> failedSearchCounts = new HashMap<>();
    private volatile Map<Split, FileLookupResult> locations = Map.of();

    FileTracker(Supplier<List<Path>> lister, Predicate<Split> isCovered, IdentityMode identityMode) {
        this.lister = lister;
        this.isCovered = isCovered;
        this.identityMode = identityMode;
    }

    void setPosition(Split split, FilePosition position) {
        positions.put(split, position);
    }

    /// Adds the splits that are unknown so far. For the others, a reader may be ahead of `committed`.
    void addPositions(Map<Split, Position> committed) {
        committed.forEach(
                (split, position) -> positions.computeIfAbsent(split, _ -> FilePosition.decode(split, position)));
    }

    Map<Split, FilePosition> getPositions() {
        return Map.copyOf(positions);
    }

    /// Returns the location of the file of `split`. For a file that is unchanged or has grown, it costs one `stat`.
    FileLookupResult locateFile(Split split, FilePosition position) {
        FileLookupResult cached = locations.get(split);
        if (cached == null && position.prefix().equals(FilePosition.Prefix.EMPTY)) {
            cached = FileStat.read(position.path())
                    .filter(file -> file.id().equals(position.id()))
                    .map(Found::new)
                    .orElse(null);
        }
        if (position.isRetired() || (cached instanceof Missing && position.isFinished())) {
            return new Missing();
        } else if (cached instanceof Found(FileStat verified)) {
            FileStat file =
                    FileStat.read(verified.path()).filter(verified::isSameFile).orElse(null);
            if (file != null
                    && (file.hasSameVersion(verified)
                            || position.isEndOf(file)
                            || file.size() > position.storedBytes())) {
                return new Found(file);
            }
        }
        return relocateFile(split);
    }

    /// Like [#locateFile], but ignores the cached location.
    FileLookupResult relocateFile(Split split) {
        FileLookupResult location = matchFiles().locations().getOrDefault(split, new Missing());
        // A file that is being rewritten may have the prefix again when the write completes.
        return location instanceof Changed(FileStat file) && file.isModifiedWithin(FileRecordReader.WRITE_QUIET_PERIOD)
                ? matchFiles().locations().getOrDefault(split, new Missing())
                : location;
    }

    synchronized FileMatcher.Result<Split> matchFiles() {
        FileMatcher.Result<Split> match = searchFiles();
        return failedSearchCounts.containsValue(1) ? searchFiles() : match;
    }

    /// Returns a split for each new file. A split is returned repeatedly until `committed` contains it.
    synchronized Map<Split, Position> discoverSplits(Map<Split, Position> committed) {
        addPositions(committed);
        uncommittedSplits.keySet().removeAll(committed.keySet());
        var discovery = new FileDiscovery<>(listKnownFiles(), matchFiles());
        List<FileStat> copies = discovery.listRecentCopies(Instant.now());
        if (!copies.isEmpty()) {
            copies.forEach(copy -> copy.waitUntilAge(FileDiscovery.COPY_GRACE_PERIOD));
            discovery = new FileDiscovery<>(listKnownFiles(), matchFiles());
            copies = discovery.listRecentCopies(Instant.now());
        }
        Map<FileStat, Path> newFiles = discovery.listNewFiles();
        copies.forEach(newFiles::remove);
        newFiles.forEach((file, origin) -> {
            Split split = SplitName.findUnused(origin, positions::containsKey);
            positions.put(split, FilePosition.atStartOf(file));
            uncommittedSplits.put(split, FilePosition.atStartOf(file).encode());
        });
        return new LinkedHashMap<>(uncommittedSplits);
    }

    private FileMatcher.Result<Split> searchFiles() {
        FileMatcher.Result<Split> match = FileMatcher.matchFiles(listKnownFiles(), lister, identityMode);
        match.locations()
                .forEach((split, location) -> failedSearchCounts.compute(
                        split,
                        (_, count) -> location instanceof Missing ? (count == null ? 1 : MAX_SEARCH_COUNT) : null));
        locations = match.locations();
        return match;
    }

    private List<KnownFile<Split>> listKnownFiles() {
        return positions.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(Split::id)))
                .map(entry -> new KnownFile<>(
                        entry.getKey(),
                        Path.of(SplitName.of(entry.getKey()).path()),
                        entry.getValue(),
                        isCovered.test(entry.getKey())
                                && failedSearchCounts.getOrDefault(entry.getKey(), 0) < MAX_SEARCH_COUNT))
                .toList();
    }
}
