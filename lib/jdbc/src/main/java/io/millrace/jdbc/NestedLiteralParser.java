package io.millrace.jdbc;

import static java.util.stream.Collectors.joining;

import io.millrace.json.JsonValue;
import io.millrace.toolkit.Identifiers;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Parses a literal of an array or a record into a JSON value, guided by its type. The syntax is PostgreSQL's
/// (`{1,"a b"}`, `(1,)`) or DuckDB's (`[1, 'a b']`, `{'a': 1}`, `{k=v}`, `(1, 'a')`). Bytes become `\x` and hexadecimal
/// digits.
public final class NestedLiteralParser {
    private static final int MAX_DEPTH = 64;
    private static final JsonValue NULL = new JsonValue.Null("null");
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9]\\d*+)(\\.\\d++)?([eE][+-]?\\d++)?");
    private static final Pattern NUMERIC_TYPE =
            Pattern.compile("(?i)U?[A-Z]*INT(EGER|[248])?|BIGNUM|FLOAT[48]?|DOUBLE|(DECIMAL|NUMERIC).*");
    private static final Pattern DOUBLE_QUOTED = Pattern.compile("(?s)\"(?:[^\"\\\\]++|\\\\.)*+\"");

    private final boolean isPostgres;

    private NestedLiteralParser(boolean isPostgres) {
        this.isPostgres = isPostgres;
    }

    /// Returns the value of `text`, or an empty `Optional` if it is not a literal of `type`.
    public static Optional<JsonValue> parse(String text, NestedType type) {
        String literal = text.strip();
        boolean isPostgres = type instanceof NestedType.ListOf
                ? literal.startsWith("{")
                : literal.startsWith("(")
                        && DOUBLE_QUOTED.matcher(literal).replaceAll("").matches("[^\\s']*+");
        try {
            return Optional.of(new NestedLiteralParser(isPostgres).parseContainer(literal, type, 0));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private JsonValue parseContainer(String text, NestedType type, int depth) {
        checkSyntax(depth < MAX_DEPTH);
        return switch (type) {
            case NestedType.ListOf(NestedType element) -> {
                List<JsonValue> items = splitTopLevel(stripBrackets(text, isPostgres ? "{}" : "[]"), ',').stream()
                        .map(item -> parseElement(item, element, depth + 1))
                        .toList();
                yield new JsonValue.JsonArray(
                        items.stream().map(JsonValue::json).collect(joining(",", "[", "]")), items);
            }
            case NestedType.Struct struct when text.startsWith("(") -> parseTuple(text, struct, depth + 1);
            case NestedType.Struct _, NestedType.MapOf _ -> parseMembers(text, type, depth + 1);
            case NestedType.Scalar _ -> throw new IllegalArgumentException();
        };
    }

    private JsonValue parseMembers(String text, NestedType type, int depth) {
        var names = new ArrayList<String>();
        var values = new ArrayList<JsonValue>();
        for (String member : splitTopLevel(stripBrackets(text, "{}"), ',')) {
            List<String> parts = splitTopLevel(member, type instanceof NestedType.MapOf ? '=' : ':');
            checkSyntax(parts.size() > 1);
            String name = unquote(parts.getFirst().strip());
            NestedType valueType = switch (type) {
                case NestedType.Struct(var members) ->
                    Identifiers.findMatch(name, members.keySet())
                            .map(members::get)
                            .orElseThrow(IllegalArgumentException::new);
                default -> ((NestedType.MapOf) type).value();
            };
            names.add(name);
            values.add(parseElement(member.substring(parts.getFirst().length() + 1), valueType, depth));
        }
        return createObject(names, values);
    }

    private JsonValue parseTuple(String text, NestedType.Struct type, int depth) {
        String content = stripBrackets(text, "()");
        List<String> fields = content.isEmpty() ? List.of("") : splitTopLevel(content, ',');
        List<NestedType> types = List.copyOf(type.members().values());
        checkSyntax(fields.size() == types.size());
        var values = new ArrayList<JsonValue>();
        for (int i = 0; i < fields.size(); i++) {
            String field = fields.get(i);
            // In a PostgreSQL record, an empty field is NULL, and the token NULL is text.
            values.add(
                    !isPostgres
                            ? parseElement(field, types.get(i), depth)
                            : field.isEmpty() ? NULL : parseValue(unquote(field), types.get(i), depth));
        }
        return createObject(List.copyOf(type.members().keySet()), values);
    }

    private JsonValue parseElement(String element, NestedType type, int depth) {
        String text = element.strip();
        if (text.equalsIgnoreCase("NULL")) {
            return NULL;
        }
        // A PostgreSQL array type does not declare its dimensions.
        boolean isDimension = type instanceof NestedType.Scalar scalar
                && (isPostgres ? text.startsWith("{") : text.startsWith("[") && !scalar.isJson());
        return isDimension
                ? parseContainer(text, new NestedType.ListOf(type), depth)
                : parseValue(unquote(text), type, depth);
    }

    private JsonValue parseValue(String text, NestedType type, int depth) {
        if (!(type instanceof NestedType.Scalar scalar)) {
            return parseContainer(text, type, depth);
        } else if (scalar.isJson()) {
            return new JsonValue.Scalar(text, text);
        } else if (scalar.isBinary() && !isPostgres) {
            return JsonValue.Scalar.ofString("\\x" + HexFormat.of().formatHex(decodeBlob(text)));
        } else if (scalar.name().matches("bool|BOOLEAN") && text.matches("t|true|f|false")) {
            return new JsonValue.Scalar(String.valueOf(text.startsWith("t")), text);
        }
        return JSON_NUMBER.matcher(text).matches()
                        && NUMERIC_TYPE.matcher(scalar.name()).matches()
                ? new JsonValue.Scalar(text, text)
                : JsonValue.Scalar.ofString(text);
    }

    /// DuckDB writes a byte as an ASCII character, or as `\x` and two digits.
    private static byte[] decodeBlob(String text) {
        var bytes = new ByteArrayOutputStream();
        for (int index = 0; index < text.length(); ) {
            boolean isEscaped = text.charAt(index) == '\\';
            checkSyntax(
                    isEscaped
                            ? text.startsWith("x", index + 1) && index + 4 <= text.length()
                            : text.charAt(index) < 0x80);
            bytes.write(isEscaped ? HexFormat.fromHexDigits(text, index + 2, index + 4) : text.charAt(index));
            index += isEscaped ? 4 : 1;
        }
        return bytes.toByteArray();
    }

    private static JsonValue createObject(List<String> names, List<JsonValue> values) {
        String json = IntStream.range(0, names.size())
                .mapToObj(i -> JsonValue.Scalar.ofString(names.get(i)).json() + ":"
                        + values.get(i).json())
                .collect(joining(",", "{", "}"));
        return new JsonValue.JsonObject(json, names, values);
    }

    private static String stripBrackets(String text, String brackets) {
        checkSyntax(
                text.length() > 1 && text.startsWith(brackets.substring(0, 1)) && text.endsWith(brackets.substring(1)));
        return text.substring(1, text.length() - 1);
    }

    /// Splits `text` at each `separator` outside quotes and brackets.
    private List<String> splitTopLevel(String text, char separator) {
        var parts = new ArrayList<String>();
        int start = 0;
        int depth = 0;
        char quote = 0;
        char previous = ',';
        for (int index = 0; index < text.length(); index++) {
            char character = text.charAt(index);
            if (character == '\\' && (quote != 0 || isPostgres)) {
                index++;
            } else if (quote != 0) {
                quote = character == quote ? 0 : quote;
            } else if (isQuote(character) && (isPostgres || "[{(,:=".indexOf(previous) >= 0)) {
                quote = character;
            } else if (character == separator && depth == 0) {
                parts.add(text.substring(start, index));
                start = index + 1;
            } else if ((isPostgres ? "{}" : "{}[]()").indexOf(character) >= 0) {
                depth += "{[(".indexOf(character) >= 0 ? 1 : -1;
            }
            previous = Character.isWhitespace(character) ? previous : character;
        }
        checkSyntax(quote == 0 && depth == 0);
        if (!text.isBlank()) {
            parts.add(text.substring(start));
        }
        return parts;
    }

    private String unquote(String text) {
        boolean isQuoted = text.length() > 1 && isQuote(text.charAt(0)) && text.endsWith(text.substring(0, 1));
        if (!isQuoted && !isPostgres) {
            return text;
        }
        // Malformed JSON must not be parsed as a literal, in which a backslash has another meaning.
        checkSyntax(isPostgres ? isQuoted || !text.contains("\"") : !text.startsWith("\"") || !text.contains("\\u"));
        String content = isQuoted ? text.substring(1, text.length() - 1) : text;
        var value = new StringBuilder();
        for (int index = 0; index < content.length(); index++) {
            boolean isEscape = content.charAt(index) == '\\' || (isQuoted && content.charAt(index) == text.charAt(0));
            value.append(content.charAt(isEscape && index + 1 < content.length() ? ++index : index));
        }
        return value.toString();
    }

    private boolean isQuote(char character) {
        return character == '"' || (character == '\'' && !isPostgres);
    }

    private static void checkSyntax(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new IllegalArgumentException();
        }
    }
}
