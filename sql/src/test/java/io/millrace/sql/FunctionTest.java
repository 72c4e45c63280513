package io.millrace.sql;

import static io.millrace.sql.ParserTestUtils.assertThatInvalidJobMessage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.internal.convert.InvalidValueException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests edge cases and the functions that MariaDB does not have. A differential test compares the others with MariaDB.
final class FunctionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', emptyValue = "", textBlock = """
            from_unixtime('1704420000123' / 1000)                  | 2024-01-05 10:00:00.123
            from_unixtime(1704420000, 'yyyyMMdd HH:mm:ss')         | 20240105 10:00:00
            from_millisecond(1704420000123) = from_microsecond(1704420000123000) | 1
            unix_timestamp(local)                                  | 1704420000
            unix_timestamp('05/01/2024 10', '%d/%m/%Y %H')         | 1704420000
            unix_timestamp() - unix_timestamp(now()) BETWEEN -5 AND 5 | 1
            datediff(CURRENT_DATE, curdate()) IN (0, -1)           | 1
            str_to_date('2024-01-05T10:00:00.25Z', '%Y-%m-%dT%H:%i:%s.%fZ') | 2024-01-05 10:00:00.25
            str_to_date('20240105', 'yyyyMMdd')                    | 2024-01-05
            str_to_date(blank, '%Y-%m-%d')                         | NULL
            str_to_date('69-1-5 12:20:30.9Z', '%y-%m-%d %h:%i:%s') | 2069-01-05 00:20:30
            str_to_date('2024-01-05', '%Y-%m-%d %T')               | 2024-01-05 00:00:00
            convert_tz('2024-01-05T10:00:00Z', 'UTC', '+8:00')     | 2024-01-05 18:00:00
            hours_add(local, 8)                                    | 2024-01-05 18:00:00
            CAST(name AS CHAR(3))                                  | Zoë
            to_date(instant)                                       | 2024-01-05
            date_trunc(local, 'week')                              | 2024-01-01 00:00:00
            date_trunc('QUARTER', date('2024-05-31'))              | 2024-04-01
            date_add('2024-01-31', 1, 'month')                     | 2024-02-29 00:00:00
            date_sub(day, 5)                                       | 2023-12-31
            date_add(local, INTERVAL 1.5 SECOND)                   | 2024-01-05 10:00:01.5
            convert_tz(local, 'asia/shanghai', 'America/New_York') | 2024-01-04 21:00:00
            concat(hour('9:30'), minute(clock), hour(instant))     | 93010
            split_part('a::b::c', '::', -1)                        | c
            split_part('a,b', ',', 3)                              | NULL
            regexp_extract(name, '([a-z]+)ë', 1)                   | o
            concat('<', regexp_extract(name, 'q', 0), '>')         | <>
            regexp_replace('a1b22', '(\\\\d+)', '<\\\\1$>')        | a<1$>b<22$>
            get_json_string(doc, '$.a.b[1]') = 'x\\ny'             | 1
            get_json_string(doc, 'a.b[2]')                         | NULL
            get_json_double(doc, '$.n') + 1                        | 12345678901234567891.5
            get_json_int('{"a": "7"}', '$.a') + 1                  | 8
            json_extract(doc, '$.a.b')                             | [1.50, "x\\ny", null]
            json_unquote(json_extract('["a"]', '$[0]'))            | a
            parse_json(' [1] ')                                    | [1]
            length(uuid()) + (uuid() = uuid())                     | 36
            nvl(none, 0.5)                                         | 0.5
            if(id > 7, name + 1, 'fine')                           | fine
            CASE id WHEN 6 THEN 'six' WHEN '7.0' THEN day END      | 2024-01-05
            CAST(7.9 AS BIGINT) + CAST(7.9 AS SIGNED INTEGER)      | 15
            CAST(code AS DECIMAL(3, 2))                            | 7.50
            CAST('18446744073709551615' AS UNSIGNED)               | 18446744073709551615
            to_base64(name)                                        | Wm/Dq18xJQ==
            length(to_base64(lpad('', 60, 'x')))                   | 80
            from_base64(' Wm/Dq18x JQ==')                          | Zoë_1%
            hex(from_base64('/wA='))                               | FF00
            concat(hex(255), ' ', hex('255'), ' ', hex(1.5))       | FF 323535 2
            hex(-id)                                               | FFFFFFFFFFFFFFF9
            hex(unhex('fFe'))                                      | 0FFE
            unhex(blank) = '' AND hex(none) IS NULL                | 1
            round(-1250, -2)                                       | -1300
            message_key()                                          | NULL
            """)
    void evaluatesToExpectedValue(String expression, String expected) {
        assertThat(new SampleRow().compileValue(expression).get()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            form_unixtime(id)                   | Did you mean 'from_unixtime'?
            to_bitmap(id)                       | only Doris and StarRocks
            substr(name)                        | Usage: substr(text, start[, count])
            uuid(1)                             | does not accept 1 argument
            name REGEXP '(a'                    | RE2 syntax
            'a' REGEXP name                     | must be a constant
            date_format(day, '%Q')              | but found '%Q'
            date_format(day, 'YYYY-MM-DD')      | or the pattern letters of
            str_to_date(name, '%H')             | a year, a month and a day
            convert_tz(local, 'UTC', 'Mars')    | expected a zone
            date_add(day, INTERVAL 1 EON)       | MICROSECOND, MILLISECOND
            INTERVAL 1 DAY                      | allowed only after + or -
            get_json_string(doc, '$.*')         | without wildcards
            CAST(id AS BITMAP)                  | does not support the type 'BITMAP'
            year(id)                            | a number cannot be converted to a date
            """)
    void invalidCallIsRejectedAtCompileTime(String expression, String reason) {
        assertThatInvalidJobMessage(() -> new SampleRow().compileValue(expression))
                .contains(reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            from_unixtime(id * 1e12)               | Check the unit
            date_add(day, INTERVAL big YEAR)       | outside the years
            str_to_date(name, '%Y-%m-%d')          | does not match the format
            get_json_string(name, '$.a')           | is not JSON
            lpad(name, big, 'x')                   | padded with more than 1,000,000
            replace(lpad('', id * 999, 'x'), 'x', lpad('', 9999, 'x')) | longer than 16 MiB
            str_to_date(concat(day, 'x'), '%Y-%m-%d %H') | does not match the format
            from_base64(name)                      | is not valid Base64
            from_base64(concat(id, 'AA'))          | is not valid Base64
            unhex(name)                            | is not hexadecimal
            hex(wide * 2)                          | does not fit in 64 bits
            upper(unhex(concat('F', id)))          | is not valid UTF-8
            str_to_date(concat(day, ' 09:30:00 PM'), '%Y-%m-%d %H:%i') | continues with ':00 PM'
            str_to_date(concat(id, '/1/2024'), '%d/%m/%y') | continues with '24'
            CAST(-id AS UNSIGNED)                  | outside the range
            """)
    void evaluationErrorMakesRowInvalid(String expression, String reason) {
        Supplier<String> value = new SampleRow().compileValue(expression);

        assertThatThrownBy(value::get).isInstanceOf(InvalidValueException.class).hasMessageContaining(reason);
    }

    @Test
    void regularExpressionDoesNotBacktrack() {
        assertThat(new SampleRow()
                        .compileValue("concat(lpad('', id * 10000, 'a'), '!') REGEXP '^(a+)+$'")
                        .get())
                .isEqualTo("0");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"nullif( | , 0)", "CASE | WHEN 0 THEN 0 WHEN 1 THEN 1 WHEN 7 THEN 7 END"})
    void nestedOperandsAreEvaluatedOnce(String prefix, String suffix) {
        assertThat(new SampleRow()
                        .compileValue((prefix + " ").repeat(40) + "id" + (" " + suffix).repeat(40))
                        .get())
                .isEqualTo("7");
    }
}
