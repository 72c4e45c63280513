package io.millrace.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Settings;
import io.millrace.api.data.Type;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Format;
import io.millrace.api.format.Origin;
import io.millrace.api.sink.Column;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.core.internal.envelope.ChangeCollector;
import io.millrace.core.internal.envelope.ChangeDecoder;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.Envelope;
import io.millrace.core.internal.envelope.EnvelopeFactory;
import io.millrace.core.internal.envelope.EnvelopeOptions;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.plugin.PluginRegistry;
import io.millrace.core.job.EnvelopeType;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Reads a change event in JSON, for a table with a column of each kind that an envelope converts.
final class EnvelopeTarget {
    private static final Format JSON =
            FormatTarget.createFormat(new PluginRegistry().find(Format.class, "json"), Settings.NONE);
    private static final List<Column> COLUMNS = List.of(
            createColumn("id", Type.Int.ofBits(64), "bigint"),
            createColumn("at", new Type.Timestamp(6, false), "timestamp"),
            createColumn("day", new Type.Date(), "date"),
            createColumn("sum", new Type.Decimal(10, 2), "numeric(10,2)"),
            createColumn("bin", new Type.Binary(), "bytea"),
            createColumn("bit", new Type.Other(), "bit(9)"),
            createColumn("set", new Type.Other(), "set('a')"),
            createColumn("geo", new Type.Other(), "point"),
            createColumn("spans", new Type.Other(), "interval[]"));

    private EnvelopeTarget() {}

    /// The raw bytes of each row must be an event that changes exactly that row.
    static void checkEvent(FuzzInput input) {
        Job job = Job.builder("job", "t")
                .source("memory", Map.of())
                .format(new PluginConfig(
                        "json",
                        Settings.NONE
                                .with(EnvelopeType.OPTION.name(), "debezium")
                                .with(input.getSettings(EnvelopeOptions.ALL))))
                .build();
        Envelope envelope = requireNonNull(EnvelopeFactory.createEnvelope(job, JSON));
        var metadata = new MessageMetadata(
                "p.s.t",
                null,
                null,
                null,
                UTF_8.encode(input.getValue("key", "")),
                Map.of(input.getValue("header_name", ""), UTF_8.encode(input.getValue("header", ""))),
                false);
        try (EnvelopeReader reader = envelope.openReader()) {
            var message = new EventMessage(ByteBuffer.wrap(input.getData()), metadata);
            var _ = reader.describeTable(message);
            var _ = reader.listWarnings(message);
            for (byte[] raw : decodeRawRows(reader, message)) {
                assertThat(decodeRawRows(reader, new EventMessage(ByteBuffer.wrap(raw), metadata)))
                        .containsExactly(raw);
            }
        }
    }

    private static List<byte[]> decodeRawRows(EnvelopeReader reader, EventMessage message) {
        ChangeEvent event = reader.readEvent(message);
        var collector = new RawRowCollector();
        if (event.kind() == ChangeEvent.Kind.ROWS) {
            try (ChangeDecoder decoder = reader.openDecoder(collector)) {
                decoder.decodeRows(message, event, new MessageOrigin(message.value()));
            }
        }
        return collector.rawRows;
    }

    private static Column createColumn(String name, Type type, String typeName) {
        return new Column(name, type, typeName, true, Column.Fill.NULL);
    }

    private record EventMessage(ByteBuffer value, MessageMetadata envelope) implements Message {
        @Override
        public Position position() {
            return new Position("0");
        }

        @Override
        public String location() {
            return "offset 0";
        }
    }

    private record MessageOrigin(ByteBuffer value) implements Origin {
        @Override
        public int line() {
            return 1;
        }

        @Override
        public byte[] raw() {
            return MessageMetadata.copyBytes(value);
        }
    }

    /// Records the raw bytes of each row. A key change is one row, which is recorded with its new key.
    private static final class RawRowCollector implements ChangeCollector {
        private final List<byte[]> rawRows = new ArrayList<>();
        private boolean expectsPreviousKey;

        @Override
        public String getTableName() {
            return "t";
        }

        @Override
        public void filterRow(Origin origin) {
            if (!expectsPreviousKey) {
                rawRows.add(origin.raw());
            }
            expectsPreviousKey = false;
        }

        @Override
        public Fields getRowFields() {
            return createFields(COLUMNS);
        }

        @Override
        public Fields findKeyFields() {
            return createFields(COLUMNS.subList(0, 1));
        }

        @Override
        public void beginKeyChange() {
            expectsPreviousKey = true;
        }

        private Fields createFields(List<Column> columns) {
            return new Fields.Discarding(columns.stream().map(Column::name).toList()) {
                @Override
                public Optional<Column> getColumn(int fieldIndex) {
                    return Optional.of(columns.get(fieldIndex));
                }

                @Override
                public void endRow(Origin origin) {
                    filterRow(origin);
                }

                @Override
                public void badRow(Origin origin, String reason) {
                    filterRow(origin);
                }
            };
        }
    }
}
