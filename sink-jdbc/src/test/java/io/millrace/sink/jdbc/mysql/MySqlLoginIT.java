package io.millrace.sink.jdbc.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.core.Millrace;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.MariaDbSandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// TLS and `caching_sha2_password` on MySQL, for `testing/real-servers/run`. Each test has a new user, whose password
/// the server has not cached.
final class MySqlLoginIT {
    private static final String PASSWORD = "hunter2";

    @AutoClose
    final MillraceFixture administrator =
            new MillraceFixture(MariaDbSandbox.getShared().newDatabase());

    private final String database = administrator.queryRows("SELECT database()").getFirst();

    @BeforeEach
    void createUser() {
        administrator.execute(
                "CREATE USER %s IDENTIFIED WITH caching_sha2_password BY '%s'; GRANT ALL ON %1$s.* TO %1$s"
                        .formatted(database, PASSWORD));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                        | true
            &sslMode=PREFERRED                                        | true
            &sslMode=REQUIRED                                         | true
            &useSSL=true                                              | true
            &sslMode=VERIFY_CA&serverSslCert=DATA/ca.pem              | true
            &useSSL=false&allowPublicKeyRetrieval=true                | false
            &useSSL=false&serverRsaPublicKeyFile=DATA/public_key.pem  | false
            &useSSL=false&serverRSAPublicKeyFile=DATA/public_key.pem  | false
            """)
    void firstLoginSucceeds(String parameters, boolean isEncrypted) {
        try (var fixture = new MillraceFixture(formatUrl(parameters))) {
            fixture.createJob("id INT", "");

            assertThat(fixture.load("1").loaded()).isOne();
            assertThat(fixture.showJob("SHOW STATUS LIKE 'Ssl_cipher'")
                            .get("Value")
                            .isEmpty())
                    .isNotEqualTo(isEncrypted);
        }
    }

    @Test
    void firstLoginWithoutTlsNamesTheRequiredParameter() {
        assertLoginFails(formatUrl("&useSSL=false"), "allowPublicKeyRetrieval=true");
    }

    /// The server's generated certificate has its own issuer, and no host name.
    @ParameterizedTest
    @ValueSource(
            strings = {
                "&sslMode=VERIFY_CA",
                "&sslMode=VERIFY_IDENTITY",
                "&sslMode=VERIFY_IDENTITY&serverSslCert=DATA/ca.pem"
            })
    void unverifiedCertificateIsRejected(String parameters) {
        assertLoginFails(formatUrl(parameters), "certificate");
    }

    @Test
    void wrongPasswordIsRejected() {
        assertLoginFails(formatUrl("").replace(PASSWORD, PASSWORD + "x"), "Access denied");
    }

    @Test
    void unsupportedAuthenticationPluginIsNotRetried() {
        administrator.execute("ALTER USER %s IDENTIFIED WITH sha256_password BY '%s'".formatted(database, PASSWORD));

        assertLoginFails(formatUrl(""), "unsupported authentication plugin");
    }

    @Test
    void userThatRequiresTlsCannotLogInWithoutIt() {
        administrator.execute("ALTER USER %s REQUIRE SSL".formatted(database));

        assertLoginFails(formatUrl("&useSSL=false&allowPublicKeyRetrieval=true"), "Access denied");
    }

    private static void assertLoginFails(String url, String expectedText) {
        assertThatThrownBy(() -> {
                    try (Millrace millrace = Millrace.open(url)) {
                        MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD");
                    }
                })
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(expectedText)
                .hasMessageNotContaining(PASSWORD);
    }

    private String formatUrl(String parameters) {
        return "%s?user=%s&password=%s%s"
                .formatted(
                        administrator
                                .url
                                .replace("jdbc:mariadb:", "jdbc:mysql:")
                                .replaceFirst("\\?.*", ""),
                        database,
                        PASSWORD,
                        parameters.replace(
                                "DATA/",
                                administrator.queryRows("SELECT @@datadir").getFirst()));
    }
}
