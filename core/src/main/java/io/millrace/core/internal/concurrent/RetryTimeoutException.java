package io.millrace.core.internal.concurrent;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import java.io.Serial;

/// A transient failure has outlasted the timeout of a [BackoffRetrier]. It is not an [OutageException], so that no
/// enclosing retry loop repeats the operation.
public final class RetryTimeoutException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    RetryTimeoutException(OutageException lastFailure) {
        super(ErrorCode.TRANSIENT_FAILURE, lastFailure.getReason(), lastFailure.getRemediations(), lastFailure);
    }
}
