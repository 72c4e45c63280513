package io.millrace.core.internal.order;

import io.millrace.api.source.Message;
import io.millrace.api.source.Split;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder;
import io.millrace.core.internal.envelope.EventOrder.Phase;
import io.millrace.core.internal.envelope.TransactionMetadata;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Reads the remaining rows of a snapshot ahead of the merge, and the first event after them in each split.
final class SnapshotScan {
    private static final class TableSummary {
        long rowCount;
        long timeMillis;
        boolean hasLastRow;
    }

    private final EventStamp snapshot;
    private final SplitScanner scanner;
    private final Set<Split> sharedSplits;
    private final Map<String, TableSummary> summariesByTable = new HashMap<>();
    private final List<EventStamp> laterEvents = new ArrayList<>();
    private boolean hasFirstRow;
    private boolean hasLastRow;
    private boolean isInSourceTransaction;

    SnapshotScan(MergeContext context, EnvelopeReader envelope, Collection<SplitQueue> queues, EventStamp snapshot) {
        this.snapshot = snapshot;
        scanner = new SplitScanner(context, envelope, SplitScanner.getTakenPositions(queues));
        sharedSplits = queues.stream()
                .filter(SplitQueue::isShared)
                .map(SplitQueue::getSplit)
                .collect(Collectors.toSet());
    }

    /// Continues the scan, and returns whether it has read all that the connector has written so far.
    boolean tryFinish() {
        return scanner.scanSplits(this::visitEvent);
    }

    /// Returns the source tables that have rows.
    Set<String> getTables() {
        return summariesByTable.keySet();
    }

    /// Returns whether the connector has finished the snapshot, or at least all tables that have rows. The job may
    /// not read the topic of the last row.
    boolean isComplete() {
        List<EventStamp> nextSnapshots = listNextSnapshots();
        return hasLastRow
                || laterEvents.stream()
                        .filter(event -> !event.order().isSnapshot())
                        .anyMatch(change -> nextSnapshots.stream().allMatch(change::precedesSnapshot))
                || summariesByTable.values().stream().allMatch(this::isTableComplete);
    }

    /// Returns whether the connector has restarted during the snapshot, and has begun another one.
    boolean isSuperseded() {
        return !isComplete() && !listNextSnapshots().isEmpty();
    }

    /// Returns whether other events reveal that this is an ad hoc blocking snapshot, although its rows do not. That
    /// happens in the middle of PostgreSQL's first transaction, and to the further threads of a binlog connector.
    boolean isBlocking() {
        long endMillis = summariesByTable.values().stream()
                .mapToLong(table -> table.timeMillis)
                .max()
                .orElse(0);
        return isInSourceTransaction
                || laterEvents.stream()
                        .anyMatch(event -> event.order().isSnapshot()
                                && event.hasRunIdOf(snapshot)
                                && event.position().timeMillis() <= endMillis);
    }

    /// Returns whether this may be a blocking snapshot of a binlog connector, although nothing reveals that. Only the
    /// first snapshot thread marks its rows with the server id, and only the run id groups all threads' rows.
    boolean mayBeBlocking() {
        return snapshot.position().transactionId() == 0 && (snapshot.run().id() == 0 || !hasFirstRow);
    }

    /// The only row of the first table is marked as the first one.
    private boolean isTableComplete(TableSummary table) {
        return table.hasLastRow
                || (table.rowCount == 1
                        && summariesByTable.size() > 1
                        && summariesByTable.values().stream().allMatch(other -> table.timeMillis <= other.timeMillis));
    }

    private List<EventStamp> listNextSnapshots() {
        return laterEvents.stream()
                .filter(event -> event.order().isInitialSnapshot() && !event.hasRunIdOf(snapshot))
                .toList();
    }

    private boolean visitEvent(Split split, Message message, ChangeEvent event) {
        EventOrder order = event.order();
        long transactionId = snapshot.position().transactionId();
        if (order.transaction() instanceof TransactionMetadata.End end) {
            isInSourceTransaction |= end.id().equals(Long.toString(transactionId));
            return end.sequence().timeMillis() <= snapshot.position().timeMillis();
        } else if (order.position() == null || event.kind() == ChangeEvent.Kind.NO_ROWS) {
            return true;
        } else if (!order.connector().equals(snapshot.order().connector())) {
            return sharedSplits.contains(split);
        }
        EventStamp stamp = EventStamp.of(message, event);
        if (stamp.snapshotId() == snapshot.snapshotId()) {
            addRow(event, stamp);
            return true;
        } else if (!order.isSnapshot()) {
            isInSourceTransaction |= transactionId != 0 && stamp.position().transactionId() == transactionId;
            if (stamp.precedesSnapshot(snapshot)) {
                return true;
            }
        }
        laterEvents.add(stamp);
        return false;
    }

    private void addRow(ChangeEvent event, EventStamp row) {
        TableSummary table = summariesByTable.computeIfAbsent(
                event.table() == null ? row.order().connector() : event.table().qualifiedName(),
                _ -> new TableSummary());
        table.rowCount++;
        table.timeMillis = Math.max(table.timeMillis, row.position().timeMillis());
        Phase phase = row.order().phase();
        table.hasLastRow |= phase == Phase.LAST_TABLE_ROW || phase == Phase.LAST_SNAPSHOT_ROW;
        hasFirstRow |= phase == Phase.FIRST_SNAPSHOT_ROW;
        hasLastRow |= phase == Phase.LAST_SNAPSHOT_ROW;
    }
}
