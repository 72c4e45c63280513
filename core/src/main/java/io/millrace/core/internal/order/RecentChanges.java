package io.millrace.core.internal.order;

import io.millrace.core.internal.envelope.SourcePosition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The latest changes of one table in one split, whose repetitions their positions alone do not reveal. It is
/// immutable, but successive instances share one append-only list, so that adding a change copies nothing.
final class RecentChanges {
    static final RecentChanges EMPTY = new RecentChanges(List.of(), null, null);

    /// Limits the size of the stored state.
    private static final int MAX_ENTRY_COUNT = 4096;

    /// A change that has been taken.
    ///
    /// @param fingerprint a hash that is equal for a change and its repetition
    /// @param runId a hash of the id of the connector's run that sent the change, or 0 if it is unknown
    /// @param sendMillis the timestamp of the message, or 0 if it is unknown
    record Entry(SourcePosition position, Supplier<Long> fingerprint, long runId, long sendMillis, boolean isRepeated) {
        ConnectorRun getRun() {
            return new ConnectorRun(runId, sendMillis);
        }
    }

    private final List<Entry> sharedEntries;
    private final int startIndex;
    private final int endIndex;
    private final @Nullable SourcePosition completePosition;
    private final @Nullable Entry overflow;

    RecentChanges(List<Entry> entries, @Nullable SourcePosition completePosition, @Nullable Entry overflow) {
        this(new ArrayList<>(entries), 0, completePosition, overflow);
    }

    private RecentChanges(
            List<Entry> sharedEntries,
            int startIndex,
            @Nullable SourcePosition completePosition,
            @Nullable Entry overflow) {
        this.sharedEntries = sharedEntries;
        this.startIndex = startIndex;
        this.completePosition = completePosition;
        this.overflow = overflow;
        endIndex = sharedEntries.size();
    }

    /// Returns a view that is valid until the next call of [#plusEntry].
    List<Entry> listEntries() {
        return sharedEntries.subList(startIndex, endIndex);
    }

    @Nullable
    Entry findLastEntry() {
        return startIndex == endIndex ? null : sharedEntries.get(endIndex - 1);
    }

    /// Returns a position before which all changes have been taken, and so need no entries.
    @Nullable
    SourcePosition findCompletePosition() {
        return completePosition;
    }

    /// Returns the latest of the entries that were evicted only because of `MAX_ENTRY_COUNT`.
    @Nullable
    Entry findOverflow() {
        return overflow;
    }

    /// Returns a copy with `entry`, and without the entries before `newCompletePosition`.
    RecentChanges plusEntry(Entry entry, @Nullable SourcePosition newCompletePosition) {
        int newStartIndex = startIndex;
        Entry newOverflow = overflow;
        for (; newStartIndex < endIndex; newStartIndex++) {
            Entry oldest = sharedEntries.get(newStartIndex);
            if (isBefore(oldest, newCompletePosition)) {
                continue;
            }
            if (endIndex - newStartIndex < MAX_ENTRY_COUNT) {
                break;
            }
            if (newOverflow == null || !isBefore(oldest, newOverflow.position())) {
                newOverflow = oldest;
            }
        }
        List<Entry> entries = sharedEntries;
        if (2 * newStartIndex >= endIndex || endIndex < entries.size()) {
            entries = new ArrayList<>(entries.subList(newStartIndex, endIndex));
            newStartIndex = 0;
        }
        entries.add(entry);
        return new RecentChanges(
                entries,
                newStartIndex,
                newCompletePosition,
                newOverflow == null || isBefore(newOverflow, newCompletePosition) ? null : newOverflow);
    }

    private static boolean isBefore(Entry entry, @Nullable SourcePosition position) {
        return position != null && entry.position().isBefore(position);
    }
}
