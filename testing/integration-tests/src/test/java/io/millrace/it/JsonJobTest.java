package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.TestDatabase;
import org.junit.jupiter.api.Test;

final class JsonJobTest extends ForEachDatabase {

    @Test
    void malformedJsonPausesTheJobAtItsOffsetAndCanBeRejected() {
        createJsonJob("id INT", "");

        assertThat(fixture.loadUntilFailure("{\"id\":1}", "{\"id\":2", "{\"id\":3}"))
                .contains("offset 1", "not valid JSON");
        assertThat(fixture.selectRows()).containsExactly("1");

        fixture.execute("ALTER ROUTINE LOAD FOR j PROPERTIES ('max_error_number' = '1'); RESUME ROUTINE LOAD FOR j");
        fixture.load();
        assertThat(fixture.selectRows()).containsExactly("1", "3");
    }

    @Test
    void wideNumbersKeepEveryDigitOrAreInvalid() {
        createJsonJob("a NUMERIC(38, 0), b NUMERIC(38, 18)", "");
        String message = "{\"a\":12345678901234567890123,\"b\":0.123456789012345678}";

        if (db == TestDatabase.SQLITE) {
            assertThat(fixture.loadUntilFailure(message)).contains("keeps only 15 digits");
        } else {
            fixture.load(message);
            assertThat(fixture.selectRows()).containsExactly("12345678901234567890123|0.123456789012345678");
        }
    }

    @Test
    void valueFormatOptionsApplyToStringsAndNotToNumbers() {
        createJsonJob(
                "id INT, amount DECIMAL(10, 3), placed DATE", "DECIMAL_SEPARATOR = ',', DATE_FORMAT = 'DD.MM.YYYY'");

        fixture.load("{\"id\":1,\"amount\":1.234,\"placed\":\"01.05.2024\"}", "{\"id\":2,\"amount\":\"1.234,125\"}");

        assertThat(fixture.selectRows()).containsExactly("1|1.234|2024-05-01", "2|1234.125|NULL");
    }

    @Test
    void nestedValuesLoadAsTextAndExplicitNullOverridesTheDefault() {
        createJsonJob("id INT, doc VARCHAR(40), n INT DEFAULT 9", "json_root = '$.data'");

        fixture.load("{\"data\":[{\"id\":1,\"doc\":{\"a\":[1.10]},\"n\":null}]}");

        assertThat(fixture.selectRows()).containsExactly("1|{\"a\":[1.10]}|NULL");
    }

    @Test
    void createChecksThatThereIsAPathForEachColumn() {
        assertThatThrownBy(() -> createJsonJob("id INT, n INT", "jsonpaths = '[\"$.id\"]'"))
                .hasMessageContaining("has 1 path");
    }

    private void createJsonJob(String columns, String options) {
        fixture.execute("CREATE TABLE t (%s)".formatted(columns));
        fixture.execute("CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', %s))"
                .formatted(options));
    }
}
