package io.millrace.sink.jdbc.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LiteralSyntaxTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | -4321.09             | -4321,09
            false | 4.321,09 €           | 4.321,09 €
            false | 4.321,09             | 4.321,09
            true  | {4321.09,NULL,1.50}  | {"4321,09",NULL,"1,50"}
            true  | [1.50]               | {"1,50"}
            true  | {"4.321,09 €"}       | {"4.321,09 €"}
            """)
    void plainAmountGetsTheDecimalSeparatorOfTheLocale(boolean isArray, String text, String expected) {
        assertThat(new LiteralSyntax("money", isArray, ",").formatValue(text)).isEqualTo(expected);
    }
}
