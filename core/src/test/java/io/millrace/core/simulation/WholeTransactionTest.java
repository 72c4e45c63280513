package io.millrace.core.simulation;

import static io.millrace.core.simulation.DebeziumLog.Change.write;
import static io.millrace.core.simulation.DebeziumLog.Database.MARIADB;
import static io.millrace.core.simulation.DebeziumLog.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.sink.RowError;
import io.millrace.api.source.Position;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.simulation.DebeziumLog.Database;
import io.millrace.core.simulation.DebeziumLog.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests that a target transaction has only whole source transactions.
final class WholeTransactionTest extends MirrorTestBase {
    /// With `exec_mem_limit` at its minimum, a transaction of this many changes is streamed.
    private static final int LARGE_CHANGE_COUNT = 1000;

    private static final String MIN_MEMORY_LIMIT = Integer.toString(16 << 20);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void transactionThatArrivesAfterALaterOneIsCommittedWhole(int endIndex) {
        DebeziumLog log = createLog(POSTGRESQL, true);
        var lateEvents = new ArrayList<>(log.createTransaction(write("a", 0, 0), write("a", 1, 1)));
        lateEvents.add(endIndex, lateEvents.removeLast());
        startJob();
        loadEvents(log.createTransaction(write("a", 2, 2)));

        lateEvents.forEach(event -> loadEvents(List.of(event)));

        assertThat(mirror.commits)
                .filteredOn(writes -> !writes.isEmpty())
                .containsExactly(List.of(2L), List.of(0L, 1L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lateTransactionWaitsForItsEventsAlsoAfterAPause(boolean isResumed) {
        DebeziumLog log = createLog(POSTGRESQL, true);
        startJob("transaction_timeout", "100");
        loadEvents(log.createTransaction(write("b", 0, 0)));
        List<Event> lateEvents = log.createTransaction(write("a", 0, 1), write("a", 1, 2));
        loadEvents(log.createTransaction(write("b", 0, 3)));

        loadEvents(lateEvents.subList(0, 1));
        if (isResumed) {
            mirror.sleepMillis(110_000);
            assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "lacks its END event");
            resumeJob(false);
        }
        mirror.sleepMillis(60_000);
        loadEvents(lateEvents.subList(1, 3));

        assertThat(mirror.commits)
                .filteredOn(writes -> !writes.isEmpty())
                .containsExactly(List.of(0L), List.of(3L), List.of(1L, 2L));
    }

    @Test
    void addedTopicLoadsChangesOfTransactionsThatHaveEnded() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        mirror.createTable("other").setPrimaryKey("id");
        startJob();
        loadEvents(log.createTransaction(write("a", 0, 0)));
        var events = new ArrayList<>(log.createTransaction(write("other", 0, 2), write("a", 0, 1)));
        Event otherEvent = events.removeFirst();
        loadEvents(events);

        log.createTopics(mirror.source, "other");
        loadEvents(List.of(otherEvent));
        mirror.sleepMillis(60_000);

        assertThat(mirror.listWrites()).containsExactly(0L, 1L, 2L);
        assertThat(mirror.getLastError()).isEmpty();
    }

    @Test
    void batchEndsAtTheFirstTransactionBoundaryAfterItsLimit() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        for (int start = 0; start < 12; start += 3) {
            appendEvents(log.createTransaction(createWrites("a", start, start + 3)));
        }

        startJob("max_batch_rows", "5");
        mirror.sleepMillis(3000);

        assertThat(mirror.commits).containsExactly(listRange(0, 6), listRange(6, 12));
    }

    @Test
    void transactionLargerThanMemoryIsOneCommit() {
        DebeziumLog log = createLog(MARIADB, true);
        startJob("exec_mem_limit", MIN_MEMORY_LIMIT, "max_batch_rows", "10");

        appendEvents(log.createTransaction(write("b", 0, 0)));
        appendEvents(log.createTransaction(createWrites("a", 1, 15_000)));
        appendEvents(log.createTransaction(write("b", 0, 15_000)));
        mirror.sleepMillis(30_000);

        assertThat(mirror.commits).containsExactly(List.of(0L), listRange(1, 15_000), List.of(15_000L));
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 1, lacks 1 of its 2 changes of table 's.a'", "MARIADB, 2, lacks its END event"})
    void missingEventIsReportedAndThenPausesTheJob(Database database, int missingIndex, String expectedText) {
        DebeziumLog log = createLog(database, true);
        appendEvents(log.createTransaction(write("a", 0, 0)));
        var events = new ArrayList<>(log.createTransaction(createWrites("a", 1, 3)));
        Event missingEvent = events.remove(missingIndex);
        appendEvents(events);
        startJob("transaction_timeout", "10");

        loadEvents(log.createTransaction(write("b", 0, 3)));
        assertThat(mirror.getLastError()).contains(expectedText);
        assertThat(mirror.listWrites()).containsExactly(0L);
        mirror.sleepMillis(10_000);
        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, expectedText, "transaction_timeout");
        appendEvents(List.of(missingEvent));
        resumeJob(false);

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 4));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void changeThatIsDelayedBeyondReorderTimeoutIsAppliedInOrder(int delayedIndex) {
        var events = new ArrayList<>(createLog(POSTGRESQL, true).createTransaction(createWrites("a", 0, 3)));
        Event delayedEvent = events.remove(delayedIndex);
        startJob();

        loadEvents(events);
        loadEvents(List.of(delayedEvent));

        assertThat(mirror.commits).containsExactly(listRange(0, 3));
        assertThat(mirror.getLastError()).isEmpty();
    }

    @Test
    void transactionWhoseChangesAreAllDelayedBlocksLaterOnes() {
        DebeziumLog log = createLog(MARIADB, true);
        List<Event> events = log.createTransaction(write("a", 0, 0));
        startJob();

        appendEvents(events.subList(1, 2));
        loadEvents(log.createTransaction(write("b", 0, 1)));
        loadEvents(events.subList(0, 1));

        assertThat(mirror.listWrites()).containsExactly(0L, 1L);
    }

    @Test
    void missingEventTimesOutWhileAnotherConnectorHasTraffic() {
        List<Event> events = createLog(MARIADB, true).createTransaction(write("a", 0, 0));
        var otherLog = new DebeziumLog("other", POSTGRESQL, false);
        appendEvents(events.subList(1, 2));
        startJob("transaction_timeout", "2");

        for (int n = 0; n < 50; n++) {
            appendEvents(otherLog.createTransaction(write("b", 0, n)));
            mirror.sleepMillis(100);
        }

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "lacks 1 of its 1 change of table 's.a'");
    }

    @Test
    void connectorsMayInterleaveTheirTransactionsInOnePartition() {
        List<Event> events = createLog(MARIADB, true).createTransaction(write("a", 0, 0), write("a", 3, 1));
        var otherLog = new DebeziumLog("other", POSTGRESQL, true);
        List<Event> otherEvents = otherLog.createTransaction(write("b", 0, 2), write("b", 3, 3));
        startJob();

        for (int index = 0; index < 2; index++) {
            Event other = otherEvents.get(index);
            appendEvents(List.of(events.get(index), new Event("c.s.a", 0, other.key(), other.value())));
        }
        loadEvents(List.of(events.getLast(), otherEvents.getLast()));

        assertThat(mirror.commits).containsExactly(List.of(0L, 2L, 1L, 3L));
    }

    @Test
    void countsCoverOnlySubscribedTables() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        startJob();

        loadEvents(Stream.of(
                        log.createTransaction(write("other", 0, 9)),
                        log.createTransaction(write("a", 0, 0), write("other", 0, 9), write("b", 0, 1)))
                .flatMap(List::stream)
                .filter(event -> !event.topic().endsWith("other"))
                .toList());

        assertThat(mirror.commits).containsExactly(List.of(0L, 1L));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, LARGE_CHANGE_COUNT})
    void runUntilCaughtUpCommitsTheCompleteTransactions(int changeCount) {
        DebeziumLog log = createLog(POSTGRESQL, true);
        appendEvents(log.createTransaction(write("a", 0, 0)));
        List<Event> events = log.createTransaction(createWrites("a", 1, 1 + changeCount));
        appendEvents(events.subList(0, changeCount));
        createJob("exec_mem_limit", MIN_MEMORY_LIMIT);

        assertThat(mirror.client.catchUp("j").loaded()).isEqualTo(1);
        assertThat(mirror.warnings).singleElement().asString().contains("lacks its END event");
        appendEvents(List.of(events.getLast()));

        assertThat(mirror.client.catchUp("j").loaded()).isEqualTo(1 + changeCount);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, LARGE_CHANGE_COUNT})
    void invalidRowsPauseTheJobBeforeTheirTransactionAndCanBeSkipped(int changeCount) {
        tableA.addConstraint(row -> !List.of("2", "5").contains(row.getFirst()), new RowError("The id is reserved."));
        DebeziumLog log = createLog(POSTGRESQL, true);
        appendEvents(log.createTransaction(write("a", 0, 0)));
        appendEvents(log.createTransaction(createWrites("a", 1, 1 + changeCount)));
        appendEvents(log.createTransaction(write("a", 2, 0)));

        startJob("exec_mem_limit", MIN_MEMORY_LIMIT);
        mirror.sleepMillis(5000);
        assertPaused(ErrorCode.INVALID_ROW, "The id is reserved.");
        assertThat(mirror.listWrites()).containsExactly(0L);
        resumeJob(true);

        assertThat(tableA.getRows()).hasSize(changeCount - 1);
        assertThat(mirror.client.rejects("j", 10)).hasSize(2);
        assertPaused(ErrorCode.INVALID_ROW, "The id is reserved.");
    }

    @Test
    void newFieldPausesTheJobBeforeItsTransaction() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        appendEvents(log.createTransaction(write("a", 0, 0)));
        appendEvents(log.createTransaction(write("a", 1, 1), write("a", 2, 2)).stream()
                .map(event -> new Event(
                        event.topic(),
                        event.partition(),
                        event.key(),
                        event.value().replace("\"n\":2", "\"n\":2,\"extra\":1")))
                .toList());

        startJob();
        mirror.sleepMillis(5000);

        assertPaused(ErrorCode.SCHEMA_MISMATCH, "extra");
        assertThat(mirror.getStatus().reason()).containsPattern("The message at offset \\d+ of '[^']+' does not match");
        assertThat(mirror.listWrites()).containsExactly(0L);
    }

    @Test
    void missingTablePausesTheJobBeforeItsTransaction() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        appendEvents(log.createTransaction(write("a", 0, 0)));
        appendEvents(log.createTransaction(write("a", 1, 1), write("other", 0, 2)));

        startJob();
        mirror.sleepMillis(5000);
        assertPaused(ErrorCode.TABLE_NOT_FOUND, "other");
        mirror.createTable("other").setPrimaryKey("id");
        resumeJob(false);

        assertThat(mirror.commits).containsExactly(List.of(0L), List.of(1L, 2L));
    }

    @ParameterizedTest
    @EnumSource
    void jobMayStartInTheMiddleOfATransaction(Database database) {
        DebeziumLog log = createLog(database, true);
        List<Event> events = log.createTransaction(write("a", 0, 0), write("a", 0, 1), write("a", 0, 2));
        appendEvents(events);
        createJob();
        mirror.client.lifecycle().pause("j");
        JobRecord job = mirror.client.getJobRecord("j");
        new Ledger(mirror.sink)
                .updateJob(
                        job,
                        progress -> progress.stream()
                                .map(split -> split.split().id().equals("c.s.a-0")
                                        ? split.withNextPosition(new Position("1"))
                                        : split)
                                .toList());
        mirror.startProcess();

        resumeJob(false);
        loadEvents(log.createTransaction(write("a", 0, 3)));
        List<Event> incomplete = log.createTransaction(write("a", 0, 4), write("a", 1, 5));
        loadEvents(incomplete.subList(1, 3));

        assertThat(mirror.listWrites()).containsExactly(1L, 2L, 3L);
        assertThat(mirror.warnings).singleElement().asString().contains("middle of the stream");
    }
}
