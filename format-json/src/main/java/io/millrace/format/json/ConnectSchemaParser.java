package io.millrace.format.json;

import static io.millrace.format.json.SchemaTrees.getMember;
import static io.millrace.format.json.SchemaTrees.getParameters;
import static io.millrace.format.json.SchemaTrees.getText;

import io.millrace.format.json.ValueSchema.Children;
import io.millrace.json.JsonValue;
import io.millrace.schema.value.ColumnTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Parses the `schema` that Connect's `JsonConverter` writes beside a `payload`.
final class ConnectSchemaParser {
    private ConnectSchemaParser() {}

    /// @throws io.millrace.schema.value.InvalidMessageException if a semantic type has invalid parameters
    static ValueSchema parseSchema(JsonValue schema) {
        String type = getText(schema, "type");
        Children children = switch (type) {
            case "struct" -> parseFields(schema);
            case "array" -> Children.ofElements(parseSchema(getMember(schema, "items")));
            case "map" -> parseEntries(schema);
            default -> Children.NONE;
        };
        return ValueSchema.of(
                getText(schema, "name"),
                ValueSchema.parseConnectType(type),
                getParameters(schema, "parameters"),
                getText(schema, "optional").equals("true"),
                children);
    }

    private static Children parseFields(JsonValue struct) {
        var fields = new LinkedHashMap<String, ValueSchema>();
        for (JsonValue field : struct.listItems("fields")) {
            ValueSchema schema = parseSchema(field);
            boolean hasDefault = !(getMember(field, "default") instanceof JsonValue.Null);
            fields.putIfAbsent(getText(field, "field"), hasDefault ? schema.withDefault() : schema);
        }
        return new Children(fields, null, List.of());
    }

    /// A map is an object if its keys are strings, and otherwise an array of `[key, value]` pairs.
    private static Children parseEntries(JsonValue map) {
        ValueSchema key = parseSchema(getMember(map, "keys"));
        ValueSchema value = parseSchema(getMember(map, "values"));
        ValueSchema pair = ValueSchema.of("", ColumnTypes.JSON, Map.of(), false, Children.ofElements(key, value));
        return new Children(new LinkedHashMap<>(), value, List.of(pair));
    }
}
