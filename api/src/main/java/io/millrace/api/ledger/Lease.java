package io.millrace.api.ledger;

import java.time.Duration;
import java.time.Instant;

/// A process's lease on a job. It only avoids duplicate work: the [SplitClaim] guarantees correctness.
///
/// @param heartbeatTime the time of the last renewal on the owner's clock. Other processes only observe whether it
///     changes
/// @param lastError the transient failure that the owner is retrying, or an empty string
public record Lease(String owner, Instant heartbeatTime, String lastError) {
    /// Includes a margin for clock skew.
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    /// Returns whether the lease was renewed recently enough to be active at `now`.
    public boolean isActiveAt(Instant now) {
        return heartbeatTime.plus(TIMEOUT).isAfter(now);
    }
}
