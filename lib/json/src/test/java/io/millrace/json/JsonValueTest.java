package io.millrace.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class JsonValueTest {
    @ParameterizedTest
    @ValueSource(strings = {"0", "-0", "1.50", "-1E+3", "1e999999999", "12345678901234567890.5", "true", "false"})
    void scalarKeepsItsText(String json) {
        var expected = new JsonValue.Scalar(json, json);

        assertThat(parse(json)).isEqualTo(expected);
        assertThat(((JsonValue.JsonArray) parse("[" + json + "]")).items()).containsExactly(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"null", "\"\"", "\"\\u00e9\\/😀\"", "[ ]", "{ }", "[1 ,\r\n[\"]\"]]", "{\"a\" : {\"}\":[]}}"})
    void valueKeepsItsSourceTextInEveryPosition(String json) {
        var array = (JsonValue.JsonArray) parse("[%s,\r\n %<s ]".formatted(json));
        var object = (JsonValue.JsonObject) parse("{\"é\":%s, \"b\" :\n%<s }".formatted(json));

        assertThat(parse(" \n" + json + "\t").json()).isEqualTo(json);
        assertThat(array.items()).map(JsonValue::json).containsExactly(json, json);
        assertThat(object.values()).map(JsonValue::json).containsExactly(json, json);
    }

    @Test
    void objectKeepsKeyOrderAndDuplicateKeys() {
        var object = (JsonValue.JsonObject) parse("{\"b\": 1, \"\\u0061\": 2, \"b\": 3}");

        assertThat(object.names()).containsExactly("b", "a", "b");
        assertThat(object.values()).map(JsonValue::json).containsExactly("1", "2", "3");
    }

    @Test
    void stringIsUnescaped() {
        assertThat(((JsonValue.Scalar) parse("\"\\n\\\"\\ud83d\\ude00\"")).text())
                .isEqualTo("\n\"😀");
    }

    @Test
    void quotedStringParsesToTheSameText() {
        JsonValue.Scalar string = JsonValue.Scalar.ofString("a\"\\\n\u0001é😀");

        assertThat(parse(string.json())).isEqualTo(string);
    }

    @Test
    void longNamesStringsAndNumbersAreKept() {
        String digits = "7".repeat(100_000);
        var object = (JsonValue.JsonObject) parse("{\"%s\": \"%<s\", \"n\": %<s}".formatted(digits));

        assertThat(object.names()).containsExactly(digits, "n");
        assertThat(object.values()).map(JsonValue::json).containsExactly('"' + digits + '"', digits);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "01",
                "1.",
                "12x",
                "NaN",
                "1 2",
                "[1]x",
                "[1",
                "[1,]",
                "[1}",
                "{\"a\"",
                "{\"a\":",
                "{\"a\":}",
                "{1,2}",
                "{'a':1}",
                "\"a",
                "\"a\nb\"",
                "\"\\x\"",
                "\"\\ud83d\"",
                "\"\\ude00\\ud83d\"",
                "{\"\\ud83d\":1}"
            })
    void invalidJsonIsRejectedWithoutExceedingALimit(String text) {
        assertThat(JsonValue.parse(text)).isEmpty();
        assertThat(JsonValue.findExceededLimit(text)).isEmpty();
    }

    @Test
    void depthIsLimited() {
        assertThat(JsonValue.parse("[".repeat(100) + "]".repeat(100))).isPresent();
        assertThat(List.of("[".repeat(101) + "]".repeat(101), "{\"a\":".repeat(100_000)))
                .allSatisfy(text -> {
                    assertThat(JsonValue.parse(text)).isEmpty();
                    assertThat(JsonValue.findExceededLimit(text)).hasValue("is more than 100 levels deep");
                });
    }

    @Test
    void valueCountIsLimited() {
        assertThat(JsonValue.parse("[" + "null,".repeat(999_999) + "0]").isPresent())
                .isTrue();
        assertThat(JsonValue.findExceededLimit("[" + "null,".repeat(1_000_000) + "0]"))
                .hasValue("has more than 1,000,000 values");
    }

    private static JsonValue parse(String text) {
        return JsonValue.parse(text).orElseThrow();
    }
}
