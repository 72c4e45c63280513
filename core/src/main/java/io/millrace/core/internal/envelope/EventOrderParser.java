package io.millrace.core.internal.envelope;

import com.google.common.primitives.Longs;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.EventOrder.Phase;
import io.millrace.core.internal.envelope.TransactionMetadata.Sequence;
import io.millrace.core.job.EnvelopeType;
import io.millrace.json.JsonValue;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Determines the [EventOrder] of an event from the fields of its envelope. A malformed field counts as missing. Not
/// thread-safe.
final class EventOrderParser {
    private static final long MISSING = -1;
    private static final int UUID_LENGTH = 36;

    private static final int MAX_CACHED_CHARACTER_COUNT = 1 << 16;

    private final EnvelopeType envelope;
    private final Function<OrderField, @Nullable String> fields;
    private final NameJoiner collectionJoiner = new NameJoiner();

    /// An application has few kinds of transactions, so the counts of their `END` events recur.
    private final Map<String, Map<String, Long>> eventCountsByJson = new HashMap<>();

    private long cachedCharacterCount;

    /// @param fields returns the text of a field of the current event, or `null` if it is missing or null
    EventOrderParser(EnvelopeType envelope, Function<OrderField, @Nullable String> fields) {
        this.envelope = envelope;
        this.fields = fields;
    }

    /// Parses the order of the current event.
    EventOrder parseOrder() {
        return switch (envelope) {
            case DEBEZIUM -> parseDebezium();
            case MAXWELL -> parseMaxwell();
            case CANAL -> EventOrder.NONE;
        };
    }

    private EventOrder parseDebezium() {
        String operation = getText(OrderField.OPERATION);
        if (operation.isEmpty()) {
            return getText(OrderField.MARKER_STATUS).equals("END") ? parseEnd() : EventOrder.NONE;
        }
        String snapshot = getText(OrderField.SNAPSHOT);
        // An incremental snapshot's row is read at no particular position.
        if (snapshot.equals("incremental")) {
            return new EventOrder(getText(OrderField.CONNECTOR_NAME), null, 0, Phase.STREAMING, Effect.WRITE, null);
        }
        Phase phase = !operation.equals("r")
                ? Phase.STREAMING
                : switch (snapshot) {
                    case "first" -> Phase.FIRST_SNAPSHOT_ROW;
                    case "last" -> Phase.LAST_SNAPSHOT_ROW;
                    case "last_in_data_collection" -> Phase.LAST_TABLE_ROW;
                    default -> Phase.SNAPSHOT;
                };
        Effect effect = switch (operation) {
            case "d" -> Effect.DELETE;
            case "t" -> Effect.TRUNCATE;
            default -> Effect.WRITE;
        };
        String sequence = getText(OrderField.SEQUENCE);
        return sequence.isEmpty() ? parseBinlog(phase, effect) : parsePostgres(sequence, phase, effect);
    }

    /// Parses `sequence`, which is `["LSN of the preceding commit","LSN"]`. The first item is null until a commit.
    private EventOrder parsePostgres(String sequence, Phase phase, Effect effect) {
        int comma = sequence.indexOf(',');
        long lsn = parseNumber(sequence, comma + 2, sequence.length() - 2);
        if (comma < 0 || lsn == MISSING) {
            return EventOrder.NONE;
        }
        String connector = getText(OrderField.CONNECTOR_NAME);
        long timeMillis = getNumber(OrderField.SOURCE_TIME);
        long commitLsn = parseNumber(sequence, 2, comma - 1);
        long transactionId = getNumber(OrderField.POSTGRES_TRANSACTION_ID);
        if (phase != Phase.STREAMING) {
            // An initial snapshot has its own transaction id, and a blocking one has that of the last change.
            boolean isInitial = commitLsn == MISSING;
            var position = new SourcePosition(lsn, 0, isInitial ? transactionId : 0, 0, timeMillis);
            return new EventOrder(connector, position, 0, phase, effect, null, 0, isInitial);
        }
        long major = commitLsn == MISSING ? lsn : commitLsn;
        long totalOrder = getNumber(OrderField.TOTAL_ORDER);
        return new EventOrder(
                connector,
                new SourcePosition(major, lsn, transactionId, totalOrder, timeMillis),
                0,
                commitLsn == MISSING ? Phase.FIRST_TRANSACTION : phase,
                effect,
                totalOrder == 0
                        ? null
                        : new TransactionMetadata.Change(
                                Long.toString(transactionId),
                                new Sequence("", major, 1, timeMillis),
                                getCollection(OrderField.SCHEMA)));
    }

    private EventOrder parseBinlog(Phase phase, Effect effect) {
        String file = getText(OrderField.BINLOG_FILE);
        long fileNumber = parseFileNumber(file, file.length());
        // The offset is negative if a connector derives it from a binlog that has none inside transactions.
        if (fileNumber == MISSING || getText(OrderField.BINLOG_OFFSET).startsWith("-")) {
            return EventOrder.NONE;
        }
        long timeMillis = getNumber(OrderField.SOURCE_TIME);
        String id = getText(OrderField.TRANSACTION_ID);
        Sequence sequence = parseBinlogSequence(id, 0, timeMillis);
        long row = getNumber(OrderField.BINLOG_ROW);
        long processingNanos = sequence == null ? getNumber(OrderField.PROCESSING_TIME) : 0;
        return new EventOrder(
                getText(OrderField.CONNECTOR_NAME),
                new SourcePosition(
                        fileNumber,
                        getNumber(OrderField.BINLOG_OFFSET),
                        0,
                        getNumber(OrderField.TOTAL_ORDER),
                        timeMillis,
                        sequence != null ? 0 : processingNanos != 0 ? processingNanos : row + 1),
                row,
                phase,
                effect,
                sequence == null
                        ? null
                        : new TransactionMetadata.Change(id, sequence, getCollection(OrderField.DATABASE)),
                processingNanos,
                // The connector takes the server id from the first binlog event that it reads.
                phase != Phase.STREAMING && getText(OrderField.BINLOG_SERVER_ID).equals("0"));
    }

    private EventOrder parseEnd() {
        String id = getText(OrderField.MARKER_ID);
        long timeMillis = getNumber(OrderField.MARKER_TIME);
        Sequence sequence = parseBinlogSequence(id, 1, timeMillis);
        if (sequence == null) {
            // PostgreSQL's id is `transaction id:LSN of the commit`.
            int colon = id.indexOf(':');
            long commitLsn = parseNumber(id, colon + 1, id.length());
            if (parseNumber(id, 0, colon) == MISSING || commitLsn == MISSING) {
                return EventOrder.NONE;
            }
            id = id.substring(0, colon);
            sequence = new Sequence("", commitLsn, 0, timeMillis);
        }
        if (cachedCharacterCount > MAX_CACHED_CHARACTER_COUNT) {
            eventCountsByJson.clear();
            cachedCharacterCount = 0;
        }
        Map<String, Long> eventCounts =
                eventCountsByJson.computeIfAbsent(getText(OrderField.MARKER_COUNTS), this::parseEventCounts);
        return new EventOrder(
                "", null, 0, Phase.STREAMING, Effect.WRITE, new TransactionMetadata.End(id, sequence, eventCounts));
    }

    private Map<String, Long> parseEventCounts(String json) {
        cachedCharacterCount += json.length();
        var eventCounts = new LinkedHashMap<String, Long>();
        if (JsonValue.parse(json).orElse(null) instanceof JsonValue.JsonArray array) {
            for (JsonValue item : array.items()) {
                eventCounts.put(
                        item.findText("data_collection").orElse(""),
                        item.findText("event_count").map(Longs::tryParse).orElse(0L));
            }
        }
        return eventCounts;
    }

    /// Parses `file=NAME,pos=N`, MySQL's `UUID:N` or MariaDB's `DOMAIN-SERVER-N`.
    ///
    /// @param increment 1 for the `END` event, which follows the changes that have the same id
    private static @Nullable Sequence parseBinlogSequence(String id, int increment, long timeMillis) {
        if (id.startsWith("file=")) {
            long fileNumber = parseFileNumber(id, id.lastIndexOf(','));
            long offset = parseNumber(id, id.lastIndexOf('=') + 1, id.length());
            return fileNumber == MISSING || offset == MISSING
                    ? null
                    : new Sequence("", fileNumber, offset + increment, timeMillis);
        }
        int firstDash = id.indexOf('-');
        int colon = id.lastIndexOf(':');
        long number = parseNumber(id, Math.max(colon, id.lastIndexOf('-')) + 1, id.length());
        if (firstDash < 0 || number == MISSING) {
            return null;
        }
        return new Sequence(id.substring(0, colon >= UUID_LENGTH ? colon : firstDash), number, increment, timeMillis);
    }

    /// Parses the `position`, which is `FILE:OFFSET`, and is present with `output_binlog_position`.
    private EventOrder parseMaxwell() {
        String type = getText(OrderField.MAXWELL_TYPE);
        String position = getText(OrderField.MAXWELL_POSITION);
        int colon = position.lastIndexOf(':');
        long fileNumber = parseFileNumber(position, colon);
        long offset = parseNumber(position, colon + 1, position.length());
        if (fileNumber == MISSING || offset == MISSING || type.startsWith("bootstrap")) {
            return EventOrder.NONE;
        }
        // The last row of a transaction has no xoffset, and an update may change the key.
        long row = getText(OrderField.MAXWELL_ROW).isEmpty() ? Long.MAX_VALUE - 1 : getNumber(OrderField.MAXWELL_ROW);
        return new EventOrder(
                "",
                new SourcePosition(fileNumber, offset, 0, 0, getNumber(OrderField.MAXWELL_TIME) * 1000, row + 1),
                row,
                Phase.STREAMING,
                switch (type) {
                    case "insert" -> Effect.WRITE;
                    case "delete" -> Effect.DELETE;
                    default -> Effect.KEY_CHANGE;
                },
                null);
    }

    private String getCollection(OrderField qualifier) {
        return collectionJoiner.joinParts(getText(qualifier), getText(OrderField.TABLE));
    }

    private String getText(OrderField field) {
        return Objects.requireNonNullElse(fields.apply(field), "");
    }

    private long getNumber(OrderField field) {
        String text = getText(field);
        return Math.max(0, parseNumber(text, 0, text.length()));
    }

    /// Parses the extension of the binlog file name that ends at `end`.
    private static long parseFileNumber(String text, int end) {
        int dot = text.lastIndexOf('.', end - 1);
        return dot < 0 ? MISSING : parseNumber(text, dot + 1, end);
    }

    private static long parseNumber(String text, int start, int end) {
        long number = start < end ? 0 : MISSING;
        for (int i = start; i < end; i++) {
            int digit = text.charAt(i) - '0';
            if (digit < 0 || digit > 9 || number > (Long.MAX_VALUE - digit) / 10) {
                return MISSING;
            }
            number = number * 10 + digit;
        }
        return number;
    }
}
