package io.millrace.core.internal.envelope;

import org.jspecify.annotations.Nullable;

/// What an event says about its order in the source.
///
/// @param connector the name of the connector, or an empty string; positions of two connectors are not comparable
/// @param position `null` for an event that is ordered only within its split
/// @param row the index of the row in its binlog event. It only orders events with equal positions, because it restarts
///     within one position where the binlog has no offsets inside a transaction
/// @param processingNanos the time at which the connector processed a binlog change without transaction metadata, or 0
/// @param isInitialSnapshot whether the event is a snapshot row that has no trace of an earlier streaming phase. An ad
///     hoc blocking snapshot, which may have a filter, reuses the position of the streaming phase
public record EventOrder(
        String connector,
        @Nullable SourcePosition position,
        long row,
        Phase phase,
        Effect effect,
        @Nullable TransactionMetadata transaction,
        long processingNanos,
        boolean isInitialSnapshot) {
    /// The order of an event that states none.
    public static final EventOrder NONE = new EventOrder("", null, 0, Phase.STREAMING, Effect.WRITE, null);

    /// Creates an order without a processing time, of an event that is not in an initial snapshot.
    public EventOrder(
            String connector,
            @Nullable SourcePosition position,
            long row,
            Phase phase,
            Effect effect,
            @Nullable TransactionMetadata transaction) {
        this(connector, position, row, phase, effect, transaction, 0, false);
    }

    /// The phase of the connector that produced an event.
    public enum Phase {
        FIRST_SNAPSHOT_ROW,
        SNAPSHOT,
        /// The last snapshot row of a table that is not the last one.
        LAST_TABLE_ROW,
        LAST_SNAPSHOT_ROW,
        /// The first transaction from PostgreSQL, which follows the snapshot although it may have earlier LSNs.
        FIRST_TRANSACTION,
        STREAMING
    }

    /// What an event may do to its table.
    public enum Effect {
        DELETE,
        WRITE,
        KEY_CHANGE,
        TRUNCATE
    }

    /// Returns whether the event has an index, equal in its repetitions, that no other change of its position has.
    public boolean hasUniqueIndex() {
        return position != null && (position.totalOrder() > 0 || (position.tieOrder() > 0 && processingNanos == 0));
    }

    /// Returns whether the event is a row of a snapshot that is not incremental.
    public boolean isSnapshot() {
        return phase != Phase.STREAMING && phase != Phase.FIRST_TRANSACTION;
    }
}
