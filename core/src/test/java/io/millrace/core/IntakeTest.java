package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Intake;
import io.millrace.core.runtime.JobEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// Polls an [Intake] on the test's thread, as a framework does.
final class IntakeTest extends RuntimeTestBase {
    private static final String OWNER = "framework";

    private final ManualScheduler scheduler = new ManualScheduler();
    private final TypedTestFormat format = new TypedTestFormat();
    private final Millrace millrace = openMillrace(scheduler, format.createFactory());
    private final Job job = createJobBuilder().build();

    @AutoClose
    private final Intake intake = millrace.intake(job, OWNER, new Intake.ReaderProvider() {
        @Override
        public void validateJob(Job storedJob) {
            if (!storedJob.comment().isEmpty()) {
                throw new InvalidJobException("The framework does not support comments.");
            } else if (storedJob.mode() == WriteMode.IGNORE) {
                throw new IllegalStateException("The framework has a bug.");
            }
        }

        @Override
        public SplitReader openReader(Source jobSource, Map<Split, Position> positions) {
            SplitReader reader = jobSource.open(positions, 0);
            return (feed, _) -> reader.poll(feed, Duration.ZERO);
        }
    });

    @BeforeEach
    void createJob() {
        source.append("s", "1");
        source.append("other", "2");
        millrace.create(job);
        new Ledger(sink).getLeases(OWNER).acquireLease(1, Instant.EPOCH);
        intake.assignSplits(Set.of(new Split("s")));
    }

    @Test
    void loadsOnlyTheAssignedSplits() {
        pollForSeconds(2);
        assertThat(table.formatRows()).containsExactly("1");

        intake.assignSplits(Set.of(new Split("s"), new Split("other")));
        pollForSeconds(2);

        assertThat(table.formatRows()).containsExactly("1", "2");
    }

    @Test
    void outageOfTheDecoderIsRetried() {
        millrace.create(job.toBuilder().format("typed", Map.of()).build(), CreateMode.REPLACE, false);
        source.append("typed", "long 1", "long 2");
        format.failures.put("long 2", new OutageException("The registry is unavailable."));
        intake.assignSplits(Set.of(new Split("typed")));

        pollForSeconds(5);

        assertThat(format.failures).isEmpty();
        assertThat(table.formatRows()).containsExactly("1", "2");
    }

    @Test
    void loadsNothingWhileAnotherOwnerHasTheLease() {
        new Ledger(sink).getLeases("another").acquireLease(1, Instant.EPOCH);
        pollForSeconds(2);
        assertThat(table.formatRows()).isEmpty();

        new Ledger(sink).getLeases(OWNER).acquireLease(1, Instant.EPOCH);
        pollForSeconds(2);

        assertThat(table.formatRows()).containsExactly("1");
    }

    @Test
    void pauseDuringAnOpenBatchNeitherLosesNorDuplicatesRows() {
        intake.poll();
        intake.poll();
        millrace.lifecycle().pause("j");
        pollForSeconds(2);
        assertThat(table.formatRows()).isEmpty();

        millrace.lifecycle().resume("j", false);
        pollForSeconds(2);

        assertThat(table.formatRows()).containsExactly("1");
    }

    @Test
    void transientFailureIsStoredInTheLeaseUntilARetrySucceeds() {
        for (int i = 0; i < 6; i++) {
            source.failNextPoll(new OutageException("The broker is unavailable."));
        }
        pollForSeconds(1);
        assertThat(millrace.getJobRecord("j").lease())
                .extracting(Lease::lastError)
                .isEqualTo("The broker is unavailable.");

        pollForSeconds(10);

        assertThat(millrace.getJobRecord("j").lease())
                .extracting(Lease::lastError)
                .isEqualTo("");
        assertThat(events).filteredOn(JobEvent.Retried.class::isInstance).hasSize(6);
        assertThat(table.formatRows()).containsExactly("1");
    }

    @Test
    void invalidRowFailsTheJobAndThePoll() {
        source.append("s", "x");

        assertThat(listActions(assertFails(ErrorCode.INVALID_ROW, () -> pollForSeconds(2))))
                .contains(Remediation.Action.SKIP_ROW);
        assertThat(millrace.getJobRecord("j").status().state()).isEqualTo(JobRecord.State.HALTED);
        assertThat(table.formatRows()).containsExactly("1");
    }

    @Test
    void waitsWhileTheLedgerHasAnotherStatementThatTheFrameworkDoesNotSupport() {
        millrace.create(job.toBuilder().comment("previous").build(), CreateMode.REPLACE, false);
        pollForSeconds(2);
        assertThat(table.formatRows()).isEmpty();

        millrace.create(job, CreateMode.REPLACE, false);
        pollForSeconds(2);

        assertThat(table.formatRows()).containsExactly("1");
    }

    @Test
    void overdueRefreshCommitsTheBatchOfAWorkerThatHasJustStarted() {
        intake.poll();
        scheduler.sleep(Duration.ofSeconds(3));

        intake.poll();

        assertThat(table.formatRows()).containsExactly("1");
    }

    @Test
    void unexpectedExceptionDuringTheStartFailsTheJob() {
        millrace.create(job.toBuilder().mode(WriteMode.IGNORE).build(), CreateMode.REPLACE, false);

        assertFails(ErrorCode.INTERNAL_ERROR, () -> pollForSeconds(2));
        assertThat(millrace.getJobRecord("j").status().state()).isEqualTo(JobRecord.State.HALTED);
    }

    private void pollForSeconds(int seconds) {
        Duration startTime = scheduler.getMonotonicTime();
        while (!scheduler.hasElapsed(Duration.ofSeconds(seconds), startTime)) {
            scheduler.sleep(intake.poll());
        }
    }
}
