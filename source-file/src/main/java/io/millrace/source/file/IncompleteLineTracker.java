package io.millrace.source.file;

import io.millrace.api.Wording;
import io.millrace.api.source.Split;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/// Applies `line_idle_timeout` to the files of one reader that end within a line.
final class IncompleteLineTracker {
    /// A version of a file whose last line is incomplete.
    ///
    /// @param deadlineNanos when that version counts as idle, regardless of the file system's clock
    /// @param isFirst whether it is the first such version, which a bounded run waits for. It does not wait for
    ///     later ones, because a growing file may never end in a delimiter.
    private record PendingFile(FileStat file, long deadlineNanos, boolean isFirst) {}

    private final Duration timeout;
    private final Consumer<String> warningListener;
    private final Map<Split, PendingFile> pendingFiles = new HashMap<>();
    private final Set<Split> reportedSplits = new HashSet<>();

    IncompleteLineTracker(Duration timeout, Consumer<String> warningListener) {
        this.timeout = timeout;
        this.warningListener = warningListener;
    }

    /// Whether `file` has been unchanged for the timeout.
    boolean isIdle(Split split, FileStat file) {
        PendingFile pending = pendingFiles.get(split);
        return timeout.isZero()
                || file.getAge().compareTo(timeout) >= 0
                || (pending != null
                        && pending.file().hasSameVersion(file)
                        && System.nanoTime() - pending.deadlineNanos() >= 0);
    }

    /// Whether reading `file` again would only find the same incomplete line.
    boolean isWaiting(Split split, FileStat file) {
        PendingFile pending = pendingFiles.get(split);
        return pending != null && pending.file().hasSameVersion(file) && !isIdle(split, file);
    }

    /// Whether the reader must not report that it has caught up.
    boolean isCatchUpPending() {
        return pendingFiles.values().stream().anyMatch(PendingFile::isFirst);
    }

    void startWaiting(Split split, FileStat file) {
        boolean isFirst = reportedSplits.add(split);
        pendingFiles.put(split, new PendingFile(file, System.nanoTime() + timeout.toNanos(), isFirst));
        if (isFirst && !timeout.isZero()) {
            warningListener.accept(
                    "The last line of %s is incomplete. It is loaded when it is terminated, or when the file has been unchanged for line_idle_timeout (%d s)."
                            .formatted(
                                    Wording.escapeControlCharacters(file.path().toString()), timeout.toSeconds()));
        }
    }

    void stopWaiting(Split split) {
        pendingFiles.remove(split);
    }
}
