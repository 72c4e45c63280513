package io.millrace.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.core.simulation.DebeziumLog.Change;
import io.millrace.core.simulation.DebeziumLog.Database;
import io.millrace.core.simulation.DebeziumLog.Event;
import io.millrace.testkit.MemoryTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Mirrors a random workload, while partitions are delayed, topics appear, the connector repeats events and the job's
/// process fails. It checks after every commit that the tables are a state that the source has had.
final class MirrorScenario {
    private static final int TRANSACTION_COUNT = 25;
    private static final int KEY_COUNT = 6;
    private static final Duration MAX_DELAY = Duration.ofMillis(400);

    private final SimulatedMirror mirror;
    private final DeterministicScheduler scheduler;
    private final boolean hasMetadata;
    private final int partitionCount;
    private final Database database;
    private final DebeziumLog log;
    private final Map<String, MemoryTable> tables = new TreeMap<>();
    /// The source's rows, as `table id` and `n`.
    private final Map<String, Long> rows = new TreeMap<>();
    /// The states that the target may show, in order.
    private final List<Map<String, Long>> states = new ArrayList<>();
    private final List<Long> expectedWrites = new ArrayList<>();
    private final Set<Long> snapshotWrites = new HashSet<>();

    private final Map<String, Queue<Event>> unsentEventsBySplit = new HashMap<>();
    private int runNumber;
    private int stateIndex;
    private long snapshotRowCount;
    private SimulatedProcess process;

    private MirrorScenario(SimulatedMirror mirror) {
        this.mirror = mirror;
        scheduler = mirror.scheduler;
        hasMetadata = !scheduler.isOneIn(3);
        partitionCount = scheduler.pickRandom(List.of(1, 2, 3, 6));
        database = scheduler.pickRandom(List.of(Database.values()));
        log = new DebeziumLog("c", database, hasMetadata, partitionCount);
        for (String table : List.of("a", "b")) {
            tables.put(table, mirror.createTable(table).setPrimaryKey("id"));
        }
        tables.put("keyless", mirror.createTable("keyless"));
        mirror.addForeignKey("a", "b");
    }

    /// Runs the scenario of `seed`, and returns how often each fault was injected.
    static Map<Fault, Integer> runScenario(long seed) {
        try (var mirror = new SimulatedMirror(seed)) {
            new MirrorScenario(mirror).runWorkload();
            return mirror.faultCounts;
        } catch (AssertionError e) {
            throw new AssertionError("With -Dmillrace.seed=%d: %s".formatted(seed, e.getMessage()), e);
        }
    }

    private void runWorkload() {
        log.createTopics(mirror.source, "a");
        mirror.client.create(SimulatedMirror.createJobBuilder()
                .property("max_batch_rows", scheduler.pickRandom(List.of("1", "4", "1000")))
                .build());
        mirror.setCommitListener(this::checkTables);
        mirror.startFaultInjection(scheduler.pickRandom(List.of(40, 200)));
        process = mirror.startProcess();
        createSnapshot().forEach(this::sendEvent);
        int resetIndex = scheduler.random.nextInt(2 * TRANSACTION_COUNT);
        var sentEvents = new ArrayList<Event>();
        for (int index = 0; index < TRANSACTION_COUNT; index++) {
            if (index == resetIndex) {
                resetConnector();
                sentEvents.clear();
            }
            for (Event event : log.createTransaction(createChanges())) {
                sendEvent(event);
                sentEvents.add(event);
                if (scheduler.isOneIn(40)) {
                    repeatEvents(sentEvents);
                }
            }
            sleepAndRecover(scheduler.nextDuration(Duration.ofMillis(scheduler.isOneIn(5) ? 1500 : 60)));
        }
        mirror.stopFaultInjection();
        for (int second = 0; second < 60 && !isFinalState(); second++) {
            sleepAndRecover(Duration.ofSeconds(1));
        }
        checkWrites();
    }

    private List<Event> createSnapshot() {
        // The child table is first in the snapshot, and must be the second in the target.
        List<Change> parents = List.of(createWrite("b", 0), createWrite("b", 1));
        List<Change> children = List.of(createWrite("a", 0), createWrite("a", 1));
        snapshotRowCount = expectedWrites.size();
        snapshotWrites.addAll(expectedWrites);
        states.add(Map.copyOf(rows));
        return log.createSnapshot(
                Stream.concat(children.stream(), parents.stream()).toList());
    }

    /// Restarts the connector with a snapshot that has other rows than the mirror, possibly after an interrupted one.
    private void resetConnector() {
        mirror.appendTrace("connector reset");
        if (scheduler.isOneIn(2)) {
            startRun();
            log.createSnapshot(MirrorTestBase.createWrites("a", 0, 3))
                    .subList(0, 2)
                    .forEach(this::sendEvent);
        }
        startRun();
        if (scheduler.isOneIn(2)) {
            log.resetPositions();
        }
        rows.clear();
        List<Change> snapshotRows = Stream.of("keyless", "b", "a")
                .map(table -> createWrite(table, scheduler.random.nextInt(KEY_COUNT)))
                .toList();
        snapshotRows.forEach(row -> snapshotWrites.add(row.n()));
        states.add(Map.copyOf(rows));
        log.createSnapshot(snapshotRows).forEach(this::sendEvent);
    }

    private void startRun() {
        scheduler.sleep(MAX_DELAY);
        runNumber++;
    }

    private List<Change> createChanges() {
        var changes = new ArrayList<Change>();
        for (int count = 1 + scheduler.random.nextInt(4); count > 0; count--) {
            String table = scheduler.pickRandom(List.of("a", "b"));
            long id = scheduler.random.nextInt(KEY_COUNT);
            long newId = scheduler.random.nextInt(KEY_COUNT);
            Change change;
            // MariaDB commits a truncation by itself.
            if (scheduler.isOneIn(20)
                    && (database != Database.MARIADB_WITHOUT_OFFSETS || (count == 1 && changes.isEmpty()))) {
                rows.keySet().removeIf(key -> key.startsWith(table + " "));
                change = Change.truncate(table);
            } else if (scheduler.isOneIn(5)) {
                rows.remove(table + " " + id);
                change = Change.delete(table, id);
            } else if (rows.containsKey(table + " " + id)
                    && !rows.containsKey(table + " " + newId)
                    && scheduler.isOneIn(2)) {
                rows.remove(table + " " + id);
                change = Change.changeKey(
                        table, id, newId, createWrite(table, newId).n());
            } else if (scheduler.isOneIn(5)) {
                change = createWrite("keyless", KEY_COUNT + expectedWrites.size());
            } else {
                change = createWrite(table, id);
            }
            // Without metadata, nothing orders the changes that tie.
            changes.add(
                    hasMetadata && !change.operation().equals("t") && scheduler.isOneIn(3) ? change.asTie() : change);
            if (!hasMetadata || count == 1) {
                states.add(Map.copyOf(rows));
            }
        }
        mirror.appendTrace("source "
                + changes.stream()
                        .map(change ->
                                "%s %s %d=%d".formatted(change.operation(), change.table(), change.id(), change.n()))
                        .toList());
        return changes;
    }

    private Change createWrite(String table, long id) {
        long n = expectedWrites.size();
        expectedWrites.add(n);
        rows.put(table + " " + id, n);
        return Change.write(table, id, n);
    }

    /// Restarts the connector from an earlier offset. An event without a key goes to any partition.
    private void repeatEvents(List<Event> sentEvents) {
        mirror.appendTrace("connector restart");
        startRun();
        int startIndex = scheduler.random.nextInt(sentEvents.size());

        for (Event event : sentEvents.subList(startIndex, sentEvents.size())) {
            sendEvent(event.key() == null ? event.withPartition(scheduler.random.nextInt(partitionCount)) : event);
        }
    }

    /// Creates the topic at once, and appends `event` after a delay that keeps the order of its partition.
    private void sendEvent(Event event) {
        for (int partition = 0; partition < partitionCount; partition++) {
            mirror.source.append(event.topic() + "-" + partition);
        }
        String split = event.topic() + "-" + event.partition();
        Queue<Event> unsentEvents = unsentEventsBySplit.computeIfAbsent(split, _ -> new ArrayDeque<>());
        unsentEvents.add(event.withRun(runNumber));
        Duration delay = scheduler.nextDuration(MAX_DELAY);
        scheduler.startThread(() -> {
            scheduler.sleep(delay);
            unsentEvents.remove().appendTo(mirror.source);
        });
    }

    private void sleepAndRecover(Duration duration) {
        mirror.sleepMillis(duration.toMillis());
        // Without metadata, a repeated row without a key may be ambiguous. Skipping a new row would fail the scenario.
        if (!hasMetadata && mirror.getStatus().errorCode() == ErrorCode.INVALID_ROW) {
            mirror.client.lifecycle().resume("j", true);
        }
        if (process.isDead()) {
            process = mirror.startProcess();
        }
    }

    private boolean isFinalState() {
        return readRows().equals(rows) && mirror.listWrites().containsAll(expectedWrites);
    }

    private void checkTables() {
        if (mirror.listWrites().size() < snapshotRowCount) {
            return;
        }
        int offset = states.subList(stateIndex, states.size()).indexOf(readRows());
        if (offset < 0) {
            mirror.fail(new AssertionError("The source never had the rows %s.".formatted(readRows())));
        }
        stateIndex += Math.max(0, offset);
    }

    private void checkWrites() {
        try {
            assertThat(mirror.getStatus().reason()).isEmpty();
            assertThat(readRows()).isEqualTo(rows);
            List<Long> writes = mirror.listWrites();
            assertThat(writes.subList(0, 2)).as("parents").containsExactlyInAnyOrder(0L, 1L);
            assertThat(writes).containsExactlyInAnyOrderElementsOf(expectedWrites);
            assertThat(writes.stream().filter(n -> !snapshotWrites.contains(n))).isSorted();
        } catch (AssertionError e) {
            mirror.fail(e);
        }
    }

    private Map<String, Long> readRows() {
        var actualRows = new TreeMap<String, Long>();
        tables.forEach((name, table) -> table.getRows()
                .forEach(row -> actualRows.merge(name + " " + row.get(0), Long.valueOf(row.get(2)), (_, _) -> -1L)));
        return actualRows;
    }
}
