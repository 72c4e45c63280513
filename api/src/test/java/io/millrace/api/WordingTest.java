package io.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class WordingTest {
    private static final List<String> NAMES = List.of("kafka_topic", "kafka_offsets", "TRIM_SPACE", "id");

    @Test
    void quoteEscapesControlCharacters() {
        assertThat(Wording.quote("a\tb\r\n\033[2Jé😀")).isEqualTo("'a\\tb\\r\\n\\x1B[2Jé😀'");
        assertThat(List.of(0x85, 0x202E, 0x2028, 0x2029, 0xD83D))
                .allSatisfy(code ->
                        assertThat(Wording.quote(Character.toString(code))).isEqualTo("'\\u%04X'".formatted(code)));
    }

    @Test
    void longQuoteIsTruncatedAtCharacterBoundary() {
        assertThat(Wording.quote("😀".repeat(120))).endsWith("😀'");
        assertThat(Wording.quote("😀".repeat(121))).isEqualTo("'" + "😀".repeat(120) + "'...");
    }

    @Test
    void invalidBytesAreEscaped() {
        byte[] bytes = {'x', 'a', (byte) 0xC3, (byte) 0xA9, 'y'};

        assertThat(Wording.quote(bytes, 1, 4)).isEqualTo("'aé'");
        assertThat(Wording.quote(bytes, 1, 3)).isEqualTo("'a\\xC3'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"0|0 rows", "1|1 row", "1200|1,200 rows"})
    void countPluralizesNoun(long number, String expected) {
        assertThat(Wording.formatCount(number, "row")).isEqualTo(expected);
    }

    @Test
    void partsAreJoinedAsSentencesOnOneLine() {
        assertThat(Wording.joinSentences("It failed\r\n  at once\n", null, " ", "Is it up?", "No!", "Retry."))
                .isEqualTo("It failed at once. Is it up? No! Retry.");
    }

    @ParameterizedTest
    @CsvSource({
        "kafka_topics,kafka_topic",
        "kafka_tpoic,kafka_topic",
        "trimspace,TRIM_SPACE",
        "offsets,kafka_offsets",
        "di,id"
    })
    void closestNameIsSuggested(String input, String expected) {
        assertThat(Wording.formatSuggestion(input, NAMES)).isEqualTo("Did you mean '" + expected + "'?");
    }

    @Test
    void fewNamesAreListedIfNoneIsClose() {
        assertThat(Wording.formatSuggestion("z".repeat(1_000_000), NAMES))
                .isEqualTo("Valid values: kafka_topic, kafka_offsets, TRIM_SPACE, id.");
        assertThat(Wording.formatSuggestion(
                        "price", IntStream.range(0, 21).mapToObj(i -> "c" + i).toList()))
                .isEmpty();
        assertThat(Wording.formatSuggestion("price", List.of())).isEmpty();
    }

    @Test
    void onlyPrefixOfLongValueIsDecoded() {
        byte[] text = ("a" + "😀".repeat(500) + "!").getBytes(UTF_8);
        text[text.length - 1] = (byte) 0xFF;

        assertThat(Wording.quote(text, 0, text.length)).isEqualTo("'a" + "😀".repeat(119) + "'...");
    }

    @Test
    void editDistanceIsSkippedForLongNames() {
        assertThat(Wording.findClosestName("a".repeat(100_000), List.of("b".repeat(100_000))))
                .isEmpty();
    }
}
