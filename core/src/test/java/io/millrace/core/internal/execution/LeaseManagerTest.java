package io.millrace.core.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.ManualScheduler;
import io.millrace.core.internal.execution.LeaseManager.LeasePolicy;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.testkit.MemorySink;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class LeaseManagerTest {
    private final ManualScheduler scheduler = new ManualScheduler();
    private final Ledger ledger = new Ledger(new MemorySink());
    private final LeaseManager holder = new LeaseManager(ledger, "holder", scheduler);
    private final LeaseManager standby = new LeaseManager(ledger, "standby", scheduler);

    @BeforeEach
    void acquireLease() {
        JobRecord.Status running = JobRecord.Status.of(JobRecord.State.RUNNING, Instant.EPOCH);
        ledger.insertJob(
                new JobRecord(1, "j", JobKind.ROUTINE_LOAD, 0, Instant.EPOCH, running, "", "", null), List.of());
        assertThat(holder.tryAcquire(readJob(), LeasePolicy.ACQUIRE)).isTrue();
    }

    @Test
    void renewedLeaseDoesNotExpire() {
        for (int second = 0; second < 60; second++) {
            scheduler.sleep(Duration.ofSeconds(1));
            holder.renewIfDue();
            assertThat(standby.tryAcquire(readJob(), LeasePolicy.ACQUIRE)).isFalse();
        }
    }

    @Test
    void leaseExpiresOnlyAfterBeingObservedUnchangedForTenSeconds() {
        scheduler.sleep(Duration.ofHours(1));
        assertThat(standby.tryAcquire(readJob(), LeasePolicy.ACQUIRE)).isFalse();
        scheduler.sleep(Duration.ofSeconds(10));
        assertThat(standby.tryAcquire(readJob(), LeasePolicy.ACQUIRE)).isFalse();
        scheduler.sleep(Duration.ofMillis(1));

        assertThat(standby.tryAcquire(readJob(), LeasePolicy.ACQUIRE)).isTrue();
        assertThat(holder.isHeld(readJob())).isFalse();
    }

    @Test
    void preemptionAcquiresAnActiveLease() {
        assertThat(standby.tryAcquire(readJob(), LeasePolicy.PREEMPT)).isTrue();
        assertThat(standby.isHeld(readJob())).isTrue();
    }

    @Test
    void releasedLeaseIsAvailableImmediately() {
        holder.releaseAll();

        assertThat(standby.tryAcquire(readJob(), LeasePolicy.ACQUIRE)).isTrue();
    }

    private JobRecord readJob() {
        return ledger.listJobs().getFirst();
    }
}
