package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import io.millrace.json.JsonValue;
import io.millrace.schema.value.InvalidMessageException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Converts the JSON object that Debezium sends for an `hstore` to PostgreSQL's syntax.
final class HstoreFieldAdapter extends FieldAdapter {
    HstoreFieldAdapter(Fields out, int fieldIndex) {
        super(out, fieldIndex);
    }

    @Override
    void setText(byte[] utf8, int start, int end) {
        if (!(JsonValues.parseValue(utf8, start, end) instanceof JsonValue.JsonObject object)) {
            throw new InvalidMessageException(
                    "The hstore %s is not a JSON object.".formatted(Wording.quote(utf8, start, end)));
        }
        byte[] literal = IntStream.range(0, object.names().size())
                .mapToObj(index -> quoteText(object.names().get(index)) + "=>"
                        + formatValue(object.values().get(index)))
                .collect(Collectors.joining(","))
                .getBytes(UTF_8);
        super.setText(literal, 0, literal.length);
    }

    private static String formatValue(JsonValue value) {
        return value instanceof JsonValue.Null
                ? "NULL"
                : quoteText(value instanceof JsonValue.Scalar scalar ? scalar.text() : value.json());
    }

    private static String quoteText(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
