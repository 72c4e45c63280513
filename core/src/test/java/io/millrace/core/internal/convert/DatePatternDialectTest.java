package io.millrace.core.internal.convert;

import static io.millrace.core.internal.convert.DatePatternDialect.DORIS;
import static io.millrace.core.internal.convert.DatePatternDialect.FORMAT_OPTION;
import static io.millrace.core.internal.convert.DatePatternDialect.MYSQL;
import static io.millrace.core.internal.convert.DatePatternDialect.SIMPLE_DATE_FORMAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DatePatternDialectTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            yyyy-MM-dd'T'HH:mm:ss.SSS   | %Y-%m-%dT%H:%i:%s.%f
            EEE, d MMM yy h:m:s a       | %a, %d %b %y %h:%i:%s %p
            MMMM M H SSSSSS             | %M %m %H %f
            yyyyMMdd% '100%d'           | %Y%m%d%% 100%%d
            """)
    void simpleDateFormatTranslatesToMySql(String pattern, String expected) {
        assertThat(SIMPLE_DATE_FORMAT.translateToMySql(pattern)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"yyy", "yyyyyy", "MMMMM", "ddd", "SSSS", "XXX"})
    void unsupportedPatternLettersAreReported(String letters) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SIMPLE_DATE_FORMAT.tokenize("HH " + letters))
                .withMessageEndingWith("but found '" + letters + "'");
    }

    @Test
    void dialectsHaveTheSameTokensForTheSameFormat() {
        assertThat(DORIS.translateToMySql("yyyy-MM-ddTHH:mm:ssZ")).isEqualTo("%Y-%m-%dT%H:%i:%sZ");
        assertThat(MYSQL.translateToMySql("%I:%S %%H %")).isEqualTo("%h:%s %%H %%");
    }

    @Test
    void pivotYearDependsOnTheDialect() {
        assertThat(FORMAT_OPTION.expandYear(68)).isEqualTo(2068);
        assertThat(FORMAT_OPTION.expandYear(69)).isEqualTo(1969);
        assertThat(MYSQL.expandYear(69)).isEqualTo(2069);
        assertThat(MYSQL.expandYear(70)).isEqualTo(1970);
    }
}
