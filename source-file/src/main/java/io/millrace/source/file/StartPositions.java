package io.millrace.source.file;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.source.file.FilePosition.Prefix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/// Resolves the start positions for `CREATE` and `ALTER`. A file that has a split keeps it, so that it never has two.
final class StartPositions {
    private final Map<Split, FilePosition> positions;
    private final Set<Split> retainedSplits;
    private final Predicate<Split> isCovered;
    private final boolean startsAtEnd;
    private final Map<Split, Position> startPositions = new LinkedHashMap<>();

    /// Prepares to resolve the positions.
    ///
    /// @param positions the positions of all splits that the job has
    /// @param retainedSplits the splits that keep their positions
    StartPositions(
            Map<Split, FilePosition> positions,
            Set<Split> retainedSplits,
            Predicate<Split> isCovered,
            boolean startsAtEnd) {
        this.positions = positions;
        this.retainedSplits = retainedSplits;
        this.isCovered = isCovered;
        this.startsAtEnd = startsAtEnd;
    }

    /// Returns the splits that are new or moved.
    ///
    /// @param literalPaths the paths that the job names without a wildcard
    Map<Split, Position> resolvePositions(FileMatcher.Result<Split> match, Set<Path> literalPaths) {
        Set<Path> selectedPaths = match.selected().stream().map(FileStat::path).collect(toSet());
        Set<Path> skippedPaths = startsAtEnd ? skipMissingFiles(match, literalPaths) : Set.of();
        match.locations()
                .forEach((split, location) -> location.findFile()
                        .filter(file -> selectedPaths.contains(file.path()) && !skippedPaths.contains(file.path()))
                        .ifPresent(file -> resolveKnownFile(split, location, file)));
        match.listNewFiles().stream()
                .filter(file -> !skippedPaths.contains(file.path()) && !isRetainedByName(file.path()))
                .forEach(file -> addSplit(file.path(), getStartPosition(file)));
        if (startsAtEnd) {
            literalPaths.stream()
                    .filter(path -> !selectedPaths.contains(path) && !skippedPaths.contains(path))
                    .filter(path -> !isSplitUsed(new Split(path.toString())))
                    .forEach(path -> addSplit(path, FilePosition.ofAbsentFile(path)));
        }
        return startPositions;
    }

    /// Marks the missing files among `literalPaths` as skipped, and returns their paths. A new file at such a path is
    /// not skipped.
    private Set<Path> skipMissingFiles(FileMatcher.Result<Split> match, Set<Path> literalPaths) {
        var paths = new HashSet<Path>();
        match.locations().forEach((split, location) -> {
            FilePosition position = getPosition(split);
            if (location instanceof FileLookupResult.Missing
                    && !position.isFinished()
                    && !retainedSplits.contains(split)
                    && literalPaths.contains(position.path())) {
                startPositions.put(split, position.toSkipped().encode());
                paths.add(position.path());
            }
        });
        return paths;
    }

    private void resolveKnownFile(Split split, FileLookupResult location, FileStat file) {
        FilePosition position = getPosition(split);
        if (retainedSplits.contains(split)) {
            if (!isCovered.test(split)) {
                replaceSplit(split, file, position);
            }
        } else if (location instanceof FileLookupResult.InodeMismatch) {
            addSplit(file.path(), getStartPosition(file));
        } else if (isCovered.test(split) || position.path().equals(file.path())) {
            startPositions.put(split, getStartPosition(file).encode());
        } else {
            replaceSplit(split, file, getStartPosition(file));
        }
    }

    /// Retires `split` and adds another one, because the altered `path` option selects `file` but not the split's name.
    private void replaceSplit(Split split, FileStat file, FilePosition start) {
        startPositions.put(split, getPosition(split).toRetired().encode());
        addSplit(file.path(), start);
    }

    private void addSplit(Path path, FilePosition start) {
        startPositions.put(SplitName.findUnused(path, this::isSplitUsed), start.encode());
    }

    /// Without a position, a retained split is assumed to refer to the file at its path.
    private boolean isRetainedByName(Path path) {
        var split = new Split(path.toString());
        return retainedSplits.contains(split) && !positions.containsKey(split);
    }

    private boolean isSplitUsed(Split split) {
        return positions.containsKey(split) || retainedSplits.contains(split) || startPositions.containsKey(split);
    }

    private FilePosition getPosition(Split split) {
        return requireNonNull(positions.get(split));
    }

    private FilePosition getStartPosition(FileStat file) {
        try {
            return startsAtEnd
                    ? FilePosition.atEndOf(file, ContentChecks.readFullPrefix(file))
                    : FilePosition.atStartOf(file);
        } catch (IOException _) {
            return FilePosition.atEndOf(file, Prefix.UNREADABLE);
        }
    }
}
