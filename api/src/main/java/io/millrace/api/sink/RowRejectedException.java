package io.millrace.api.sink;

import io.millrace.api.MillraceException;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/// The target rejected a row of this transaction because of its data. The worker reads the batch again to isolate the
/// row.
public final class RowRejectedException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    private final long invalidRowCount;

    public RowRejectedException(String message, @Nullable Throwable cause) {
        super(message, cause);
        invalidRowCount = 0;
    }

    /// The rejection of a staged batch in which an [Outlet] has found `invalidRowCount` invalid rows.
    public RowRejectedException(String message, long invalidRowCount) {
        super(message);
        this.invalidRowCount = invalidRowCount;
    }

    /// Returns the number of invalid rows in the batch, or 0 if it is unknown.
    public long getInvalidRowCount() {
        return invalidRowCount;
    }
}
