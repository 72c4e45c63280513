package io.millrace.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class JsonPathTest {
    private static final JsonValue DOCUMENT = JsonValue.parse(
                    "{\"a\": [1, {\"b\": null}], \"x.y\": 2, \"twice\": 3, \"twice\": 4}")
            .orElseThrow();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', nullValues = "absent", textBlock = """
            $.a[0]    | 1
            $.a.[1].b | null
            $['x.y']  | 2
            $["x.y"]  | 2
            $."x.y"   | 2
            $.twice   | 3
            $.a[2]    | absent
            $.a.b     | absent
            $[0]      | absent
            """)
    void pathFindsTheFirstMatchingValue(String path, String expected) {
        assertThat(JsonPath.parse(path).find(DOCUMENT).map(JsonValue::json).orElse(null))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"$", " $. "})
    void rootPathFindsTheDocument(String path) {
        assertThat(JsonPath.parse(path).find(DOCUMENT)).containsSame(DOCUMENT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a", "$.*", "$..a", "$[-1]", "$[?(@.a)]", "$.a["})
    void unsupportedSyntaxIsRejected(String path) {
        assertThatIllegalArgumentException().isThrownBy(() -> JsonPath.parse(path));
    }

    @Test
    void stepCountIsLimited() {
        assertThat(JsonPath.parse("$" + ".a".repeat(100)).steps()).hasSize(100);
        assertThatIllegalArgumentException().isThrownBy(() -> JsonPath.parse("$" + ".a".repeat(101)));
    }
}
