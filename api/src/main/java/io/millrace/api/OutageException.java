package io.millrace.api;

import java.io.Serial;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A transient failure: a server is down, a connection was lost, a transaction was a deadlock victim, or the outcome of
/// a commit is unknown. The worker backs off, reads the committed positions from the ledger, and resumes from them.
public final class OutageException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    /// Determines how the failure is retried.
    public enum Kind {
        /// Another transaction holds a lock on the table. The retries have no time limit.
        LOCK_TIMEOUT,
        /// The target cancelled a statement that ran for too long. The next batch has fewer rows.
        STATEMENT_TIMEOUT,
        /// The error can also mean that the operation exceeds a limit. The number of consecutive retries is limited.
        POSSIBLY_PERMANENT,
        /// Any other transient failure.
        OTHER
    }

    private final Kind kind;

    public OutageException(String message) {
        this(message, null);
    }

    public OutageException(String message, @Nullable Throwable cause) {
        this(Kind.OTHER, message, cause);
    }

    public OutageException(Kind kind, String message, @Nullable Throwable cause) {
        super(ErrorCode.TRANSIENT_FAILURE, message, List.of(), cause);
        this.kind = kind;
    }

    /// Returns the kind of failure.
    public Kind getKind() {
        return kind;
    }
}
