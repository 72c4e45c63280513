package io.millrace.core.internal.order;

import com.google.common.base.Suppliers;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.order.RecentChanges.Entry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Recognizes the changes that a connector sends again after a restart.
///
/// A change with a key is repeated in its own split, so the split's last position decides, except among changes that
/// tie. A change without a key is repeated in any split of its topic. In both cases [RecentChanges] decide: a change is
/// repeated if its run has sent fewer identical changes than have been applied.
final class RepeatDetector {

    enum Result {
        NEW,
        REPEATED,
        /// The change has no key, and is either repeated or another row.
        AMBIGUOUS
    }

    private final EnvelopeReader envelope;
    private final Function<String, List<SplitQueue>> queuesByTopic;
    private final RunTracker runs;
    private long lastRepetitionMillis;

    RepeatDetector(
            EnvelopeReader envelope,
            Function<String, List<SplitQueue>> queuesByTopic,
            Supplier<Collection<SplitQueue>> allQueues) {
        runs = new RunTracker(allQueues);
        this.envelope = envelope;
        this.queuesByTopic = queuesByTopic;
    }

    /// Returns whether `change` may have been taken before, in view of the changes that `mark` covers.
    static boolean isCovered(QueuedMessage change, @Nullable TableMark mark) {
        SourcePosition position = change.getSourcePosition();
        return mark != null
                && position.timeMillis() <= mark.maxTimeMillis()
                && !mark.last().isBefore(position);
    }

    /// Determines whether `change` has been taken before.
    Result classifyChange(QueuedMessage change, ConnectorHistory history) {
        SourcePosition position = change.getSourcePosition();
        boolean hasKey = hasRowKey(change);
        TableMark mark = hasKey
                ? change.getQueue().getState().findMark(change.getSourceTable())
                : history.findMark(change.getSourceTable());
        if (mark == null || !isCovered(change, mark)) {
            return Result.NEW;
        } else if (change.getOrder().effect() == Effect.TRUNCATE) {
            // A later truncation includes the effect of an earlier one.
            SourcePosition truncation = mark.lastByEffect().get(Effect.TRUNCATE);
            return truncation != null && !truncation.isBefore(position) ? Result.REPEATED : Result.NEW;
        } else if (!hasKey) {
            return classifyKeylessChange(change, history.hasPassed(position));
        }
        boolean isRepeated = position.isBefore(mark.last())
                || (position.totalOrder() > 0 && mark.last().totalOrder() > 0)
                || hasUnrepeatedCopy(change, List.of(mark.recentChanges()));
        return isRepeated ? Result.REPEATED : Result.NEW;
    }

    /// Returns the recent changes of the table and the split of `change`, once it has been taken.
    RecentChanges recordChange(QueuedMessage change, boolean isRepeated) {
        SourcePosition position = change.getSourcePosition();
        RecentChanges recent = getRecentChanges(change.getQueue(), change);
        boolean hasKey = hasRowKey(change);
        if (isRepeated) {
            lastRepetitionMillis = ConnectorRun.readSendMillis(change);
            runs.recordRepetition(change);
        }
        if (change.getOrder().effect() == Effect.TRUNCATE || (hasKey && position.totalOrder() > 0)) {
            return recent;
        }
        Entry last = recent.findLastEntry();
        SourcePosition completePosition = hasKey
                ? last == null ? position : TableMark.selectLater(last.position(), position)
                : computeCompletePosition(change);
        if (completePosition != null && position.isBefore(completePosition)) {
            return recent;
        }
        // Most changes with a key are evicted before their hash is needed. Only one for each split is retained for it.
        Supplier<Long> fingerprint = hasKey && (last == null || last.position().isBefore(position))
                ? Suppliers.memoize(() -> computeFingerprint(change))
                : Suppliers.ofInstance(computeFingerprint(change));
        return recent.plusEntry(
                new Entry(position, fingerprint, change.getRunId(), ConnectorRun.readSendMillis(change), isRepeated),
                completePosition);
    }

    private Result classifyKeylessChange(QueuedMessage change, boolean isPassed) {
        SourcePosition position = change.getSourcePosition();
        List<RecentChanges> recents = listRecentChanges(change);
        SourcePosition completePosition = findCompletePosition(recents);
        if (completePosition != null && position.isBefore(completePosition)) {
            return Result.REPEATED;
        }
        if (hasUnrepeatedCopy(change, recents)) {
            return change.getOrder().hasUniqueIndex() ? Result.REPEATED : classifyCopy(change, recents, isPassed);
        }
        boolean hasRunId = change.getRunId() != 0;
        boolean hasRestarted =
                isPassed || ConnectorRun.isSimultaneous(lastRepetitionMillis, ConnectorRun.readSendMillis(change));
        for (RecentChanges recent : recents) {
            Entry overflow = recent.findOverflow();
            if (overflow != null
                    && !overflow.position().isBefore(position)
                    && (hasRunId ? overflow.runId() != change.getRunId() : hasRestarted)) {
                return Result.AMBIGUOUS;
            }
        }
        return Result.NEW;
    }

    /// Classifies a row without a key that equals a row of an earlier run. A run may resume between the rows of one
    /// position, and then does not send the first ones again.
    private Result classifyCopy(QueuedMessage change, List<RecentChanges> recents, boolean isPassed) {
        // A crash loses only the last messages of a split, so a single split has no gaps.
        boolean isSingleSplit = recents.size() == 1;
        Entry last = recents.getFirst().findLastEntry();
        if (isSingleSplit && last != null && !last.isRepeated() && last.getRun().isSameRun(ConnectorRun.of(change))) {
            return Result.NEW;
        }
        boolean hasAllCopies = isSingleSplit && (isPassed || runs.hasQueuedLaterChange(change));
        return hasAllCopies || runs.hasResumedBefore(change) ? Result.REPEATED : Result.AMBIGUOUS;
    }

    /// Returns whether earlier runs have had more changes like `change` applied than its run has repeated.
    private boolean hasUnrepeatedCopy(QueuedMessage change, List<RecentChanges> recents) {
        SourcePosition position = change.getSourcePosition();
        ConnectorRun run = ConnectorRun.of(change);
        Supplier<Long> fingerprint = Suppliers.memoize(() -> computeFingerprint(change));
        int originalCount = 0;
        int repetitionCount = 0;
        for (RecentChanges recent : recents) {
            for (Entry entry : recent.listEntries()) {
                boolean isSameRun = position.totalOrder() == 0 && run.isSameRun(entry.getRun());
                // An applied change of the same run, and a repeated one of another run, have no effect on the counts.
                if (isSameRun == entry.isRepeated()
                        && entry.position().compareOrder(position) == 0
                        && entry.fingerprint().get().equals(fingerprint.get())) {
                    originalCount += isSameRun ? 0 : 1;
                    repetitionCount += isSameRun ? 1 : 0;
                }
            }
        }
        return originalCount > repetitionCount;
    }

    /// A run writes each split in order, so all its changes before its earliest last entry have been taken.
    private @Nullable SourcePosition computeCompletePosition(QueuedMessage change) {
        SourcePosition previous = findCompletePosition(listRecentChanges(change));
        if (precedesRestart(change.getRunId(), ConnectorRun.readSendMillis(change))) {
            return previous;
        }
        SourcePosition earliest = change.getSourcePosition();
        for (SplitQueue queue : queuesByTopic.apply(change.getQueue().getTopic())) {
            if (queue.equals(change.getQueue())) {
                continue;
            }
            Entry last = getRecentChanges(queue, change).findLastEntry();
            if (last == null || last.runId() != change.getRunId() || precedesRestart(last.runId(), last.sendMillis())) {
                return previous;
            }
            earliest = last.position().isBefore(earliest) ? last.position() : earliest;
        }
        return previous == null ? earliest : TableMark.selectLater(previous, earliest);
    }

    /// Returns whether a message without a run id is known to be from an earlier run than the last repetition.
    private boolean precedesRestart(long runId, long sendMillis) {
        return runId == 0 && lastRepetitionMillis - sendMillis >= ConnectorRun.MIN_RESTART_MILLIS;
    }

    private static @Nullable SourcePosition findCompletePosition(List<RecentChanges> recents) {
        return recents.stream()
                .map(RecentChanges::findCompletePosition)
                .filter(Objects::nonNull)
                .reduce(TableMark::selectLater)
                .orElse(null);
    }

    private List<RecentChanges> listRecentChanges(QueuedMessage change) {
        var recents = new ArrayList<RecentChanges>();
        queuesByTopic
                .apply(change.getQueue().getTopic())
                .forEach(queue -> recents.add(getRecentChanges(queue, change)));
        return recents;
    }

    private long computeFingerprint(QueuedMessage change) {
        // In PostgreSQL, a key has at most one change at a position.
        boolean hasKey = hasRowKey(change);
        boolean isIdentifiedByKey = hasKey && change.getSourcePosition().transactionId() != 0;
        EventOrder order = change.getOrder();
        return Objects.hash(hasKey ? change.envelope().key() : null, order.row(), order.effect() == Effect.DELETE)
                + (isIdentifiedByKey ? 0 : envelope.hashRows(change));
    }

    boolean hasRowKey(QueuedMessage change) {
        return change.envelope().key() != null && !envelope.hasRandomKey(change);
    }

    static RecentChanges getRecentChanges(SplitQueue queue, QueuedMessage change) {
        TableMark mark = queue.getState().findMark(change.getSourceTable());
        return mark == null ? RecentChanges.EMPTY : mark.recentChanges();
    }
}
