package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatInvalidJobMessage;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.internal.convert.InvalidValueException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Parses conditions and evaluates them on a [SampleRow].
final class ConditionTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "id = 7 AND ID <> 8 AND id != 6 && id < 8 AND id <= 7 AND id > -7 AND id >= 7.0",
                "id = 7 OR id = 1 AND id = 2",
                "id = 1 || NOT id = 2",
                "1 + 2 * id - 3 - 2 = 10 AND -(id) = -7 AND !id = 0",
                "id / 2 = 3.5 AND -id DIV 2 = -3 AND -id % 2 = -1 AND id MOD -2 = 1",
                "round(id / 3, 20) = 2.33333333333333333333 AND id / 1000 = 0.007 AND price / 1e30 > 0",
                "price + 0.2 = 0.3 AND wide - 0.5 = 12345678901234567890",
                "big > 9223372036854775806 AND big <> '9223372036854775806' AND big + 1.0 > big",
                "ratio = 0.1 AND ratio = price AND count DIV 7 = 1714285",
                "price * 1e-500",
                "paid AND paid = TRUE AND paid = 'yes' AND paid + 1 = 2",
                "code = 7.5 AND code > id AND code + 1 = 8.5 AND code <> '7.5' AND id = '7.0'",
                "name <> 'zoë_1%' AND name <> 'Zoë_1% ' AND name < 'a' AND name > 'Zoz'",
                "name = CONCAT('Zo', X'C3AB', '_1%')",
                "blank = '' AND blank IS NOT NULL",
                "name LIKE 'Zo__1_' AND name LIKE '%\\_1\\%' AND name NOT LIKE 'zo%'",
                "name LIKE '%!%' ESCAPE '!' AND name LIKE '%\\%' ESCAPE '\\' AND name NOT LIKE '%\\%' ESCAPE ''",
                "price LIKE '0.10' AND count LIKE '12000000'",
                "id IN (1, NULL, 7) AND id IN (none, id) AND id NOT IN (1, big) AND price IN (0.1)",
                "id BETWEEN 7 AND 7 AND id NOT BETWEEN 8 AND 6",
                "id NOT BETWEEN none AND 6 AND id NOT BETWEEN 8 AND none",
                "none IS NULL AND none <=> NULL AND NOT id <=> none AND id <=> 7",
                "none IS NOT TRUE AND none IS NOT FALSE AND id IS TRUE AND id - 7 IS FALSE",
                "(none = 1 OR id = 7) AND NOT (none = 1 AND id = 8)",
                "id = 7 OR name > 0",
                "day LIKE '2024%' AND instant LIKE '% 10:00:00' AND truth = TRUE AND truth AND truth = 'true'",
                "name REGEXP 'o.\\\\w' AND name NOT RLIKE '^o' AND day + INTERVAL 1 DAY - INTERVAL 14 HOUR = local",
                "day = DATE '2024-01-05' AND day < '2024-01-05 00:00:01' AND day < local AND clock < '10:00'",
                "instant = local AND instant = '2024-01-05 10:00' AND local = '2024-01-05T02:00:00Z'"
            })
    void trueConditionAcceptsRow(String condition) {
        assertThat(acceptsRow(condition)).isTrue();
        assertThat(acceptsRow("NOT (" + condition + ")")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NULL", "none = none", "id <> NULL", "none + 1", "none LIKE '%'", "none IN (1)", "id IN (1, NULL)",
                        "id NOT IN (1, none)",
                "id BETWEEN 1 AND none", "none = 1 OR id = 8", "none = 1 AND id = 7", "id / 0", "id DIV 0", "price % 0",
                        "ratio / 0", "blank = 0"
            })
    void unknownConditionAndItsNegationBothFilterRow(String condition) {
        assertThat(acceptsRow(condition)).isFalse();
        assertThat(acceptsRow("NOT (" + condition + ")")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name > 0     | is not a number
            name = day   | is not a timestamp
            name         | is not a boolean
            big + 1      | does not fit in 64 bits
            huge * 10    | too large for a double
            """)
    void evaluationErrorMakesRowInvalid(String condition, String reason) {
        assertThatThrownBy(() -> acceptsRow(condition))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            prize > 0                 | Did you mean 'price'?
            id = 'seven'              | 'seven' is not a number
            price <> ''               | IS NOT NULL
            day <> ''                 | IS NOT NULL
            day > '2024-02-30'        | is not a valid timestamp
            day > 20240105            | a number cannot be converted to a date
            day = clock               | a date cannot be converted to a time of day
            day + 1 > day             | + cannot be applied to a date
            "name" = 'Zoë'            | is in quotes
            name LIKE 'a' ESCAPE 'ab' | one ASCII character
            name = X'FF'              | not valid UTF-8
            """)
    void invalidConditionIsRejectedAtCompileTime(String condition, String reason) {
        assertThatInvalidJobMessage(() -> new SampleRow().compileCondition(condition))
                .contains(reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {" BETWEEN 0 AND 9)", " IN (none, big, id, paid))"})
    void nestedOperandsAreEvaluatedOnce(String predicate) {
        assertThat(acceptsRow("(".repeat(60) + "id" + predicate.repeat(60))).isTrue();
    }

    @Test
    void supportsLongOperandLists() {
        assertThat(acceptsRow(
                        IntStream.range(0, 20_000).mapToObj(Integer::toString).collect(joining(",", "id IN (", ")"))))
                .isTrue();
        assertThat(acceptsRow("id = 0 OR ".repeat(5000) + "id = 7")).isTrue();
    }

    private static boolean acceptsRow(String condition) {
        return new SampleRow().compileCondition(condition).getAsBoolean();
    }
}
