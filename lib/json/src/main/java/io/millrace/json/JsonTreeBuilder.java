package io.millrace.json;

import io.millrace.api.Wording;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;

/// Builds the [JsonValue] of one text from Jackson's tokens.
final class JsonTreeBuilder {
    private static final int MAX_DEPTH = 100;
    private static final int MAX_VALUE_COUNT = 1_000_000;

    /// Names and scalars stay text, so the length of the input is the only limit that they need.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            // Workers would contend for the buffers of a shared pool.
            .recyclerPool(JsonRecyclerPools.threadLocalPool())
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final String text;
    private int valueCount;
    private @Nullable String exceededLimit;

    JsonTreeBuilder(String text) {
        this.text = text;
    }

    Optional<JsonValue> buildTree() {
        // Sinks pass SQL literals such as {1,2} for each row, for which an exception from Jackson would be slow.
        if (text.length() > 1 && text.charAt(0) == '{' && text.charAt(1) > '"' && text.charAt(1) != '}') {
            return Optional.empty();
        }
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text.toCharArray())) {
            JsonValue root = parser.nextToken() == null ? null : readValue(parser);
            return parser.nextToken() == null ? Optional.ofNullable(root) : Optional.empty();
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }

    Optional<String> findExceededLimit() {
        return buildTree().isPresent() ? Optional.empty() : Optional.ofNullable(exceededLimit);
    }

    private JsonValue readValue(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_ARRAY, START_OBJECT -> readContainer(parser);
            case VALUE_NULL -> new JsonValue.Null("null");
            case VALUE_STRING -> {
                int start = getTokenOffset(parser);
                String string = readString(parser);
                yield new JsonValue.Scalar(
                        text.substring(start, (int) parser.currentLocation().getCharOffset()), string);
            }
            default -> new JsonValue.Scalar(parser.getString(), parser.getString());
        };
    }

    private JsonValue readContainer(JsonParser parser) {
        if (parser.streamReadContext().getNestingDepth() > MAX_DEPTH) {
            throw recordExceededLimit(
                    parser, "is more than %s deep".formatted(Wording.formatCount(MAX_DEPTH, "level")));
        }
        int start = getTokenOffset(parser);
        var names = new ArrayList<String>();
        var values = new ArrayList<JsonValue>();
        while (!parser.nextToken().isStructEnd()) {
            countValue(parser);
            if (parser.currentToken() == JsonToken.PROPERTY_NAME) {
                names.add(readString(parser));
                parser.nextToken();
            }
            values.add(readValue(parser));
        }
        if (values.isEmpty()) {
            // An empty container needs about as much memory as one with a value.
            countValue(parser);
        }
        CharSequence source = CharBuffer.wrap(text, start, getTokenOffset(parser) + 1);
        return parser.currentToken() == JsonToken.END_OBJECT
                ? new JsonValue.JsonObject(source, names, values)
                : new JsonValue.JsonArray(source, values);
    }

    private void countValue(JsonParser parser) {
        if (++valueCount > MAX_VALUE_COUNT) {
            throw recordExceededLimit(parser, "has more than " + Wording.formatCount(MAX_VALUE_COUNT, "value"));
        }
    }

    private StreamReadException recordExceededLimit(JsonParser parser, String description) {
        exceededLimit = description;
        return new StreamReadException(parser, description);
    }

    /// Rejects an unpaired surrogate, which Jackson accepts and which would be stored as a question mark.
    private static String readString(JsonParser parser) {
        String string = parser.getString();
        for (int index = 0; index < string.length(); index++) {
            if (Character.isSurrogate(string.charAt(index)) && Character.isBmpCodePoint(string.codePointAt(index++))) {
                throw new StreamReadException(parser, "Unpaired surrogate");
            }
        }
        return string;
    }

    private static int getTokenOffset(JsonParser parser) {
        return (int) parser.currentTokenLocation().getCharOffset();
    }
}
