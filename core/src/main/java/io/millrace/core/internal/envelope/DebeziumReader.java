package io.millrace.core.internal.envelope;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.Format;
import io.millrace.api.format.Projection;
import io.millrace.api.source.Message;
import io.millrace.core.internal.envelope.ChangeEvent.Kind;
import io.millrace.core.internal.envelope.ChangeEvent.SourceTable;
import io.millrace.core.job.EnvelopeType;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Reads Debezium's events, with their envelope or flattened.
final class DebeziumReader implements EnvelopeReader {
    /// The field with which `ExtractNewRecordState` marks a deleted row.
    static final String DELETED_FIELD = "__deleted";

    private static final String CONNECTOR_HEADER = "__debezium.context.connectorName";
    private static final String OPERATION = "$.op";
    private static final String CONNECTOR = "$.source.connector";
    private static final String SERVER = "$.source.name";
    private static final String DATABASE = "$.source.db";
    private static final String SCHEMA = "$.source.schema";
    private static final String TABLE = "$.source.table";
    private static final String TIME = "$.ts_ms";
    private static final String DDL = "$.ddl";
    private static final String STATUS = "$.status";
    private static final String EVENT_COUNT = "$.event_count";
    private static final String COLLECTIONS = "$.data_collections";
    private static final String DELETED = "$." + DELETED_FIELD;
    private static final List<String> PATHS = List.of(
            OPERATION,
            CONNECTOR,
            SERVER,
            DATABASE,
            SCHEMA,
            TABLE,
            TIME,
            DDL,
            STATUS,
            EVENT_COUNT,
            COLLECTIONS,
            DELETED);

    private final Format format;
    private final DebeziumSettings settings;
    private final EventScanner scanner;
    private final DebeziumTableDescriber describer;
    private final Map<List<String>, TextFields> snapshotFieldsByNames = new HashMap<>();
    private final NameJoiner nameJoiner = new NameJoiner();
    private @Nullable TextFields rowFields;

    DebeziumReader(Format format, DebeziumSettings settings, Map<String, String> pathsByArgument) {
        this.format = format;
        this.settings = settings;
        scanner = new EventScanner(format, EnvelopeType.DEBEZIUM, PATHS, pathsByArgument);
        describer = new DebeziumTableDescriber(format, settings.isFlattened());
    }

    /// @throws MillraceException if the option `flattened` contradicts the message
    @Override
    public ChangeEvent readEvent(Message message) {
        if (!scanner.scanMessage(message)) {
            return scanner.isTombstone(message) ? readTombstone(message) : scanner.createInvalidEvent();
        }
        String operation = scanner.getText(OPERATION);
        boolean hasEnvelope = !operation.isEmpty()
                && (!settings.isFlattened() || !scanner.getText(CONNECTOR).isEmpty());
        if (hasEnvelope) {
            return readEnvelope(message, operation);
        } else if (isTransactionMarker() || isSchemaChange() || isHeartbeat(message)) {
            return ChangeEvent.createWithoutRows(scanner.parseOrder());
        }
        return settings.isFlattened() ? readFlattenedRow(message) : rejectMissingOperation(message);
    }

    @Override
    public Optional<TableDescription> describeTable(Message message) {
        return describer.describeTable(message, readEvent(message));
    }

    @Override
    public List<String> listWarnings(Message message) {
        ChangeEvent event = readEvent(message);
        return describer
                .describeTable(message, event)
                .map(table -> ConnectorWarnings.listWarnings(table, event.isFromMySql(), settings))
                .orElse(List.of());
    }

    @Override
    public List<@Nullable String> readSnapshotFields(Message message, List<String> names) {
        TextFields fields = snapshotFieldsByNames.computeIfAbsent(
                names, _ -> new TextFields(format, Projection.ofRoot("$.after"), names));
        return fields.readMessage(message)
                ? IntStream.range(0, names.size())
                        .<@Nullable String>mapToObj(fields::findText)
                        .toList()
                : List.of();
    }

    @Override
    public long hashRows(Message message) {
        if (rowFields == null) {
            List<String> paths = List.of(DebeziumDecoder.BEFORE, DebeziumDecoder.AFTER);
            rowFields = new TextFields(format, new Projection("$", paths, false), paths);
        }
        var _ = rowFields.readMessage(message);
        return Hashing.farmHashFingerprint64()
                .hashUnencodedChars(rowFields.findText(0) + " " + rowFields.findText(1))
                .asLong();
    }

    @Override
    public ChangeDecoder openDecoder(ChangeCollector out) {
        return new DebeziumDecoder(format, settings, describer, out);
    }

    @Override
    public void close() {
        try (describer;
                TextFields _ = rowFields) {
            snapshotFieldsByNames.values().forEach(TextFields::close);
            scanner.close();
        }
    }

    private ChangeEvent readEnvelope(Message message, String operation) {
        RowChange change = switch (operation) {
            case "r", "c" -> RowChange.INSERT;
            case "u" -> RowChange.UPDATE;
            case "d" -> RowChange.DELETE;
            default -> RowChange.NONE;
        };
        if (operation.equals("m")) {
            return ChangeEvent.createWithoutRows(scanner.parseOrder());
        } else if (change == RowChange.NONE && !operation.equals("t")) {
            return ChangeEvent.createInvalid(
                    scanner.parseOrder(),
                    "The event's op is %s; expected r, c, u, d, t or m.".formatted(Wording.quote(operation)),
                    List.of());
        } else if (change != RowChange.NONE && settings.isFlattened()) {
            throw createFlatteningError(
                    message, "has Debezium's envelope, but the job reads flattened events", "FALSE");
        }
        return scanner.createEvent(
                change == RowChange.NONE ? Kind.TRUNCATE : Kind.ROWS,
                settings.isFlattened() ? findTopicTable(message) : findSourceTable(message),
                change,
                isMySql(scanner.getText(CONNECTOR)));
    }

    private ChangeEvent readFlattenedRow(Message message) {
        RowChange change = scanner.getText(DELETED).equals("true") ? RowChange.DELETE : RowChange.UPSERT;
        return createFlattenedEvent(message, change, scanner.collectArguments());
    }

    /// After an envelope's `d`, the tombstone could delete a row that has been inserted again, or whose key changes.
    private ChangeEvent readTombstone(Message message) {
        return settings.isFlattened()
                ? createFlattenedEvent(message, RowChange.DELETE_BY_MESSAGE_KEY, Map.of())
                : ChangeEvent.createWithoutRows(EventOrder.NONE);
    }

    /// The columns of a flattened row may have the names of an envelope's fields, so they state no order.
    private static ChangeEvent createFlattenedEvent(Message message, RowChange change, Map<String, String> fields) {
        ByteBuffer connector = message.findHeader(CONNECTOR_HEADER);
        return new ChangeEvent(
                Kind.ROWS,
                findTopicTable(message),
                "",
                List.of(),
                EventOrder.NONE,
                change,
                connector != null && isMySql(ByteBuffers.decodeText(connector)),
                fields);
    }

    private static boolean isMySql(String connector) {
        return connector.equals("mysql") || connector.equals("mariadb");
    }

    /// A flattened row stops the job, because rejecting it would let the job skip the tombstones that delete rows.
    private ChangeEvent rejectMissingOperation(Message message) {
        if (scanner.isPresent(DELETED)
                || scanner.getSchema()
                        .filter(schema -> schema.name().endsWith(".Value"))
                        .isPresent()
                || message.findHeader(CONNECTOR_HEADER) != null) {
            throw createFlatteningError(message, "is a row of Debezium without its envelope", "TRUE");
        }
        return ChangeEvent.createInvalid(
                EventOrder.NONE,
                "The message has no field op, so it is not a change event of Debezium.",
                List.of(suggestFlattened("TRUE")));
    }

    private boolean isHeartbeat(Message message) {
        return scanner.isPresent(TIME)
                && (requireNonNullElse(message.getTopic(), "").startsWith("__debezium-heartbeat")
                        || describer.listKeyFields(message).equals(List.of("serverName")));
    }

    private boolean isTransactionMarker() {
        String status = scanner.getText(STATUS);
        return (status.equals("BEGIN") || status.equals("END"))
                && (!settings.isFlattened() || (scanner.isPresent(EVENT_COUNT) && scanner.isPresent(COLLECTIONS)));
    }

    private boolean isSchemaChange() {
        return scanner.isPresent(DDL) && !scanner.getText(CONNECTOR).isEmpty();
    }

    private @Nullable SourceTable findSourceTable(Message message) {
        String table = scanner.getText(TABLE);
        return table.isEmpty()
                ? findTopicTable(message)
                : new SourceTable(
                        table, nameJoiner.joinParts(findText(SERVER), findText(DATABASE), findText(SCHEMA), table));
    }

    private @Nullable String findText(String path) {
        return Strings.emptyToNull(scanner.getText(path));
    }

    /// Debezium names a topic `prefix.schema.table`.
    private static @Nullable SourceTable findTopicTable(Message message) {
        String topic = message.getTopic();
        return topic == null ? null : new SourceTable(topic.substring(topic.lastIndexOf('.') + 1), topic);
    }

    private static MillraceException createFlatteningError(Message message, String problem, String literal) {
        String topic = message.getTopic() == null ? "" : " of topic " + Wording.quote(message.getTopic());
        return new MillraceException(
                ErrorCode.INVALID_JOB,
                "The message at %s%s %s.".formatted(message.location(), topic, problem),
                suggestFlattened(literal));
    }

    private static Remediation suggestFlattened(String literal) {
        return Remediation.setOption(
                "If the connector %s ExtractNewRecordState"
                        .formatted(literal.equals("TRUE") ? "applies" : "does not apply"),
                EnvelopeOptions.FLATTENED.name(),
                literal);
    }
}
