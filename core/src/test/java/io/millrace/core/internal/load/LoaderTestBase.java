package io.millrace.core.internal.load;

import static io.millrace.testkit.MemoryTable.integerColumn;
import static io.millrace.testkit.MemoryTable.textColumn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Factory;
import io.millrace.api.MillraceException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.RowError;
import io.millrace.api.sink.Sink;
import io.millrace.api.source.Source;
import io.millrace.core.Millrace;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemorySource;
import io.millrace.testkit.MemoryTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/// Runs the job `j`, which loads CSV from memory into the in-memory table `t (id PRIMARY KEY, name CHECK (name <>
/// 'bad'))`.
abstract class LoaderTestBase {
    final MemorySource source = new MemorySource();
    final MemorySink sink = new MemorySink();
    final MemoryTable table = sink.createTable("t", integerColumn("id"), textColumn("name"))
            .setPrimaryKey("id")
            .addConstraint(row -> !"bad".equals(row.get(1)), new RowError("The name is invalid."));
    /// The counters of each committed batch.
    final List<LoadCounters> batches = new CopyOnWriteArrayList<>();
    Millrace millrace = openMillrace();

    @AfterEach
    void closeMillrace() {
        millrace.close();
    }

    /// Returns the factory of the job's source, whose type is `memory`.
    Factory<Source> getSourceFactory() {
        return source.factory();
    }

    /// Returns the sink through which the job writes to `sink`.
    Sink getSink() {
        return sink;
    }

    static Job.Builder createJobBuilder() {
        return Job.builder("j", "t").source("memory", Map.of()).format("csv", Map.of("FIELD_DELIMITER", ","));
    }

    void createJob(Job.Builder builder) {
        source.append("s");
        millrace.create(builder.build());
    }

    void restartMillrace() {
        millrace.close();
        millrace = openMillrace();
    }

    /// Appends `messages` to the split `s`, and runs the job until it has caught up.
    LoadCounters loadMessages(String... messages) {
        source.append("s", messages);
        return millrace.catchUp("j");
    }

    /// Appends `messages`, runs the job until it fails, and returns its stored status.
    JobRecord.Status loadUntilFailure(String... messages) {
        assertThatThrownBy(() -> loadMessages(messages)).isInstanceOf(MillraceException.class);
        JobRecord.Status status = millrace.getJobRecord("j").status();
        assertThat(status.state()).isEqualTo(JobRecord.State.HALTED);
        return status;
    }

    List<Reject> listRejects() {
        return millrace.rejects("j", Integer.MAX_VALUE);
    }

    List<String> listRejectedRows() {
        return listRejects().stream()
                .map(reject -> new String(reject.copyRawBytes(), UTF_8))
                .toList();
    }

    /// Returns a one-row message `<id>,n` for each id in `[startId, endId)`.
    static String[] generateMessages(int startId, int endId) {
        return IntStream.range(startId, endId).mapToObj(id -> id + ",n").toArray(String[]::new);
    }

    private Millrace openMillrace() {
        return Millrace.builder(getSink())
                .logger(_ -> {})
                .home(Home.inMemory())
                .plugin(() -> List.of(getSourceFactory()))
                .onCommit(event -> batches.add(event.batch()))
                .open();
    }
}
