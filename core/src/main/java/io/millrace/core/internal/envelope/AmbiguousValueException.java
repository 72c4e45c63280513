package io.millrace.core.internal.envelope;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import java.io.Serial;

/// Neither a schema nor a format option specifies the unit or the encoding of a value.
public final class AmbiguousValueException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    AmbiguousValueException(String reason, Remediation... remediations) {
        super(ErrorCode.INVALID_JOB, reason, remediations);
    }

    /// Returns this error with a reason that starts with the `location` of the value's message.
    public MillraceException withLocation(String location) {
        return new MillraceException(
                getErrorCode(),
                "The message at %s cannot be decoded. %s".formatted(location, getReason()),
                getRemediations(),
                null);
    }
}
