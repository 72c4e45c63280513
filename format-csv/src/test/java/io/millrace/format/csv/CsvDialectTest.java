package io.millrace.format.csv;

import static io.millrace.format.csv.CsvFixture.COMMAS;
import static io.millrace.format.csv.CsvFixture.DEFAULTS;
import static io.millrace.format.csv.CsvFixture.QUOTED;
import static io.millrace.format.csv.CsvFixture.RFC_4180;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.millrace.api.Wording;
import io.millrace.api.format.Origin;
import io.millrace.testkit.RecordingFields;
import io.millrace.testkit.RecordingFields.Row;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/// Each case is a message and its expected rows. [InvalidRowTest] covers invalid messages.
final class CsvDialectTest {
    private static final String NULL = null;

    @TestFactory
    List<DynamicTest> defaultsAreTabsAndBackslashesWithoutQuotes() {
        return List.of(
                expectRow(DEFAULTS, "a\tb,c\t\\N", "a", "b,c", NULL),
                expectRow(DEFAULTS, "\"a\t b\" \t", "\"a", " b\" ", ""),
                expectRow(DEFAULTS, "#a\tNULL", "#a", "NULL"),
                expectRow(DEFAULTS, "a\0b\tc", "a\0b", "c"));
    }

    @TestFactory
    List<DynamicTest> escapesWorkInsideAndOutsideQuotes() {
        return List.of(
                expectRow(QUOTED, "a\\tb", "a\tb"),
                expectRow(QUOTED, "\\n\\r\\b\\0\\Z", "\n\r\b\0\u001A"),
                expectRow(QUOTED, "\"\\n\\r\\b\\0\\Z\\t\"", "\n\r\b\0\u001A\t"),
                expectRow(QUOTED, "a\\qb,a\\\\b,\\é", "aqb", "a\\b", "é"),
                expectRow(QUOTED, "a\\,b", "a,b"),
                expectRow(QUOTED, "a\\\nb", "a\nb"),
                expectRow(QUOTED, "a\\\\,b", "a\\", "b"),
                expectRow(QUOTED, "a\\", "a\\"),
                expectRow(QUOTED.with("ESCAPE", "^"), "a^tb\\t,^N,\\N", "a\tb\\t", NULL, "\\N"),
                expectRow(RFC_4180, "\\N,a\\,\"b\\\"", "\\N", "a\\", "b\\"),
                expectRow(QUOTED.with("ESCAPE", "\""), "\"a\"\"b\\t\",\"N\",c\"t", "a\"b\\t", "N", "c\"t"));
    }

    @TestFactory
    List<DynamicTest> nullMarkerMustBeAnEntireUnquotedField() {
        return List.of(
                expectRow(QUOTED, "\\N", NULL),
                expectRow(QUOTED, "a\\Nb,\\\\N,\\n,\\Nb", "aNb", "\\N", "\n", "Nb"),
                expectRow(QUOTED, "\"\\N\"", "N"),
                expectRow(QUOTED, "NULL", NULL),
                expectRow(COMMAS, "NULL", "NULL"),
                expectRow(QUOTED, "\"NULL\",null,NULLS", "NULL", "null", "NULLS"));
    }

    @TestFactory
    List<DynamicTest> quotesOpenAtTheStartAndCloseBeforeADelimiter() {
        return List.of(
                expectRow(QUOTED, "\"a,b\",c", "a,b", "c"),
                expectRow(QUOTED, "\"a\nb\"", "a\nb"),
                expectRow(QUOTED, "\"a\"\"b\",\"a\\\"b\"", "a\"b", "a\"b"),
                expectRow(QUOTED, "\"\",\"\"\"\"", "", "\""),
                expectRow(QUOTED, "\"a\"\",\"\"b\"", "a\",\"b"),
                expectRow(QUOTED, "a\"b,a\"\"b,a\"\"\\t", "a\"b", "a\"\"b", "a\"\"\t"),
                expectRow(QUOTED, "\"a\"b\",c", "a\"b", "c"),
                expectRow(COMMAS.with("FIELD_OPTIONALLY_ENCLOSED_BY", "'"), "'it''s, so',\"b\"", "it's, so", "\"b\""));
    }

    @TestFactory
    List<DynamicTest> longDelimitersMatchLeftmost() {
        CsvFixture doublePipe = QUOTED.with("FIELD_DELIMITER", "||");
        return List.of(
                expectRow(doublePipe, "a|b||c", "a|b", "c"),
                expectRow(doublePipe, "a|||b", "a", "|b"),
                expectRow(doublePipe, "a\\||b", "a||b"),
                expectRow(doublePipe, "\"a\"|b\"||c|", "a\"|b", "c|"),
                expectRow(DEFAULTS.with("FIELD_DELIMITER", "、"), "東、。、京", "東", "。", "京"),
                expectRows(COMMAS.with("LINE_DELIMITER", "<br>"), "a<b\n<br>c<br", Row.of("a<b\n"), Row.of("c<br")),
                expectRows(
                        DEFAULTS.with("FIELD_DELIMITER", "|").with("LINE_DELIMITER", "|\n"),
                        "a|b|\nc||\n",
                        Row.of("a", "b"),
                        Row.of("c", "")));
    }

    @TestFactory
    List<DynamicTest> hexLiteralsAreBytes() {
        return List.of(
                expectRow(DEFAULTS.with("FIELD_DELIMITER", "\\x01"), "a\1b", "a", "b"),
                expectRow(DEFAULTS.with("FIELD_DELIMITER", "\\x01\\x02"), "a\1b\1\2c", "a\1b", "c"),
                expectRow(DEFAULTS.with("FIELD_DELIMITER", "\\xc2\\xA7"), "a§b", "a", "b"),
                expectRow(DEFAULTS.with("FIELD_DELIMITER", "\\x00"), "a\0b", "a", "b"),
                expectRow(DEFAULTS.with("FIELD_DELIMITER", "x01"), "ax01b\1", "a", "b\1"),
                expectRow(COMMAS.with("FIELD_OPTIONALLY_ENCLOSED_BY", "\\x22"), "\"a,b\"", "a,b"),
                expectRow(RFC_4180.with("NULL_IF", "\\x2D", "\\x41!"), "-,A!,\\x41!", NULL, "A!", NULL));
    }

    @TestFactory
    List<DynamicTest> missingFieldsArePaddedOnRequest() {
        CsvFixture padded = QUOTED.with("allow_missing_columns", "TRUE");
        return List.of(
                expectRow(QUOTED, "a,,c", "a", "", "c"),
                expectRow(QUOTED, "a,b,\n", "a", "b", ""),
                expectRow(padded, "a,b", "a", "b", NULL),
                expectRow(padded, "\n", "", NULL, NULL),
                expectRows(padded, "a,b\nc", Row.of("a", "b"), Row.of("c", NULL)));
    }

    @TestFactory
    List<DynamicTest> blankLinesAreRowsUnlessSkipped() {
        CsvFixture skipping = QUOTED.with("SKIP_BLANK_LINES", "TRUE");
        return List.of(
                expectRow(QUOTED, "", ""),
                expectRow(QUOTED, "\n", ""),
                expectRow(QUOTED, "a\n", "a"),
                expectRows(QUOTED, "a\n\nb\n\n", Row.of("a"), Row.of(""), Row.of("b"), Row.of("")),
                expectRows(skipping, ""),
                expectRows(skipping, "\uFEFF\r\n\n"),
                expectRows(skipping, "\na\n\r\nb\n\n", Row.of("a"), Row.of("b")),
                expectRow(skipping, "\n,\n", "", ""),
                expectRow(skipping, "\"\"\n", ""),
                expectRow(skipping, "  \n", "  "),
                expectRow(skipping.with("TRIM_SPACE", "TRUE"), "  \n", ""));
    }

    @TestFactory
    List<DynamicTest> carriageReturnBeforeLineFeedIsDropped() {
        CsvFixture crlf = QUOTED.with("LINE_DELIMITER", "\r\n");
        return List.of(
                expectRow(QUOTED, "a,b\r\n", "a", "b"),
                expectRows(QUOTED, "a,\"b\"\r\nc,\\N\r\n", Row.of("a", "b"), Row.of("c", NULL)),
                expectRow(QUOTED, "a,\"b\"\r", "a", "b"),
                expectRow(QUOTED, "a\r,b\rc\r\r\n", "a\r", "b\rc\r"),
                expectRow(QUOTED, "\"a\r\nb\r\"\n", "a\r\nb\r"),
                expectRow(QUOTED, "a\\\r\n", "a\r"),
                expectRows(crlf, "a\nb\r\n\"c\"\r\nd\r", Row.of("a\nb"), Row.of("c"), Row.of("d\r")),
                expectRows(QUOTED.with("LINE_DELIMITER", "\r"), "a\rb\r", Row.of("a"), Row.of("b")),
                expectRows(QUOTED.with("LINE_DELIMITER", ";"), "a\r;b", Row.of("a\r"), Row.of("b")));
    }

    @TestFactory
    List<DynamicTest> byteOrderMarkBeforeARowIsDropped() {
        return List.of(
                expectRow(QUOTED, "\uFEFF1,a", "1", "a"),
                expectRow(QUOTED, "\uFEFF\"1\",\uFEFFa", "1", "\uFEFFa"),
                expectRow(QUOTED, "\uFEFF\uFEFFa", "\uFEFFa"),
                expectRows(QUOTED, "\uFEFFa\n\uFEFFb\n", Row.of("a"), Row.of("b")));
    }

    @TestFactory
    List<DynamicTest> nullIfComparesTheDecodedValue() {
        CsvFixture na = QUOTED.with("NULL_IF", "NA", "0000-00-00");
        return List.of(
                expectRow(na, "NA,\"NA\",N\\A,0000-00-00", NULL, NULL, NULL, NULL),
                expectRow(na, "na, NA ,NAN,", "na", " NA ", "NAN", ""),
                expectRow(na.with("TRIM_SPACE", "TRUE"), " NA ", NULL),
                expectRow(QUOTED.with("NULL_IF", ""), "a,", "a", NULL),
                expectRow(RFC_4180.with("NULL_IF", "\\N"), "\\N", NULL));
    }

    @TestFactory
    List<DynamicTest> trimSpaceRemovesOnlySpacesAndComesAfterQuotes() {
        CsvFixture trimming = QUOTED.with("TRIM_SPACE", "TRUE");
        return List.of(
                expectRow(trimming, " a b ,\ta\r ,   ", "a b", "\ta\r", ""),
                expectRow(trimming, "\" a \"", "a"),
                expectRow(trimming, " \"a,b\"", "\"a", "b\""),
                expectRow(trimming, " \\N, NULL", "N", "NULL"));
    }

    @TestFactory
    List<DynamicTest> emptyFieldAsNullCoversQuotedFields() {
        CsvFixture emptyIsNull = QUOTED.with("EMPTY_FIELD_AS_NULL", "TRUE");
        return List.of(
                expectRow(emptyIsNull, "a,,\"\"", "a", NULL, NULL),
                expectRow(emptyIsNull, "   ", "   "),
                expectRow(emptyIsNull.with("TRIM_SPACE", "TRUE"), "   ", NULL));
    }

    @TestFactory
    List<DynamicTest> dorisHasItsOwnEscapesAndQuotes() {
        CsvFixture doris = COMMAS.with("CSV_RULES", "doris").with("ESCAPE", "").with("UNQUOTED_NULL", "FALSE");
        CsvFixture enclosed = doris.with("FIELD_OPTIONALLY_ENCLOSED_BY", "\"");
        CsvFixture escaped = enclosed.with("ESCAPE", "\\");
        return List.of(
                expectRow(doris, "\\N,NULL,a\\tb,", NULL, "NULL", "a\\tb", ""),
                expectRow(doris, "\"a,b\"", "\"a", "b\""),
                expectRow(
                        doris.with("trim_double_quotes", "true"),
                        "\"a\",\"\\N\",\"b,c\",\"",
                        "a",
                        "\\N",
                        "\"b",
                        "c\"",
                        "\""),
                expectRow(enclosed, "\"a,b\",\"\\N\",NULL,\"a\"\"b\"", "a,b", NULL, "NULL", "a\"b"),
                expectRow(enclosed, "\"a\"b,c", "\"a\"b", "c"),
                expectRow(escaped, "a\\tb,\\N,\"a\\\"b\",\"a\\\\b\",a\\\\", "atb", NULL, "a\"b", "a\\b", "a\\"),
                expectRow(escaped, "a\\,b", "a", "b"),
                expectRow(enclosed.with("ESCAPE", "^"), "^N,\\N", "N", NULL));
    }

    @TestFactory
    List<DynamicTest> starRocksEscapesEverywhereAndTrimsAroundQuotes() {
        CsvFixture starRocks = QUOTED.with("CSV_RULES", "STARROCKS");
        return List.of(
                expectRow(starRocks, "a\\,b,a\\tb", "a,b", "atb"),
                expectRow(
                        starRocks.with("TRIM_SPACE", "true"), " a , \" b,c \" , \\N ,\"d\" ", "a", " b,c ", NULL, "d"));
    }

    private static DynamicTest expectRow(CsvFixture csv, String message, String... values) {
        return expectRows(csv, message, Row.of(values));
    }

    private static DynamicTest expectRows(CsvFixture csv, String message, Row... expected) {
        int fieldCount = expected.length == 0
                ? 1
                : ((RecordingFields.ValidRow) expected[0]).values().size();
        return dynamicTest(Wording.quote(message) + " under " + Wording.quote(csv.toString()), () -> {
            RecordingFields recorded = csv.decode(fieldCount, message);
            byte[][] raw = recorded.getOrigins().stream().map(Origin::raw).toArray(byte[][]::new);

            assertThat(recorded.getRows()).containsExactly(expected);
            assertThat(csv.decode(fieldCount, raw).getRows())
                    .as("decoded again")
                    .containsExactly(expected);
        });
    }
}
