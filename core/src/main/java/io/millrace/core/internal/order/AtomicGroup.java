package io.millrace.core.internal.order;

import io.millrace.core.internal.envelope.TransactionMetadata;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The changes that have been taken of one source transaction or, without transaction metadata, of one position.
final class AtomicGroup {
    private final QueuedMessage first;
    private final Map<String, Long> countsByCollection = new HashMap<>(4);
    private final BitSet totalOrders = new BitSet();
    private long readyNanos;

    AtomicGroup(QueuedMessage first) {
        this.first = first;
        readyNanos = first.getReadyNanos();
    }

    QueuedMessage getFirst() {
        return first;
    }

    @Nullable
    TransactionMetadata findTransaction() {
        return first.getOrder().transaction();
    }

    /// Returns the time by which the group's other events are expected to be in their splits.
    long getReadyNanos() {
        return readyNanos;
    }

    /// Returns whether `message`, which is a change or an `END` event, belongs to this group.
    boolean includes(QueuedMessage message) {
        TransactionMetadata other = message.getOrder().transaction();
        TransactionMetadata transaction = findTransaction();
        if (transaction != null) {
            return other != null && other.id().equals(transaction.id());
        }
        return other == null && message.getSourcePosition().compareOrder(first.getSourcePosition()) == 0;
    }

    void addChange(QueuedMessage change) {
        readyNanos = Math.max(readyNanos, change.getReadyNanos());
        if (change.getOrder().transaction() instanceof TransactionMetadata.Change member) {
            countsByCollection.merge(member.collection(), 1L, Long::sum);
            totalOrders.set(toIndex(change.getSourcePosition().totalOrder()));
        }
    }

    boolean hasChange(long totalOrder) {
        return totalOrders.get(toIndex(totalOrder));
    }

    /// Returns whether the group has all changes that `end` counts, whether or not the job reads their tables.
    boolean hasAllChanges(TransactionMetadata.End end) {
        for (Map.Entry<String, Long> count : end.eventCounts().entrySet()) {
            if (countChanges(count.getKey()) < count.getValue()) {
                return false;
            }
        }
        return true;
    }

    long countChanges(String collection) {
        return countsByCollection.getOrDefault(collection, 0L);
    }

    /// Limits the set to 16 MiB, even for a malformed event.
    private static int toIndex(long totalOrder) {
        return (int) (totalOrder % (1 << 27));
    }
}
