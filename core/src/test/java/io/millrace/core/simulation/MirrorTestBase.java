package io.millrace.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.Settings;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.simulation.DebeziumLog.Change;
import io.millrace.core.simulation.DebeziumLog.Database;
import io.millrace.core.simulation.DebeziumLog.Event;
import io.millrace.testkit.MemoryTable;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;

/// Provides a mirror with the tables `a` and `b`, whose job runs in simulated time and without faults.
abstract class MirrorTestBase {
    final SimulatedMirror mirror = new SimulatedMirror(0);
    final MemoryTable tableA = mirror.createTable("a").setPrimaryKey("id");
    final MemoryTable tableB = mirror.createTable("b").setPrimaryKey("id");

    @AfterEach
    void closeMirror() {
        mirror.close();
    }

    /// Returns the log of the connector `c`, after creating its topics.
    DebeziumLog createLog(Database database, boolean hasTransactionMetadata) {
        var log = new DebeziumLog("c", database, hasTransactionMetadata);
        log.createTopics(mirror.source, "a", "b");
        return log;
    }

    /// Creates the job with `properties`, which are alternating names and values, and returns its messages.
    List<String> createJob(String... properties) {
        Job.Builder builder = SimulatedMirror.createJobBuilder();
        for (int index = 0; index < properties.length; index += 2) {
            builder.property(properties[index], properties[index + 1]);
        }
        return mirror.client.create(builder.build());
    }

    void startJob(String... properties) {
        createJob(properties);
        mirror.startProcess();
    }

    void appendEvents(List<Event> events) {
        events.forEach(event -> event.appendTo(mirror.source));
    }

    /// Appends `events`, and waits until the job has had time to apply them.
    void loadEvents(List<Event> events) {
        appendEvents(events);
        mirror.sleepMillis(3000);
    }

    /// Like [#loadEvents], for the events of the connector's run `runNumber`.
    void loadRun(int runNumber, List<Event> events) {
        loadEvents(withRun(runNumber, events));
    }

    static List<Event> withRun(int runNumber, List<Event> events) {
        return events.stream().map(event -> event.withRun(runNumber)).toList();
    }

    void resumeJob(boolean skipError) {
        mirror.client.lifecycle().resume("j", skipError);
        mirror.sleepMillis(5000);
    }

    void alterProperty(String name, String value) {
        mirror.client.alter("j", JobUpdate.of(Settings.NONE.with(name, value), Settings.NONE, Settings.NONE));
    }

    void assertPaused(ErrorCode expectedCode, String... expectedTexts) {
        assertThat(mirror.getStatus().errorCode())
                .as(mirror.getStatus().reason())
                .isEqualTo(expectedCode);
        assertThat(mirror.getStatus().reason()).contains(expectedTexts);
    }

    /// Returns writes to `table` of the rows from `start` to `end`, exclusive, whose `n` is their id.
    static List<Change> createWrites(String table, long start, long end) {
        return LongStream.range(start, end)
                .mapToObj(id -> Change.write(table, id, id))
                .toList();
    }

    static List<Long> listRange(long start, long end) {
        return LongStream.range(start, end).boxed().toList();
    }
}
