package io.millrace.source.file;

import io.millrace.api.Settings;
import io.millrace.api.source.FileLoadSupport;
import io.millrace.source.file.FileMatcher.KnownFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Supports file loads with the source `file`, which identifies files by their content.
public final class LocalFileLoadSupport implements FileLoadSupport {
    @Override
    public String getSourceType() {
        return "file";
    }

    @Override
    public Settings createPathSettings(Path file) {
        // The option is a glob pattern.
        return Settings.NONE.with("path", file.toString().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0"));
    }

    @Override
    public Settings getCompleteFileSettings() {
        return Settings.NONE.with("line_idle_timeout", "0").with("file_identity", "content");
    }

    /// The cost is linear in the number of positions, and in the size of the files that are renamed, modified or new.
    @Override
    public <J> Map<Path, Match<J>> matchFiles(List<JobPosition<J>> positions, List<Path> files) {
        Set<Path> selectedPaths = Set.copyOf(files);
        List<FilePosition> filePositions = positions.stream()
                .map(entry -> FilePosition.decode(entry.split(), entry.position()))
                .toList();
        var knownFiles = new ArrayList<KnownFile<Integer>>();
        for (FilePosition position : filePositions) {
            knownFiles.add(new KnownFile<>(
                    knownFiles.size(), position.path(), position, selectedPaths.contains(position.path())));
        }
        var matches = new HashMap<Path, Match<J>>();
        FileMatcher.matchFiles(knownFiles, () -> files, FileMatcher.IdentityMode.FULL_CONTENT)
                .locations()
                .forEach((index, location) -> location.findFile()
                        .filter(file -> selectedPaths.contains(file.path()))
                        .ifPresent(file -> matches.put(
                                file.path(),
                                new Match<>(
                                        positions.get(index).job(),
                                        getRelation(filePositions.get(index), location, file)))));
        return matches;
    }

    private static Relation getRelation(FilePosition position, FileLookupResult location, FileStat file) {
        if (location instanceof FileLookupResult.Changed) {
            return Relation.CHANGED;
        }
        return position.isEndOf(file) && position.equals(position.withFile(file))
                ? Relation.COMPLETE
                : Relation.CONTINUED;
    }
}
