package io.millrace.core.internal.envelope;

import io.millrace.api.format.Format;
import io.millrace.api.source.Message;
import io.millrace.core.job.EnvelopeType;
import io.millrace.json.JsonValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads Maxwell's events.
final class MaxwellReader extends MySqlEventReader {
    private static final String KEY_PREFIX = "pk.";

    /// The field of the random key that a row gets if its table has no primary key.
    private static final String RANDOM_KEY_FIELD = "_uuid";

    private static final Pattern RANDOM_KEY_END =
            Pattern.compile("[,{]\"%s\":\"[-0-9a-f]{36}\"[]}]+$".formatted(RANDOM_KEY_FIELD));

    MaxwellReader(Format format, Map<String, String> pathsByArgument) {
        super(format, EnvelopeType.MAXWELL, pathsByArgument);
    }

    @Override
    @Nullable
    RowChange findChange(String type) {
        return switch (type) {
            case "insert", "bootstrap-insert" -> RowChange.INSERT;
            case "update" -> RowChange.UPDATE;
            case "delete" -> RowChange.DELETE;
            case "bootstrap-start",
                    "bootstrap-complete",
                    "heartbeat",
                    "database-create",
                    "database-alter",
                    "database-drop",
                    "table-create",
                    "table-alter",
                    "table-drop" -> RowChange.NONE;
            default -> null;
        };
    }

    /// Only a key that ends with a string can be random, so most keys are not decoded.
    @Override
    public boolean hasRandomKey(Message message) {
        ByteBuffer key = message.envelope().key();
        return key != null
                && key.remaining() > 4
                && (key.get(key.limit() - 2) == '"' || key.get(key.limit() - 4) == '"')
                && RANDOM_KEY_END.matcher(ByteBuffers.decodeText(key)).find();
    }

    @Override
    TableDescription describeTable(Message message, JsonValue event) {
        List<String> key = event.listItems("primary_key_columns").stream()
                .flatMap(name -> name instanceof JsonValue.Scalar scalar ? Stream.of(scalar.text()) : Stream.empty())
                .toList();
        return inferTable(message, key.isEmpty() ? listKeyFields(message) : key);
    }

    /// A key is `{"database":"d","table":"t","pk.id":1}`, or `["d","t",[{"id":1}]]` with `kafka_key_format=array`.
    private static List<String> listKeyFields(Message message) {
        JsonValue key = Optional.ofNullable(message.envelope().key())
                .flatMap(bytes -> JsonValue.parse(ByteBuffers.decodeText(bytes)))
                .orElse(null);
        if (key instanceof JsonValue.JsonObject object) {
            return object.names().stream()
                    .filter(name -> name.startsWith(KEY_PREFIX))
                    .map(name -> name.substring(KEY_PREFIX.length()))
                    .toList();
        } else if (key instanceof JsonValue.JsonArray array
                && !array.items().isEmpty()
                && array.items().getLast() instanceof JsonValue.JsonArray columns) {
            return columns.items().stream()
                    .flatMap(column ->
                            column instanceof JsonValue.JsonObject object ? object.names().stream() : Stream.empty())
                    .filter(name -> !name.equals(RANDOM_KEY_FIELD))
                    .toList();
        }
        return List.of();
    }
}
