package io.millrace.core.simulation;

import static io.millrace.core.simulation.DebeziumLog.Change.changeKey;
import static io.millrace.core.simulation.DebeziumLog.Change.delete;
import static io.millrace.core.simulation.DebeziumLog.Change.write;
import static io.millrace.core.simulation.DebeziumLog.Database.MARIADB_WITHOUT_OFFSETS;
import static io.millrace.core.simulation.DebeziumLog.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.simulation.DebeziumLog.Change;
import io.millrace.core.simulation.DebeziumLog.Event;
import io.millrace.testkit.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the repetitions that a position alone does not reveal: of rows without a key, and of changes that tie.
final class RepeatedEventTest extends MirrorTestBase {
    private static final int PARTITION_COUNT = 3;

    private final MemoryTable keylessTable = mirror.createTable("keyless");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void identicalRowsOfOnePositionAreLoadedOnce(boolean hasRunId) {
        Change row = write("keyless", 1, 1).asTie();
        List<Event> events = new ArrayList<>();
        DebeziumLog log = createKeylessLog();
        events.addAll(log.createTransaction(write("a", 0, 0)));
        events.addAll(log.createTransaction(row, row, row));
        createJob();
        SimulatedProcess process = mirror.startProcess();
        loadEvents(labelEvents(events.subList(0, 3), 0, hasRunId));
        process.kill();
        mirror.startProcess();
        loadEvents(labelEvents(events, 1, hasRunId));
        assertThat(mirror.listWrites()).containsExactly(0L, 1L, 1L, 1L);
        assertThat(mirror.client.getCounters("j").ignored()).isEqualTo(3);
    }

    @Test
    void rowOfTransactionIsLoadedOnceWithoutTheTransactionTopic() {
        var log = new DebeziumLog("c", POSTGRESQL, true);
        createKeylessLog();
        List<Event> events = log.createTransaction(write("keyless", 0, 0)).subList(0, 1);
        startJob();
        loadEvents(events);
        loadEvents(List.of(events.getFirst().withPartition(1)));
        assertThat(mirror.listWrites()).containsExactly(0L);
        assertThat(mirror.getStatus().reason()).isEmpty();
    }

    @Test
    void lastRowOfUnknownRunIsInvalid() {
        List<Event> events = createKeylessLog().createTransaction(write("keyless", 0, 0));
        startJob();
        loadEvents(labelEvents(events, 0, false));
        loadEvents(labelEvents(events, 1, false));
        assertPaused(ErrorCode.INVALID_ROW, "may repeat a row that has been loaded");
        resumeJob(true);
        assertThat(mirror.listWrites()).containsExactly(0L);
        assertThat(mirror.client.rejects("j", 10)).hasSize(1);
    }

    @Test
    void rowBeyondTheStoredChangesIsInvalid() {
        DebeziumLog log = createKeylessLog();
        List<Event> keyedEvents = log.createTransaction(write("a", 0, 0));
        List<Event> events = log.createTransaction(createWrites("keyless", 0, 4200));
        startJob();
        loadRun(0, keyedEvents);
        loadEvents(
                events.stream().map(event -> event.withPartition(0).withRun(0)).toList());
        loadRun(1, keyedEvents);
        loadRun(1, events.subList(4198, 4200));
        assertThat(mirror.client.getCounters("j").ignored()).isEqualTo(3);
        loadEvents(List.of(events.getFirst().withRun(2)));
        assertPaused(ErrorCode.INVALID_ROW, "may repeat a row that has been loaded");
        assertThat(keylessTable.getRows()).hasSize(4200);
    }

    /// Each run ends with a crash that loses the last messages of some partitions. Even seeds load a backlog. A
    /// repeated change that has a key shows that a run does not resume between identical rows.
    @ParameterizedTest
    @MethodSource("listSeeds")
    void rowsWithoutKeySurviveCrashesOfTheConnector(int seed) {
        var random = new Random(seed);
        DebeziumLog log = createKeylessLog();
        List<Event> keyedEvents = log.createTransaction(delete("a", 0));
        var events = new ArrayList<Event>();
        for (int n = 0; n < 60; n++) {
            Change row = write("keyless", 0, n).asTie();
            events.addAll(log.createTransaction(random.nextInt(4) == 0 ? List.of(row, row) : List.of(row)));
        }
        createJob("max_batch_rows", "7");
        SimulatedProcess process = seed % 2 == 0 ? null : mirror.startProcess();
        int offset = 0;
        for (int run = 0; run <= 3; run++) {
            int endIndex = run == 3 ? events.size() : random.nextInt(offset, events.size());
            int[] lossIndexes =
                    random.ints(PARTITION_COUNT, endIndex - 15, endIndex + 10).toArray();
            appendEvents(withRun(run, keyedEvents));
            int acknowledgedCount = endIndex;
            for (int index = offset; index < endIndex; index++) {
                int partition = random.nextInt(PARTITION_COUNT);
                if (run < 3 && index >= lossIndexes[partition]) {
                    acknowledgedCount = Math.min(acknowledgedCount, index);
                } else {
                    events.get(index).withPartition(partition).withRun(run).appendTo(mirror.source);
                }
            }
            offset = findTransactionStart(events, random.nextInt(offset, acknowledgedCount + 1));
            if (process != null) {
                mirror.sleepMillis(random.nextInt(3000));
                process.kill();
                process = mirror.startProcess();
            }
        }
        if (process == null) {
            mirror.startProcess();
        }
        mirror.sleepMillis(30_000);
        assertThat(mirror.getStatus().reason()).isEmpty();
        assertThat(mirror.listWrites()).hasSameSizeAs(events).hasSameElementsAs(listRange(0, 60));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void runThatMayResumeBetweenIdenticalRowsPausesTheJobOnce(boolean hasRunId) {
        Change row = write("keyless", 1, 1).asTie();
        List<Event> events = createKeylessLog().createTransaction(row, row, row, row, row);
        startJob();
        loadEvents(labelEvents(events.subList(0, 2), 0, hasRunId));

        loadEvents(labelEvents(events.subList(2, 5), 1, hasRunId));
        assertPaused(ErrorCode.INVALID_ROW, "may repeat a row that has been loaded");
        resumeJob(true);

        // At most two rows of the second run are repetitions.
        assertThat(mirror.getStatus().reason()).isEmpty();
        assertThat(keylessTable.getRows()).hasSize(3);
        assertThat(mirror.client.rejects("j", 10)).hasSize(2);
    }

    @Test
    void identicalRowThatACrashMayHaveLostIsNotIgnored() {
        DebeziumLog log = createKeylessLog();
        Change row = write("keyless", 1, 1).asTie();
        List<Event> events = log.createTransaction(row, row);
        List<Event> laterEvents = log.createTransaction(write("a", 0, 2));
        startJob();

        loadRun(0, List.of(events.getFirst(), laterEvents.getFirst()));
        loadRun(1, List.of(events.getLast().withPartition(2), laterEvents.getFirst()));

        assertPaused(ErrorCode.INVALID_ROW, "may repeat a row that has been loaded");
    }

    @Test
    void identicalRowAfterANewRowOfTheOnlyPartitionIsLoaded() {
        var log = new DebeziumLog("c", POSTGRESQL, false, 1);
        Change row = write("keyless", 1, 1).asTie();
        List<Event> events = log.createTransaction(row, write("keyless", 2, 2).asTie(), row);
        log.createTopics(mirror.source, "keyless");
        startJob();

        loadRun(0, events.subList(0, 1));
        loadRun(1, events.subList(1, 3));

        assertThat(mirror.listWrites()).containsExactly(1L, 2L, 1L);
    }

    @Test
    void repetitionOfAnotherTableDeterminesWhereTheRunResumed() {
        DebeziumLog log = createKeylessLog();
        Change row = write("keyless", 1, 1).asTie();
        List<Event> earlierEvents = log.createTransaction(write("a", 0, 0));
        List<Event> events = log.createTransaction(row, row, row);
        createJob();
        SimulatedProcess process = mirror.startProcess();
        loadRun(0, earlierEvents);
        loadRun(0, events.subList(0, 2));
        loadRun(1, earlierEvents);

        process.kill();
        mirror.startProcess();
        loadRun(1, events);
        mirror.sleepMillis(30_000);

        assertThat(mirror.listWrites()).containsExactly(0L, 1L, 1L, 1L);
    }

    @Test
    void endEventThatIsRepeatedInAnotherPartitionIsIgnored() {
        DebeziumLog log = createLog(POSTGRESQL, true);
        List<Event> events = log.createTransaction(write("a", 0, 0));
        startJob();
        loadEvents(events);

        loadEvents(List.of(events.getFirst(), events.getLast().withPartition(0)));
        loadEvents(log.createTransaction(write("a", 0, 1)));
        mirror.sleepMillis(30_000);

        assertThat(events.getLast().partition()).isNotZero();
        assertThat(mirror.listWrites()).containsExactly(0L, 1L);
        assertThat(mirror.getLastError()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keyChangesThatTieAreAppliedInOrderAndOnce(boolean hasRunId) {
        DebeziumLog log = createLog(MARIADB_WITHOUT_OFFSETS, false);
        startJob();
        loadEvents(log.createTransaction(write("a", 2, 0), write("a", 1, 1)));
        List<Event> events = log.createTransaction(changeKey("a", 2, 3, 2), changeKey("a", 1, 2, 3));
        loadEvents(labelEvents(events, 0, hasRunId));
        loadEvents(labelEvents(events, 1, hasRunId));
        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 4));
        assertThat(tableA.formatRows()).containsExactlyInAnyOrder("3,NULL,2", "2,NULL,3");
    }

    @Test
    void connectorMayResumeBetweenTwoChangesOfOneKeyThatTie() {
        List<Event> events =
                createLog(MARIADB_WITHOUT_OFFSETS, false).createTransaction(write("a", 0, 0), write("a", 0, 1));
        startJob();
        loadEvents(List.of(events.getFirst().withRun(0)));
        loadEvents(List.of(events.getLast().withRun(1)));
        assertThat(mirror.listWrites()).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'table':'keyless','_uuid':'%s'}", "['s','keyless',[{'_uuid':'%s'}]]"})
    void randomKeyOfMaxwellDoesNotHideARepetition(String keyFormat) {
        createKeylessLog();
        mirror.client.create(SimulatedMirror.createJobBuilder()
                .format("json", Map.of("envelope", "maxwell"))
                .build());
        mirror.startProcess();

        for (int run = 0; run < 2; run++) {
            for (int n = 0; n < 3; n++) {
                String value =
                        "{'database':'s','table':'keyless','type':'insert','position':'b.1:%d','data':{'n':%1$d}}"
                                .formatted(n);
                String key = keyFormat.formatted(new UUID(run, n));
                new Event("c.s.keyless", run, key.replace('\'', '"'), value.replace('\'', '"'))
                        .withRunTimestamp(run)
                        .appendTo(mirror.source);
            }
            mirror.sleepMillis(3000);
        }

        assertThat(mirror.listWrites()).isEqualTo(listRange(0, 3));
        assertThat(mirror.client.getCounters("j").ignored()).isEqualTo(3);
    }

    @Test
    void checkCountsRepeatedEventsAsIgnored() {
        List<Event> events = createKeylessLog()
                .createTransaction(
                        write("a", 0, 0), write("keyless", 0, 1), write("keyless", 1, 2), write("keyless", 3, 3));
        appendEvents(labelEvents(events, 0, true));
        appendEvents(labelEvents(events, 1, true));
        assertThat(mirror.client
                        .check(SimulatedMirror.createJobBuilder().build(), 1000, 10)
                        .rowCounts())
                .isEqualTo(Map.of(DryRunResult.Outcome.WRITTEN, 4, DryRunResult.Outcome.IGNORED, 4));
    }

    private static IntStream listSeeds() {
        return IntStream.range(0, (int) SimulationRunner.getScenarioCount(20));
    }

    private static int findTransactionStart(List<Event> events, int index) {
        boolean isSecondRow =
                index > 0 && index < events.size() && getRow(events.get(index)).equals(getRow(events.get(index - 1)));
        return isSecondRow ? index - 1 : index;
    }

    private static String getRow(Event event) {
        return event.value().substring(0, event.value().indexOf("source"));
    }

    /// Returns `events` as run `runNumber` sends them, which selects another partition for those without a key.
    private static List<Event> labelEvents(List<Event> events, int runNumber, boolean hasRunId) {
        return events.stream()
                .map(event -> event.key() == null
                        ? event.withPartition((event.partition() + runNumber) % PARTITION_COUNT)
                        : event)
                .map(event -> hasRunId ? event.withRun(runNumber) : event.withRunTimestamp(runNumber))
                .toList();
    }

    private DebeziumLog createKeylessLog() {
        DebeziumLog log = createLog(POSTGRESQL, false);
        log.createTopics(mirror.source, "keyless");
        return log;
    }
}
