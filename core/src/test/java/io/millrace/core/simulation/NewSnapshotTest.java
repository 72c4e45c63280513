package io.millrace.core.simulation;

import static io.millrace.core.simulation.DebeziumLog.Change.write;
import static io.millrace.core.simulation.DebeziumLog.Database.MARIADB;
import static io.millrace.core.simulation.DebeziumLog.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.simulation.DebeziumLog.Change;
import io.millrace.core.simulation.DebeziumLog.Database;
import io.millrace.core.simulation.DebeziumLog.Event;
import io.millrace.testkit.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the snapshots that follow earlier events of their connector.
final class NewSnapshotTest extends MirrorTestBase {
    private static final List<Change> FIRST_ROWS =
            List.of(write("a", 0, 0), write("a", 1, 1), write("b", 0, 2), write("b", 1, 3));
    private static final List<Change> SECOND_ROWS = List.of(write("a", 1, 4), write("b", 1, 5));

    private final MemoryTable keylessTable = mirror.createTable("keyless");

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, false", "POSTGRESQL, true", "MARIADB, false", "MARIADB, true"})
    void initialSnapshotReplacesTheRowsInOneCommit(Database database, boolean isBacklog) {
        DebeziumLog log = createLog(database, true);
        mirror.addForeignKey("a", "b");
        createJob("max_batch_rows", "1");
        if (!isBacklog) {
            mirror.startProcess();
        }
        loadRun(0, log.createSnapshot(FIRST_ROWS));
        loadRun(0, log.createTransaction(write("keyless", 0, 6), write("a", 2, 7)));

        log.resetPositions();
        loadRun(1, log.createSnapshot(List.of(write("a", 1, 8), write("keyless", 0, 9), write("b", 1, 10))));
        loadRun(1, log.createTransaction(write("a", 0, 11)));
        if (isBacklog) {
            var _ = mirror.client.catchUp("j");
        }

        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("1,NULL,8", "0,NULL,11");
        assertThat(tableB.formatRows()).containsExactly("1,NULL,10");
        assertThat(keylessTable.formatRows()).containsExactly("0,NULL,9");
        assertThat(mirror.commits)
                .anySatisfy(writes -> assertThat(writes).hasSize(3).endsWith(8L));
        assertThat(mirror.client.getCounters("j").loaded()).isEqualTo(10);
    }

    @ParameterizedTest
    @EnumSource
    void interruptedSnapshotIsSkippedForTheNextOne(Database database) {
        DebeziumLog log = createLog(database, false);
        mirror.addForeignKey("a", "b");
        startJob();
        loadRun(0, log.createSnapshot(createWrites("a", 0, 3)).subList(0, 2));
        mirror.sleepMillis(60_000);
        assertThat(mirror.getLastError()).contains("The snapshot of table 'a' waits");

        loadRun(1, log.createSnapshot(SECOND_ROWS));
        mirror.sleepMillis(5000);

        assertThat(mirror.listWrites()).containsExactly(5L, 4L);
        assertThat(mirror.client.getCounters("j").ignored()).isEqualTo(2);
    }

    @Test
    void interruptedSnapshotDeletesNothing() {
        DebeziumLog log = createLog(POSTGRESQL, false);
        createJob();
        appendEvents(withRun(0, log.createSnapshot(createWrites("a", 0, 4))));
        appendEvents(withRun(1, log.createSnapshot(createWrites("a", 1, 4)).subList(0, 2)));

        var _ = mirror.client.catchUp("j");
        assertThat(tableA.getRows()).hasSize(4);
        assertThat(mirror.warnings).singleElement().asString().contains("because it replaces earlier rows");

        appendEvents(withRun(2, log.createSnapshot(createWrites("a", 2, 4))));
        var _ = mirror.client.catchUp("j");
        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("2,NULL,2", "3,NULL,3");
    }

    @Test
    void snapshotWhoseLastRowIsInAnotherTopicReplacesTheRows() {
        DebeziumLog log = startWithFirstSnapshot(MARIADB);

        loadRun(
                1,
                log.createSnapshot(List.of(write("a", 1, 4), write("b", 1, 5), write("other", 0, 6)))
                        .subList(0, 2));
        mirror.sleepMillis(40_000);

        assertThat(tableA.formatRows()).containsExactly("1,NULL,4");
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, 0, true",
        "POSTGRESQL, 1, true",
        "POSTGRESQL, 1, false",
        "MARIADB, 0, false",
        "MARIADB, 1, true"
    })
    void blockingSnapshotDeletesNothing(Database database, int runNumber, boolean hasChange) {
        DebeziumLog log = startWithFirstSnapshot(database);
        if (hasChange) {
            loadRun(0, log.createTransaction(write("a", 0, 0)));
        }

        loadRun(runNumber, log.createBlockingSnapshot(SECOND_ROWS));

        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("0,NULL,0", "1,NULL,4");
        assertThat(mirror.getStatus().reason()).isEmpty();
    }

    @Test
    void blockingSnapshotInTheFirstTransactionDeletesNothing() {
        DebeziumLog log = startWithFirstSnapshot(POSTGRESQL);
        Event end = log.createTransaction(write("signals", 0, 0)).getLast();

        appendEvents(withRun(1, log.createBlockingSnapshot(SECOND_ROWS)).stream()
                .map(row -> row.replaceText("\\[\\\\\"\\d+\\\\\",", "[null,"))
                .toList());
        loadRun(1, List.of(end));

        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("0,NULL,0", "1,NULL,4");
    }

    @Test
    void blockingSnapshotWithoutServerIdDeletesNothingAfterAChangeOfItsRun() {
        DebeziumLog log = startWithFirstSnapshot(MARIADB);
        loadRun(1, log.createTransaction(write("a", 0, 0)));

        loadRun(1, log.createSnapshot(SECOND_ROWS));

        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("0,NULL,0", "1,NULL,4");
    }

    @Test
    void binlogSnapshotWithoutRunIdPausesTheJob() {
        DebeziumLog log = startWithFirstSnapshot(MARIADB);
        log.resetPositions();

        appendEvents(log.createSnapshot(SECOND_ROWS).stream()
                .map(row -> row.withRunTimestamp(1))
                .toList());
        mirror.sleepMillis(5000);

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "may be a blocking one with a filter");
        assertThat(tableA.getRows()).hasSize(2);
    }

    @Test
    void binlogSnapshotWithoutTheRowsOfTheFirstThreadPausesTheJob() {
        DebeziumLog log = startWithFirstSnapshot(MARIADB);
        List<Event> events = log.createSnapshot(List.of(write("other", 0, 6), write("a", 1, 4), write("b", 1, 5)));

        loadRun(1, events.subList(1, 3));

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "may be a blocking one with a filter");
        assertThat(tableA.getRows()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, false", "POSTGRESQL, true", "MARIADB, false", "MARIADB, true"})
    void backlogThatHidesTheSnapshotOfANewLogIsLoadedInOrder(Database database, boolean hasMetadata) {
        DebeziumLog log = createLog(database, hasMetadata);
        createJob();
        int changeCount = 3000;
        appendEvents(withRun(0, log.createTransaction(write("a", 3, 0))));
        appendEvents(withRun(
                0,
                log.createTransaction(LongStream.range(1, changeCount)
                        .mapToObj(n -> write("a", 3, n))
                        .toList())));
        log.advanceClock(10_000);
        log.resetPositions();
        appendEvents(withRun(1, log.createSnapshot(List.of(write("a", 0, 3000), write("a", 6, 3001)))));
        appendEvents(withRun(1, log.createTransaction(write("a", 1, 3002))));

        var _ = mirror.client.catchUp("j");

        assertThat(mirror.getStatus().reason()).isEmpty();
        assertThat(mirror.listWrites()).endsWith(2999L, 3000L, 3001L, 3002L);
        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("0,NULL,3000", "6,NULL,3001", "1,NULL,3002");
    }

    @Test
    void blockingSnapshotMayInterruptATransaction() {
        DebeziumLog log = startWithFirstSnapshot(MARIADB);
        List<Event> events = log.createTransaction(write("a", 0, 6), write("a", 1, 7));

        appendEvents(withRun(0, events.subList(0, 1)));
        loadRun(0, log.createBlockingSnapshot(List.of(write("a", 1, 7))));
        loadRun(0, events.subList(1, 3));

        assertThat(mirror.commits.getLast()).containsExactly(6L, 7L, 7L);
    }

    @Test
    void blockingSnapshotOfATableWithoutKeyPausesTheJob() {
        DebeziumLog log = startWithFirstSnapshot(MARIADB);
        loadRun(0, log.createBlockingSnapshot(List.of(write("keyless", 0, 4))));

        loadRun(0, log.createBlockingSnapshot(List.of(write("keyless", 0, 4))));

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "another snapshot of table 'keyless'");
        assertThat(keylessTable.getRows()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void transactionThatAResetLeavesIncompleteIsNotShown(int missingIndex) {
        DebeziumLog log = startWithFirstSnapshot(POSTGRESQL);
        var events = new ArrayList<>(log.createTransaction(write("a", 0, 6), write("a", 1, 7)));
        events.remove(missingIndex);
        loadRun(0, events);

        loadRun(1, log.createSnapshot(SECOND_ROWS));
        loadRun(1, log.createTransaction(write("b", 2, 8)));

        assertThat(mirror.listWrites()).containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L, 8L);
    }

    @Test
    void tableWithoutRowsInTheSnapshotPausesTheJobAndProtectsItsParent() {
        mirror.addForeignKey("a", "b");
        DebeziumLog log = startWithFirstSnapshot(POSTGRESQL);

        loadRun(1, log.createSnapshot(List.of(write("b", 1, 4))));
        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "Table 'a' has rows, but the snapshot has none");
        alterProperty("on_order_error", "continue");
        resumeJob(false);

        assertThat(tableA.getRows()).hasSize(2);
        assertThat(tableB.formatRows()).containsExactlyInAnyOrder("0,NULL,2", "1,NULL,4");
        assertThat(mirror.warnings).last().asString().contains("Table 'b' is referenced by table 'a'");
    }

    @Test
    void tableOfTwoConnectorsPausesTheJob() {
        mirror.client.create(SimulatedMirror.createJobBuilder()
                .routeBy(new Expression.StringLiteral("a"))
                .build());
        DebeziumLog log = createLog(POSTGRESQL, false);
        var otherLog = new DebeziumLog("other", MARIADB, false);
        otherLog.createTopics(mirror.source, "a");
        mirror.startProcess();
        loadRun(0, log.createSnapshot(List.of(write("a", 0, 0))));
        loadRun(0, otherLog.createSnapshot(List.of(write("a", 1, 1))));

        loadRun(1, log.createSnapshot(List.of(write("a", 2, 2))));

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "Table 'a' has rows of several sources");
        assertThat(tableA.getRows()).hasSize(2);
    }

    @Test
    void jobThatSkipsDeletionsKeepsItsRows() {
        DebeziumLog log = createLog(POSTGRESQL, false);
        mirror.client.create(SimulatedMirror.createJobBuilder()
                .where(Expression.call(
                        Operator.NOT_EQUAL,
                        Expression.function("envelope_field", new Expression.StringLiteral("op")),
                        new Expression.StringLiteral("d")))
                .build());
        mirror.startProcess();
        loadRun(0, log.createSnapshot(FIRST_ROWS));

        loadRun(1, log.createSnapshot(SECOND_ROWS));

        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("0,NULL,0", "1,NULL,4");
    }

    private DebeziumLog startWithFirstSnapshot(Database database) {
        DebeziumLog log = createLog(database, true);
        log.createTopics(mirror.source, "keyless");
        startJob();
        loadRun(0, log.createSnapshot(FIRST_ROWS));
        return log;
    }
}
