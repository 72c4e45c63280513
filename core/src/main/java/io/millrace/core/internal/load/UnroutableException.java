package io.millrace.core.internal.load;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import java.io.Serial;
import java.util.List;

/// A message has no table that it can be applied to.
public final class UnroutableException extends MillraceException {
    /// What happens to the message.
    public enum Handling {
        /// The job pauses regardless of the error limits, and `SKIP ERROR` rejects the message.
        PAUSE,
        /// The message is one invalid row.
        REJECT,
        /// The message is filtered, because it only deletes rows of a table that does not exist yet.
        FILTER
    }

    @Serial
    private static final long serialVersionUID = 1;

    private final Handling handling;

    /// Creates an error that pauses the job.
    public UnroutableException(ErrorCode errorCode, String reason, List<Remediation> remediations) {
        super(errorCode, reason, remediations, null);
        handling = Handling.PAUSE;
    }

    public UnroutableException(Handling handling, String reason) {
        super(ErrorCode.INVALID_ROW, reason);
        this.handling = handling;
    }

    public Handling getHandling() {
        return handling;
    }
}
