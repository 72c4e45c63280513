package io.millrace.core.internal.order;

import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.envelope.TransactionMetadata.End;
import java.util.Comparator;
import java.util.Objects;

/// Compares the `END` events of transactions.
final class EndEvents {
    static final Comparator<QueuedMessage> COMMIT_ORDER =
            Comparator.comparing(end -> getEnd(end).sequence(), TransactionMetadata.Sequence::compareOrder);

    private EndEvents() {}

    static End getEnd(QueuedMessage end) {
        return (End) Objects.requireNonNull(end.getOrder().transaction());
    }

    /// Returns whether the split of `end` has had it before.
    static boolean isRepeatedEnd(QueuedMessage end) {
        OrderState.EndMark mark = end.getQueue().getState().endMark();
        return mark != null && mark.covers(getEnd(end).sequence());
    }

    /// A change outside a transaction has no sequence, and does not have to wait for any `END` event.
    static boolean precedesChange(QueuedMessage end, QueuedMessage change) {
        TransactionMetadata transaction = change.getOrder().transaction();
        return transaction != null && getEnd(end).sequence().compareOrder(transaction.sequence()) < 0;
    }
}
