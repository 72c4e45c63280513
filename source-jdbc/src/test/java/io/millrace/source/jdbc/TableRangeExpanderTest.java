package io.millrace.source.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TableRangeExpanderTest {
    @ParameterizedTest
    @CsvSource({"t, t", "t_[9-11], t_9 t_10 t_11", "t_[08-10], t_08 t_09 t_10", "t_00[0-1]_old, t_000_old t_001_old"})
    void rangeKeepsLeadingZeros(String tableList, String expectedNames) {
        assertThat(String.join(" ", TableRangeExpander.expand(tableList))).isEqualTo(expectedNames);
    }

    @Test
    void oversizedRangeIsRejected() {
        assertThatIllegalArgumentException().isThrownBy(() -> TableRangeExpander.expand("t_[0-99999999]"));
    }
}
