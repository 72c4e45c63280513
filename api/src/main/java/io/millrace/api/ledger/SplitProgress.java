package io.millrace.api.ledger;

import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/// The committed progress of one split of a job.
///
/// @param nextPosition the position at which reading resumes
/// @param errorWindow the split's contribution to the counts of the error limits
/// @param skipNextError whether the invalid rows of the next message are rejected regardless of the error limits
/// @param pendingCommit the opaque description of batches that are being sent to a non-transactional target, or an
///     empty string
/// @param unmappedFields the number of occurrences of each field that has no column, sorted by field name
/// @param tableCounters in a job without `ON`, the outcomes of the rows of each table, sorted by table name
/// @param orderState in a job that preserves the source's order, the opaque state of the merge, or an empty string
public record SplitProgress(
        Split split,
        Position nextPosition,
        LoadCounters counters,
        ErrorWindow errorWindow,
        boolean skipNextError,
        String pendingCommit,
        Map<String, Long> unmappedFields,
        Map<String, LoadCounters> tableCounters,
        String orderState) {
    public SplitProgress {
        unmappedFields = Collections.unmodifiableSortedMap(new TreeMap<>(unmappedFields));
        tableCounters = Collections.unmodifiableSortedMap(new TreeMap<>(tableCounters));
    }

    /// Returns a copy that resumes at `position`.
    public SplitProgress withNextPosition(Position position) {
        return copyWith(builder -> builder.nextPosition = position);
    }

    /// Returns a copy with `newCounters`.
    public SplitProgress withCounters(LoadCounters newCounters) {
        return copyWith(builder -> builder.counters = newCounters);
    }

    /// Returns a copy with `newWindow`.
    public SplitProgress withErrorWindow(ErrorWindow newWindow) {
        return copyWith(builder -> builder.errorWindow = newWindow);
    }

    /// Returns a copy with another `skipNextError` flag.
    public SplitProgress withSkipNextError(boolean newSkip) {
        return copyWith(builder -> builder.skipNextError = newSkip);
    }

    /// Returns a copy whose pending commit is `text`.
    public SplitProgress withPendingCommit(String text) {
        return copyWith(builder -> builder.pendingCommit = text);
    }

    /// Returns a copy whose cumulative counts of unmapped fields are `counts`.
    public SplitProgress withUnmappedFields(Map<String, Long> counts) {
        return copyWith(builder -> builder.unmappedFields = counts);
    }

    /// Returns a copy whose cumulative counters by table are `newCounters`.
    public SplitProgress withTableCounters(Map<String, LoadCounters> newCounters) {
        return copyWith(builder -> builder.tableCounters = newCounters);
    }

    /// Returns a copy with another `orderState`.
    public SplitProgress withOrderState(String newState) {
        return copyWith(builder -> builder.orderState = newState);
    }

    /// Returns the progress of a split that has not been read yet.
    public static SplitProgress createInitial(Split split, Position nextPosition, Instant now) {
        return new SplitProgress(
                split,
                nextPosition,
                LoadCounters.ZERO,
                ErrorWindow.createEmpty(now),
                false,
                "",
                Map.of(),
                Map.of(),
                "");
    }

    /// Returns the next position of each split, in the order of `progress`.
    public static Map<Split, Position> toPositions(Collection<SplitProgress> progress) {
        var positions = new LinkedHashMap<Split, Position>();
        progress.forEach(split -> positions.put(split.split(), split.nextPosition()));
        return positions;
    }

    /// Returns the counts of unmapped fields over the splits in `progress`, sorted by name.
    public static Map<String, Long> sumUnmappedFields(Collection<SplitProgress> progress) {
        var counts = new TreeMap<String, Long>();
        progress.forEach(
                split -> split.unmappedFields().forEach((name, count) -> counts.merge(name, count, Long::sum)));
        return counts;
    }

    /// Returns the counters of each table over the splits in `progress`, sorted by table name.
    public static Map<String, LoadCounters> sumTableCounters(Collection<SplitProgress> progress) {
        var totals = new TreeMap<String, LoadCounters>();
        progress.forEach(split ->
                split.tableCounters().forEach((table, added) -> totals.merge(table, added, LoadCounters::plus)));
        return totals;
    }

    /// Returns the start of the job's current error window, which is the latest of its splits, or else `defaultStart`.
    public static Instant findWindowStart(Collection<SplitProgress> progress, Instant defaultStart) {
        return progress.stream()
                .map(split -> split.errorWindow().since())
                .max(Comparator.naturalOrder())
                .orElse(defaultStart);
    }

    /// The number of rows and of invalid rows that were read after `since`, which is truncated to milliseconds.
    public record ErrorWindow(Instant since, long rowCount, long errorCount) {
        public ErrorWindow {
            since = Instant.ofEpochMilli(since.toEpochMilli());
        }

        /// Returns an empty window that starts at `now`.
        public static ErrorWindow createEmpty(Instant now) {
            return new ErrorWindow(now, 0, 0);
        }
    }

    private SplitProgress copyWith(Consumer<Builder> change) {
        var builder = new Builder();
        change.accept(builder);
        return builder.build();
    }

    /// A mutable copy of the components.
    private final class Builder {
        Position nextPosition = SplitProgress.this.nextPosition;
        LoadCounters counters = SplitProgress.this.counters;
        ErrorWindow errorWindow = SplitProgress.this.errorWindow;
        boolean skipNextError = SplitProgress.this.skipNextError;
        String pendingCommit = SplitProgress.this.pendingCommit;
        Map<String, Long> unmappedFields = SplitProgress.this.unmappedFields;
        Map<String, LoadCounters> tableCounters = SplitProgress.this.tableCounters;
        String orderState = SplitProgress.this.orderState;

        SplitProgress build() {
            return new SplitProgress(
                    split,
                    nextPosition,
                    counters,
                    errorWindow,
                    skipNextError,
                    pendingCommit,
                    unmappedFields,
                    tableCounters,
                    orderState);
        }
    }
}
