package io.millrace.core.internal.execution;

import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.core.internal.ledger.LeaseStore;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.runtime.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/// Acquires, renews and releases the leases of one owner in one ledger, and detects when another owner's lease has
/// expired. A lease only avoids duplicate work: fencing tokens provide the safety. Not thread-safe.
final class LeaseManager {
    /// How an owner obtains a lease.
    enum LeasePolicy {
        /// Takes it over from any other owner, as a process that has just started does.
        PREEMPT,
        /// Acquires it unless another owner has an unexpired one.
        ACQUIRE,
        /// Uses it only while another process or thread holds it under the same owner name.
        SHARE
    }

    private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(2);

    /// A lease expires once it has been observed unchanged for this long, so that no two clocks are compared.
    private static final Duration LEASE_TIMEOUT = Duration.ofSeconds(10);

    private record Observation(Lease lease, Duration firstSeenTime) {}

    private final LeaseStore leases;
    private final String owner;
    private final Scheduler scheduler;
    private final Map<Long, Observation> observationsByJobId = new HashMap<>();
    private Duration lastRenewalTime;
    private boolean hasAcquiredLease;

    LeaseManager(Ledger ledger, String owner, Scheduler scheduler) {
        leases = ledger.getLeases(owner);
        this.owner = owner;
        this.scheduler = scheduler;
        lastRenewalTime = scheduler.getMonotonicTime();
    }

    /// Returns whether `job` is leased to this owner.
    boolean isHeld(JobRecord job) {
        return job.lease() != null && job.lease().owner().equals(owner);
    }

    /// Returns whether this owner has the lease of `job` after applying `policy`.
    boolean tryAcquire(JobRecord job, LeasePolicy policy) {
        if (policy == LeasePolicy.SHARE) {
            return isHeld(job);
        }
        Lease lease = job.lease();
        if (lease != null && !isHeld(job) && policy != LeasePolicy.PREEMPT && !isExpired(job.id(), lease)) {
            return false;
        }
        leases.acquireLease(job.id(), scheduler.instant());
        observationsByJobId.remove(job.id());
        hasAcquiredLease = true;
        return true;
    }

    void renewIfDue() {
        if (scheduler.hasElapsed(RENEWAL_INTERVAL, lastRenewalTime)) {
            leases.renewLeases(scheduler.instant());
            lastRenewalTime = scheduler.getMonotonicTime();
        }
    }

    /// Stores `error` in the lease of `job`, where other processes can read it.
    void updateLastError(JobRecord job, String error) {
        leases.updateLastError(job.id(), error);
    }

    void releaseAll() {
        try {
            if (hasAcquiredLease) {
                leases.releaseLeases();
            }
        } catch (MillraceException _) {
            // The leases expire without being released.
        }
    }

    private boolean isExpired(long jobId, Lease lease) {
        Observation observation = observationsByJobId.get(jobId);
        if (observation == null || !observation.lease().equals(lease)) {
            observationsByJobId.put(jobId, new Observation(lease, scheduler.getMonotonicTime()));
            return false;
        }
        return scheduler.hasElapsed(LEASE_TIMEOUT, observation.firstSeenTime());
    }
}
