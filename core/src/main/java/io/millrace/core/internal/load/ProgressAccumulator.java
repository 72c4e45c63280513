package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Accumulates the position and the row counts of each split during one batch. A job may have thousands of splits, so
/// it has state only for those that the batch uses.
final class ProgressAccumulator {
    private static final class SplitCounts {
        long sentCount;
        long filteredCount;
        long ignoredCount;
        long rejectedCount;
        long nulledCount;
        long sizeBytes;
        final Map<String, long[]> unmappedFields = new HashMap<>();
        final Map<String, LoadCounters> tableCounters = new HashMap<>();

        SplitCounts(SplitProgress committed) {
            committed.unmappedFields().forEach((name, count) -> unmappedFields.put(name, new long[] {count}));
        }
    }

    private static final class SplitState {
        final int index;
        Position position;

        @Nullable
        Supplier<String> orderState;

        SplitCounts counts;

        SplitState(int index, SplitProgress committed) {
            this.index = index;
            position = committed.nextPosition();
            counts = new SplitCounts(committed);
        }
    }

    private final List<SplitProgress> committed;
    private final LongSupplier nanoClock;
    private final long startNanos;
    private final Map<Split, Integer> indexesBySplit;
    private final @Nullable SplitState[] states;

    // Consecutive calls usually concern the same split, so this cache avoids most lookups.
    private @Nullable Split lastSplit;
    private int lastIndex;

    ProgressAccumulator(List<SplitProgress> committed, LongSupplier nanoClock) {
        this.committed = committed;
        this.nanoClock = nanoClock;
        startNanos = nanoClock.getAsLong();
        states = new SplitState[committed.size()];
        indexesBySplit = HashMap.newHashMap(committed.size());
        for (int index = 0; index < committed.size(); index++) {
            indexesBySplit.put(committed.get(index).split(), index);
            // The first split counts the batch, and stores the start of the error window.
            if (index == 0 || !committed.get(index).pendingCommit().isEmpty()) {
                states[index] = new SplitState(index, committed.get(index));
            }
        }
    }

    /// Discards the counts of this batch, and keeps the positions.
    void resetCounts() {
        listStates().forEach(state -> state.counts = new SplitCounts(committed.get(state.index)));
    }

    /// Adds the counts of one message, in which `loaded` is the rows that were sent and not rejected by the target.
    void addCounts(Split split, LoadCounters added) {
        SplitCounts counts = getState(split).counts;
        counts.sentCount += added.loaded();
        counts.filteredCount += added.filtered();
        counts.ignoredCount += added.ignored();
        counts.rejectedCount += added.rejected();
        counts.nulledCount += added.nulled();
        counts.sizeBytes += added.bytes();
    }

    void addTableCounts(Split split, List<TableCounts> added) {
        for (int index = 0; index < added.size(); index++) {
            TableCounts counts = added.get(index);
            getState(split).counts.tableCounters.merge(counts.table(), counts.counters(), LoadCounters::plus);
        }
    }

    /// Counts sent rows as ignored. The target reports only totals, which are attributed to the splits in order.
    void addIgnoredRows(long totalCount, Map<TableName, Long> countsByTable) {
        long remainingCount = totalCount;
        var remainingByTable = new HashMap<String, Long>();
        countsByTable.forEach((table, count) -> remainingByTable.put(table.name(), count));
        for (SplitState state : listStates()) {
            SplitCounts counts = state.counts;
            long splitCount = Math.min(remainingCount, counts.sentCount);
            remainingCount -= splitCount;
            counts.sentCount -= splitCount;
            counts.ignoredCount += splitCount;
            counts.tableCounters.replaceAll((table, counters) -> {
                long tableCount = Math.min(remainingByTable.getOrDefault(table, 0L), counters.loaded());
                remainingByTable.merge(table, -tableCount, Long::sum);
                return counters.plus(LoadCounters.ofRows(-tableCount, 0, tableCount, 0));
            });
        }
    }

    void addUnmappedFields(Split split, List<String> names) {
        for (int index = 0; index < names.size(); index++) {
            Map<String, long[]> counts = getState(split).counts.unmappedFields;
            long[] count = counts.get(names.get(index));
            if (count == null) {
                count = counts.computeIfAbsent(
                        UnmappedFieldLog.getCounterName(names.get(index), counts.keySet()), _ -> new long[1]);
            }
            count[0]++;
        }
    }

    /// Sets the position at which reading resumes, and returns whether it changed.
    boolean setPosition(Split split, Position next) {
        SplitState state = getState(split);
        Position previous = state.position;
        state.position = next;
        return !next.equals(previous);
    }

    /// Sets the encoder of the order state of `split`, or restores the committed state if `encoder` is `null`.
    void setOrderState(Split split, @Nullable Supplier<String> encoder) {
        getState(split).orderState = encoder;
    }

    @Nullable
    Supplier<String> findOrderState(Split split) {
        SplitState state = states[getIndex(split)];
        return state == null ? null : state.orderState;
    }

    /// Counts the rows of this batch in `budget` as valid.
    void addValidRows(ErrorBudget budget) {
        for (SplitState state : listStates()) {
            SplitCounts counts = state.counts;
            budget.addCounts(
                    committed.get(state.index).split(),
                    counts.sentCount + counts.filteredCount + counts.ignoredCount + counts.rejectedCount,
                    0);
        }
    }

    /// Returns the progress to commit, in which the other splits have their committed entries.
    List<SplitProgress> buildProgress(ErrorBudget budget) {
        var progress = new ArrayList<>(committed);
        long elapsedMillis =
                Duration.ofNanos(nanoClock.getAsLong() - startNanos).toMillis();
        for (SplitState state : listStates()) {
            int index = state.index;
            SplitCounts counts = state.counts;
            SplitProgress previous = committed.get(index);
            var tableCounters = new HashMap<>(previous.tableCounters());
            counts.tableCounters.forEach((table, counters) -> tableCounters.merge(table, counters, LoadCounters::plus));
            // The batch and its duration are counted only for the first split.
            int batchCount = index == 0 ? 1 : 0;
            var added = new LoadCounters(
                    counts.sentCount,
                    counts.filteredCount,
                    counts.ignoredCount,
                    counts.rejectedCount,
                    counts.nulledCount,
                    counts.sizeBytes,
                    batchCount,
                    batchCount * elapsedMillis);
            progress.set(
                    index,
                    previous.withNextPosition(state.position)
                            .withCounters(previous.counters().plus(added))
                            .withErrorWindow(budget.getSplitWindow(previous.split()))
                            .withSkipNextError(previous.skipNextError() && added.read() == 0)
                            .withUnmappedFields(Maps.transformValues(counts.unmappedFields, count -> count[0]))
                            .withTableCounters(tableCounters)
                            .withOrderState(state.orderState == null ? previous.orderState() : state.orderState.get())
                            .withPendingCommit(""));
        }
        return progress;
    }

    private SplitState getState(Split split) {
        int index = getIndex(split);
        SplitState state = states[index];
        if (state == null) {
            state = new SplitState(index, committed.get(index));
            states[index] = state;
        }
        return state;
    }

    @SuppressWarnings("ReferenceEquality") // A cache miss only costs a lookup.
    private int getIndex(Split split) {
        if (split != lastSplit) {
            lastIndex = requireNonNull(indexesBySplit.get(split), "The reader emitted an unassigned split");
            lastSplit = split;
        }
        return lastIndex;
    }

    private List<SplitState> listStates() {
        var usedStates = new ArrayList<SplitState>();
        for (SplitState state : states) {
            if (state != null) {
                usedStates.add(state);
            }
        }
        return usedStates;
    }
}
