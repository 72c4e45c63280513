package io.millrace.format.json;

import io.millrace.api.data.Type;
import io.millrace.api.format.RowSchema;
import io.millrace.json.JsonPath;
import io.millrace.schema.semantic.SemanticType;
import io.millrace.schema.value.ColumnTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What a Connect schema or a JSON Schema says about a value. It only gives types, and validates nothing.
///
/// @param baseType the type of the JSON value: [Type.Binary] for Base64, and [Type.Json] for a container
/// @param semanticType has mutable state, so a schema belongs to one decoder
/// @param needsConversion whether the value, or a nested one, does not mean what its JSON text says
record ValueSchema(
        String name,
        Type baseType,
        boolean isNullable,
        @Nullable SemanticType semanticType,
        Children children,
        boolean needsConversion,
        boolean hasDefault) {
    /// The schema of a value that has no known type.
    static final ValueSchema UNKNOWN = new ValueSchema("", ColumnTypes.JSON, true, null, Children.NONE, false, false);

    /// The schemas of a container's values.
    ///
    /// @param mapValue the schema of the members that are not in `fields`
    /// @param elements the schemas of an array's elements by index. The last one applies to all further elements
    record Children(
            SequencedMap<String, ValueSchema> fields,
            @Nullable ValueSchema mapValue,
            List<ValueSchema> elements) {
        static final Children NONE = new Children(new LinkedHashMap<>(), null, List.of());

        static Children ofElements(ValueSchema... elements) {
            return new Children(new LinkedHashMap<>(), null, List.of(elements));
        }

        boolean needsConversion() {
            return Stream.of(fields.values().stream(), Stream.ofNullable(mapValue), elements.stream())
                    .flatMap(schemas -> schemas)
                    .anyMatch(ValueSchema::needsConversion);
        }
    }

    /// Creates a schema whose `name` and `parameters` may identify a semantic type.
    static ValueSchema of(
            String name, Type baseType, Map<String, String> parameters, boolean isNullable, Children children) {
        SemanticType semanticType =
                SemanticType.find(name, baseType, parameters).orElse(null);
        boolean needsConversion = semanticType != null || baseType instanceof Type.Binary || children.needsConversion();
        return new ValueSchema(name, baseType, isNullable, semanticType, children, needsConversion, false);
    }

    /// Returns the base type that Connect calls `typeName`.
    static Type parseConnectType(String typeName) {
        return switch (typeName) {
            case "boolean" -> ColumnTypes.BOOLEAN;
            case "int8" -> Type.Int.ofBits(Byte.SIZE);
            case "int16" -> Type.Int.ofBits(Short.SIZE);
            case "int32" -> ColumnTypes.INT32;
            case "int64" -> ColumnTypes.INT64;
            case "float", "float32" -> ColumnTypes.FLOAT;
            case "double", "float64" -> ColumnTypes.DOUBLE;
            case "string" -> ColumnTypes.TEXT;
            case "bytes" -> ColumnTypes.BINARY;
            default -> ColumnTypes.JSON;
        };
    }

    ValueSchema toNullable() {
        return new ValueSchema(name, baseType, true, semanticType, children, needsConversion, hasDefault);
    }

    ValueSchema withDefault() {
        return new ValueSchema(name, baseType, isNullable, semanticType, children, needsConversion, true);
    }

    ValueSchema getMember(String key) {
        return children.fields.getOrDefault(key, children.mapValue == null ? UNKNOWN : children.mapValue);
    }

    ValueSchema getElement(int index) {
        List<ValueSchema> elements = children.elements;
        return elements.isEmpty() ? UNKNOWN : elements.get(Math.min(index, elements.size() - 1));
    }

    ValueSchema getChild(JsonPath.Step step) {
        return switch (step) {
            case JsonPath.Member(String key) -> getMember(key);
            case JsonPath.Element(int index) -> getElement(index);
        };
    }

    ValueSchema getDescendant(JsonPath path) {
        ValueSchema schema = this;
        for (JsonPath.Step step : path.steps()) {
            schema = schema.getChild(step);
        }
        return schema;
    }

    /// Returns the narrowest type of a column that holds every value.
    Type getColumnType() {
        return semanticType == null ? baseType : semanticType.getType();
    }

    RowSchema toRowSchema() {
        return new RowSchema(
                name,
                children.fields.entrySet().stream()
                        .map(field -> field.getValue().toField(field.getKey()))
                        .toList());
    }

    private RowSchema.Field toField(String fieldName) {
        boolean isArray = children.mapValue == null && children.elements.size() == 1;
        return new RowSchema.Field(
                fieldName,
                getColumnType(),
                isNullable,
                semanticType == null ? "" : name,
                isArray ? getElement(0).toField(fieldName) : null,
                hasDefault);
    }
}
