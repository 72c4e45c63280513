package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class LoadingTest extends ForEachDatabase {
    @Test
    void loadsEveryCommonType() {
        fixture.createJob(
                "a SMALLINT, b BIGINT, c NUMERIC(10,2), d DOUBLE PRECISION, e VARCHAR(3), f DATE, g TIME%s, h %s"
                        .formatted(db == TestDatabase.DUCKDB ? "" : "(6)", db.getTimestampType()),
                "");

        fixture.load(
                "-7,9223372036854775807,-12.345,0.25,杭州市,2024-02-29,23:59:59.500001,1969-12-31 23:59:59.000001",
                "1,,\\N,,,,,");

        assertThat(fixture.selectRows())
                .containsExactly(
                        "-7|9223372036854775807|-12.35|0.25|杭州市|2024-02-29|23:59:59.500001|1969-12-31 23:59:59.000001",
                        "1|NULL|NULL|NULL||NULL|NULL|NULL");
    }

    @Test
    void unlistedColumnsGetTheirDefaults() {
        fixture.createJob(
                "id INT, n INT DEFAULT 9, m INT DEFAULT 8, twice INT GENERATED ALWAYS AS (id * 2)"
                        + (db == TestDatabase.POSTGRES ? " STORED" : ""),
                "COLUMNS (M, id)");

        fixture.load("\\N,1");

        assertThat(fixture.selectRows()).containsExactly("1|9|NULL|2");
    }

    @Test
    void whereFiltersBeforeNotNullIsChecked() {
        fixture.createJob(
                "id INT NOT NULL, name TEXT", "WHERE id BETWEEN 2 AND 5 AND name NOT LIKE 'x%' OR id * 2 = 20");

        LoadCounters counters = fixture.load("1,a", "2,b", "3,xc", ",d", "10,x");

        assertThat(fixture.selectRows()).containsExactly("2|b", "10|x");
        assertThat(counters.filtered()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE"})
    void specialCharactersInIdentifiersAreQuoted(String mode) {
        fixture.execute("""
                CREATE TABLE "a ""b"" :c?" ("NAME" INT PRIMARY KEY, "2024_total" INT, "order" TEXT, "x; --'%s?" TEXT)""");
        fixture.execute("CREATE ROUTINE LOAD j ON `a \"b\" :c?` " + mode + MillraceFixture.FROM_MEMORY);

        fixture.load("1,2,'); DROP TABLE t,d");

        assertThat(fixture.queryRows("SELECT * FROM \"a \"\"b\"\" :c?\"")).containsExactly("1|2|'); DROP TABLE t|d");
    }

    @Test
    void ignoreKeepsTheFirstRowOfAKeyAndCountsTheRest() {
        fixture.createJob("id INT PRIMARY KEY, name TEXT UNIQUE", "IGNORE");

        LoadCounters counters = fixture.load("1,a", "1,b", "2,a", "3,c");

        assertThat(fixture.selectRows()).containsExactly("1|a", "3|c");
        assertThat(counters)
                .extracting(LoadCounters::loaded, LoadCounters::ignored)
                .containsExactly(2L, 2L);
    }

    @Test
    void ignoreDoesNotSuppressOtherConstraintViolations() {
        fixture.createJob("id INT PRIMARY KEY, n INT CHECK (n > 0)", "IGNORE");

        assertThat(fixture.loadUntilFailure("1,1", "2,0")).contains("offset 1");
    }

    @Test
    void replaceResetsUnloadedColumnsExceptThoseAddedLater() {
        fixture.createJob("id INT PRIMARY KEY, name TEXT, n INT DEFAULT 9", "COLUMNS (id, name) REPLACE");
        fixture.execute("ALTER TABLE t ADD later TEXT; INSERT INTO t VALUES (1, 'old', 1, 'kept')");

        fixture.load("1,a", "2,x", "1,b");

        assertThat(fixture.selectRows()).containsExactly("1|b|9|kept", "2|x|9|NULL");
    }

    @Test
    void replaceKeepsTheIdentityValueAndDoesNotMergeNullKeys() {
        fixture.createJob(
                "id %s, code TEXT UNIQUE, n INT".formatted(db.prepareIdentityColumn(fixture)),
                "COLUMNS (code, n) REPLACE");
        fixture.load("a,1");

        fixture.load("a,2", "\\N,3", "\\N,4");

        assertThat(fixture.queryRows("SELECT id FROM t WHERE code = 'a' AND n = 2"))
                .containsExactly("1");
        assertThat(fixture.countRows()).isEqualTo(3);
    }

    @Test
    void conflictOnASecondUniqueKeyIsAnInvalidRow() {
        fixture.createJob("id INT PRIMARY KEY, name TEXT UNIQUE", "REPLACE");

        assertThat(fixture.loadUntilFailure("1,x", "2,x")).contains("offset 1", "'2,x'");
        assertThat(fixture.selectRows()).containsExactly("1|x");
    }

    @Test
    void replaceMatchesOnConflictKey() {
        fixture.createJob("id INT PRIMARY KEY, name TEXT UNIQUE", "REPLACE PROPERTIES ('conflict_key' = 'Name')");

        fixture.load("1,x", "2,x");

        assertThat(fixture.selectRows()).containsExactly("2|x");
    }

    @Test
    void parallelWorkersLoadEachSplitInOrder() {
        fixture.createJob("id INT PRIMARY KEY, n INT", "PARALLEL 3 REPLACE");
        for (int split = 0; split < 5; split++) {
            int key = split;
            fixture.memorySource.append(
                    "p" + split,
                    IntStream.rangeClosed(1, 20_000)
                            .mapToObj(n -> key + "," + n)
                            .toArray(String[]::new));
        }

        assertThat(fixture.load().loaded()).isEqualTo(100_000);
        assertThat(fixture.queryRows("SELECT DISTINCT n FROM t")).containsExactly("20000");
    }

    @Test
    void localTimestampIsUnchangedAndOffsetTimestampIsConvertedToJobZone() {
        fixture.createJob("id INT, stamp " + db.getTimestampType(), "PROPERTIES ('timezone' = 'Europe/Berlin')");

        fixture.load("1,2024-03-31 02:30:00", "2,2024-07-01T10:00:00Z");

        assertThat(fixture.queryRows("SELECT id, substr(CAST(stamp AS CHAR(30)), 1, 19) FROM t ORDER BY id"))
                .containsExactly("1|2024-03-31 02:30:00", "2|2024-07-01 12:00:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            ON tt;                               Did you mean 't'?
            ON t COLUMNS (id, nmae);             Did you mean 'name'?
            ON t COLUMNS (id, ID);               contains 'id' twice
            ON t COLUMNS (name);                 'id' of
            ON t COLUMNS (id) WHERE name = 'a';  the fields and columns of the job
            ON t WHERE id > 'ten';               'ten' is not a number
            ON t REPLACE;                        requires a primary or unique key
            ON t PARTITION (p1);                 no partitions
            ON t PROPERTIES ('max_eror_number' = '1');  Did you mean 'max_error_number'?
            ON t PROPERTIES ('NULL_IF' = 'NA');         option of the FORMAT
            ON t PROPERTIES ('datasource' = 'x');       no datasource 'x'
            """)
    void invalidCreateFailsWithoutStoringAJob(String statement, String expectedMessage) {
        fixture.execute("CREATE TABLE t (id INT NOT NULL, name TEXT)");

        assertThatThrownBy(() -> fixture.execute("CREATE ROUTINE LOAD j " + statement + MillraceFixture.FROM_MEMORY))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(expectedMessage);
        assertThat(fixture.execute("SHOW ALL ROUTINE LOAD").rows()).isEmpty();
    }
}
