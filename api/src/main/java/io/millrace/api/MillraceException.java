package io.millrace.api;

import java.io.Serial;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// An error that is reported to the user. It has an error code, a reason that states the location and the cause, and
/// remediations. None of them contains a secret.
///
/// Unless a subclass specifies otherwise, it pauses a running job and is stored in the job's status.
public class MillraceException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    private final ErrorCode errorCode;
    private final String reason;
    private final transient List<Remediation> remediations;

    public MillraceException(String reason) {
        this(reason, null);
    }

    public MillraceException(String reason, @Nullable Throwable cause) {
        this(ErrorCode.GENERIC_ERROR, reason, List.of(), cause);
    }

    public MillraceException(ErrorCode errorCode, String reason, Remediation... remediations) {
        this(errorCode, reason, List.of(remediations), null);
    }

    public MillraceException(
            ErrorCode errorCode, String reason, List<Remediation> remediations, @Nullable Throwable cause) {
        super(Remediation.formatMessage(reason, remediations), cause);
        this.errorCode = errorCode;
        this.reason = reason;
        this.remediations = List.copyOf(remediations);
    }

    /// Returns the category of this error. Callers branch on it, never on the message.
    public ErrorCode getErrorCode() {
        return errorCode;
    }

    /// Returns the message without the remediations, for a front end that renders them itself.
    public String getReason() {
        return reason;
    }

    /// Returns the alternative ways to resolve this error, the recommended one first.
    public List<Remediation> getRemediations() {
        return remediations;
    }
}
