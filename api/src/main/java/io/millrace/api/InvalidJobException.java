package io.millrace.api;

import java.io.Serial;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A statement or a job definition is invalid, so a retry would fail again.
public final class InvalidJobException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    public InvalidJobException(String reason) {
        this(reason, List.of(), null);
    }

    public InvalidJobException(String reason, @Nullable Throwable cause) {
        this(reason, List.of(), cause);
    }

    public InvalidJobException(String reason, List<Remediation> remediations) {
        this(reason, remediations, null);
    }

    public InvalidJobException(String reason, List<Remediation> remediations, @Nullable Throwable cause) {
        super(ErrorCode.INVALID_JOB, reason, remediations, cause);
    }

    public InvalidJobException(ErrorCode errorCode, String reason, Remediation... remediations) {
        super(errorCode, reason, remediations);
    }
}
