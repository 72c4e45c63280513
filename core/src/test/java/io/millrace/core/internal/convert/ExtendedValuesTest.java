package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.FieldConversions.convertToString;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.data.DateRange;
import io.millrace.api.data.Type;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ExtendedValuesTest {
    private static final DateRange RANGE = DateRange.withInfinity("-4713-11-24T00:00", "+294276-12-31T23:59:59.999999");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            +Infinity                          | infinity
            0044-03-15 10:00:00+00:53:28 BC    | 0044-03-15 (BC) 09:06:32+00:00
            -0043-03-15T10:00:00Z              | 0044-03-15 (BC) 10:00:00+00:00
            0001-01-01 00:00:00                | 0001-12-31 (BC) 16:00:00+00:00
            9999-12-31 23:59:59.9995Z          | invalid
            4714-11-23 23:59:59Z BC            | invalid
            294277-01-01 00:00:00Z             | invalid
            0000-01-01 00:00:00Z               | invalid
            10000-02-30 00:00:00Z              | invalid
            """)
    void timestampIsValidWithinTheColumnRange(String field, String expected) {
        assertThat(convertToString(new Type.Timestamp(3, true, RANGE), ZoneId.of("+08:00"), field))
                .isEqualTo(expected);
    }

    @Test
    void standardTypesRejectSpecialValues() {
        assertThat(convertToString(new Type.Date(), "infinity")).isEqualTo(FieldConversions.INVALID);
        assertThat(convertToString(new Type.Decimal(5, 2), "NaN")).isEqualTo(FieldConversions.INVALID);
        assertThat(convertToString(new Type.Decimal(5, 2, true), "Infinity")).isEqualTo(FieldConversions.INVALID);
        assertThat(convertToString(Type.Time.withEndOfDay(6), "24:00:00.000001"))
                .isEqualTo(FieldConversions.INVALID);
    }

    @ParameterizedTest
    @CsvSource({"\\x00Ff, \\x00ff", "\\x, \\x", "\\x0, \\x5c7830", "\\xzz, \\x5c787a7a"})
    void binaryDecodesOnlyACompleteHexLiteral(String field, String expected) {
        assertThat(convertToString(new Type.Binary(), field)).isEqualTo(expected);
    }
}
