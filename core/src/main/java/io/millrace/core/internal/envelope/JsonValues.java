package io.millrace.core.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.millrace.api.Wording;
import io.millrace.api.format.Fields;
import io.millrace.api.format.RowSchema;
import io.millrace.json.JsonValue;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.RecordType;
import io.millrace.schema.value.ValueWriter;
import io.millrace.toolkit.FieldMatch;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Writes parsed JSON values, for the rare values that cannot be read in place.
final class JsonValues {
    /// The members of Debezium's structs that are bytes.
    private static final Set<String> BINARY_MEMBERS = Set.of("value", "wkb");

    private JsonValues() {}

    /// @throws InvalidMessageException if `utf8[start, end)` is not JSON
    static JsonValue parseValue(byte[] utf8, int start, int end) {
        return JsonValue.parse(new String(utf8, start, end - start, UTF_8))
                .orElseThrow(() -> new InvalidMessageException(
                        "The value %s is not valid JSON, or is too large.".formatted(Wording.quote(utf8, start, end))));
    }

    static boolean isString(JsonValue value) {
        return value instanceof JsonValue.Scalar scalar && scalar.json().startsWith("\"");
    }

    /// Returns the name of the member of `object` that best matches the field or column `name`.
    static Optional<String> findMemberName(JsonValue.JsonObject object, String name) {
        List<String> names = List.of(name);
        return object.names().stream()
                .filter(member -> !FieldMatch.find(member, names).columns().isEmpty())
                .min(Comparator.comparingInt(
                        member -> FieldMatch.find(member, names).distance()));
    }

    /// Sets a field as the JSON format does for a value without a schema.
    static void setField(JsonValue value, Fields out, int fieldIndex) {
        byte[] text = (value instanceof JsonValue.Scalar scalar ? scalar.text() : value.json()).getBytes(UTF_8);
        if (value instanceof JsonValue.Scalar && !isString(value) && text[0] <= '9') {
            out.setCanonical(fieldIndex, text, 0, text.length);
        } else if (!(value instanceof JsonValue.Null)) {
            out.text(fieldIndex, text, 0, text.length);
        }
    }

    /// Writes a scalar, or one of Debezium's structs.
    ///
    /// @param isBytes whether a string represents bytes
    static void writeValue(JsonValue value, boolean isBytes, ValueWriter out) {
        switch (value) {
            case JsonValue.Null _ -> out.writeNull();
            case JsonValue.Scalar scalar
            when isString(scalar) -> writeString(scalar.text().getBytes(UTF_8), isBytes, out);
            case JsonValue.Scalar scalar -> writeLiteral(scalar.text(), out);
            case JsonValue.JsonObject object -> writeStruct(object, out);
            case JsonValue.JsonArray _ ->
                throw new InvalidMessageException("The value is an array; expected a single value.");
        }
    }

    /// Bytes are Base64, except in the JSON that a binary format generates for a struct.
    private static void writeString(byte[] text, boolean isBytes, ValueWriter out) {
        if (isBytes) {
            boolean isHex = text.length > 1 && text[0] == '\\';
            byte[] bytes =
                    (isHex ? BinaryEncoding.HEX : BinaryEncoding.BASE64).decodeText(text, isHex ? 2 : 0, text.length);
            out.writeBytes(bytes, 0, bytes.length);
        } else {
            out.writeString(text, 0, text.length);
        }
    }

    private static void writeLiteral(String text, ValueWriter out) {
        Long integer = Longs.tryParse(text);
        if (integer != null) {
            out.writeLong(integer);
        } else if (text.equals("true") || text.equals("false")) {
            out.writeBoolean(text.equals("true"));
        } else {
            try {
                out.writeDecimal(new BigDecimal(text));
            } catch (NumberFormatException _) {
                throw new InvalidMessageException("The number %s is out of range.".formatted(Wording.quote(text)));
            }
        }
    }

    private static void writeStruct(JsonValue.JsonObject object, ValueWriter out) {
        var type = new RecordType(new RowSchema(
                "",
                object.names().stream()
                        .map(name -> new RowSchema.Field(name, ColumnTypes.JSON, true))
                        .toList()));
        out.beginRecord(type);
        for (int index = 0; index < object.names().size(); index++) {
            ValueWriter member = out.beginField(type.getField(index));
            if (member != null) {
                writeValue(
                        object.values().get(index),
                        BINARY_MEMBERS.contains(object.names().get(index)),
                        member);
            }
        }
        out.endObject();
    }
}
