package io.millrace.api.ledger;

import io.millrace.api.MillraceException;
import java.io.Serial;

/// The writer's claim is stale, because the job was changed or another process took it over. It can no longer commit.
public final class WriterFencedException extends MillraceException {
    @Serial
    private static final long serialVersionUID = 1;

    public WriterFencedException() {
        super("The job was changed, or another process took it over.");
    }
}
