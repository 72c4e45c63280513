package io.millrace.datax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class JobFileTest {
    private static final String JOB = """
            {"job": {"setting": {"speed": {"channel": "2",},}, "content": [{ /* $unset */
              "reader": {"name": "mysqlreader", "parameter": {"column": ["id"], "where": "id > 0",
                "connection": [{"jdbcUrl": ["jdbc:mysql://db/a"], "table": ["s"]}]}},
              "writer": {"name": "mysqlwriter", "parameter": {"password": "pa$$w0rd", "column": ["id"], "writeMode": "insert",
                "connection": [{"jdbcUrl": "jdbc:mysql://db/b", "table": ["t"]}]}}}]}}
            """;

    @Test
    void lenientJsonSyntaxCausesNoWarning() {
        assertThat(new JobFile("\uFEFF# $unset\r\n" + JOB, Map.of()).getWarnings())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysqlreader       | hdfsreader                                  | 'hdfsreader', which is not supported. Supported plugins: mysql
            mysqlwriter       | hdfswriter                                  | 'hdfswriter', which is not supported. Supported plugins: mysql
            "writer":         | "transformer": [{"name": "dx_substr"}], "writer": | is a transformer
            id > 0            | day > $bizdate                              | No value is specified for $bizdate
            id > 0            | day = ${bdp.system.bizdate}                 | No value is specified for $bdp.system.bizdate
            id > 0            | day = $[yyyymmdd-1]                         | No value is specified for $[yyyymmdd-1]
            id > 0            | day = '$$day'                               | $$day is not a variable
            id > 0            | day BETWEEN '$$first' AND '$${last}'        | $$first is not a variable
            "writeMode"       | "preSql": ["DELETE ${env:T}"], "writeMode"  | would be sent as text
            "writeMode"       | "session": ["SET search_path = x"], "writeMode" | selects a schema
            "speed"           | "errorLimit": {"percentage": 5}, "speed"    | percentage must be a ratio
            "insert"          | "upsert"                                    | must be insert
            ["t"]             | ["t", "u"]                                  | must specify one table
            ["t"]             | ["shop."]                                   | must be TABLE or SCHEMA.TABLE
            "2"               | "two"                                       | speed.channel
            "column": ["id"], "where" | "where"                             | column is missing
            "column": ["id"], "writeMode" | "column": ["id"] "writeMode"    | Line 4
            """, quoteCharacter = '`')
    void errorHasItsLocationAndOmitsThePassword(String original, String replacement, String expectedMessage) {
        assertThatThrownBy(() -> new JobFile(JOB.replace(original, replacement), Map.of()))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(expectedMessage)
                .hasMessageNotContaining("w0rd");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\"DO $$ BEGIN END $$\", \"a->'$[0]', '$.b'\", \"${env:PW}\"]",
                "{\"preSql\": [\"DO $$BEGIN END$$\", \"ALTER ROLE a PASSWORD 'pa$$word'\"]}",
                "{password: \"pa$word\", \"pasword\": \"pa$$word$x\"}",
                "{\"jdbcUrl\": [\"jdbc:x\", \"jdbc:y?password=pa$word\"]}"
            })
    void dollarSignsThatAreNotVariablesAreUnchanged(String text) {

        assertThat(VariableSubstitutor.substituteVariables(text, Map.of()).text())
                .isEqualTo(text);
    }

    @Test
    void definedVariableAfterTwoDollarSignsIsRejectedEvenInDollarQuotes() {
        assertThatThrownBy(() -> VariableSubstitutor.substituteVariables("[\"day = $$day$$\"]", Map.of("day", "1")))
                .hasMessageContaining("Write $day");
    }

    @Test
    void valueIsEscapedInsideAString() {
        assertThat(VariableSubstitutor.substituteVariables(
                                "{\"a\": \"${x}\\u0024y\", \"n\": $n}", Map.of("x", "\"\\", "n", "7"))
                        .text())
                .isEqualTo("{\"a\": \"\\\"\\\\\\u0024y\", \"n\": 7}");
    }

    @Test
    void starRocksWriterRequiresJdbcUrlOnlyForStatements() {
        String job = JOB.replace("mysqlwriter", "starrockswriter")
                .replace("\"writeMode\": \"insert\"", "\"loadUrl\": [\"fe:8030\"]")
                .replace("\"jdbcUrl\": \"jdbc:mysql://db/b\"", "\"selectedDatabase\": \"b\"");

        assertThat(new JobFile(job, Map.of()).getWarnings()).isEmpty();
        assertThatThrownBy(
                        () -> new JobFile(job.replace("\"loadUrl\"", "\"preSql\": [\"DO 1\"], \"loadUrl\""), Map.of()))
                .hasMessageContaining("jdbcUrl is missing");
    }

    @Test
    void fileLengthIsLimited() {
        String maxLengthFile = JOB + " ".repeat((1 << 20) - JOB.length());

        assertThat(new JobFile(maxLengthFile, Map.of()).getWarnings()).isEmpty();
        assertThatThrownBy(() -> new JobFile(maxLengthFile + " ", Map.of())).hasMessageContaining("longer than 1 MiB");
    }

    @Test
    void nestingDepthIsLimited() {
        IntFunction<String> createNestedFile =
                depth -> JOB.replaceFirst("\\{", "{x: " + "[".repeat(depth) + "]".repeat(depth) + ",");

        assertThat(new JobFile(createNestedFile.apply(99), Map.of()).getWarnings())
                .hasSize(1);
        assertThatThrownBy(() -> new JobFile(createNestedFile.apply(100), Map.of()))
                .hasMessageContainingAll("Line 1", "at most 100 levels deep");
    }

    @Test
    void exponentIsLimitedToOneHundredDigits() {
        assertThat(new JobFile(JOB.replace("\"id > 0\"", "1e100"), Map.of()).getWarnings())
                .isEmpty();
        assertThatThrownBy(() -> new JobFile(JOB.replace("\"id > 0\"", "1e999999999"), Map.of()))
                .hasMessageContaining("where has more than 100 digits");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/* ", "\\\"", "${", "$[yy"})
    void unterminatedTokenIsScannedOnce(String opening) {
        assertThatThrownBy(() -> new JobFile(opening.repeat(250_000), Map.of())).hasMessageContaining("invalid JSON");
    }
}
