package io.millrace.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests the mapping of fields to columns: filters, computed columns and non-strict casts.
final class ColumnsTest {
    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @Test
    void computedColumnsSeeFieldsAndEarlierComputedColumns() {
        fixture.createJob(
                "id INT, price DECIMAL(5,1), total DECIMAL(9,2), n INT, kind TEXT",
                "COLUMNS (twice = price * 2, id, price, N, n = ifnull(n, 0), total = twice + n, kind = 'fixed')");

        fixture.load("1,1.25,\\N", "2,2,3");

        assertThat(fixture.selectRows()).containsExactly("1|1.3|2.50|0|fixed", "2|2.0|7.00|3|fixed");
    }

    @Test
    void columnsClauseWithOnlyExpressionsReadsAllColumnsAsFields() {
        fixture.createJob("id INT, name TEXT", "COLUMNS (name = upper(name))");

        fixture.load("1,a");

        assertThat(fixture.selectRows()).containsExactly("1|A");
    }

    @Test
    void precedingFilterSeesFieldsAndWhereSeesComputedValues() {
        fixture.createJob(
                "id INT, n INT",
                "COLUMNS (id, n, tag, n = n * 10) PRECEDING FILTER id <> 'id' AND n < 5 WHERE n > 10 AND tag <> 'x'");

        LoadCounters counters = fixture.load("id,n,tag", "1,1,a", "2,2,a", "3,3,x", "9,9,a");

        assertThat(fixture.selectRows()).containsExactly("2|20");
        assertThat(counters.filtered()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "from_unixtime(ts)",
                "from_unixtime(ts, '%Y-%m-%d %H:%i:%s')",
                "convert_tz(from_millisecond(ts * 1000), 'UTC', 'UTC')",
                "ifnull(from_unixtime(ts), '1970-01-01')"
            })
    void computedTimestampIsTruncatedToItsDateInTheJobTimeZone(String expression) {
        fixture.createJob(
                "ts BIGINT, day DATE",
                "COLUMNS (ts, day = %s) PROPERTIES ('timezone' = '+08:00')".formatted(expression));

        fixture.load("1704391200", "-30000");

        assertThat(fixture.selectRows()).containsExactly("-30000|1969-12-31", "1704391200|2024-01-05");
    }

    @Test
    void bytesPassThroughTheEncodingFunctionsUnchanged() {
        fixture.createJob(
                "id INT, decoded BYTEA, digits TEXT, copied BYTEA",
                "COLUMNS (id, encoded, raw, decoded = from_base64(encoded), digits = hex(raw), copied = raw)");
        fixture.memorySource.append("s", "1,/wBceDQx,\u00FE".getBytes(ISO_8859_1));

        fixture.load("2,,");

        assertThat(fixture.selectRows()).containsExactly("1|\\xff005c783431|FE|\\xfe", "2|\\x||NULL");
    }

    @Test
    void decodedBytesMustBeUtf8InATextColumn() {
        fixture.createJob("id INT, v TEXT", "COLUMNS (id, encoded, v = from_base64(encoded))");

        assertThat(fixture.loadUntilFailure("1,/w==")).contains("is not valid UTF-8");
    }

    @Test
    void pipesAreNotMistakenForConcatenation() {
        assertThatThrownBy(() -> fixture.createJob("name TEXT", "COLUMNS (a, b, c, name = a || b || c)"))
                .hasMessageContaining("use concat(a, b)");
    }

    @Test
    void resultMustFitItsColumn() {
        fixture.createJob("id INT, half INT", "COLUMNS (id, half = id / 2)");

        assertThat(fixture.loadUntilFailure("2", "3")).contains("offset 1", "half", "'1.5' is not an integer");
    }

    @Test
    void instantIsPreservedInADaylightSavingOverlap() {
        fixture.createJob(
                "at TIMESTAMPTZ, clock TIMESTAMP",
                "COLUMNS (s, at = from_unixtime(s), clock = at) PROPERTIES ('timezone' = 'America/New_York')");

        fixture.load("1730611800", "1730615400");

        assertThat(fixture.queryRows("SELECT extract(epoch FROM at)::bigint, clock FROM t ORDER BY 1"))
                .containsExactly("1730611800|2024-11-03 01:30:00", "1730615400|2024-11-03 01:30:00");
    }

    @Test
    void expressionsParseFieldsWithTheValueFormatOptions() {
        fixture.execute("""
                CREATE TABLE t (total DECIMAL(9,2), y INT);
                CREATE ROUTINE LOAD j ON t COLUMNS (p, d, total = p * 1.5, y = month(d))
                FROM STREAM (TYPE = 'memory', FORMAT = (TYPE = 'JSON', DECIMAL_SEPARATOR = ',', DATE_FORMAT = 'DD/MM/YYYY'))""");

        fixture.load("{\"p\": \"1.000,5\", \"d\": \"01/02/2024\"}", "{\"p\": 1.500}");

        assertThat(fixture.selectRows()).containsExactly("2.25|NULL", "1500.75|2");
    }

    @Test
    void nonStrictModeLoadsNullForAFailedCast() {
        fixture.createJob(
                "id INT NOT NULL, small SMALLINT, d DECIMAL(1,0), name VARCHAR(1), next INT",
                "COLUMNS (id, small, d, name, raw, next = raw + 1) PROPERTIES ('strict_mode' = 'false', 'max_error_number' = '9')");

        LoadCounters counters = fixture.load("1,aaa,x,a,?", "2,99999,1,b,1", "3,1,10,c,1", "4,1,1,long,1", "x,1,1,e,1");

        assertThat(fixture.selectRows()).containsExactly("1|NULL|NULL|a|NULL", "2|NULL|1|b|2");
        assertThat(counters.rejected()).isEqualTo(3);
        assertThat(fixture.showJob().get("Statistic")).contains("\"nulledValues\":4");
    }

    @Test
    void nonStrictModeRejectsLossyConversions() {
        fixture.createJob(
                "n INT, day DATE, at TIMESTAMP", "PROPERTIES ('strict_mode' = 'false', 'max_error_number' = '9')");

        LoadCounters counters = fixture.load(
                "true,0000-00-00,20240105102030",
                "1.5,,",
                "1 000,,",
                ",2024-01-05 10:00:00,",
                ",01/05/2024,",
                ",,1704420000");

        assertThat(fixture.selectRows()).containsExactly("1|NULL|2024-01-05 10:20:30");
        assertThat(counters.rejected()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            COLUMNS (id, nmae)                       | Did you mean 'name'?
            COLUMNS (id, name = uper(id))            | Did you mean 'upper'?
            COLUMNS (id, name = nick)                | no column 'nick'
            COLUMNS (id, __DORIS_SEQUENCE_COL__ = id) | that column in ORDER BY
            COLUMNS (name, id = 'seven')             | 'seven' is not a number
            COLUMNS (id, name = 'a', name = 'b')     | 'name' twice
            COLUMNS (id) PRECEDING FILTER name = ''  | PRECEDING FILTER cannot be evaluated
            """)
    void invalidColumnsClauseIsRejectedAtCreate(String clauses, String reason) {
        assertThatThrownBy(() -> fixture.createJob("id INT, name TEXT", clauses))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void missingDeletePrivilegeReportsTheGrant() {
        String role = "r" + UUID.randomUUID().toString().replace("-", "");
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY); CREATE ROLE %s; GRANT SELECT, INSERT, UPDATE ON t TO %<s"
                .formatted(role));

        try (var restrictedFixture = new MillraceFixture(fixture.url + "&options=-c%20role=" + role)) {
            assertThatThrownBy(() -> restrictedFixture.createJob("WITH DELETE"))
                    .hasMessageContaining("GRANT DELETE ON t TO " + role);
        }
    }
}
