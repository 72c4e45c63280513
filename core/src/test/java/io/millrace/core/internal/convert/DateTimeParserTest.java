package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.FieldConversions.convert;
import static io.millrace.core.internal.convert.FieldConversions.convertToString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Remediation;
import io.millrace.api.data.Type;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DateTimeParserTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-01-05",
                "2024/1/5",
                "2024.01.05",
                "20240105",
                "5 Jan 2024",
                "05-JAN-2024",
                "January 5, 2024",
                " 2024-01-05 ",
                "2024-01-05 00:00:00"
            })
    void dateAcceptsUnambiguousFormats(String field) {
        assertThat(convertToString(new Type.Date(), field)).isEqualTo("2024-01-05");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2023-02-29          | is not a valid date
            1900-02-29          | is not a valid date
            2024-04-31          | is not a valid date
            2024-13-01          | is not a valid date
            0000-00-00          | is not a valid date
            0000-12-31          | is not a valid date
            10000-01-01         | is not a date
            1704448800          | is not a date
            01/05/2024          | is ambiguous
            15/01/2024          | has the year last
            24-01-05            | is ambiguous
            2024-01-05 00:00:01 | has a time of day
            """)
    void invalidDateReportsTheReason(String field, String reason) {
        assertThatThrownBy(() -> convert(new Type.Date(), field))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageStartingWith("'" + field + "' " + reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            15/01/2024       | 'DD/MM/YYYY'
            1.15.2024        | 'MM.DD.YYYY'
            01-05-2024       | 'DD-MM-YYYY' 'MM-DD-YYYY'
            1704448800.5     | 'epoch_seconds'
            1704448800123    | 'epoch_millis'
            1704448800123456 | 'epoch_micros'
            Friday           | ~~
            """)
    void unrecognizedDateSuggestsFormatsAsRemediations(String field, String expectedFormats) {
        assertThatThrownBy(() -> convert(new Type.Date(), field))
                .isInstanceOfSatisfying(InvalidValueException.class, e -> {
                    assertThat(e.getReason()).doesNotContain("DATE_FORMAT");
                    assertThat(e.getRemediations()).map(Remediation::subject).containsOnly("DATE_FORMAT");
                    assertThat(e.getRemediations())
                            .map(Remediation::argument)
                            .containsExactly(expectedFormats.split(" ", -1));
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            6 | 9:05                    | 09:05:00
            6 | 12:30 AM                | 00:30:00
            6 | 12:30pm                 | 12:30:00
            6 | 13:00 pm                | invalid
            6 | 10:00:00,25             | 10:00:00.25
            6 | 10:00:00.0000005        | 10:00:00.000001
            6 | 10:00:00.00000049999999 | 10:00:00
            0 | 10:59:59.5              | 11:00:00
            0 | 23:59:59.5              | invalid
            6 | 24:00:00                | invalid
            6 | 23:59:60                | invalid
            6 | 10:00:00.               | invalid
            6 | 10:00:00Z               | invalid
            """)
    void timeIsRoundedWithinOneDay(int digits, String field, String expected) {
        assertThat(convertToString(new Type.Time(digits), field)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UTC              | false | 2024-01-05                   | 2024-01-05 00:00:00
            UTC              | false | Jan 5, 2024, 3:04 PM         | 2024-01-05 15:04:00
            UTC              | false | 2024-01-05 10:00-03:30       | 2024-01-05 13:30:00
            UTC              | false | 2024-01-05 10:00:00 +0530    | 2024-01-05 04:30:00
            UTC              | false | 2024-01-05 10:00:00.5-08     | 2024-01-05 18:00:00.5
            UTC              | false | 2024-01-05 10:00:00+19:00    | invalid
            UTC              | false | 2024-01-05 10:00:00+08:60    | invalid
            UTC              | false | 2024-01-05 10:00:00 CST      | invalid
            UTC              | false | 1969-12-31 23:59:59.9999995  | 1970-01-01 00:00:00
            Asia/Shanghai    | false | 2024-01-05 10:00:00          | 2024-01-05 10:00:00
            Asia/Shanghai    | false | 2024-01-05T10:00:00Z         | 2024-01-05 18:00:00
            Asia/Shanghai    | true  | 2024-01-05 10:00:00          | 2024-01-05 02:00:00+00:00
            Asia/Shanghai    | true  | 2024-01-05 10:00:00 UTC      | 2024-01-05 10:00:00+00:00
            America/New_York | false | 2024-03-10 02:30:00          | 2024-03-10 02:30:00
            America/New_York | true  | 2024-03-10 02:30:00          | 2024-03-10 07:30:00+00:00
            America/New_York | true  | 2024-11-03 01:30:00          | 2024-11-03 05:30:00+00:00
            """)
    void timestampUsesItsOffsetOrTheJobTimeZone(ZoneId zone, boolean zoned, String field, String expected) {
        assertThat(convertToString(new Type.Timestamp(6, zoned), zone, field)).isEqualTo(expected);
    }

    @Test
    void minimumAndMaximumTimestampsAreValid() {
        assertThat(convertToString(new Type.Timestamp(6, false), "0001-01-01 00:00:00"))
                .isEqualTo("0001-01-01 00:00:00");
        assertThat(convertToString(new Type.Timestamp(6, false), "9999-12-31 23:59:59.999999"))
                .isEqualTo("9999-12-31 23:59:59.999999");
    }

    @ParameterizedTest
    @ValueSource(strings = {"9999-12-31 23:59:59.9999999", "9999-12-31 23:00:00-05:00", "0001-01-01 00:00:00+08:00"})
    void timestampOutOfRangeAfterRoundingOrOffsetIsInvalid(String field) {
        assertThatThrownBy(() -> convert(new Type.Timestamp(6, true), field))
                .hasMessageContaining("outside the years 1 to 9999");
    }
}
