package io.millrace.sink.jdbc.duckdb;

import static java.util.stream.Collectors.joining;

import io.millrace.jdbc.NestedLiteralParser;
import io.millrace.jdbc.NestedType;
import io.millrace.json.JsonValue;
import io.millrace.sink.jdbc.writer.NestedLiterals;
import io.millrace.toolkit.Identifiers;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Rewrites JSON and other literals in the syntax that DuckDB casts losslessly.
///
/// @param elementValidator is called with the type name and the text of each scalar element
record DuckDbLiterals(BiConsumer<String, String> elementValidator) {
    private static final NestedType UNKNOWN_TYPE = new NestedType.Scalar("");
    private static final Pattern HEX_LITERAL = Pattern.compile("\\\\x(\\p{XDigit}{2})*+");

    /// Returns the literal for a field of `type`, or an empty `Optional` if `text` is malformed.
    Optional<String> formatField(String text, NestedType type) {
        if (type instanceof NestedType.Scalar scalar) {
            return Optional.of(formatScalar(text, scalar));
        }
        return JsonValue.parse(text)
                .filter(value -> type instanceof NestedType.ListOf
                        ? value instanceof JsonValue.JsonArray
                        : value instanceof JsonValue.JsonObject)
                .or(() -> NestedLiteralParser.parse(text, type))
                .map(value -> formatValue(value, type));
    }

    private String formatValue(JsonValue value, NestedType type) {
        if (value instanceof JsonValue.Null) {
            return "NULL";
        } else if (type instanceof NestedType.ListOf(NestedType element)
                && value instanceof JsonValue.JsonArray array) {
            return array.items().stream()
                    .map(item -> formatValue(item, element))
                    .collect(joining(",", "[", "]"));
        } else if ((type instanceof NestedType.Struct || type instanceof NestedType.MapOf)
                && value instanceof JsonValue.JsonObject object) {
            return IntStream.range(0, object.names().size())
                    .mapToObj(i ->
                            formatMember(object.names().get(i), object.values().get(i), type))
                    .collect(joining(",", "{", "}"));
        }
        boolean isJson = type instanceof NestedType.Scalar scalar && scalar.isJson();
        return formatElement(value instanceof JsonValue.Scalar scalar && !isJson ? scalar.text() : value.json(), type);
    }

    private String formatMember(String key, JsonValue value, NestedType type) {
        if (type instanceof NestedType.Struct(var members)) {
            // DuckDB rejects a name that is not a member of the struct.
            String name = Identifiers.findMatch(key, members.keySet()).orElse(key);
            return NestedLiterals.quoteElement(name) + ":"
                    + formatValue(value, members.getOrDefault(name, UNKNOWN_TYPE));
        }
        var map = (NestedType.MapOf) type;
        return formatElement(key, map.key()) + "=" + formatValue(value, map.value());
    }

    /// A malformed element is passed on unchanged, for DuckDB to reject.
    private String formatElement(String text, NestedType type) {
        if (type instanceof NestedType.Scalar(String name)) {
            elementValidator.accept(name, text);
        }
        return NestedLiterals.quoteElement(formatField(text, type).orElse(text));
    }

    /// Converts the PostgreSQL syntax that DuckDB would reject or misread.
    private static String formatScalar(String text, NestedType.Scalar type) {
        if (type.isBinary() && HEX_LITERAL.matcher(text).matches()) {
            return text.substring(2).replaceAll("..", "\\\\x$0");
        } else if (type.name().equals("INTERVAL")) {
            return text.replace("+", "");
        } else if (text.endsWith(" BC") && type.name().matches("DATE|TIMESTAMP.*")) {
            return text.replaceFirst("^(\\S+)(.*) BC$", "$1 (BC)$2");
        }
        return text;
    }
}
