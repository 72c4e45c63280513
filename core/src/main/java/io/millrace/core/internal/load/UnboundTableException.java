package io.millrace.core.internal.load;

import java.io.Serial;

/// A message has a row of a table that is not bound yet. None of its rows has been added to a batch.
final class UnboundTableException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Runnable binder;

    UnboundTableException(Runnable binder) {
        super(null, null, false, false);
        this.binder = binder;
    }

    /// Calls [TableResolver#bindTable]. The message must still be valid.
    void bindTable() {
        binder.run();
    }
}
