package io.millrace.core.simulation;

import static io.millrace.core.simulation.DebeziumLog.Change.delete;
import static io.millrace.core.simulation.DebeziumLog.Change.write;
import static io.millrace.core.simulation.DebeziumLog.Database.MARIADB;
import static io.millrace.core.simulation.DebeziumLog.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.core.simulation.DebeziumLog.Database;
import io.millrace.core.simulation.DebeziumLog.Event;
import io.millrace.testkit.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the events that a crash of the connector loses in some partitions, and that its next run sends again.
final class LostEventTest extends MirrorTestBase {
    private final MemoryTable keylessTable = mirror.createTable("keyless");

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 2, false", "MARIADB, 2, true", "POSTGRESQL, 5000, true"})
    void rowWithoutKeyIsFoundBehindLaterTransactions(Database database, int laterRowCount, boolean isBacklog) {
        DebeziumLog log = createKeylessLog(database);
        var events = new ArrayList<>(log.createTransaction(write("keyless", 0, 0), write("a", 0, 1)));
        events.addAll(log.createTransaction(createWrites("keyless", 2, 2 + laterRowCount)));
        createJob("exec_mem_limit", Integer.toString(16 << 20));
        if (!isBacklog) {
            mirror.startProcess();
        }

        loadRun(0, moveKeylessRows(events.subList(1, events.size()), 1));
        appendEvents(withRun(1, moveKeylessRows(events, 1)));
        if (isBacklog) {
            var _ = mirror.client.catchUp("j");
        }
        mirror.sleepMillis(10_000);

        assertThat(mirror.listWrites()).containsExactlyInAnyOrderElementsOf(listRange(0, 2 + laterRowCount));
        assertThat(mirror.commits.getFirst()).contains(0L, 1L);
        assertThat(mirror.getStatus().reason()).isEmpty();
    }

    @Test
    void rowWithoutKeyIsLoadedAfterItsTransactionWasAppliedWithoutIt() {
        DebeziumLog log = createKeylessLog(POSTGRESQL);
        var events = new ArrayList<>(log.createTransaction(write("keyless", 1, 0)));
        events.addAll(log.createTransaction(write("keyless", 0, 1), write("keyless", 1, 2)));
        events.addAll(log.createTransaction(write("keyless", 1, 3)));
        startJob("transaction_timeout", "1");
        loadRun(
                0,
                events.stream()
                        .filter(event -> event.key() != null || event.partition() == 1)
                        .toList());
        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "lacks 1 of its 2 changes");
        alterProperty("on_order_error", "continue");
        resumeJob(false);

        loadRun(1, moveKeylessRows(events, 1));
        loadRun(2, moveKeylessRows(events, 2));

        assertThat(mirror.listWrites()).containsExactly(0L, 2L, 3L, 1L);
    }

    @Test
    void laterTransactionsAreKeptIfTheConnectorDoesNotRepeatThem() {
        DebeziumLog log = createKeylessLog(POSTGRESQL);
        var events = new ArrayList<>(log.createTransaction(write("keyless", 0, 0)));
        events.addAll(log.createTransaction(write("keyless", 1, 1)));
        startJob("transaction_timeout", "1");

        loadRun(0, events.subList(1, events.size()));
        alterProperty("on_order_error", "continue");
        resumeJob(false);

        assertThat(keylessTable.formatRows()).containsExactly("1,NULL,1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lateChangeWithinOneBinlogPositionIsDetected(boolean isLost) {
        mirror.addForeignKey("a", "b");
        List<Event> events = createLog(MARIADB, false)
                .createTransaction(write("a", 0, 0), delete("b", 0).asTie());
        startJob();
        loadRun(0, events.subList(1, events.size()));

        loadRun(isLost ? 1 : 0, isLost ? events : events.subList(0, 1));

        assertPaused(ErrorCode.SOURCE_ORDER_VIOLATION, "later changes of table 'b'");
        assertThat(tableA.getRows()).isEmpty();
    }

    @Test
    void runThatResumesWithinOneBinlogPositionIsInOrder() {
        mirror.addForeignKey("a", "b");
        List<Event> events = createLog(MARIADB, false)
                .createTransaction(
                        delete("b", 0),
                        write("a", 0, 0).asTie(),
                        write("a", 1, 1).asTie());
        startJob();
        loadRun(0, events.subList(0, 2));

        loadRun(1, events);

        assertThat(mirror.listWrites()).containsExactly(0L, 1L);
    }

    private DebeziumLog createKeylessLog(Database database) {
        DebeziumLog log = createLog(database, true);
        log.createTopics(mirror.source, "keyless");
        return log;
    }

    private static List<Event> moveKeylessRows(List<Event> events, int partition) {
        return events.stream()
                .map(event -> event.key() == null ? event.withPartition(partition) : event)
                .toList();
    }
}
