package io.millrace.core.internal.envelope;

import java.util.Map;

/// What an event says about its source transaction.
public sealed interface TransactionMetadata {
    /// Returns the id of the transaction, which is the same in its changes and its `END` event.
    String id();

    /// Returns a value that orders this event relative to the `END` events of its connector.
    Sequence sequence();

    /// A change in the transaction.
    ///
    /// @param collection the table, named as in [End#eventCounts]
    record Change(String id, Sequence sequence, String collection) implements TransactionMetadata {}

    /// The event that follows the last change of the transaction.
    ///
    /// @param eventCounts the number of changes of each table
    record End(String id, Sequence sequence, Map<String, Long> eventCounts) implements TransactionMetadata {}

    /// A position in the order of commits. An `END` event has no [SourcePosition], so this is derived from its id.
    ///
    /// @param domain the server or replication domain of a GTID, or an empty string
    record Sequence(String domain, long major, long minor, long timeMillis) {
        /// Compares the numbers within a domain, and otherwise the times.
        public int compareOrder(Sequence other) {
            if (!domain.equals(other.domain)) {
                return Long.compare(timeMillis, other.timeMillis);
            }
            return major != other.major ? Long.compare(major, other.major) : Long.compare(minor, other.minor);
        }
    }
}
