package io.millrace.source.file;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.millrace.api.OutageException;
import io.millrace.source.file.FileContent.FileMovedException;
import io.millrace.source.file.FileLookupResult.Changed;
import io.millrace.source.file.FileLookupResult.Found;
import io.millrace.source.file.FileLookupResult.InodeMismatch;
import io.millrace.source.file.FileLookupResult.Missing;
import io.millrace.source.file.FilePosition.Prefix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/// Assigns the existing files to known positions, applying rules from the most to the least reliable. It is stateless,
/// so a restart during a rotation produces the same result.
///
/// @param <K> the key of a known file
final class FileMatcher<K> {
    private static final int MAX_ATTEMPTS = 5;
    /// Editors rename the original like this, and write the edited version as a new file.
    private static final Pattern BACKUP_NAME = Pattern.compile(".*(~|\\.bak|\\.backup|\\.orig)");

    /// A file that has a position.
    ///
    /// @param origin the path at which it was first found
    /// @param searchesSiblings whether it is also searched for among sibling files that the globs do not select
    record KnownFile<K>(K key, Path origin, FilePosition position, boolean searchesSiblings) {}

    /// The criteria by which a file is identified as the continuation of a known file.
    enum IdentityMode {
        /// A file at another path must have the same inode and content.
        INODE,
        /// The same content is sufficient.
        CONTENT,
        /// The same content is sufficient, and the entire prefix is verified even if the file has grown.
        FULL_CONTENT
    }

    /// The result of a match.
    ///
    /// @param assignedKeys the [FileStat#key] of each file that belongs to a known one
    record Result<K>(Map<K, FileLookupResult> locations, List<FileStat> selected, Set<Object> assignedKeys) {
        /// The selected files that continue no known file. Links to one file count once.
        List<FileStat> listNewFiles() {
            var keys = new HashSet<>(assignedKeys);
            return selected.stream().filter(file -> keys.add(file.key())).toList();
        }
    }

    private interface ContentCheck {
        boolean test() throws IOException;
    }

    private interface Rule<K> {
        Optional<FileLookupResult> apply(KnownFile<K> known) throws FileMovedException;
    }

    private final List<KnownFile<K>> unresolved;
    private final List<FileStat> selected;
    private final Set<Path> selectedPaths;
    private final Map<Long, List<FileStat>> selectedByInode;
    private final IdentityMode identityMode;
    private final DirectoryIndex directories = new DirectoryIndex();
    private final Map<K, FileLookupResult> locations = new LinkedHashMap<>();
    private final Set<Object> assignedKeys = new HashSet<>();
    private final Set<Path> assignedPaths = new HashSet<>();

    private FileMatcher(List<KnownFile<K>> knownFiles, List<FileStat> selected, IdentityMode identityMode) {
        this.selected = selected;
        this.identityMode = identityMode;
        selectedPaths = selected.stream().map(FileStat::path).collect(toSet());
        selectedByInode = selected.stream().collect(groupingBy(file -> file.id().inode()));
        // If two positions match one file, the one with the larger offset takes precedence, so that no row is loaded
        // twice.
        unresolved = new ArrayList<>(knownFiles);
        unresolved.removeIf(known -> known.position().isRetired());
        unresolved.sort(
                Comparator.comparingLong(known -> -known.position().prefix().offset()));
    }

    /// Matches `knownFiles` with the paths that `lister` returns, and retries if a file is renamed concurrently.
    static <K> Result<K> matchFiles(
            List<KnownFile<K>> knownFiles, Supplier<List<Path>> lister, IdentityMode identityMode) {
        for (int attempt = 1; ; attempt++) {
            List<FileStat> selected = lister.get().stream()
                    .flatMap(path -> FileStat.read(path).stream())
                    .toList();
            try {
                return new FileMatcher<>(knownFiles, selected, identityMode).applyRules();
            } catch (FileMovedException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw new OutageException(
                            "Cannot identify the files: they were renamed during each of %d attempts."
                                    .formatted(MAX_ATTEMPTS),
                            e);
                }
            }
        }
    }

    private Result<K> applyRules() throws FileMovedException {
        applyRule(this::findAtSamePath);
        applyRule(this::findSelectedById);
        applyRule(this::findRewritten);
        matchSelectedByContent();
        applyRule(this::findSiblingById);
        applyRule(this::findSiblingByContent);
        applyRule(this::findChanged);
        applyRule(_ -> Optional.of(new Missing()));
        return new Result<>(locations, selected, assignedKeys);
    }

    private void applyRule(Rule<K> rule) throws FileMovedException {
        for (KnownFile<K> known : unresolved) {
            rule.apply(known).ifPresent(location -> assign(known, location));
        }
        unresolved.removeIf(known -> locations.containsKey(known.key()));
    }

    private void assign(KnownFile<K> known, FileLookupResult location) {
        locations.put(known.key(), location);
        location.findFile().ifPresent(file -> {
            assignedKeys.add(file.key());
            assignedPaths.add(file.path());
        });
    }

    private Optional<FileLookupResult> findAtSamePath(KnownFile<K> known) throws FileMovedException {
        FilePosition position = known.position();
        FileStat file = FileStat.read(position.path()).orElse(null);
        boolean isIdentifiable = position.id().isKnown() || position.prefix().offset() > 0;
        return file != null && isIdentifiable && !assignedPaths.contains(file.path()) && isSameFile(file, position)
                ? Optional.of(new Found(file))
                : Optional.empty();
    }

    private Optional<FileLookupResult> findSelectedById(KnownFile<K> known) throws FileMovedException {
        FileId id = known.position().id();
        for (FileStat file : selectedByInode.getOrDefault(id.inode(), List.of())) {
            if (id.isKnown() && isUnassigned(file) && isSameFile(file, known.position())) {
                return Optional.of(new Found(file));
            }
        }
        return Optional.empty();
    }

    /// `sed -i` and `rsync` replace a file with a new inode. The replacement continues it, unless it was rotated.
    private Optional<FileLookupResult> findRewritten(KnownFile<K> known) throws FileMovedException {
        Prefix prefix = known.position().prefix();
        FileStat file = findReplacement(known).orElse(null);
        return file != null
                        && prefix.hasDataRow()
                        && findMoved(known).filter(moved -> !isBackup(moved)).isEmpty()
                        && evaluateCheck(() -> ContentChecks.hasPrefix(file, prefix), false)
                ? Optional.of(new Found(file))
                : Optional.empty();
    }

    /// Reads each unassigned file once, regardless of the number of unresolved known files.
    private void matchSelectedByContent() throws FileMovedException {
        var candidates = new LinkedHashMap<Prefix, List<KnownFile<K>>>();
        unresolved.reversed().stream()
                .filter(known -> known.position().prefix().hasDataRow())
                .forEach(known -> candidates
                        .computeIfAbsent(known.position().prefix(), _ -> new ArrayList<>())
                        .add(known));
        for (FileStat file : selected) {
            var matches = new ArrayList<Prefix>();
            if (!candidates.isEmpty()
                    && isUnassigned(file)
                    && evaluateCheck(
                            () -> matches.addAll(ContentChecks.findPrefixes(file, candidates.keySet())), false)) {
                matches.stream()
                        .flatMap(prefix -> candidates.getOrDefault(prefix, List.of()).stream())
                        .filter(known -> !locations.containsKey(known.key())
                                && !known.position().path().equals(file.path()))
                        .max(Comparator.comparingLong(
                                known -> known.position().prefix().offset()))
                        .ifPresent(known -> assign(
                                known,
                                identityMode == IdentityMode.INODE
                                                && known.position().id().isKnown()
                                        ? new InodeMismatch(file)
                                        : new Found(file)));
            }
        }
        unresolved.removeIf(known -> locations.containsKey(known.key()));
    }

    private Optional<FileLookupResult> findSiblingById(KnownFile<K> known) throws FileMovedException {
        FileStat moved = findMoved(known).orElse(null);
        return moved == null || (isBackup(moved) && isReplacedByEdit(known, true))
                ? Optional.empty()
                : Optional.of(new Found(moved));
    }

    /// Finds the result of `copytruncate` or of compression. It is not selected, so it cannot be a new file.
    private Optional<FileLookupResult> findSiblingByContent(KnownFile<K> known) throws FileMovedException {
        Prefix prefix = known.position().prefix();
        if (known.searchesSiblings() && prefix.hasDataRow()) {
            for (FileStat file : directories.listRotatedFiles(known.origin())) {
                if (isUnassigned(file) && evaluateCheck(() -> ContentChecks.hasPrefix(file, prefix), false)) {
                    return isReplacedByEdit(known, isBackup(file)) ? Optional.empty() : Optional.of(new Found(file));
                }
            }
        }
        return Optional.empty();
    }

    private Optional<FileLookupResult> findChanged(KnownFile<K> known) throws FileMovedException {
        FilePosition position = known.position();
        FileStat file = findReplacement(known).orElse(null);
        if (file == null) {
            return Optional.empty();
        } else if (position.isEndOf(file) && position.prefix().offset() == 0) {
            return Optional.of(new Found(file));
        } else if (!position.prefix().hasDataRow()
                && evaluateCheck(() -> ContentChecks.hasPrefix(file, position.prefix()), false)) {
            // No row was loaded, so the file at the path can replace the original, unless that has unread rows.
            return Optional.of(findMoved(known).isEmpty() ? new Found(file) : new Changed(file));
        }
        return position.id().matches(file.id()) || isReplacedByEdit(known, true)
                ? Optional.of(new Changed(file))
                : Optional.empty();
    }

    /// The unassigned file that is now at the path of `known`.
    private Optional<FileStat> findReplacement(KnownFile<K> known) {
        FilePosition position = known.position();
        return FileStat.read(position.path())
                .filter(file -> isUnassigned(file)
                        && (selectedPaths.contains(file.path()) || position.id().equals(file.id())));
    }

    /// @param isOriginalRemoved whether the original was deleted or is a backup, as after an edit and unlike a rotation
    private boolean isReplacedByEdit(KnownFile<K> known, boolean isOriginalRemoved) throws FileMovedException {
        FileStat file = findReplacement(known).orElse(null);
        FilePosition position = known.position();
        // A growing log reaches every line count at some time, so line counts are compared for complete files only.
        boolean comparesLineCounts = isOriginalRemoved && identityMode == IdentityMode.FULL_CONTENT;
        return file != null
                && evaluateCheck(
                        () -> ContentChecks.isEditedVersion(file, position.prefix())
                                || (comparesLineCounts && ContentChecks.mayBeConvertedVersion(file, position)),
                        true);
    }

    private Optional<FileStat> findMoved(KnownFile<K> known) throws FileMovedException {
        FilePosition position = known.position();
        FileStat file = known.searchesSiblings()
                ? directories.findById(position.path(), position.id()).orElse(null)
                : null;
        return file != null && isUnassigned(file) && isSameFile(file, position) ? Optional.of(file) : Optional.empty();
    }

    /// Whether `file` has the inode and the prefix of `position`. If it is unreadable, its reader reports that.
    private boolean isSameFile(FileStat file, FilePosition position) throws FileMovedException {
        Prefix prefix = position.prefix();
        boolean isGrowing = identityMode != IdentityMode.FULL_CONTENT
                && file.path().equals(position.path())
                && (file.size() > position.storedBytes() || !position.isFinished());
        ContentCheck hasPrefix = isGrowing && prefix.isSampled()
                ? () -> ContentChecks.hasSamples(file, prefix)
                : () -> ContentChecks.hasPrefix(file, prefix);
        return position.id().matches(file.id()) && (position.isEndOf(file) || evaluateCheck(hasPrefix, true));
    }

    private boolean isUnassigned(FileStat file) {
        return !assignedKeys.contains(file.key());
    }

    private static boolean isBackup(FileStat file) {
        return BACKUP_NAME.matcher(file.getName()).matches();
    }

    private static boolean evaluateCheck(ContentCheck check, boolean resultIfUnreadable) throws FileMovedException {
        try {
            return check.test();
        } catch (FileMovedException e) {
            throw e;
        } catch (IOException _) {
            return resultIfUnreadable;
        }
    }
}
