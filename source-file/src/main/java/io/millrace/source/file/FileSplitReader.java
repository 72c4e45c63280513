package io.millrace.source.file;

import static java.util.Objects.requireNonNull;

import io.millrace.api.FileAccess;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.source.file.FileContent.FileMovedException;
import io.millrace.source.file.FileLookupResult.Changed;
import io.millrace.source.file.FileLookupResult.Found;
import io.millrace.source.file.FileLookupResult.InodeMismatch;
import io.millrace.source.file.FileLookupResult.Missing;
import io.millrace.source.file.FileRecordReader.PrefixChangedException;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/// Reads the files of the assigned splits sequentially by name, and then polls them for changes.
final class FileSplitReader implements SplitReader {
    private final FileTracker tracker;
    private final IncompleteLineTracker incompleteLines;
    private final FileRecoveryErrors errors;
    private final FileAccess fileAccess;
    private final Map<Split, FilePosition> positions = new LinkedHashMap<>();
    private final Deque<Split> pendingSplits = new ArrayDeque<>();
    private @Nullable FileRecordReader recordReader;
    /// The last file whose prefix was found to have changed.
    private @Nullable FileStat changedFile;

    FileSplitReader(
            Map<Split, Position> startPositions,
            FileTracker tracker,
            IncompleteLineTracker incompleteLines,
            FileRecoveryErrors errors,
            FileAccess fileAccess) {
        this.tracker = tracker;
        this.incompleteLines = incompleteLines;
        this.errors = errors;
        this.fileAccess = fileAccess;
        startPositions.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(SplitName.ORDER))
                .forEach(entry -> positions.put(entry.getKey(), FilePosition.decode(entry.getKey(), entry.getValue())));
        positions.forEach(tracker::setPosition);
    }

    @Override
    public boolean poll(Feed feed, Duration timeout) {
        if (!findPendingSplits()) {
            LockSupport.parkNanos(timeout.toNanos());
        } else if (!readSplit(pendingSplits.getFirst(), feed)) {
            close();
            pendingSplits.removeFirst();
        }
        return !findPendingSplits() && !incompleteLines.isCatchUpPending();
    }

    @Override
    public void close() {
        if (recordReader != null) {
            recordReader.close();
            recordReader = null;
        }
    }

    /// Reads the next block of `split`, and returns whether its file has more data.
    private boolean readSplit(Split split, Feed feed) {
        try {
            if (recordReader == null) {
                openReader(split, feed);
            }
            return recordReader != null && readBlock(split, recordReader, feed);
        } catch (FileMovedException _) {
            return false;
        } catch (PrefixChangedException _) {
            checkRotated(split, requireNonNull(recordReader).getFile());
            return false;
        } catch (IOException e) {
            if (e instanceof EOFException && recordReader != null && recordReader.isBeingWritten()) {
                incompleteLines.startWaiting(split, recordReader.getFile());
                return false;
            }
            throw errors.createUnreadableError(getPosition(split).path(), e);
        }
    }

    private void openReader(Split split, Feed feed) throws IOException {
        FilePosition position = getPosition(split);
        FileStat file = switch (tracker.locateFile(split, position)) {
            case Found(FileStat found) -> found;
            case Changed(FileStat changed) -> throw errors.createChangedError(changed.path(), position);
            case InodeMismatch(FileStat copy) -> throw errors.createInodeMismatchError(copy.path(), position);
            case Missing _ when position.isFinished() -> null;
            case Missing _ -> throw errors.createMissingError(position.path());
        };
        if (file == null) {
            return;
        }
        fileAccess.checkPath(file.path());
        if (!refersToFile(position, file)) {
            advanceSplit(split, position.withFile(file), feed);
        }
        if (!position.isEndOf(file) && !incompleteLines.isWaiting(split, file)) {
            recordReader = new FileRecordReader(split, file, feed.cutter(), incompleteLines.isIdle(split, file));
            incompleteLines.stopWaiting(split);
            recordReader.seek(position.prefix());
        }
    }

    private boolean readBlock(Split split, FileRecordReader reader, Feed feed) throws IOException {
        FilePosition next = reader.emitRecords(feed);
        advanceSplit(split, next, feed);
        boolean hasMore = reader.readNextBlock();
        if (!hasMore && !next.isFinished()) {
            incompleteLines.startWaiting(split, reader.getFile());
        }
        return hasMore;
    }

    /// Handles a prefix mismatch in `file`. It is an error, unless a rotation has moved the prefix to another file.
    private void checkRotated(Split split, FileStat file) {
        boolean isRepeated = changedFile != null && changedFile.isSameFile(file);
        changedFile = file;
        if (tracker.relocateFile(split) instanceof Found(FileStat found)
                && (isRepeated ? found.isSameFile(file) : found.hasSameVersion(file))) {
            throw errors.createChangedError(file.path(), getPosition(split));
        }
    }

    private void advanceSplit(Split split, FilePosition next, Feed feed) {
        positions.put(split, next);
        tracker.setPosition(split, next);
        feed.advance(split, next.encode());
    }

    private FilePosition getPosition(Split split) {
        return requireNonNull(positions.get(split));
    }

    private boolean findPendingSplits() {
        if (pendingSplits.isEmpty()) {
            for (Split split : positions.keySet()) {
                FileLookupResult location = tracker.locateFile(split, getPosition(split));
                if (location instanceof Missing) {
                    incompleteLines.stopWaiting(split);
                }
                if (needsReading(split, location)) {
                    pendingSplits.add(split);
                    if (!(location instanceof Found)) {
                        // The job pauses at this split, and locating each further one would search all files again.
                        break;
                    }
                }
            }
        }
        return !pendingSplits.isEmpty();
    }

    private boolean needsReading(Split split, FileLookupResult location) {
        FilePosition position = getPosition(split);
        return switch (location) {
            case Found(FileStat file) ->
                !refersToFile(position, file) || !(position.isEndOf(file) || incompleteLines.isWaiting(split, file));
            case Missing _ -> !position.isFinished();
            case Changed _, InodeMismatch _ -> true;
        };
    }

    private static boolean refersToFile(FilePosition position, FileStat file) {
        return position.path().equals(file.path()) && position.id().equals(file.id());
    }
}
