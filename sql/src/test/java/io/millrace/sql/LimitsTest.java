package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatInvalidJobMessage;
import static io.millrace.sql.ParserTestUtils.assertThatParseError;
import static io.millrace.sql.ParserTestUtils.parseCondition;
import static io.millrace.sql.ParserTestUtils.parseJob;
import static io.millrace.sql.ParserTestUtils.parseStatements;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.core.internal.convert.InvalidValueException;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests each limit of statements and expressions, at the limit and just above it.
final class LimitsTest {
    private static final String MEBIBYTE_STRING = "rpad(lpad(left(name, 0), 48576, 'x'), 1048576, 'x')";

    @Test
    void statementIsLimitedToOneMebibyte() {
        String start = "STOP ROUTINE LOAD j";
        String maxLengthStatement = start + " ".repeat((1 << 20) - start.length());

        assertThat(parseStatements(maxLengthStatement)).containsExactly(new Statement.Stop("j"));
        assertThatParseError("SELECT 1;\n" + maxLengthStatement + " ")
                .startsWith("Line 2, column 1: the statement is longer than 1 MiB");
    }

    /// The statements are on one line, where an unbounded lookahead past each `#` would scan to the end of the script.
    @Test
    void statementCountIsLimited() {
        assertThat(parseStatements("1#;".repeat(250_000))).hasSize(250_000);
        assertThatParseError("1#;".repeat(250_001)).contains("more than 250,000 statements");
    }

    @Test
    void columnCountIsLimited() {
        String statement = "CREATE ROUTINE LOAD j ON t COLUMNS (%s) FROM STREAM ()";

        assertThat(parseJob(statement.formatted("a,".repeat(10_000))).columns()).hasSize(10_000);
        assertThatParseError(statement.formatted("a,".repeat(10_001))).contains("more than 10,000 columns");
    }

    @Test
    void keyWithControlCharacterIsRejected() {
        assertThatParseError("CREATE ROUTINE LOAD j ON t FROM KAFKA ('k\\Zey' = 1)")
                .contains("control character");
    }

    @Test
    void ambiguousIntervalExceedsLookaheadLimit() {
        String sum = "1" + " + 1".repeat(30);

        assertThat(evaluateExpression("day + INTERVAL -1 DAY + INTERVAL (-" + sum + ") DAY"))
                .isEqualTo("2024-02-02");
        assertThatInvalidJobMessage(() -> parseCondition("interval - " + "(".repeat(50_000)))
                .contains("is ambiguous");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(?i)[a-東", "(?i)[--東]", "(?si)[^\\\\x80-\\\\x{FFFF}]"})
    void rangeWithoutCaseFoldingIsRejected(String pattern) {
        assertThatInvalidJobMessage(() -> evaluateExpression("name REGEXP '" + pattern + "'"))
                .contains("U+1C80");
    }

    @Test
    void otherRangesIgnoreCase() {
        assertThat(evaluateExpression("name REGEXP '(?i)^[-東A-ZË一-龥]{3}_'")).isEqualTo("1");
    }

    static Stream<Arguments> provideValueLimits() {
        return Stream.of(
                createLimitCase(n -> "length(lpad('', id - 7 + %d, 'x'))".formatted(n), 1_000_000, "padded with more"),
                createLimitCase(
                        n -> "concat(" + (MEBIBYTE_STRING + ", ").repeat(n) + "'') > ''", 16, "longer than 16 MiB"),
                createLimitCase(
                        n -> "replace(lpad(left(name, 0), %d, 'x'), 'x', %s) > ''".formatted(n, MEBIBYTE_STRING),
                        16,
                        "longer than 16 MiB"),
                createLimitCase(
                        n -> "name IN (" + "lpad('', 1e6, 'x'), ".repeat(n) + "'')",
                        16,
                        "string constants exceed 16 MiB"),
                createLimitCase(
                        n -> "parse_json('" + "[".repeat(n) + "]".repeat(n) + "')", 100, "more than 100 levels deep"),
                createLimitCase(
                        n -> "get_json_int(concat('[', replace(lpad('', %d, 'x'), 'x', '[],'), '0, 0]'), '$[999999]')"
                                .formatted(n),
                        499_999,
                        "more than 1,000,000 values"),
                createLimitCase(n -> "date_format(day, lpad('', %d, '-'))".formatted(n), 5000, "more than 5,000 bytes"),
                createLimitCase(n -> "name REGEXP '(a{999}){%d}'".formatted(n), 5, "at most 5,000 items"),
                createLimitCase(
                        n -> "name REGEXP '" + "(".repeat(n) + "[(]" + ")".repeat(n) + "'", 100, "at most 100 deep"),
                createLimitCase(n -> "name REGEXP '(?i)[a-\\\\x{%X}]'".formatted(n), 0x1C7F, "U+1C80"),
                createLimitCase(n -> "name REGEXP '(?i:%c)'".formatted(n), 0x1C7F, "U+1C80"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("provideValueLimits")
    void valueIsEvaluatedUpToItsLimit(IntFunction<String> expression, int max, String reason) {
        assertThatNoException().isThrownBy(() -> evaluateExpression(expression.apply(max)));
        assertThatThrownBy(() -> evaluateExpression(expression.apply(max + 1)))
                .isInstanceOfAny(InvalidValueException.class, InvalidJobException.class)
                .hasMessageContaining(reason);
    }

    private static Arguments createLimitCase(IntFunction<String> expression, int max, String reason) {
        return Arguments.of(expression, max, reason);
    }

    private static String evaluateExpression(String expression) {
        return new SampleRow().compileValue(expression).get();
    }
}
