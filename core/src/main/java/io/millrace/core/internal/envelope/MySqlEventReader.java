package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.format.RowSchema;
import io.millrace.api.source.Message;
import io.millrace.core.internal.envelope.ChangeEvent.Kind;
import io.millrace.core.job.EnvelopeType;
import io.millrace.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Reads the events of Canal or Maxwell, which have the same structure: a `type`, a `database` and a `table`, rows in
/// `data`, and the previous values of an update in `old`.
abstract class MySqlEventReader implements EnvelopeReader {
    private static final String TYPE = "$.type";
    private static final String DATABASE = "$.database";
    private static final String TABLE = "$.table";

    final Format format;
    private final EnvelopeType envelope;
    private final EventScanner scanner;

    MySqlEventReader(Format format, EnvelopeType envelope, Map<String, String> pathsByArgument) {
        this.format = format;
        this.envelope = envelope;
        scanner = new EventScanner(format, envelope, List.of(TYPE, DATABASE, TABLE), pathsByArgument);
    }

    /// Returns what an event of `type` does to its rows, or `null` if the type is unknown.
    abstract @Nullable RowChange findChange(String type);

    /// Describes the table of `message`, which has rows and is the JSON value `event`.
    abstract TableDescription describeTable(Message message, JsonValue event);

    @Override
    public final ChangeEvent readEvent(Message message) {
        if (!scanner.scanMessage(message)) {
            return scanner.isTombstone(message)
                    ? ChangeEvent.createWithoutRows(EventOrder.NONE)
                    : scanner.createInvalidEvent();
        }
        String type = scanner.getText(TYPE);
        String table = scanner.getText(TABLE);
        RowChange change = findChange(type);
        boolean isTruncation = type.equals("TRUNCATE");
        if (change == null) {
            return rejectEvent(type.isEmpty() ? "has no type" : "has the unknown type " + Wording.quote(type));
        } else if (change == RowChange.NONE && !isTruncation) {
            return ChangeEvent.createWithoutRows(scanner.parseOrder());
        } else if (table.isEmpty()) {
            return rejectEvent("has no table");
        }
        var sourceTable = new ChangeEvent.SourceTable(table, scanner.getText(DATABASE) + "." + table);
        return scanner.createEvent(isTruncation ? Kind.TRUNCATE : Kind.ROWS, sourceTable, change, true);
    }

    @Override
    public final Optional<TableDescription> describeTable(Message message) {
        return Optional.ofNullable(message.value())
                .filter(_ -> readEvent(message).change() != RowChange.NONE)
                .flatMap(value -> JsonValue.parse(ByteBuffers.decodeText(value)))
                .map(event -> describeTable(message, event))
                .filter(table -> !table.schema().fields().isEmpty());
    }

    @Override
    public final List<String> listWarnings(Message message) {
        return List.of(ConnectorWarnings.MYSQL_CASCADES);
    }

    @Override
    public final ChangeDecoder openDecoder(ChangeCollector out) {
        return new MySqlEventDecoder(format, envelope, out);
    }

    @Override
    public final void close() {
        scanner.close();
    }

    /// Describes a table with `key` by the values of the rows of `message`.
    final TableDescription inferTable(Message message, List<String> key) {
        try (var reader = new SchemaReader(out -> format.openProjection(MySqlEventDecoder.DATA, out))) {
            RowSchema schema = reader.readSchema(requireNonNull(message.value()), message);
            return new TableDescription(schema, key, false, reader.listNullFields());
        }
    }

    private ChangeEvent rejectEvent(String problem) {
        return ChangeEvent.createInvalid(
                scanner.parseOrder(),
                "The message %s, so it is not a valid event for ENVELOPE = '%s'.".formatted(problem, envelope),
                List.of());
    }
}
