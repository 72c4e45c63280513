package io.millrace.sink.jdbc.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.PostgresSandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The features that PostgreSQL has from version 18. `testing/real-servers/run postgresql-18` runs these tests.
final class Postgres18IT {
    private static final String ALLOW_ERRORS = " PROPERTIES ('max_error_number' = '9')";

    @AutoClose
    final MillraceFixture fixture =
            new MillraceFixture(PostgresSandbox.getShared().newDatabase());

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE"})
    void virtualColumnIsNotLoadedAndItsConstraintsApply(String mode) {
        fixture.createJob(
                "id INT PRIMARY KEY, doubled INT GENERATED ALWAYS AS (n * 2) VIRTUAL NOT NULL CHECK (doubled < 10), n INT",
                mode + ALLOW_ERRORS);

        assertThat(fixture.load("1,1", "2,5", "3,\\N", "4,4").rejected()).isEqualTo(2);
        assertThat(fixture.selectRows()).containsExactly("1|2|1", "4|8|4");
    }

    @ParameterizedTest
    @CsvSource({"'', 1, 0", "IGNORE, 0, 1"})
    void overlappingPeriodIsRejectedOrIgnored(String mode, long rejectedCount, long ignoredCount) {
        createTemporalTable();
        fixture.createJob(mode + ALLOW_ERRORS);

        assertThat(fixture.load("[1\\,2),[1\\,5)", "[1\\,2),[4\\,6)", "[1\\,2),[5\\,6)"))
                .extracting(LoadCounters::loaded, LoadCounters::rejected, LoadCounters::ignored)
                .containsExactly(2L, rejectedCount, ignoredCount);
    }

    @Test
    void replaceRejectsAKeyWithoutOverlaps() {
        createTemporalTable();

        assertThatThrownBy(() -> fixture.createJob("REPLACE"))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("'t_pkey' of table public.t is WITHOUT OVERLAPS");
    }

    @Test
    void constraintsThatAreNotEnforcedRejectNoRow() {
        fixture.execute("CREATE TABLE parents (id INT PRIMARY KEY)");
        fixture.createJob("id INT CHECK (id > 0) NOT ENFORCED, ref INT REFERENCES parents NOT ENFORCED", "");

        assertThat(fixture.load("-1,7").loaded()).isOne();
    }

    @Test
    void notValidNotNullConstraintAppliesToNewRows() {
        fixture.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, name TEXT); INSERT INTO t VALUES (1, NULL), (2, NULL);
                ALTER TABLE t ADD NOT NULL name NOT VALID""");
        fixture.createJob("REPLACE" + ALLOW_ERRORS);

        assertThat(fixture.load("1,a", "3,\\N").rejected()).isOne();
        assertThat(fixture.selectRows()).containsExactly("1|a", "2|NULL");
    }

    private void createTemporalTable() {
        fixture.execute("CREATE TABLE t (id INT4RANGE, period INT4RANGE, PRIMARY KEY (id, period WITHOUT OVERLAPS))");
    }
}
