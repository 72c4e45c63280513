package io.millrace.core.internal.envelope;

import io.millrace.api.data.Type;
import io.millrace.api.format.Origin;
import io.millrace.api.format.RowSchema;
import io.millrace.json.JsonValue;
import io.millrace.schema.semantic.SemanticType;
import io.millrace.schema.value.ColumnTypes;
import io.millrace.schema.value.FieldWriter;
import io.millrace.schema.value.InvalidMessageException;
import io.millrace.schema.value.ValueWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/// The key in the header of one half of a key change. Connect's default header converter writes it as JSON without
/// types, whatever the format of the message is.
///
/// @param memberNames the member of `key` for each field of the target's key
record KeyHeader(JsonValue key, List<String> memberNames) {
    static final String OLD_KEY = "__debezium.oldkey";
    static final String NEW_KEY = "__debezium.newkey";

    private static final Pattern CONTROL_CHARACTER = Pattern.compile("[\\x00-\\x1F]");

    /// Returns the key if `header` is JSON and has all `fieldNames`. That depends only on the table and the connector,
    /// so both halves of a key change have the same result.
    static Optional<KeyHeader> parse(ByteBuffer header, List<String> fieldNames) {
        // The converter escapes only quotes and backslashes.
        String text = CONTROL_CHARACTER
                .matcher(ByteBuffers.decodeText(header))
                .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
        JsonValue value = JsonValue.parse(text)
                .map(json -> json.findMember("schema")
                        .flatMap(_ -> json.findMember("payload"))
                        .filter(JsonValue.JsonObject.class::isInstance)
                        .orElse(json))
                .orElse(null);
        if (!(value instanceof JsonValue.JsonObject object)) {
            return Optional.empty();
        }
        List<String> members = fieldNames.stream()
                .flatMap(field -> JsonValues.findMemberName(object, field).stream())
                .toList();
        return members.size() == fieldNames.size() ? Optional.of(new KeyHeader(object, members)) : Optional.empty();
    }

    /// Emits the key as one row, with the types that `rowSchema` declares.
    void emitKey(Optional<RowSchema> rowSchema, AdaptedFields out, Origin origin) {
        for (int index = 0; index < memberNames.size(); index++) {
            String name = memberNames.get(index);
            JsonValue value = key.findMember(name).orElseThrow();
            RowSchema.Field field = rowSchema.stream()
                    .flatMap(schema -> schema.fields().stream())
                    .filter(candidate -> candidate.name().equals(name))
                    .findFirst()
                    .orElse(null);
            try {
                if (field == null || (field.logicalType().isEmpty() && !(field.type() instanceof Type.Binary))) {
                    JsonValues.setField(value, out, index);
                } else {
                    writeDeclaredValue(value, field, new FieldWriter(out, index));
                }
            } catch (InvalidMessageException e) {
                out.recordError(index, e);
            }
        }
        out.endRow(origin);
    }

    private static void writeDeclaredValue(JsonValue value, RowSchema.Field field, ValueWriter out) {
        Type type = field.type();
        boolean isBytes = type instanceof Type.Binary
                || type instanceof Type.Decimal
                || field.logicalType().endsWith(".Bits");
        Type baseType = value instanceof JsonValue.JsonObject
                ? ColumnTypes.JSON
                : !JsonValues.isString(value) ? ColumnTypes.INT64 : isBytes ? ColumnTypes.BINARY : ColumnTypes.TEXT;
        Map<String, String> parameters = Map.of(
                "scale", String.valueOf(type instanceof Type.Decimal decimal ? decimal.scale() : 0),
                "length", String.valueOf(type instanceof Type.Text text ? text.length() : 0));
        JsonValues.writeValue(
                value,
                isBytes,
                SemanticType.find(field.logicalType(), baseType, parameters)
                        .map(semanticType -> semanticType.wrap(out))
                        .orElse(out));
    }
}
