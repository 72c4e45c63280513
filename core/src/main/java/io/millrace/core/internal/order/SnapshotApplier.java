package io.millrace.core.internal.order;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.load.ChangeFeed;
import io.millrace.core.internal.load.ReplacementPlanner;
import io.millrace.core.job.Job;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/// Compares the snapshots of one connector with what the job has loaded before them, and records them in the states of
/// the splits.
final class SnapshotApplier {
    private final MergeContext context;
    private final String connector;
    private final SplitQueues queues;
    private final ChangeFeed feed;
    private final GroupEmitter emitter;
    private final ChangeApplier changes;

    SnapshotApplier(
            MergeContext context,
            String connector,
            SplitQueues queues,
            ChangeFeed feed,
            GroupEmitter emitter,
            ChangeApplier changes) {
        this.context = context;
        this.connector = connector;
        this.queues = queues;
        this.feed = feed;
        this.emitter = emitter;
        this.changes = changes;
    }

    /// Returns the target of each source table that was last loaded before `snapshot`, if that starts a run of the
    /// connector and none of its rows has been loaded.
    Map<String, String> findOutdatedTables(EventStamp snapshot) {
        List<SnapshotMark> snapshotMarks = listSnapshotMarks();
        if (!snapshot.order().isInitialSnapshot()
                || snapshotMarks.stream().anyMatch(mark -> mark.snapshotId() == snapshot.snapshotId())
                || queues.listQueues().stream()
                        .anyMatch(queue ->
                                queue.getState().hasEventOfRun(snapshot.run().id()))) {
            return new HashMap<>();
        }
        SourcePosition position = snapshot.position();
        var targetsBySource = new HashMap<String, String>();
        var laterTables = new HashSet<String>();
        for (SnapshotMark mark : snapshotMarks) {
            targetsBySource.put(mark.sourceTable(), mark.targetTable());
            if (mark.timeMillis() > position.timeMillis()) {
                laterTables.add(mark.sourceTable());
            }
        }
        for (TableMark mark : changes.getHistory().listMarks()) {
            targetsBySource.put(mark.sourceTable(), mark.targetTable());
            if (mark.maxTimeMillis() > position.timeMillis() && !mark.last().isBefore(position)) {
                laterTables.add(mark.sourceTable());
            }
        }
        targetsBySource.keySet().removeAll(laterTables);
        return targetsBySource;
    }

    /// Returns whether a row of `snapshot` that had to wait for its completion has been loaded.
    boolean hasLoadedChildRow(EventStamp snapshot) {
        return listSnapshotMarks().stream()
                .anyMatch(mark -> mark.snapshotId() == snapshot.snapshotId()
                        && context.references().getRank(mark.targetTable()) > 0);
    }

    /// Begins the group in which `snapshot` replaces the rows of `outdatedTables`.
    ///
    /// @param firstRows rows of the snapshot, whose tables are bound now because that would restart the group
    void beginReplacement(
            EventStamp snapshot, Map<String, String> outdatedTables, SnapshotScan scan, List<QueuedMessage> firstRows) {
        feed.commit();

        ReplacementPlanner.Plan plan = feed.getTableLocator()
                .createReplacementPlanner()
                .planReplacement(outdatedTables, scan.getTables(), scan.mayBeBlocking());
        for (String conflict : plan.conflicts()) {
            String reason =
                    "Connector %s has written a new snapshot, so the mirror may have rows that the source has deleted. %s"
                            .formatted(Wording.quote(connector), conflict);
            if (context.pausesOnOrderError()) {
                throw context.createOrderError(
                        reason,
                        Remediation.of(
                                Remediation.Action.RESUME,
                                "To resume after deleting all rows of the table",
                                Job.quoteName(context.job().name())));
            }
            context.warningListener().accept(reason);
        }
        firstRows.forEach(feed.getTableLocator()::bindTable);
        if (changes.getHistory().indicatesReset(snapshot.position())) {
            changes.clearHistory();
        }
        emitter.beginGroup();
        emitter.startStreaming();
        feed.truncateTables(plan.tables());
    }

    /// Records `row` in the state of its split, and throws if it would duplicate a row.
    ///
    /// @param isReplacing whether the snapshot replaces the earlier rows
    void recordRow(QueuedMessage row, EventStamp snapshot, boolean isReplacing) {
        SplitQueue queue = row.getQueue();
        SnapshotMark previous = queue.getState().snapshotMarks().get(row.getSourceTable());
        if (previous != null && includesRow(previous, row, snapshot)) {
            return;
        }
        if (!isReplacing && row.envelope().key() == null) {
            checkKeylessRow(row, snapshot);
        }
        queue.setState(queue.getState()
                .plusSnapshotMark(new SnapshotMark(
                        connector,
                        row.getSourceTable(),
                        changes.getTargetTable(row),
                        snapshot.snapshotId(),
                        snapshot.run().id(),
                        row.getSourcePosition().timeMillis())));
    }

    /// A snapshot that may be filtered does not reveal which of the earlier rows it repeats.
    private void checkKeylessRow(QueuedMessage row, EventStamp snapshot) {
        List<SnapshotMark> marks = listSnapshotMarks().stream()
                .filter(mark -> mark.sourceTable().equals(row.getSourceTable()))
                .toList();
        if (marks.stream().noneMatch(mark -> includesRow(mark, row, snapshot))
                && (!marks.isEmpty() || changes.getHistory().findMark(row.getSourceTable()) != null)
                && feed.getTableLocator()
                        .findTable(row)
                        .filter(target -> !target.keys().isEmpty())
                        .isEmpty()) {
            changes.reportViolation(
                    row,
                    "The row at %s starts another snapshot of table %s, which has no key. It is not known to be an initial snapshot, so it may have a filter, and would duplicate rows that the job has loaded. Delete the rows that it covers first."
                            .formatted(row.formatLocation(), Wording.quote(changes.getTargetTable(row))));
        }
    }

    /// Two blocking snapshots may have one id. A table without a key is read by one query, whose time differs.
    private static boolean includesRow(SnapshotMark mark, QueuedMessage row, EventStamp snapshot) {
        return mark.snapshotId() == snapshot.snapshotId()
                && (row.envelope().key() != null
                        || mark.timeMillis() == row.getSourcePosition().timeMillis());
    }

    private List<SnapshotMark> listSnapshotMarks() {
        return queues.listQueues().stream()
                .flatMap(queue -> queue.getState().snapshotMarks().values().stream())
                .filter(mark -> mark.connector().equals(connector))
                .toList();
    }
}
