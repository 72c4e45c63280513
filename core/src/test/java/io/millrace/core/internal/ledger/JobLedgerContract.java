package io.millrace.core.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.OutageException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LedgerAccess;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Split;
import io.millrace.testkit.SinkFixture;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Tests the jobs and leases of a [Ledger] on the records of any sink.
public abstract class JobLedgerContract extends SinkFixture {
    static final String OWNER = "first";

    @Test
    void nameIsReusableOnlyAfterItsJobIsStopped() {
        Ledger ledger = openLedger();
        var jobWithSameName = new JobRecord(2, JOB.name(), JOB.kind(), 0, NOW, JOB.status(), "", "", null);
        ledger.insertJob(JOB, List.of());

        assertThat(ledger.insertJob(jobWithSameName, List.of(createInitialProgress(EAST))))
                .isFalse();
        assertThat(ledger.readProgress(2)).isEmpty();

        ledger.updateJob(JOB.withStatus(JobRecord.Status.of(JobRecord.State.STOPPED, NOW)), progress -> progress);
        assertThat(ledger.insertJob(jobWithSameName, List.of())).isTrue();
        assertThat(ledger.listJobs()).extracting(JobRecord::id).containsExactly(1L, 2L);
        assertThat(ledger.listJobsNamed(JOB.name())).isEqualTo(ledger.listJobs());
        assertThat(ledger.listJobsNamed("other")).isEmpty();
        assertThat(ledger.getMaxJobId()).isEqualTo(2);
    }

    @Test
    void updateOfAStaleRevisionHasNoEffect() {
        Ledger ledger = openLedger();
        ledger.insertJob(JOB, createProgress(1));

        assertThat(ledger.updateJob(JOB.withDefinition("first", "original"), _ -> createProgress(2)))
                .isTrue();
        assertThat(ledger.updateJob(JOB.withDefinition("second", "original"), _ -> createProgress(3)))
                .isFalse();

        assertThat(ledger.listJobs().getFirst())
                .extracting(JobRecord::definition, JobRecord::revision)
                .containsExactly("first", 1L);
        assertThat(ledger.readProgress(JOB.id())).isEqualTo(createProgress(2));
    }

    @Test
    void deletingAJobRemovesItsRecordsAndFencesItsWriters() {
        Sink sink = openSink();
        Ledger ledger = new Ledger(sink);
        SplitClaim claim = ledger.commit(startJob(sink), createProgress(1), List.of(), List.of(createReject("1")));

        assertThat(ledger.deleteJob(JOB)).isTrue();

        assertThat(ledger.deleteJob(JOB)).isFalse();
        assertThat(ledger.updateJob(JOB, _ -> createProgress(2))).isFalse();
        ledger.addSplits(JOB, createProgress(2));
        ledger.getLeases(OWNER).acquireLease(JOB.id(), NOW);
        ledger.getLeases(OWNER).updateLastError(JOB.id(), "down");
        assertThat(sink.getLedgerStore().readLedger(LedgerQuery.ofKind(LedgerKey.Kind.LEASE)))
                .isEmpty();
        assertThatThrownBy(() -> ledger.commit(claim, createProgress(2), List.of(), List.of(createReject("2"))))
                .isInstanceOf(WriterFencedException.class);
        assertThatThrownBy(() -> ledger.claimSplits(JOB, null, Set.of(EAST))).isInstanceOf(WriterFencedException.class);
        assertThat(ledger.listJobs()).isEmpty();
        assertThat(ledger.readProgress(JOB.id())).isEmpty();
        assertThat(ledger.listRejects(JOB.id(), "", 9)).isEmpty();
    }

    @Test
    void idOfADeletedJobIsNeverReused() {
        Ledger ledger = openLedger();
        var second = new JobRecord(2, JOB.name(), JOB.kind(), 0, NOW, JOB.status(), "", "", null);
        for (JobRecord job : List.of(JOB, second)) {
            assertThat(ledger.insertJob(job, List.of())).isTrue();
            assertThat(ledger.deleteJob(job)).isTrue();
        }

        assertThat(ledger.getMaxJobId()).isEqualTo(2);
        assertThat(ledger.insertJob(JOB, createProgress(1))).isFalse();
        assertThat(ledger.insertJob(second, createProgress(1))).isFalse();
        assertThat(ledger.listJobs()).isEmpty();
        assertThat(ledger.readProgress(JOB.id())).isEmpty();
    }

    @Test
    void addingSplitsKeepsExistingProgress() {
        Ledger ledger = openLedger();
        ledger.insertJob(JOB, createProgress(4));
        SplitProgress uppercaseSplit = createInitialProgress(new Split("EAST"));

        ledger.addSplits(JOB, List.of(createInitialProgress(EAST), uppercaseSplit));

        assertThat(ledger.readProgress(JOB.id()))
                .hasSize(3)
                .containsAll(createProgress(4))
                .contains(uppercaseSplit);
    }

    @Test
    void claimRequiresTheLeaseAndTheCurrentRevision() {
        Sink sink = openSink();
        Ledger ledger = new Ledger(sink);
        startJob(sink);

        assertThatThrownBy(() -> ledger.claimSplits(JOB, "second", Set.of(EAST)))
                .isInstanceOf(WriterFencedException.class);
        assertThat(ledger.claimSplits(JOB, null, Set.of(EAST)).progress()).containsExactly(createInitialProgress(EAST));
        ledger.updateJob(JOB, progress -> progress);
        assertThatThrownBy(() -> ledger.claimSplits(JOB, OWNER, Set.of(EAST)))
                .isInstanceOf(WriterFencedException.class);
    }

    @Test
    void onlyTheOwnerCanUpdateOrReleaseALease() {
        Sink sink = openSink();
        Ledger ledger = new Ledger(sink);
        startJob(sink);

        ledger.getLeases(OWNER).updateLastError(JOB.id(), "down");
        ledger.getLeases("second").updateLastError(JOB.id(), "up");
        ledger.getLeases("second").releaseLeases();
        ledger.getLeases(OWNER).renewLeases(NOW);
        assertThat(ledger.listJobs().getFirst().lease())
                .extracting(Lease::owner, Lease::lastError)
                .containsExactly(OWNER, "down");

        ledger.getLeases(OWNER).releaseLeases();
        assertThat(ledger.listJobs().getFirst().lease()).isNull();
    }

    @Test
    void ledgerCommitRequiresAValidClaim() {
        Sink sink = openSink();
        SplitClaim first = startJob(sink);

        SplitClaim second = new Ledger(sink)
                .commit(first, createProgress(1), List.of(), List.of(createReject("1"), createReject("2")));
        var _ = new Ledger(sink).commit(second, createProgress(2), List.of(createReject("1")), List.of());

        assertThatThrownBy(
                        () -> new Ledger(sink).commit(second, createProgress(3), List.of(), List.of(createReject("3"))))
                .isInstanceOf(WriterFencedException.class);
        assertThat(new Ledger(sink).readProgress(JOB.id())).isEqualTo(createProgress(2));
        assertThat(new Ledger(sink).listRejects(JOB.id(), "", 9)).containsExactly(createReject("2"));
    }

    @Test
    void onlyOneOfConcurrentJobsWithTheSameNameIsInserted() {
        assertThat(openLedger().insertJob(JOB, List.of())).isTrue();

        List<Boolean> results = runConcurrently((ledger, id) -> ledger.insertJob(
                new JobRecord(2 + id, "other", JOB.kind(), 0, NOW, JOB.status(), "", "", null), List.of()));

        assertThat(results).containsOnlyOnce(true);
        assertThat(openLedger().listJobsNamed("other")).hasSize(1);
    }

    @Test
    void concurrentRenewalsDoNotOverwriteTheLastError() {
        var _ = startJob(openSink());

        var _ = runConcurrently((ledger, index) -> {
            if (index == 0) {
                ledger.getLeases(OWNER).updateLastError(JOB.id(), "down");
            }
            ledger.getLeases(OWNER).renewLeases(NOW);
            return true;
        });

        assertThat(openLedger().listJobs().getFirst().lease()).isEqualTo(new Lease(OWNER, NOW.plusMillis(5), "down"));
    }

    /// Runs `task` in four processes, each of which retries after a conflict.
    private List<Boolean> runConcurrently(BiFunction<Ledger, Integer, Boolean> task) {
        List<Ledger> ledgers = Stream.generate(this::openLedger).limit(4).toList();
        return IntStream.range(0, ledgers.size())
                .boxed()
                .gather(Gatherers.mapConcurrent(
                        ledgers.size(),
                        index -> task.apply(
                                new Ledger(retryOutages(ledgers.get(index).store())), index)))
                .toList();
    }

    private static LedgerStore retryOutages(LedgerStore store) {
        return new LedgerStore() {
            @Override
            public List<LedgerRecord> readLedger(LedgerQuery query) {
                return store.readLedger(query);
            }

            @Override
            public <T> T runTransaction(TransactionScope scope, Function<LedgerAccess, T> action) {
                for (int attempt = 1; ; attempt++) {
                    try {
                        return store.runTransaction(scope, action);
                    } catch (OutageException e) {
                        if (attempt == 1_000) {
                            throw e;
                        }
                    }
                }
            }
        };
    }

    final Ledger openLedger() {
        return new Ledger(openSink());
    }

    /// Stores the job, leases it and claims its splits.
    static SplitClaim startJob(Sink sink) {
        var ledger = new Ledger(sink);
        assertThat(ledger.insertJob(JOB, List.of(createInitialProgress(EAST), createInitialProgress(WEST))))
                .isTrue();
        ledger.getLeases(OWNER).acquireLease(JOB.id(), NOW);
        return ledger.claimSplits(JOB, OWNER, Set.of(EAST, WEST));
    }
}
