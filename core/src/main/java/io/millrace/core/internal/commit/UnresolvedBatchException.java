package io.millrace.core.internal.commit;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.Split;
import java.io.Serial;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A batch that was written to a spool file for a non-transactional target remains pending, because the target rejected
/// it or cannot determine whether it is loaded.
public final class UnresolvedBatchException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    private final transient Split split;

    UnresolvedBatchException(String reason, List<Remediation> remediations, Split split, @Nullable Throwable cause) {
        super(ErrorCode.UNRESOLVED_BATCH, reason, remediations, cause);
        this.split = split;
    }

    /// Returns the split whose progress stores the pending commit.
    public Split getSplit() {
        return split;
    }
}
