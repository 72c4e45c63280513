package io.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MySqlLoginErrorTest {
    @ParameterizedTest
    @CsvSource({"1251, 08004", "1524, HY000"})
    void unavailableAuthenticationPluginIsDeniedLogin(int errorCode, String sqlState) {
        var error = new SQLException("The plugin is not available", sqlState, errorCode);

        assertThat(MySqlErrors.classifyError(error)).isEqualTo(SqlErrorCategory.MISCONFIGURED);
        assertThat(MySqlErrors.formatError(error)).contains("Access denied", "caching_sha2_password");
    }
}
