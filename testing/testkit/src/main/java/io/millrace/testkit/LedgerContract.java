package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.Lease;
import io.millrace.api.ledger.LedgerKey;
import io.millrace.api.ledger.LedgerKey.Kind;
import io.millrace.api.ledger.LedgerQuery;
import io.millrace.api.ledger.LedgerRecord;
import io.millrace.api.ledger.LedgerRecord.OfJob;
import io.millrace.api.ledger.LedgerRecord.OfLease;
import io.millrace.api.ledger.LedgerRecord.OfName;
import io.millrace.api.ledger.LedgerRecord.OfProgress;
import io.millrace.api.ledger.LedgerRecord.OfReject;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.LedgerWrite;
import io.millrace.api.ledger.Reject;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.ledger.TransactionScope.Purpose;
import io.millrace.api.ledger.WriterFencedException;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Transaction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// The contract tests for a target's [reads and conditional writes][io.millrace.api.ledger.LedgerAccess] of ledger
/// records. A sink's test inherits them through [SinkContract].
public abstract class LedgerContract extends SinkFixture {
    private static final OfLease LEASE = new OfLease(JOB.id(), new Lease("owner 1", NOW, "Ünï 'quoted'"));
    private static final OfName NAME = new OfName(JOB.name(), JOB.id());
    private static final LedgerQuery REJECTS = LedgerQuery.ofJob(Kind.REJECT, JOB.id());

    @Test
    void absentLedgerHasNoRecords() {
        LedgerStore store = openSink().getLedgerStore();

        assertThat(store.readLedger(LedgerQuery.ofKind(Kind.JOB))).isEmpty();
        assertThat(store.getMaxJobId()).isZero();
    }

    @Test
    void anotherProcessReadsEachKindOfRecordUnchanged() {
        var status = new JobRecord.Status(
                JobRecord.State.HALTED,
                NOW,
                ErrorCode.INVALID_ROW,
                "Ünï 'quoted'\nreason",
                List.of(
                        Remediation.of(Remediation.Action.SKIP_ROW, "To skip the row", "`a=b`"),
                        Remediation.setOption("For\nü", "NULL_IF", "'\\N'")),
                EAST);
        var job = new JobRecord(7, "a 'name'; --", JobKind.BATCH_RUN, 3, NOW, status, "current", "original", null);
        List<LedgerRecord> records = List.of(
                new OfJob(job),
                new OfName(job.name(), 7),
                new OfLease(7, LEASE.lease()),
                new OfProgress(7, createProgress(5).getFirst(), "token"),
                new OfReject(7, createReject("2")));
        insertJob(openSink());

        assertThat(tryWrites(
                        openSink(),
                        records.stream().map(LedgerWrite.Insert::new).toArray(LedgerWrite[]::new)))
                .isTrue();

        LedgerStore other = openSink().getLedgerStore();
        for (LedgerRecord record : records) {
            assertThat(other.readLedger(LedgerQuery.ofKey(record.getKey()))).containsExactly(record);
        }
        assertThat(other.readLedger(LedgerQuery.ofKind(Kind.JOB)))
                .containsExactlyInAnyOrder(new OfJob(JOB), new OfJob(job));
        assertThat(other.getMaxJobId()).isEqualTo(7);
    }

    @Test
    void insertFailsIfTheKeyExists() {
        Sink sink = openSink();
        insertJob(sink);
        assertThat(tryWrites(sink, new LedgerWrite.Insert(NAME), new LedgerWrite.Insert(LEASE)))
                .isTrue();
        var otherJob = new OfJob(new JobRecord(2, JOB.name(), JOB.kind(), 0, NOW, JOB.status(), "", "", null));

        for (LedgerRecord duplicate : List.of(new OfJob(JOB), new OfName(JOB.name(), 2), LEASE)) {
            assertThat(tryWrites(sink, new LedgerWrite.Insert(otherJob), new LedgerWrite.Insert(duplicate)))
                    .as("insert of %s", duplicate.getKey())
                    .isFalse();
        }

        assertThat(sink.getLedgerStore().readLedger(LedgerQuery.ofKind(Kind.JOB)))
                .containsExactly(new OfJob(JOB));
    }

    @Test
    void writeFailsIfTheVersionDiffersOrTheKeyIsAbsent() {
        Sink sink = openSink();
        insertJob(sink);
        assertThat(tryWrites(sink, new LedgerWrite.Insert(LEASE))).isTrue();
        var absentKey = new LedgerKey(Kind.PROGRESS, JOB.id(), "EAST");
        var validWrite = new LedgerWrite.Update(
                new OfProgress(JOB.id(), createProgress(1).getLast(), TOKEN), TOKEN);

        for (LedgerWrite write : List.of(
                new LedgerWrite.Update(new OfJob(JOB), "1"),
                new LedgerWrite.Lock(new OfJob(JOB).getKey(), "1"),
                new LedgerWrite.Lock(new LedgerKey(Kind.JOB, 2, ""), null),
                new LedgerWrite.Update(LEASE, LEASE.getVersion() + "x"),
                new LedgerWrite.Update(
                        new OfProgress(JOB.id(), createProgress(1).getFirst(), "stale"), "stale"),
                new LedgerWrite.SetToken(EAST_KEY, "stale", "next"),
                new LedgerWrite.SetToken(absentKey, null, "next"),
                new LedgerWrite.Lock(absentKey, null),
                new LedgerWrite.Delete(absentKey),
                new LedgerWrite.Delete(NAME.getKey()),
                new LedgerWrite.Delete(new LedgerKey(Kind.REJECT, JOB.id(), "1")))) {
            assertThat(tryWrites(sink, validWrite, write)).as("%s", write).isFalse();
        }

        assertThat(readPositions(sink)).containsExactly("0", "0");
    }

    @Test
    void writesTakeEffectInOrderAndAreVisibleInTheirTransaction() {
        Sink sink = openSink();
        insertJob(sink);
        var renewedLease = new OfLease(JOB.id(), new Lease("owner 2", NOW.plusMillis(1), ""));
        var job = new OfJob(
                new JobRecord(JOB.id(), "renamed", JobKind.FILE_LOAD, 1, NOW, JOB.status(), "new", "old", null));
        SplitProgress progress = createProgress(1).getFirst();
        List<LedgerWrite> writes = List.of(
                new LedgerWrite.Lock(job.getKey(), "0"),
                new LedgerWrite.Insert(NAME),
                new LedgerWrite.Delete(NAME.getKey()),
                new LedgerWrite.Update(job, "0"),
                new LedgerWrite.Insert(LEASE),
                new LedgerWrite.Update(renewedLease, LEASE.getVersion()),
                new LedgerWrite.SetToken(EAST_KEY, TOKEN, ""),
                new LedgerWrite.Update(new OfProgress(JOB.id(), progress, ""), ""),
                new LedgerWrite.SetToken(EAST_KEY, null, "next"),
                new LedgerWrite.Lock(EAST_KEY, null),
                new LedgerWrite.Delete(new LedgerKey(Kind.PROGRESS, JOB.id(), WEST.id())));
        Function<Function<LedgerQuery, List<LedgerRecord>>, List<LedgerRecord>> readAll = reader -> Stream.of(
                        LedgerQuery.ofKind(Kind.JOB),
                        LedgerQuery.ofKey(NAME.getKey()),
                        LedgerQuery.ofKind(Kind.LEASE),
                        LedgerQuery.ofJob(Kind.PROGRESS, JOB.id()))
                .flatMap(query -> reader.apply(query).stream())
                .toList();

        List<LedgerRecord> uncommitted = sink.getLedgerStore()
                .runTransaction(new TransactionScope(Purpose.UPDATE_JOB, JOB.id()), access -> {
                    assertThat(access.writeLedger(writes)).isTrue();
                    return readAll.apply(access::readLedger);
                });

        assertThat(uncommitted)
                .as("the records that a transaction reads after its own writes")
                .containsExactly(job, renewedLease, new OfProgress(JOB.id(), progress, "next"));
        assertThat(readAll.apply(sink.getLedgerStore()::readLedger)).isEqualTo(uncommitted);
    }

    @Test
    void rejectsAreReadInPagesUntilDeleted() {
        Sink sink = openSink();
        LedgerStore store = sink.getLedgerStore();
        insertJob(sink);
        List<OfReject> rejects = IntStream.range(100, 350)
                .mapToObj(id -> new OfReject(JOB.id(), createReject("r" + id)))
                .toList();
        var otherJobsReject = new OfReject(2, createReject("1"));
        assertThat(tryWrites(
                        sink,
                        rejects.reversed().stream().map(LedgerWrite.Insert::new).toArray(LedgerWrite[]::new)))
                .isTrue();
        assertThat(tryWrites(sink, new LedgerWrite.Insert(otherJobsReject))).isTrue();

        List<LedgerRecord> firstPage = store.readLedger(REJECTS.withPage("", 2));
        assertThat(firstPage.size())
                .as("the record count of a query whose limit() is 2")
                .isEqualTo(2);
        assertThat(firstPage)
                .as("the first records, in the order of their keys")
                .isEqualTo(rejects.subList(0, 2));
        assertThat(store.readLedger(REJECTS.withPage("r347", 9))).isEqualTo(rejects.subList(248, 250));
        assertThat(store.readRejectsDescending(JOB.id(), null, 2))
                .extracting(Reject::id)
                .containsExactly("r349", "r348");
        assertThat(store.readRejectsDescending(JOB.id(), "r101", 9))
                .extracting(Reject::id)
                .containsExactly("r101", "r100");
        assertThat(store.countRejects(JOB.id())).isEqualTo(250);

        long deletedCount = store.runTransaction(
                new TransactionScope(Purpose.PURGE_REJECTS, JOB.id()), access -> access.deleteRejects(JOB.id()));

        assertThat(deletedCount).isEqualTo(250);
        assertThat(store.readLedger(REJECTS)).isEmpty();
        assertThat(store.readLedger(LedgerQuery.ofJob(Kind.REJECT, 2))).containsExactly(otherJobsReject);
    }

    @Test
    void uncommittedWriteIsInvisible() {
        Sink sink = openSink();
        Sink other = openSink();
        insertJob(sink);
        CompletableFuture<List<String>> positions;

        try (Transaction transaction = sink.begin(new TransactionScope(Purpose.BATCH, JOB.id()))) {
            savePosition(transaction, 1);
            positions = runConcurrently(() -> readPositions(other));
        }

        assertThat(positions.join())
                .as("the positions that another process reads during an uncommitted write")
                .containsExactly("0", "0");
    }

    @Test
    void onlyOneOfTwoConcurrentConditionalWritesCommits() {
        Sink sink = openSink();
        Sink other = openSink();
        insertJob(sink);
        CompletableFuture<Boolean> secondResult;
        boolean isFirstCommitted;

        try (Transaction transaction = sink.begin(new TransactionScope(Purpose.BATCH, JOB.id()))) {
            assertThat(transaction.writeLedger(List.of(new LedgerWrite.SetToken(EAST_KEY, TOKEN, "first"))))
                    .isTrue();
            secondResult = runConcurrently(() -> tryWrites(other, new LedgerWrite.SetToken(EAST_KEY, TOKEN, "second")));
            isFirstCommitted = tryCommit(transaction);
        }

        assertThat(secondResult.exceptionally(_ -> false).join())
                .as("whether the second write commits: of two concurrent writes of a record, one must wait or fail")
                .isNotEqualTo(isFirstCommitted);
        assertThat(sink.getLedgerStore().readLedger(LedgerQuery.ofKey(EAST_KEY)))
                .extracting(LedgerRecord::getVersion)
                .containsExactly(isFirstCommitted ? "first" : "second");
    }

    /// This is how a process takes over from a writer that may still commit.
    @Test
    void readAfterAWriteMissesNoCommit() {
        Sink sink = openSink();
        Sink other = openSink();
        insertJob(sink);
        Supplier<List<LedgerRecord>> takeOver = () -> other.getLedgerStore()
                .runTransaction(new TransactionScope(Purpose.CLAIM_SPLITS, JOB.id()), access -> {
                    assertThat(access.writeLedger(List.of(new LedgerWrite.SetToken(EAST_KEY, null, "second"))))
                            .isTrue();
                    return access.readLedger(LedgerQuery.ofKey(EAST_KEY));
                });
        CompletableFuture<List<LedgerRecord>> takenOver;
        boolean isCommitted;

        try (Transaction transaction = sink.begin(new TransactionScope(Purpose.BATCH, JOB.id()))) {
            savePosition(transaction, 1);
            takenOver = runConcurrently(takeOver);
            isCommitted = tryCommit(transaction);
        }

        SplitProgress expected = isCommitted ? createProgress(1).getFirst() : createInitialProgress(EAST);
        assertThat(takenOver.exceptionally(_ -> takeOver.get()).join())
                .as("a record read after its write, which must wait for a concurrent write or fail")
                .containsExactly(new OfProgress(JOB.id(), expected, "second"));
        assertThat(sink.getLedgerStore().readLedger(LedgerQuery.ofKey(EAST_KEY)))
                .containsExactly(new OfProgress(JOB.id(), expected, "second"));
    }

    /// Starts `task`, and returns once it has finished or is presumably blocked. Either is correct.
    private static <T> CompletableFuture<T> runConcurrently(Supplier<T> task) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(task, Thread::startVirtualThread);
        var _ = result.handle((_, _) -> true)
                .completeOnTimeout(false, 200, TimeUnit.MILLISECONDS)
                .join();
        return result;
    }

    private static boolean tryCommit(Transaction transaction) {
        try {
            transaction.commit();
            return true;
        } catch (OutageException | WriterFencedException _) {
            return false;
        }
    }
}
