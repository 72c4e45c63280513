package io.millrace.core.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitClaim;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.MultiTableChunk;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.Position;
import io.millrace.core.internal.commit.SingleTransactionProtocol;
import io.millrace.core.internal.load.BatchTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/// Tests the claims and batches of a [Ledger] on the records of any sink.
public abstract class FencingContract extends JobLedgerContract {
    @Test
    void staleWriterCannotCommit() {
        Sink staleSink = openSink();
        WritePlan plan = preparePlan(staleSink, createTable(), WriteMode.INSERT);
        SplitClaim staleClaim = startJob(staleSink);
        Ledger successor = openLedger();
        successor.getLeases("second").acquireLease(JOB.id(), NOW);
        successor.claimSplits(JOB, "second", Set.of(WEST));

        assertThatThrownBy(() -> commitRows(staleSink, plan, staleClaim, 1, "1,a"))
                .isInstanceOf(WriterFencedException.class);
        assertThat(rows()).isEmpty();
    }

    @Test
    void updatingTheJobFencesItsWriters() {
        Sink sink = openSink();
        WritePlan plan = preparePlan(sink, createTable(), WriteMode.INSERT);
        SplitClaim claim = startJob(sink);

        openLedger().updateJob(JOB.withStatus(JobRecord.Status.of(JobRecord.State.PAUSED, NOW)), progress -> progress);

        assertThatThrownBy(() -> commitRows(sink, plan, claim, 1, "1,a")).isInstanceOf(WriterFencedException.class);
        assertThat(rows()).isEmpty();
    }

    @Test
    void committedClaimCannotBeReused() {
        Sink sink = openSink();
        WritePlan plan = preparePlan(sink, createTable(), WriteMode.IGNORE);
        SplitClaim claim = startJob(sink);
        commitRows(sink, plan, claim, 1, "1,a");

        assertThatThrownBy(() -> commitRows(sink, plan, claim, 1, "1,a")).isInstanceOf(WriterFencedException.class);
        assertThat(new Ledger(sink).claimSplits(JOB, OWNER, Set.of(EAST, WEST)).progress())
                .isEqualTo(createProgress(1));
    }

    @Test
    void commitKeepsTheProgressOfUnchangedSplits() {
        Sink sink = openSink();
        SplitClaim claim = startJob(sink);
        var progress = new ArrayList<>(claim.progress());

        for (int index : List.of(1, 0, 1)) {
            progress.set(index, progress.get(index).withNextPosition(new Position(claim.token())));
            claim = new Ledger(sink).commit(claim, progress, List.of(), List.of());
            assertThat(new Ledger(sink).readProgress(JOB.id())).isEqualTo(progress);
        }
    }

    @Test
    void claimOfOneSplitFencesTheWriterOfTheOthers() {
        Ledger ledger = openLedger();
        SplitClaim staleClaim = startJob(openSink());
        var _ = ledger.claimSplits(JOB, OWNER, Set.of(WEST));
        var progress =
                List.of(createProgress(1).getFirst(), staleClaim.progress().getLast());

        assertThatThrownBy(() -> ledger.commit(staleClaim, progress, List.of(), List.of()))
                .isInstanceOf(WriterFencedException.class);
        assertThat(ledger.readProgress(JOB.id())).isEqualTo(staleClaim.progress());
    }

    @Test
    void rollbackKeepsTheClaim() {
        Sink sink = openSink();
        WritePlan plan = preparePlan(sink, createTable(), WriteMode.INSERT);
        SplitClaim claim = startJob(sink);

        beginBatch(sink, plan, claim, "1,a").close();
        commitRows(sink, plan, claim, 1, "1,b");

        assertThat(rows()).containsExactly("1,b");
        assertThat(openLedger().readProgress(JOB.id())).isEqualTo(createProgress(1));
    }

    @Test
    void claimWaitsForAnOpenBatchOrFencesIt() {
        Sink sink = openSink();
        WritePlan plan = preparePlan(sink, createTable(), WriteMode.INSERT);
        SplitClaim claim = startJob(sink);
        Ledger successor = openLedger();
        CompletableFuture<SplitClaim> successorClaim;
        boolean isClaimWaiting = waitsForOpenBatches();

        try (BatchTransaction transaction = beginBatch(sink, plan, claim, "1,a")) {
            successorClaim = CompletableFuture.supplyAsync(() -> successor.claimSplits(JOB, OWNER, Set.of(WEST)));
            if (isClaimWaiting) {
                assertThatThrownBy(() -> successorClaim.get(300, TimeUnit.MILLISECONDS))
                        .isInstanceOf(TimeoutException.class);
                transaction.commit(createProgress(1), List.of(), List.of());
            } else {
                var _ = successorClaim.join();
                assertThatThrownBy(() -> transaction.commit(createProgress(1), List.of(), List.of()))
                        .isInstanceOf(WriterFencedException.class);
            }
        }

        assertThat(successorClaim.join().progress())
                .containsExactly(isClaimWaiting ? createProgress(1).getLast() : createInitialProgress(WEST));
        assertThat(rows()).hasSize(isClaimWaiting ? 1 : 0);
    }

    @Test
    void rejectIsReplayedOnlyOnce() {
        Sink sink = openSink();
        WritePlan plan = preparePlan(sink, createTable(), WriteMode.INSERT);
        List<Reject> rejects = List.of(createReject("1"));
        SplitClaim claim = startJob(sink);
        try (BatchTransaction transaction = beginBatch(sink, plan, claim, "1,a")) {
            claim = transaction.commit(createProgress(1), List.of(), rejects);
        }
        assertThat(openLedger().listRejects(JOB.id(), "", 9)).isEqualTo(rejects);
        try (BatchTransaction transaction = beginBatch(sink, plan, claim, "2,b")) {
            claim = transaction.commit(createProgress(2), rejects, List.of());
        }

        try (BatchTransaction transaction = beginBatch(sink, plan, claim, "3,b")) {
            assertThatThrownBy(() -> transaction.commit(createProgress(3), rejects, List.of()))
                    .isInstanceOf(WriterFencedException.class);
        }
        assertThat(rows()).containsExactly("1,a", "2,b");
    }

    /// Returns whether the sink locks the records that it writes, as opposed to detecting conflicts at the commit.
    protected abstract boolean waitsForOpenBatches();

    private static void commitRows(Sink sink, WritePlan plan, SplitClaim claim, int position, String row) {
        try (BatchTransaction transaction = beginBatch(sink, plan, claim, row)) {
            transaction.commit(createProgress(position), List.of(), List.of());
        }
    }

    private static BatchTransaction beginBatch(Sink sink, WritePlan plan, SplitClaim claim, String row) {
        var changes = new MultiTableChunk();
        changes.addRow(new MultiTableChunk.TableChunk(plan, createChunk(plan, row)), 0);
        BatchTransaction transaction = new SingleTransactionProtocol(sink).beginBatch(plan, claim);
        transaction.write(changes);
        assertThat(transaction.flush()).isZero();
        return transaction;
    }
}
