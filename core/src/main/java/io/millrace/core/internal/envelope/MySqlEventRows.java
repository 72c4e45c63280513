package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.format.Origin;
import io.millrace.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/// The rows of one event of Canal or Maxwell as JSON values. The event is parsed on first use, which most events never
/// have. Not thread-safe.
final class MySqlEventRows {
    private static final String DATA = "data";
    private static final String OLD = "old";
    private static final JsonValue NULL = new JsonValue.Null("null");

    private final Origin messageOrigin;
    private @Nullable JsonValue event;

    MySqlEventRows(Origin messageOrigin) {
        this.messageOrigin = messageOrigin;
    }

    int getRowCount() {
        return getEvent().findMember(DATA).orElse(NULL) instanceof JsonValue.JsonArray rows
                ? rows.items().size()
                : 1;
    }

    /// Returns whether the event is within the limits of the parser.
    boolean isParsable() {
        return getEvent() instanceof JsonValue.JsonObject;
    }

    /// Returns the origin of a row, whose raw bytes are an event with only that row.
    Origin getOrigin(int rowIndex) {
        return new Origin() {
            @Override
            public int line() {
                return 1;
            }

            @Override
            public byte[] raw() {
                return getRowCount() > 1 ? formatSingleRowEvent(rowIndex) : messageOrigin.raw();
            }
        };
    }

    /// Returns the values that the fields `keyNames` had before the update of a row, if any of them has changed.
    Optional<List<JsonValue>> findPreviousKey(int rowIndex, List<String> keyNames) {
        JsonValue row = getRow(DATA, rowIndex);
        JsonValue old = getRow(OLD, rowIndex);
        var previousKey = new ArrayList<JsonValue>();
        boolean hasChanged = false;
        for (String name : keyNames) {
            JsonValue value = findField(row, name).orElse(NULL);
            JsonValue previousValue = findField(old, name).orElse(value);
            hasChanged |= !previousValue.json().equals(value.json());
            previousKey.add(previousValue);
        }
        return hasChanged ? Optional.of(previousKey) : Optional.empty();
    }

    private byte[] formatSingleRowEvent(int rowIndex) {
        var object = (JsonValue.JsonObject) getEvent();
        var text = new StringJoiner(",", "{", "}");
        for (int index = 0; index < object.names().size(); index++) {
            String name = object.names().get(index);
            JsonValue value = object.values().get(index);
            boolean hasRows = (name.equals(DATA) || name.equals(OLD)) && value instanceof JsonValue.JsonArray;
            text.add(JsonValue.Scalar.ofString(name).json() + ":"
                    + (hasRows ? "[" + getRow(name, rowIndex).json() + "]" : value.json()));
        }
        return text.toString().getBytes(UTF_8);
    }

    private JsonValue getRow(String member, int rowIndex) {
        JsonValue value = getEvent().findMember(member).orElse(NULL);
        if (value instanceof JsonValue.JsonArray rows) {
            return rowIndex < rows.items().size() ? rows.items().get(rowIndex) : NULL;
        }
        return value;
    }

    private static Optional<JsonValue> findField(JsonValue row, String name) {
        return row instanceof JsonValue.JsonObject object
                ? JsonValues.findMemberName(object, name).flatMap(object::findMember)
                : Optional.empty();
    }

    private JsonValue getEvent() {
        if (event == null) {
            event = JsonValue.parse(new String(messageOrigin.raw(), UTF_8)).orElse(NULL);
        }
        return event;
    }
}
