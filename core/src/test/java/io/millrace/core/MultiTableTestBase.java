package io.millrace.core;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.job.Job;
import io.millrace.testkit.MemoryTable;
import java.util.Map;
import java.util.stream.Stream;

/// Provides a job `j` without `ON`, which loads JSON from memory, and the tables `a (id, v)` and `b (id, w)`.
abstract class MultiTableTestBase extends RuntimeTestBase {
    final MemoryTable tableA = sink.createTable("a", MemoryTable.integerColumn("id"), MemoryTable.textColumn("v"));
    final MemoryTable tableB = sink.createTable("b", MemoryTable.integerColumn("id"), MemoryTable.textColumn("w"));
    final Millrace millrace = openMillrace();

    static Job.Builder createMultiTableBuilder() {
        return Job.multiTableBuilder("j").source("memory", Map.of()).format("json", Map.of());
    }

    /// Returns a job whose messages are a table name, a vertical bar and CSV.
    static Job.Builder createPrefixBuilder() {
        return createMultiTableBuilder()
                .format("csv", Map.of("FIELD_DELIMITER", ","))
                .property("table_prefix", "true");
    }

    /// Returns a job whose messages are Debezium's events.
    static Job.Builder createMirrorBuilder() {
        return createMultiTableBuilder()
                .format("json", Map.of("envelope", "debezium"))
                .property("reorder_timeout", "0");
    }

    /// Appends `messages` to `topic`, with double quotes in place of single quotes.
    void appendJson(String topic, String... messages) {
        source.appendToTopic(
                topic,
                null,
                Stream.of(messages).map(message -> message.replace('\'', '"')).toArray(String[]::new));
    }

    Map<String, LoadCounters> readTableCounters() {
        return SplitProgress.sumTableCounters(
                new Ledger(sink).readProgress(millrace.getJobRecord("j").id()));
    }

    MillraceException assertPauses(ErrorCode expectedCode) {
        return assertFails(expectedCode, () -> millrace.catchUp("j"));
    }

    LoadCounters resumeJob(boolean skipError) {
        millrace.lifecycle().resume("j", skipError);
        return millrace.catchUp("j");
    }
}
