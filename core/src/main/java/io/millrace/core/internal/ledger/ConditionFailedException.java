package io.millrace.core.internal.ledger;

import java.io.Serial;

/// Rolls back a ledger transaction whose conditional write has failed.
final class ConditionFailedException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    ConditionFailedException() {
        super("A condition of a ledger write does not hold.", null, false, false);
    }
}
