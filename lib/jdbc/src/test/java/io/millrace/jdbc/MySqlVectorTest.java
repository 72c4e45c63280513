package io.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mariadb.jdbc.client.DataType;

final class MySqlVectorTest {
    /// The bytes are from `STRING_TO_VECTOR` on MySQL 9.6.
    @ParameterizedTest
    @ValueSource(strings = {"[1.2345678,2,3]", " [ 1.2345678 , 2.0, +.3e1 ] ", "{1.2345678,2,3}"})
    void textIsEncodedAsByTheServer(String text) {
        byte[] bytes = MySqlVector.parseText(text);

        assertThat(HexFormat.of().formatHex(bytes)).isEqualTo("51069e3f0000004000004040");
        assertThat(MySqlVector.formatText(bytes)).isEqualTo("[1.2345678,2.0,3.0]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "1", "[]", "[1,]", "[1}", "[[1]]", "[null]", "[NaN]", "[1f]", "[0x1p3]", "[1e39]", "[1e-50]"
            })
    void invalidTextIsRejected(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MySqlVector.parseText(text))
                .withMessageContaining("vector");
    }

    @Test
    void incompleteElementIsRejected() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MySqlVector.formatText(new byte[5]))
                .withMessageContaining("length is 5");
    }

    /// Detects a release of the driver in which the registration has no effect.
    @Test
    void driverKnowsTheTypeCodeAfterRegistration() {
        MySqlVector.registerWithDriver();

        assertThat(DataType.of(242)).isNotNull();
    }
}
