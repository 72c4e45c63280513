package io.millrace.format.csv;

import static io.millrace.format.csv.CsvFixture.COMMAS;
import static io.millrace.format.csv.CsvFixture.DEFAULTS;
import static io.millrace.format.csv.CsvFixture.QUOTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.millrace.api.Remediation;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.InvalidRow;
import io.millrace.testkit.RecordingFields.Row;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class InvalidRowTest {
    @Test
    void shortRowSuggestsPadding() {
        assertThat(getRejectReason(QUOTED, 3, "a,b"))
                .isEqualTo("The row has 2 fields, but the job expects 3."
                        + " To pad short rows with NULL, set allow_missing_columns = TRUE.");
    }

    @Test
    void longRowIsInvalidEvenWithPadding() {
        assertThat(getRejectReason(QUOTED.with("allow_missing_columns", "TRUE"), 3, "a,b,c,d"))
                .isEqualTo("The row has 4 fields, but the job expects 3."
                        + " A delimiter within a value must be quoted or escaped. To name every field, set COLUMNS.");
    }

    @Test
    void trailingDelimiterIsReported() {
        assertThat(getRejectReason(COMMAS, 2, "a,b,\n")).contains("ends with a field delimiter", "LINE_DELIMITER");
    }

    static List<Arguments> listRemediationCases() {
        return List.of(
                arguments(DEFAULTS, "1,a,b", "FIELD_DELIMITER = ','"),
                arguments(COMMAS, "1\ta\tb", "FIELD_DELIMITER = '\\t'"),
                arguments(COMMAS, "1;2,5;b", "FIELD_DELIMITER = ';'"),
                arguments(QUOTED, "\"1\"|\"a\"|\"b\"", "FIELD_DELIMITER = '|'"),
                arguments(QUOTED, "\"1\"|a|b", "FIELD_DELIMITER = '|'"),
                arguments(DEFAULTS, "1\1a\1b", "FIELD_DELIMITER = X'01'"),
                arguments(COMMAS, "1,\"a,b\",c", "FIELD_OPTIONALLY_ENCLOSED_BY = '\"'"),
                arguments(QUOTED, "1,'a,b',c", "FIELD_OPTIONALLY_ENCLOSED_BY = ''''"),
                arguments(DEFAULTS, "1,\"a,b\",c", "FIELD_DELIMITER = ',', FIELD_OPTIONALLY_ENCLOSED_BY = '\"'"),
                arguments(COMMAS, "1,C:\\,c", "ESCAPE = ''"),
                arguments(QUOTED, "1,\"C:\\\",c", "ESCAPE = ''"),
                arguments(DEFAULTS.with("CSV_RULES", "DORIS"), "1,a,b", "column_separator = ','"));
    }

    @ParameterizedTest
    @MethodSource("listRemediationCases")
    void remediationsNameTheOptionsThatMakeTheRowValid(CsvFixture csv, String message, String expectedOptions) {
        var options = new StringJoiner(", ");
        var fields = new Fields.Discarding(CsvFixture.createFieldNames(3)) {
            @Override
            public void badRow(Origin origin, String reason, List<Remediation> remediations) {
                assertThat(remediations).extracting(Remediation::action).containsOnly(Remediation.Action.SET_OPTION);
                remediations.forEach(
                        remediation -> options.add(remediation.subject() + " = " + remediation.argument()));
            }
        };
        byte[] bytes = message.getBytes(UTF_8);

        csv.createFormat().open(fields).decode(bytes, 0, bytes.length);

        assertThat(options).hasToString(expectedOptions);
    }

    @Test
    void optionsThatTheRowDoesNotUseAreNotSuggested() {
        assertThat(getRejectReason(COMMAS, 1, "a,b")).doesNotContain("To match the expected field count");
        assertThat(getRejectReason(QUOTED, 3, "\"a,b\",c")).doesNotContain("To match the expected field count");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"", "\"abc", "\"a\"b,c", "\"a\" ,b", "\"a\"\"", "\"a\\\"", "\"a\\"})
    void unclosedQuoteIsInvalid(String field) {
        assertThat(getRejectReason(
                        QUOTED.with("TRIM_SPACE", "TRUE").with("allow_missing_columns", "TRUE"), 3, "1," + field))
                .isEqualTo("Field 2 opens a quote that is never closed, so the row extends to the end of the message."
                        + " A closing quote must directly precede a delimiter."
                        + " If quotes are literal text, set FIELD_OPTIONALLY_ENCLOSED_BY = ''.");
    }

    @Test
    void unclosedQuoteExtendsOnlyToTheEndOfItsMessage() {
        RecordingFields recorded = QUOTED.decode(2, "1,a\n2,\"b\n3,c\n".getBytes(UTF_8), "4,d".getBytes(UTF_8));

        assertThat(recorded.getRows()).hasSize(3).startsWith(Row.of("1", "a")).endsWith(Row.of("4", "d"));
        assertThat(recorded.getOrigins().get(1).raw()).asString(UTF_8).isEqualTo("2,\"b\n3,c\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "\r\n", "\uFEFF"})
    void blankLineNamesTheOptionThatSkipsIt(String message) {
        assertThat(getRejectReason(QUOTED, 2, message))
                .isEqualTo("The row has 1 field, but the job expects 2."
                        + " The line is blank. To skip blank lines, set SKIP_BLANK_LINES = TRUE.");
    }

    @Test
    void onlyBlankAndPaddedRowsHaveAHint() {
        CsvFixture padded = QUOTED.with("allow_missing_columns", "TRUE");

        assertThat(padded.decode(2, "1,a\n\n1;a\n1\n1;a,b,c").getOrigins())
                .extracting(Origin::hint)
                .containsExactly(
                        "",
                        "The line is blank. To skip blank lines, set SKIP_BLANK_LINES = TRUE.",
                        "To match the expected field count, set FIELD_DELIMITER = ';'.",
                        "",
                        "");
    }

    @Test
    void lineNumbersIncludeSkippedLinesAndLineBreaksInValues() {
        RecordingFields recorded = QUOTED.with("SKIP_BLANK_LINES", "TRUE").decode(1, "\n\"a\nb\"\r\nc\\\nd\n\ne,f\n");

        assertThat(recorded.getOrigins()).extracting(Origin::line).containsExactly(2, 4, 7);
        assertThat(recorded.getOrigins())
                .extracting(origin -> new String(origin.raw(), UTF_8))
                .containsExactly("\"a\nb\"", "c\\\nd", "e,f");
    }

    private static String getRejectReason(CsvFixture csv, int fieldCount, String message) {
        List<Row> rows = csv.decode(fieldCount, message).getRows();
        assertThat(rows).singleElement().isInstanceOf(InvalidRow.class);
        return ((InvalidRow) rows.getFirst()).reason();
    }
}
