package io.millrace.format.json;

import io.millrace.api.Wording;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.util.JsonRecyclerPools;

/// Describes why a [JsonScanner] rejected a document. The scanner only detects a syntax error, and Jackson explains it.
final class SyntaxErrors {
    /// Accepts what the scanner accepts.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
            .disable(TokenStreamFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            // Workers would contend for the buffers of a shared pool.
            .recyclerPool(JsonRecyclerPools.threadLocalPool())
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(JsonScanner.MAX_DEPTH)
                    .maxNumberLength(JsonLiterals.MAX_DIGIT_COUNT)
                    .maxNameLength(JsonScanner.MAX_KEY_BYTES)
                    .build())
            .build();

    private SyntaxErrors() {}

    /// Describes `error`, which is in the document that starts at `start`.
    static String describeError(MalformedJsonException error, byte[] bytes, int start, int end) {
        String exceededLimit = error.getExceededLimit();
        return exceededLimit != null
                ? "The document %s. Change the producer to send that part as a string.".formatted(exceededLimit)
                : Wording.joinSentences("The document is not valid JSON: " + findCause(bytes, start, end));
    }

    /// Creates a parser of `bytes[start, end)`.
    static JsonParser createParser(byte[] bytes, int start, int end) {
        return FACTORY.createParser(ObjectReadContext.empty(), bytes, start, end - start);
    }

    /// Returns Jackson's message without the names of its classes and settings.
    private static String findCause(byte[] bytes, int start, int end) {
        try (JsonParser parser = createParser(bytes, start, end)) {
            JsonToken token = parser.nextToken();
            parser.skipChildren();
            parser.finishToken();
            // Jackson 3.1, which Spring Boot selects, accepts some invalid UTF-8, such as an overlong encoding.
            return token == JsonToken.START_OBJECT || token == JsonToken.START_ARRAY || token == JsonToken.VALUE_STRING
                    ? "a string has invalid UTF-8"
                    : "expected a number, true, false or null";
        } catch (JacksonException e) {
            return String.valueOf(e.getOriginalMessage())
                    .replaceFirst("(?s) \\((start marker|for \\w+ starting|not recognized|consider).*|, from `.*", "");
        }
    }
}
