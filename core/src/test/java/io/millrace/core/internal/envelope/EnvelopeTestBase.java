package io.millrace.core.internal.envelope;

import static io.millrace.testkit.MemoryTable.integerColumn;
import static io.millrace.testkit.MemoryTable.textColumn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.millrace.api.Context;
import io.millrace.api.MillraceException;
import io.millrace.api.Settings;
import io.millrace.api.data.Type;
import io.millrace.api.format.Format;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.api.ledger.Reject;
import io.millrace.api.sink.Column;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.core.Millrace;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.testkit.MemorySink;
import io.millrace.testkit.MemorySource;
import io.millrace.testkit.MemoryTable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/// Runs the job `j`, which loads change events from memory. In messages, a single quote stands for a double quote.
abstract class EnvelopeTestBase {
    final MemorySource source = new MemorySource();
    final MemorySink sink = new MemorySink();
    final MemoryTable table =
            sink.createTable("t", integerColumn("id"), textColumn("v")).setPrimaryKey("id");
    final Millrace millrace = Millrace.builder(sink)
            .logger(_ -> {})
            .home(Home.inMemory())
            .plugin(() -> List.of(source.factory()))
            .open();

    @AfterEach
    void closeMillrace() {
        millrace.close();
    }

    /// Returns a job on `tableName` with JSON and further format options, which are alternating names and values.
    static Job.Builder createBuilder(String tableName, String envelope, String... options) {
        var settings = new HashMap<>(Map.of("ENVELOPE", envelope));
        for (int index = 0; index < options.length; index += 2) {
            settings.put(options[index], options[index + 1]);
        }
        return Job.builder("j", tableName)
                .source("memory", Map.of())
                .format("json", settings)
                .property("reorder_timeout", "0");
    }

    static Column createColumn(String name, Type type, String typeName) {
        return new Column(name, type, typeName, true, Column.Fill.NULL);
    }

    static Expression readField(String name) {
        return new Expression.ColumnReference(name);
    }

    static Expression readEnvelopeField(String path) {
        return Expression.function("envelope_field", new Expression.StringLiteral(path));
    }

    static Expression isEqual(Expression value, String text) {
        return Expression.call(Operator.EQUAL, value, new Expression.StringLiteral(text));
    }

    static String toJson(String text) {
        return text.replace('\'', '"');
    }

    void createJob(Job.Builder builder) {
        source.append("p.s.t");
        millrace.create(builder.build());
    }

    void appendMessage(@Nullable String key, @Nullable String value) {
        source.appendToTopic("p.s.t", key == null ? null : toJson(key), value == null ? null : toJson(value));
    }

    /// Appends a message that has one header.
    void appendMessage(String key, String value, String headerName, String headerValue) {
        Map<String, ByteBuffer> headers = Map.of(headerName, UTF_8.encode(toJson(headerValue)));
        var metadata = new MessageMetadata("p.s.t", null, null, null, UTF_8.encode(toJson(key)), headers, false);
        source.appendMessage("p.s.t", metadata, toJson(value).getBytes(UTF_8));
    }

    /// Calls `action` with a reader for the job of `builder`, and a message.
    static <T> T applyReader(
            Job.Builder builder, @Nullable String key, String value, BiFunction<EnvelopeReader, Message, T> action) {
        Job job = builder.build();
        Format format =
                new PluginRegistry().find(Format.class, "json").create(new Context("j", Settings.NONE, _ -> {}));
        try (EnvelopeReader reader =
                requireNonNull(EnvelopeFactory.createEnvelope(job, format)).openReader()) {
            return action.apply(reader, new TextMessage(key, value));
        }
    }

    private record TextMessage(@Nullable String key, String text) implements Message {
        @Override
        public ByteBuffer value() {
            return UTF_8.encode(toJson(text));
        }

        @Override
        public MessageMetadata envelope() {
            return new MessageMetadata(
                    "p.s.t", null, null, null, key == null ? null : UTF_8.encode(toJson(key)), Map.of(), false);
        }

        @Override
        public Position position() {
            return new Position("0");
        }

        @Override
        public String location() {
            return "offset 0";
        }
    }

    LoadCounters loadMessages(String... values) {
        Stream.of(values).forEach(value -> appendMessage("{'id':0}", value));
        return millrace.catchUp("j");
    }

    /// Loads `values`, and returns the error with which the job has paused.
    MillraceException loadUntilPause(String... values) {
        MillraceException error = catchThrowableOfType(MillraceException.class, () -> loadMessages(values));
        assertThat(millrace.getJobRecord("j").status().state()).isEqualTo(JobRecord.State.HALTED);
        return error;
    }

    List<String> listRejectedRows() {
        return listRejects().stream()
                .map(reject -> new String(reject.copyRawBytes(), UTF_8))
                .toList();
    }

    List<Reject> listRejects() {
        return millrace.rejects("j", Integer.MAX_VALUE);
    }
}
