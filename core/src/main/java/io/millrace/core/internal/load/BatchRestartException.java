package io.millrace.core.internal.load;

import java.io.Serial;

/// Aborts a poll because the uncommitted batch must be read again. It is not a failure: the worker closes its reader
/// and its [BatchLoader], and reopens them at the committed positions without a backoff.
public final class BatchRestartException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    public BatchRestartException(String reason) {
        super(reason);
    }
}
