package io.millrace.core.internal.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Settings;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.data.ValueText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ValueFormatOptionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            DD/MM/YYYY                      | 1/5/2024                        | 2024-05-01 00:00:00
            MM/dd/yyyy                      | 01/05/2024 3:04 PM              | 2024-01-05 15:04:00
            %d.%m.%Y                        | 2024-01-05                      | 2024-01-05 00:00:00
            yyyy-dd-MM                      | 2024-01-05                      | 2024-05-01 00:00:00
            DD-MON-YY                       | 05-JAN-68                       | 2068-01-05 00:00:00
            d/M/yy HH:mm                    | 5/1/69 10:30                    | 1969-01-05 10:30:00
            YYYYMMDDHH24MISS                | 20240105103015                  | 2024-01-05 10:30:15
            YYYY-MM-DD HH24:MI:SS.MS        | 2024-01-05 10:30:15.250         | 2024-01-05 10:30:15.25
            dd/MM/yyyy'T'hh:mm:ss.SSS a     | 05/01/2024T10:30:15.250 pm      | 2024-01-05 22:30:15.25
            %d/%b/%Y:%H:%M:%S %z            | 05/Jan/2024:10:30:15 +0200      | 2024-01-05 08:30:15
            EEE, dd MMM yyyy HH:mm:ss Z     | Fri, 05 Jan 2024 10:30:15 GMT   | 2024-01-05 10:30:15
            epoch_seconds                   | -0.5                            | 1969-12-31 23:59:59.5
            epoch_millis                    | 1704450615250                   | 2024-01-05 10:30:15.25
            """)
    void timestampIsParsedWithTheFormat(String format, String text, String expected) {
        assertThat(convertWithOption(new Type.Timestamp(6, false), "TIMESTAMP_FORMAT", format, text))
                .isEqualTo(expected);
        assertThat(convertWithOption(new Type.Timestamp(6, false), "DATE_FORMAT", format, text))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DD/MM/YYYY     | 01/25/2024     | is not a valid date
            DD/MM/YYYY     | 01.05.2024     | set DATE_FORMAT
            DD/MM/YYYY     | 1/5/24         | set DATE_FORMAT
            DD/MM/YYYY     | 1/5/2024 10:00 | has a time of day
            epoch_seconds  | 1704450615250  | Check the unit
            DD/MM          | 1/5            | a year, a month and a day
            YYYY-MM-DD-DD  | 1              | the day twice
            """)
    void invalidFormatOrMismatchedTextIsRejected(String format, String text, String expectedMessage) {
        assertThatThrownBy(() -> convertWithOption(new Type.Date(), "DATE_FORMAT", format, text))
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            , | 1,234          | 1.234
            , | 1.234          | 1234.000
            , | -1.234.567,5   | -1234567.500
            , | ~ 1 234,5 ~    | 1234.500
            , | ,5             | 0.500
            , | 1,5E3          | 1500.000
            . | 1,234          | 1234.000
            . | 1.234          | 1.234
            . | 12,34,567.5    | 1234567.500
            . | 1'234.5        | 1234.500
            """)
    void numberIsParsedWithTheDecimalSeparator(String separator, String text, String expected) {
        assertThat(convertWithOption(new Type.Decimal(12, 3), "DECIMAL_SEPARATOR", separator, text))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {",|1.5", ",|0.125", ",|1234.567", ",|1,234.5", ",|1,2,3", ".|1,5", ".|1.234,5", ".|1,2345"})
    void numberWithAnotherSeparatorIsInvalid(String separator, String text) {
        assertThatThrownBy(() -> convertWithOption(new Type.Real(false), "DECIMAL_SEPARATOR", separator, text))
                .hasMessageContaining("DECIMAL_SEPARATOR");
    }

    @Test
    void unsignedLongIsExactAndRangeChecked() {
        var unsigned = new Type.WideInt(BigInteger.ZERO, new BigInteger("18446744073709551615"));

        assertThat(Stream.of("18446744073709551615", "7", "+07.0")
                        .map(text -> convertWithOption(unsigned, "", "", text)))
                .containsExactly("18446744073709551615", "7", "7");
        assertThat(List.of("-1", "18446744073709551616", "1.5"))
                .allSatisfy(text -> assertThatThrownBy(() -> convertWithOption(unsigned, "", "", text))
                        .isInstanceOf(InvalidValueException.class));
    }

    @Test
    void spacesInAFormatDoNotBacktrack() {
        String format = "YYYY" + " ".repeat(30) + "MM DD";

        assertThat(convertWithOption(new Type.Date(), "DATE_FORMAT", format, "2024 1  5"))
                .isEqualTo("2024-01-05");
        assertThatThrownBy(
                        () -> convertWithOption(new Type.Date(), "DATE_FORMAT", format, "2024" + " ".repeat(60) + "x"))
                .hasMessageContaining("does not match");
    }

    @Test
    void formatLengthIsLimited() {
        String dots = ".".repeat(192);

        assertThat(convertWithOption(new Type.Date(), "DATE_FORMAT", "YYYYMMDD" + dots, "20240105" + dots))
                .isEqualTo("2024-01-05");
        assertThatThrownBy(() -> convertWithOption(new Type.Date(), "DATE_FORMAT", "YYYYMMDD." + dots, ""))
                .hasMessageContaining("at most 200 characters");
    }

    @Test
    void millionDigitsOnTwoLinesAreNotADate() {
        assertThatThrownBy(() -> convertWithOption(new Type.Date(), "", "", "1".repeat(1_000_000) + "\nx"))
                .hasMessageContaining("is not a date");
    }

    @Test
    void numberLengthIsLimited() {
        assertThat(List.of("9".repeat(2000), "1e2000"))
                .allSatisfy(text -> assertThat(convertWithOption(Type.Decimal.UNLIMITED, "", "", text))
                        .isEqualTo(new BigDecimal(text).toPlainString()));
        assertThat(List.of("9".repeat(2001), "1e2001"))
                .allSatisfy(text -> assertThatThrownBy(() -> convertWithOption(Type.Decimal.UNLIMITED, "", "", text))
                        .hasMessageContaining("more than 2000 digits"));
    }

    private static String convertWithOption(Type type, String option, String value, String text) {
        var chunk = new Chunk(List.of(type));
        byte[] bytes = text.getBytes(UTF_8);
        new ValueConverter(type, new ValueFormatOptions(Settings.NONE.with(option, value), ZoneOffset.UTC))
                .convert(bytes, 0, bytes.length, chunk.vector(0), 0);
        return ValueText.of(chunk.vector(0), 0);
    }
}
