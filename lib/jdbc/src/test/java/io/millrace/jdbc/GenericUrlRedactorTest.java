package io.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class GenericUrlRedactorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:oracle:thin:me/hunter2@//db:1521/shop                 | jdbc:oracle://db:1521/shop
            jdbc:sqlserver://db;databaseName=shop;password=hunter2     | jdbc:sqlserver://db;databaseName=shop
            jdbc:db2://db:50000/shop:password=hunter2;                 | jdbc:db2://db:50000/shop:password
            jdbc:x://me:hunter2@db/shop                                | jdbc:x:db/shop
            jdbc:x://db/shop?password=a@hunter2                        | jdbc:x:
            jdbc:oracle:thin:me/hunter2;x@db                           | jdbc:oracle:
            jdbc:sqlserver://db;password={a;b}};hunter2};encrypt=true  | jdbc:sqlserver://db
            jdbc:oracle:thin:me/"hunter2/x"@//db:1521/shop             | jdbc:oracle://db:1521/shop
            """)
    void passwordIsRedactedAtAnyPosition(String url, String description) {
        var redactor = new GenericUrlRedactor(url, null);

        assertThat(redactor.getDescription()).isEqualTo(description);
        assertThat(redactor.redactMessage("Cannot open " + url + ", nor " + url.substring(5)))
                .doesNotContain("hunter2");
    }
}
