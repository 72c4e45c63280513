package io.millrace.core.internal.envelope;

/// The position of an event in its database's log. Several events may share one, such as the rows of a `COPY`.
///
/// @param major PostgreSQL's LSN of the preceding commit, or the number of a binlog file
/// @param minor PostgreSQL's LSN of the change, or an offset in the binlog file
/// @param transactionId PostgreSQL's transaction id, or 0
/// @param totalOrder the number of the change in its transaction, counted from 1, or 0 without transaction metadata
/// @param timeMillis the database's time of the event, which a repeated event has too, or 0
/// @param tieOrder a positive number that increases among the binlog changes of one position, or 0 if there is none. A
///     repeated event may have another one
public record SourcePosition(
        long major, long minor, long transactionId, long totalOrder, long timeMillis, long tieOrder) {
    /// Creates a position without a `tieOrder`.
    public SourcePosition(long major, long minor, long transactionId, long totalOrder, long timeMillis) {
        this(major, minor, transactionId, totalOrder, timeMillis, 0);
    }

    /// Compares by commit, and then within the transaction. The result is 0 if the order is unknown.
    public int compareOrder(SourcePosition other) {
        // Across a restart of the connector, `major` can change within a transaction, or be equal for two.
        if (transactionId == 0 || transactionId != other.transactionId) {
            if (major != other.major) {
                return Long.compare(major, other.major);
            }
            if (transactionId != other.transactionId && timeMillis != other.timeMillis) {
                return Long.compare(timeMillis, other.timeMillis);
            }
        }
        if (minor != other.minor) {
            return Long.compare(minor, other.minor);
        }
        return totalOrder == 0 || other.totalOrder == 0 ? 0 : Long.compare(totalOrder, other.totalOrder);
    }

    /// Returns whether this position is known to be before `other`.
    public boolean isBefore(SourcePosition other) {
        return compareOrder(other) < 0;
    }

    /// Like [#isBefore], but also compares the `tieOrder`, so neither event may be a repetition.
    public boolean isAppliedBefore(SourcePosition other) {
        int comparison = compareOrder(other);
        return comparison < 0 || (comparison == 0 && tieOrder != 0 && tieOrder < other.tieOrder);
    }
}
