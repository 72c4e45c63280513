package io.millrace.core.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

final class LikePatternTest {
    @Property(seed = "20240105", tries = 5000)
    void agreesWithARegularExpression(
            @ForAll("generateTokens") List<String> tokens, @ForAll("generateTexts") String text) {
        String regex = tokens.stream()
                .map(token -> switch (token) {
                    case "%" -> ".*";
                    case "_" -> ".";
                    default -> token;
                })
                .collect(joining("", "(?s)", ""));

        assertThat(LikePattern.of(String.join("", tokens)).test(text)).isEqualTo(text.matches(regex));
    }

    @Example
    void manyWildcardsDoNotCauseExponentialBacktracking() {
        assertThat(LikePattern.of("%a".repeat(200) + "b").test("a".repeat(100_000)))
                .isFalse();
    }

    @Example
    void trailingBackslashIsALiteral() {
        assertThat(LikePattern.of("a\\").test("a\\")).isTrue();
    }

    @Provide
    Arbitrary<List<String>> generateTokens() {
        return Arbitraries.of("%", "%", "_", "a", "é", "😀", "\\%", "\\\\")
                .list()
                .ofMaxSize(5);
    }

    @Provide
    Arbitrary<String> generateTexts() {
        return Arbitraries.of("a", "a", "é", "è", "😀", "%", "\\", "\n")
                .list()
                .ofMaxSize(5)
                .map(parts -> String.join("", parts));
    }
}
