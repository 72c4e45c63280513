package io.millrace.core.internal.order;

import io.millrace.api.source.Message;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EventOrder;
import io.millrace.core.internal.envelope.SourcePosition;
import java.util.Objects;

/// The order of a snapshot row or a change, and the run that has sent it. The stamp of any of its rows represents a
/// snapshot.
///
/// @param snapshotId is equal for all rows of a snapshot, and 0 for a change
record EventStamp(EventOrder order, SourcePosition position, ConnectorRun run, long snapshotId) {
    private static final long HASH_FACTOR = 0x9E3779B97F4A7C15L;

    /// Creates the stamp of an event that has a position.
    static EventStamp of(Message message, ChangeEvent event) {
        EventOrder order = event.order();
        SourcePosition position = Objects.requireNonNull(order.position());
        ConnectorRun run = ConnectorRun.of(message);
        long snapshotId = 0;
        if (order.isSnapshot()) {
            // Two snapshots of an idle database have one position. In PostgreSQL their transactions differ.
            long origin = event.isFromMySql() ? run.id() : position.transactionId();
            long hash = ((position.major() * HASH_FACTOR + position.minor()) * HASH_FACTOR + origin) * HASH_FACTOR;
            snapshotId = hash + (order.isInitialSnapshot() ? 1 : 2);
        }
        return new EventStamp(order, position, run, snapshotId);
    }

    static EventStamp of(QueuedMessage message) {
        return of(message, message.getEvent());
    }

    /// Returns whether this change was made before `snapshot`.
    boolean precedesSnapshot(EventStamp snapshot) {
        boolean isInitial = snapshot.order.isInitialSnapshot();
        // An initial snapshot starts a run, possibly with another log, in which positions are not comparable.
        if (isInitial && run.isOtherRun(snapshot.run)) {
            return snapshot.startsRunAfter(run);
        }
        return (order.phase() == EventOrder.Phase.STREAMING || !isInitial)
                && position.isBefore(snapshot.position)
                && position.timeMillis() <= snapshot.position.timeMillis();
    }

    /// Returns whether this is an initial snapshot of a run after `earlierRun`.
    boolean startsRunAfter(ConnectorRun earlierRun) {
        return order.isInitialSnapshot() && earlierRun.isEarlierRun(run);
    }

    /// Returns whether the run ids of both events are known and equal.
    boolean hasRunIdOf(EventStamp other) {
        return run.id() != 0 && run.id() == other.run.id();
    }
}
