package io.millrace.api.ledger;

import java.util.Collection;
import java.util.List;

/// The outcomes of the rows that were read, and the work that loading them took.
///
/// @param filtered the rows that `WHERE` excluded, and skipped tombstones
/// @param ignored the rows that the target discarded, as duplicates or by a trigger
/// @param rejected the invalid rows that were stored as rejects
/// @param nulled the values of written rows that failed their conversion and became NULL
/// @param bytes the total size of the messages
/// @param batches the number of commits
/// @param millis the total duration of the batches
public record LoadCounters(
        long loaded, long filtered, long ignored, long rejected, long nulled, long bytes, long batches, long millis) {
    /// All counters are zero.
    public static final LoadCounters ZERO = new LoadCounters(0, 0, 0, 0, 0, 0, 0, 0);

    /// Returns counters that have only the outcomes of rows.
    public static LoadCounters ofRows(long loaded, long filtered, long ignored, long rejected) {
        return new LoadCounters(loaded, filtered, ignored, rejected, 0, 0, 0, 0);
    }

    /// Returns the counters whose [#toList] is `values`.
    public static LoadCounters fromList(List<Long> values) {
        return new LoadCounters(
                values.get(0),
                values.get(1),
                values.get(2),
                values.get(3),
                values.get(4),
                values.get(5),
                values.get(6),
                values.get(7));
    }

    /// Returns the sum over the splits in `progress`.
    public static LoadCounters total(Collection<SplitProgress> progress) {
        return progress.stream().map(SplitProgress::counters).reduce(ZERO, LoadCounters::plus);
    }

    /// Returns the number of rows read. Each row has exactly one of the four outcomes.
    public long read() {
        return loaded + filtered + ignored + rejected;
    }

    /// Returns the components in the order of their declaration, for a ledger to store.
    public List<Long> toList() {
        return List.of(loaded, filtered, ignored, rejected, nulled, bytes, batches, millis);
    }

    /// Returns a copy with another `rejected` count.
    public LoadCounters withRejected(long rejectedCount) {
        return new LoadCounters(loaded, filtered, ignored, rejectedCount, nulled, bytes, batches, millis);
    }

    /// Returns a copy in which `rowCount` of the loaded rows are rejected instead.
    public LoadCounters rejectLoadedRows(long rowCount) {
        return new LoadCounters(
                loaded - rowCount, filtered, ignored, rejected + rowCount, nulled, bytes, batches, millis);
    }

    /// Returns the difference between these counters and `other`.
    public LoadCounters minus(LoadCounters other) {
        return plus(new LoadCounters(
                -other.loaded,
                -other.filtered,
                -other.ignored,
                -other.rejected,
                -other.nulled,
                -other.bytes,
                -other.batches,
                -other.millis));
    }

    /// Returns the sum of these counters and `other`.
    public LoadCounters plus(LoadCounters other) {
        return new LoadCounters(
                loaded + other.loaded,
                filtered + other.filtered,
                ignored + other.ignored,
                rejected + other.rejected,
                nulled + other.nulled,
                bytes + other.bytes,
                batches + other.batches,
                millis + other.millis);
    }
}
