package io.millrace.core.simulation;

import static io.millrace.core.simulation.DebeziumLog.Change.delete;
import static io.millrace.core.simulation.DebeziumLog.Change.truncate;
import static io.millrace.core.simulation.DebeziumLog.Change.write;
import static io.millrace.core.simulation.DebeziumLog.Database.MARIADB;
import static io.millrace.core.simulation.DebeziumLog.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.simulation.DebeziumLog.Change;
import io.millrace.core.simulation.DebeziumLog.Database;
import io.millrace.core.simulation.DebeziumLog.Event;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Tests the merge of partitions without transaction metadata.
final class SourceOrderTest extends MirrorTestBase {
    @Test
    void steadyTrafficWithIdlePartitionsShowsEachRowWithinASecond() {
        DebeziumLog log = createLog(POSTGRESQL, false);
        startJob();

        for (int n = 0; n < 300; n++) {
            appendEvents(log.createTransaction(write("a", 0, n)));
            mirror.sleepMillis(10);
            assertThat(mirror.listWrites().size()).isBetween(n - 99, Math.max(0, n - 48));
        }
    }

    @Test
    void backlogDoesNotWaitForReorderTimeout() {
        appendEvents(createLog(POSTGRESQL, false).createTransaction(createWrites("a", 0, 10)));
        mirror.makeMessagesOld();

        startJob("reorder_timeout", "60000");
        mirror.sleepMillis(1000);

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 10));
    }

    @Test
    void fullQueuesPauseTheirSplits() {
        DebeziumLog log = createLog(MARIADB, false);
        log.createTopics(mirror.source, "idle");
        appendEvents(log.createTransaction(createWrites("a", 0, 3000)));
        appendEvents(log.createTransaction(createWrites("b", 3000, 6000)));

        startJob("exec_mem_limit", Integer.toString(16 << 20));
        mirror.sleepMillis(400);
        // The queues use a quarter of the limit, and a message counts as more than 1 KiB.
        assertThat(mirror.getFetchedCount()).isBetween(1L, 4096L);
        mirror.sleepMillis(10_000);

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 6000));
    }

    @Test
    void newTopicIsMergedInOrder() {
        var log = new DebeziumLog("c", POSTGRESQL, false);
        log.createTopics(mirror.source, "a");
        startJob();
        mirror.sleepMillis(1000);

        loadEvents(log.createTransaction(write("b", 0, 0), write("a", 0, 1)));

        assertThat(mirror.listWrites()).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @EnumSource
    void repeatedEventsAreIgnoredByAnotherProcess(Database database) {
        DebeziumLog log = createLog(database, false);
        List<Event> events = log.createTransaction(write("a", 0, 0), truncate("a"), write("a", 1, 1), write("b", 1, 2));
        createJob();
        SimulatedProcess process = mirror.startProcess();
        loadEvents(events);
        loadEvents(log.createTransaction(write("b", 2, 3)));
        process.kill();
        mirror.startProcess();

        loadEvents(events.stream()
                .map(event -> event.key() == null ? event.withPartition(2) : event)
                .toList());

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 4));
        assertThat(tableA.formatRows()).containsExactly("1,NULL,1");
        assertThat(mirror.client.getCounters("j").ignored()).isEqualTo(4);
    }

    @Test
    void eventsThatTieAreAllApplied() {
        DebeziumLog log = createLog(MARIADB, false);
        startJob();

        loadEvents(log.createTransaction(
                write("a", 0, 0), write("a", 3, 1).asTie(), write("a", 0, 2).asTie()));

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 3));
    }

    @Test
    void resetLoadsAllEventsAgain() {
        DebeziumLog log = createLog(POSTGRESQL, false);
        startJob();
        loadEvents(log.createTransaction(write("a", 0, 0), write("a", 0, 1)));

        mirror.client.lifecycle().pause("j");
        mirror.client.alter("j", JobUpdate.RESET);
        resumeJob(false);

        assertThat(mirror.listWrites()).containsExactly(0L, 1L, 0L, 1L);
    }

    @Test
    void lateChangeOfAnIndependentKeyIsApplied() {
        List<Event> events =
                createLog(POSTGRESQL, false).createTransaction(write("a", 0, 0), write("a", 1, 1), delete("a", 2));
        startJob();

        loadEvents(events.subList(1, events.size()));
        loadEvents(events.subList(0, 1));

        assertThat(mirror.listWrites()).containsExactly(1L, 0L);
    }

    @Test
    void lateChangeBeforeATruncationPausesTheJob() {
        List<Event> events = createLog(POSTGRESQL, false).createTransaction(write("a", 1, 0), truncate("a"));
        startJob();

        loadEvents(events.subList(1, 2));
        loadEvents(events.subList(0, 1));

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "offset 0 of split 'c.s.a-1'", "later changes of table 'a'");
        assertThat(tableA.getRows()).isEmpty();
    }

    @Test
    void lateChildOfADeletedParentPausesTheJobUntilItMayContinue() {
        mirror.addForeignKey("a", "b");
        List<Event> events = createLog(MARIADB, false).createTransaction(write("a", 0, 0), delete("b", 0));
        startJob();
        loadEvents(events.subList(1, events.size()));

        loadEvents(events.subList(0, 1));
        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "later changes of table 'b'");
        alterProperty("on_order_error", "continue");
        resumeJob(false);

        assertThat(mirror.listWrites()).containsExactly(0L);
        assertThat(mirror.warnings).singleElement().asString().contains("later changes of table 'b'");
    }

    @ParameterizedTest
    @EnumSource
    void snapshotOfAResetSourceAndItsChangesAreApplied(Database database) {
        DebeziumLog log = createLog(database, true);
        startJob();
        loadEvents(log.createTransaction(write("a", 0, 0)));
        loadEvents(log.createTransaction(write("b", 0, 1)));

        log.resetPositions();
        appendEvents(withRun(1, log.createSnapshot(List.of(write("a", 0, 2), write("b", 0, 3)))));
        appendEvents(withRun(1, log.createTransaction(write("a", 0, 4))));
        loadRun(1, log.createTransaction(write("b", 0, 5)));

        assertThat(mirror.listWrites())
                .containsExactlyInAnyOrderElementsOf(listRange(0, 6))
                .endsWith(4L, 5L);
    }

    @Test
    void resetSourceWithoutSnapshotPausesTheJob() {
        DebeziumLog log = createLog(MARIADB, false);
        startJob();
        loadEvents(log.createTransaction(write("a", 0, 0)));

        log.resetPositions();
        loadEvents(log.createTransaction(write("a", 0, 1), write("a", 0, 2)));
        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "The source was reset");
        alterProperty("on_order_error", "continue");
        resumeJob(false);

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 3));
    }

    @Test
    void positionsOfTwoConnectorsAreNotCompared() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        var otherLog = new DebeziumLog("other", MARIADB, true);
        otherLog.resetPositions();
        startJob();

        loadEvents(log.createTransaction(write("a", 0, 0)));
        loadEvents(otherLog.createTransaction(write("b", 0, 1)));
        loadEvents(log.createTransaction(write("a", 0, 2)));

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 3));
    }

    @Test
    void largeChildSnapshotWaitsForItsParents() {
        mirror.addForeignKey("a", "b");
        List<Change> rows = Stream.concat(createWrites("a", 1, 4000).stream(), Stream.of(write("b", 0, 0)))
                .toList();
        List<Event> events = createLog(POSTGRESQL, false).createSnapshot(rows);
        startJob("exec_mem_limit", Integer.toString(16 << 20));

        loadEvents(events.subList(0, events.size() - 1));
        assertThat(mirror.getLastError()).contains("The snapshot of table 'a' waits");
        loadEvents(List.of(events.getLast()));
        mirror.sleepMillis(5000);

        assertThat(mirror.listWrites()).hasSize(4000).startsWith(0L);
        assertThat(mirror.getLastError()).isEmpty();
    }

    @Test
    void endOfASnapshotIsFoundBehindFullQueues() {
        mirror.addForeignKey("a", "b");
        List<Change> rows = Stream.concat(Stream.of(write("b", 0, 0)), createWrites("a", 1, 4000).stream())
                .toList();
        startJob("exec_mem_limit", Integer.toString(16 << 20));

        appendEvents(createLog(POSTGRESQL, false).createSnapshot(rows));
        mirror.sleepMillis(20_000);

        assertThat(mirror.listWrites()).hasSize(4000).startsWith(0L);
    }

    @Test
    void snapshotOfASelfReferencingTableLoadsParentRowsFirst() {
        mirror.addForeignKey("a", "a");
        DebeziumLog log = createLog(POSTGRESQL, false);
        startJob();

        loadEvents(log.createSnapshot(List.of(
                write("a", 0, 3).withParent(4),
                write("a", 1, 1).withParent(3),
                write("a", 3, 0).withParent(3),
                write("a", 4, 2).withParent(1))));
        loadEvents(log.createTransaction(write("a", 0, 4)));

        assertThat(mirror.commits).containsExactly(listRange(0, 4), List.of(4L));
    }

    @Test
    void unorderedTruncationPausesTheJobRegardlessOfErrorLimits() {
        DebeziumLog log = createLog(POSTGRESQL, false);
        startJob("preserve_source_order", "false", "max_error_number", "10", "parallel", "3");

        loadEvents(log.createTransaction(truncate("a"), write("a", 1, 0)));
        assertPaused(ErrorCode.INVALID_ROW, "does not keep the order across partitions");
        resumeJob(true);

        assertThat(tableA.formatRows()).containsExactly("1,NULL,0");
    }

    @Test
    void keyChangeIsADeletionAndAnInsertIfTheSplitsCannotBeMerged() {
        mirror.disablePausingOfSplits();
        DebeziumLog log = createLog(POSTGRESQL, false);
        startJob();
        loadEvents(log.createTransaction(write("a", 0, 0)));
        List<Event> events = log.createTransaction(Change.changeKey("a", 0, 1, 1), write("a", 0, 2));
        loadEvents(events.stream().filter(event -> event.partition() == 0).toList());
        loadEvents(events.stream().filter(event -> event.partition() == 1).toList());
        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("0,NULL,2", "1,NULL,1");
    }

    @Test
    void createWarnsOfIgnoredParallelAndOfEventsWithoutPosition() {
        createLog(POSTGRESQL, false);

        assertThat(mirror.client.create(SimulatedMirror.createJobBuilder()
                        .format("json", Map.of("envelope", "canal"))
                        .property("parallel", "4")
                        .build()))
                .anyMatch(message -> message.startsWith("PARALLEL has no effect"))
                .anyMatch(message -> message.contains("only the order of each key, and does not detect"));
    }
}
