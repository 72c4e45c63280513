package io.millrace.sink.doris;

import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.json.JsonPath;
import io.millrace.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// A JSON response of Doris or StarRocks, which report most errors with HTTP status 200.
record DorisResponse(int status, JsonValue body) {
    /// Parses a response. Throws if authentication failed or the server reports an internal error. If `text` is not
    /// JSON, the response has no fields.
    static DorisResponse of(int status, String text) {
        var response = new DorisResponse(status, JsonValue.parse(text).orElse(new JsonValue.Null("null")));
        String code = status == 200 ? response.getText("code") : Integer.toString(status);
        if (code.matches("40[13]")) {
            throw new InvalidJobException(Wording.joinSentences(
                    "The cluster rejected the credentials, or the user is missing a privilege", response.getMessage()));
        } else if (code.matches("5\\d\\d")) {
            throw response.createOutage("The cluster reports error " + code);
        }
        return response;
    }

    /// Returns the error message. Its field depends on the product and the endpoint.
    String getMessage() {
        return Stream.of("Message", "data", "exception", "msg", "message")
                .map(this::getText)
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }

    OutageException createOutage(String problem) {
        return new OutageException(Wording.joinSentences(
                problem,
                getMessage().isEmpty()
                        ? "The response has HTTP status %d and no result. Check that load_url specifies the HTTP port"
                                .formatted(status)
                        : getMessage()));
    }

    /// Returns the scalar at `path`, such as `data.keysType`, or an empty string.
    String getText(String path) {
        return findValue(path).orElse(null) instanceof JsonValue.Scalar scalar ? scalar.text() : "";
    }

    long getLong(String path) {
        return getText(path).matches("\\d{1,18}") ? Long.parseLong(getText(path)) : 0;
    }

    List<DorisResponse> getItems(String path) {
        return findValue(path).orElse(null) instanceof JsonValue.JsonArray array
                ? array.items().stream()
                        .map(item -> new DorisResponse(status, item))
                        .toList()
                : List.of();
    }

    private Optional<JsonValue> findValue(String path) {
        return JsonPath.parse("$." + path).find(body);
    }
}
