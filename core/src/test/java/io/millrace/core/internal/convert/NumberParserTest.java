package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.FieldConversions.INVALID;
import static io.millrace.core.internal.convert.FieldConversions.convert;
import static io.millrace.core.internal.convert.FieldConversions.convertToString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Remediation;
import io.millrace.api.data.Type;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class NumberParserTest {
    private static final List<Type> NUMERIC_TYPES = List.of(
            Type.Int.ofBits(64),
            new Type.Decimal(10, 2),
            new Type.Decimal(38, 10),
            Type.Decimal.UNLIMITED,
            new Type.Real(true),
            new Type.Real(false));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            16 | 32767                | 32767
            16 | 32768                | invalid
            16 | -32768               | -32768
            16 | -32769               | invalid
            32 | 2147483648           | invalid
            64 | 9223372036854775807  | 9223372036854775807
            64 | 9223372036854775808  | invalid
            64 | -9223372036854775808 | -9223372036854775808
            64 | -9223372036854775809 | invalid
            64 | 9999999999999999999  | invalid
            64 | 18446744073709551617 | invalid
            32 | 1.5                  | invalid
            32 | 1e-1                 | invalid
            32 | 1.000                | 1
            32 | 1.5e3                | 1500
            32 | ' +007 '             | 7
            """)
    void integerIsExactOrInvalid(int bits, String field, String expected) {
        assertThat(convertToString(Type.Int.ofBits(bits), field)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            5  | 2  | 1.005    | 1.01
            5  | 2  | -1.005   | -1.01
            5  | 2  | -0.004   | 0.00
            5  | 2  | 999.994  | 999.99
            5  | 2  | 999.995  | invalid
            5  | 2  | 1000     | invalid
            2  | 2  | 0.99     | 0.99
            2  | 2  | 1        | invalid
            2  | -3 | 12500    | 13000
            2  | -3 | 99500    | invalid
            3  | 5  | 0.009994 | 0.00999
            3  | 5  | 0.01     | invalid
            20 | 2  | 12       | 12.00
            20 | 2  | -12.5    | -12.50
            20 | 2  | 007.10   | 7.10
            0  | 0  | -0.00    | 0.00
            0  | 0  | .5       | 0.5
            0  | 0  | 5.       | 5
            0  | 0  | 1E+3     | 1000
            0  | 0  | NaN      | invalid
            """)
    void decimalRoundsToItsScaleAndNeverOverflows(int precision, int scale, String field, String expected) {
        assertThat(convertToString(new Type.Decimal(precision, scale), field)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | -0.0      | -0.0
            false | NaN       | NaN
            false | -Infinity | -Infinity
            false | inf       | Infinity
            false | 4.9e-324  | 4.9E-324
            false | 1e-400    | invalid
            false | 1e309     | invalid
            true  | 3.4e38    | 3.4E38
            true  | 3.5e38    | invalid
            true  | 1e-46     | invalid
            true  | 16777217  | 1.6777216E7
            """)
    void floatUnderflowAndOverflowAreInvalid(boolean isSinglePrecision, String field, String expected) {
        assertThat(convertToString(new Type.Real(isSinglePrecision), field)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " ", "-", ".", "-.", "--1", "1-", "1.2.3", "1e", "e1", "0x10", "1_000", "1 0", "1f", "1d", "12abc",
                "$5", "١٢"
            })
    void numericTypesRejectNonNumericText(String field) {
        assertThat(NUMERIC_TYPES)
                .allSatisfy(type ->
                        assertThatThrownBy(() -> convert(type, field)).hasMessage("'" + field + "' is not a number."));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1e999999999", "1e-999999999", "1e99999999999999999999", "1e2001"})
    void hugeExponentIsRejectedWithoutExpansion(String field) {
        assertThat(NUMERIC_TYPES)
                .allSatisfy(type -> assertThat(convertToString(type, field)).isEqualTo(INVALID));
    }

    @Test
    void millionDigitsAreRejectedWithAShortMessage() {
        assertThat(NUMERIC_TYPES)
                .allSatisfy(type -> assertThatThrownBy(() -> convert(type, "9".repeat(1_000_000)))
                        .hasMessage("'" + "9".repeat(120) + "'... has more than 2000 digits."));
    }

    @Test
    void ambiguousCommaSuggestsBothSeparators() {
        assertThatThrownBy(() -> convert(new Type.Decimal(10, 2), "1,250"))
                .isInstanceOfSatisfying(InvalidValueException.class, e -> {
                    assertThat(e.getReason()).isEqualTo("'1,250' is ambiguous as a number.");
                    assertThat(e.getRemediations()).map(Remediation::subject).containsOnly("DECIMAL_SEPARATOR");
                    assertThat(e.getRemediations()).map(Remediation::argument).containsExactly("','", "'.'");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "1,true",
        "TRUE,true",
        "t,true",
        "Yes,true",
        "' on ',true",
        "0,false",
        "False,false",
        "F,false",
        "n,false",
        "off,false",
        "2,invalid",
        "tru,invalid",
        "1.0,invalid"
    })
    void booleanAcceptsCommonLiterals(String field, String expected) {
        assertThat(convertToString(new Type.Bool(), field)).isEqualTo(expected);
    }
}
