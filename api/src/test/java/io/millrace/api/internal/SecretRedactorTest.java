package io.millrace.api.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SecretRedactorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sasl.pasword            | sasl.pasword
            broker:9092             | broker:9092
            sasl.password=a b       | sasl.password=******
            http://ann:a/b@fe:8030  | http://ann:******
            """)
    void textIsRedactedFromFirstPossibleSecret(String text, String expected) {
        assertThat(SecretRedactor.redactSuffix(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ALTER ROLE a PASSWORD Hunter2            | near "hunter2"        | near "******"
            SET PASSWORD FOR 'a' = 'it is Hunter2'   | near '...is Hunt'     | near '...******'
            ATTACH 'postgres://a:hunter2@db' AS b    | no a:hunter2@db       | no a:******
            SELECT token, nmae FROM t                | no column nmae        | no column nmae
            SELECT 'hunter2' FORM t                  | near 'hunter2' FORM   | near 'hunter2' FORM
            """)
    void onlySecretsOfStatementAreRedacted(String statement, String message, String expected) {
        assertThat(SecretRedactor.redactSecrets(SecretRedactor.findSecrets(statement), message))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://ann:pw@idp/token                                   | true
            jdbc:sqlserver://db;password=pw                            | true
            https://idp:8443/a@b/token?grant_type=client_credentials   | false
            jdbc:postgresql://db/shop?user=ann                         | false
            link = 'http://ann:pw@host' AND password = 'x'             | false
            """)
    void onlyUrlWithCredentialIsSecretValue(String value, boolean isSecret) {
        assertThat(SecretRedactor.isSecretValue(value)).isEqualTo(isSecret);
    }

    @Test
    void dumpHasNoFalseSecretsAndLinearResultSize() {
        assertThat(SecretRedactor.findSecrets("INSERT INTO t VALUES (1,'2024-01-05 10:00:00','ann@example.com')"))
                .isEmpty();

        String dump = "INSERT INTO t VALUES " + "(1, 'token', 'abcdef'), ".repeat(10_000);
        assertThat(SecretRedactor.findSecrets(dump).stream()
                        .mapToInt(String::length)
                        .sum())
                .isLessThan(2 * dump.length());
    }
}
