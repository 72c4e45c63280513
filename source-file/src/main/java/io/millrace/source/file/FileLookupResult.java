package io.millrace.source.file;

import java.util.Optional;

/// The result of looking up the file that a stored position refers to.
sealed interface FileLookupResult {
    /// Reading continues in `file`.
    record Found(FileStat file) implements FileLookupResult {}

    /// `file` is the original or an edited version, and no longer starts with the prefix that was read.
    record Changed(FileStat file) implements FileLookupResult {}

    /// The original is no longer at its path. `file` starts with the prefix that was read, but has another inode.
    record InodeMismatch(FileStat file) implements FileLookupResult {}

    /// No file matches the position.
    record Missing() implements FileLookupResult {}

    /// The file that is assigned to the position, and therefore is not a new file.
    default Optional<FileStat> findFile() {
        return switch (this) {
            case Found(FileStat file) -> Optional.of(file);
            case Changed(FileStat file) -> Optional.of(file);
            case InodeMismatch(FileStat file) -> Optional.of(file);
            case Missing _ -> Optional.empty();
        };
    }
}
