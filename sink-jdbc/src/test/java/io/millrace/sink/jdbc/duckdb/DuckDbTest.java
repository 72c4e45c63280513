package io.millrace.sink.jdbc.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Behavior that is specific to DuckDB.
final class DuckDbTest {
    @TempDir
    Path directory;

    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void createFixture() {
        fixture = new MillraceFixture(TestDatabase.DUCKDB.createDatabase(directory));
    }

    @Test
    void errorThatAbortsTheTransactionLosesNoOtherRow() {
        fixture.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, parent INT REFERENCES t (id), name TEXT);
                CREATE UNIQUE INDEX names ON t (lower(name))""");
        fixture.createJob("PROPERTIES ('max_error_number' = '9')");

        LoadCounters counters = fixture.load("1,,a", "2,1,b", "3,,A", "4,2,c", "5,,B", "6,,d");

        assertThat(fixture.queryRows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "4", "6");
        assertThat(counters)
                .extracting(LoadCounters::loaded, LoadCounters::rejected)
                .containsExactly(4L, 2L);
    }

    @Test
    void precheckedViolationsDoNotRestartTheTransaction() {
        fixture.execute(
                "CREATE SEQUENCE numbers; CREATE TABLE parents (id INT PRIMARY KEY); INSERT INTO parents VALUES (1)");
        fixture.createJob(
                "id INT PRIMARY KEY CHECK (id < 9), parent INT REFERENCES parents (id), l INT[], n INT DEFAULT nextval('numbers')",
                "COLUMNS (id, parent, l) PROPERTIES ('max_error_number' = '9')");

        fixture.load("x,,", "1,,", "9,,", "2,,", "1,,", "3,2,", "4,,[x]", "5,1,[1]");

        assertThat(fixture.queryRows("SELECT id, n FROM t ORDER BY id")).containsExactly("1|1", "2|2", "5|3");
    }

    @Test
    void nestedNumberThatUnderflowsOrOverflowsIsAnInvalidRow() {
        fixture.createJob("id INT, a FLOAT[], b STRUCT(x DOUBLE)", "PROPERTIES ('max_error_number' = '9')");

        fixture.load(
                "1,[1e39],",
                "2,[1e-60],",
                "3,{1e39},",
                "4,,{\"x\":1e400}",
                "5,[0e-99],{\"x\":1e39}",
                "6,[-inf],",
                "7,[3.4e38],");

        assertThat(fixture.queryRows("SELECT id FROM t ORDER BY id")).containsExactly("5", "6", "7");
    }

    @Test
    void appenderAcceptsColumnsInAnyOrderAndFiresTriggers() {
        fixture.execute("""
                CREATE TABLE t (a UTINYINT, b BLOB, c DECIMAL(4,1)); CREATE TABLE log (n INT);
                CREATE TRIGGER g AFTER INSERT ON t FOR EACH STATEMENT INSERT INTO log VALUES (1)""");
        fixture.createJob("COLUMNS (c, a, b)");

        fixture.load("1.5,255,é");

        assertThat(fixture.queryRows("SELECT a, hex(b), c FROM t")).containsExactly("255|C3A9|1.5");
        assertThat(fixture.queryRows("SELECT * FROM log")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "IGNORE", "REPLACE"})
    void keysAreComparedAsBytesRegardlessOfCollation(String mode) {
        fixture.createJob(
                "code TEXT COLLATE NOCASE PRIMARY KEY, n INT", mode + " PROPERTIES ('max_error_number' = '1')");
        fixture.load("a,1");

        fixture.load("x,x", "A,2");

        assertThat(fixture.countRows()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"+05:30, -19800", "-08:00, 28800", "Asia/Shanghai, -28800"})
    void nestedTimestampIsParsedInTheJobsTimeZone(String zone, long seconds) {
        fixture.createJob("times TIMESTAMPTZ[]", "PROPERTIES ('timezone' = '%s')".formatted(zone));

        fixture.load("[\"1970-01-01 00:00:00\"]");

        assertThat(fixture.queryRows("SELECT epoch(times[1])::BIGINT FROM t")).containsExactly(Long.toString(seconds));
    }

    @Test
    void tableKeepsItsIdentityWhenTheFileIsReopened() {
        fixture.execute("CREATE TABLE gone (id INT); CREATE TABLE t (id INT); CREATE UNIQUE INDEX ids ON t (id)");
        fixture.createJob("REPLACE");
        fixture.execute("DROP TABLE gone");
        fixture.restart();

        assertThat(fixture.load("1", "1").loaded()).isEqualTo(2);
    }

    @Test
    void instancesInOneJvmOpenAndCloseAFileConcurrently() throws Exception {
        Callable<Integer> reopenFile = () -> {
            int jobCount = 0;
            for (int i = 0; i < 15; i++) {
                try (Millrace millrace = Millrace.open(fixture.url)) {
                    jobCount += new Ledger(millrace.getDatasources().getTargetSink())
                            .listJobs()
                            .size();
                }
            }
            return jobCount;
        };
        fixture.createJob("id INT", "");
        fixture.getMillrace().close();

        try (var executor = Executors.newCachedThreadPool()) {
            for (var jobCount : executor.invokeAll(Collections.nCopies(3, reopenFile))) {
                assertThat(jobCount.get()).isEqualTo(15);
            }
        }
    }

    @Test
    void inMemoryDatabaseIsRejected() {
        assertThatThrownBy(() -> {
                    try (Millrace millrace = Millrace.open("jdbc:duckdb:")) {
                        MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD");
                    }
                })
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("Specify a file");
    }
}
