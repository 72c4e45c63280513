package io.millrace.it;

import static io.millrace.fixtures.MillraceFixture.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.DatabaseTestBase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests rows that become valid once their parent row or their partition exists.
@ParameterizedClass
@EnumSource(
        value = TestDatabase.class,
        names = {"POSTGRES", "MARIADB"})
final class MissingDependencyTest extends DatabaseTestBase {
    @Test
    void rowWithoutAParentIsLoadedAfterTheParentIsInserted() {
        createJobWithForeignKey();

        assertMissingDependency(fixture.loadUntilFailure("1,1", "2,2", "3,1"), "parent row");
        assertThat(fixture.selectRows()).containsExactly("1|1");

        fixture.execute("INSERT INTO parents VALUES (2); RESUME ROUTINE LOAD FOR j");
        assertThat(fixture.load().rejected()).isZero();
        assertThat(fixture.selectRows()).containsExactly("1|1", "2|2", "3|1");
    }

    @Test
    void rowWithoutAParentCanStillBeSkipped() {
        createJobWithForeignKey();
        fixture.loadUntilFailure("1,2", "2,1");

        fixture.execute("RESUME ROUTINE LOAD FOR j SKIP ERROR");

        assertThat(fixture.load().rejected()).isOne();
        assertThat(fixture.selectRows()).containsExactly("2|1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ON t", "ROUTE BY 't'"})
    void rowWithoutAPartitionIsRetriedUntilThePartitionIsCreated(String tableClause) {
        createPartitionedTable();
        fixture.execute("CREATE ROUTINE LOAD j %s PROPERTIES ('max_error_number' = '9')".formatted(tableClause)
                + MillraceFixture.FROM_JSON_MEMORY);
        fixture.memorySource.append("s", formatJsonRow(1), formatJsonRow(12), formatJsonRow(2));

        try (Run _ = fixture.getMillrace().start(List.of("j"))) {
            waitUntilAsserted(() -> assertThat(fixture.showJob().get("OtherMsg"))
                    .contains("s offset 1", "no partition", "missing_partition_timeout = 300"));
            assertThat(fixture.selectRows()).containsExactly("1|a");

            createSecondPartition();

            waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactlyInAnyOrder("1|a", "2|a", "12|a"));
            waitUntilAsserted(
                    () -> assertThat(fixture.showJob().get("OtherMsg")).isNullOrEmpty());
        }
        // MariaDB rebuilds the table, which restarts the execution instead of completing the retry.
        assertThat(fixture.events.contains(new JobEvent.Recovered("j")) || db == TestDatabase.MARIADB)
                .isTrue();
        assertThat(fixture.getMillrace().getCounters("j").rejected()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ON t", "ROUTE BY 't'"})
    void rowsWithoutAPartitionAreRejectedAfterOneTimeout(String tableClause) {
        createPartitionedTable();
        fixture.execute(
                "CREATE ROUTINE LOAD j %s PROPERTIES ('max_error_number' = '999', 'missing_partition_timeout' = '2')"
                                .formatted(tableClause)
                        + MillraceFixture.FROM_JSON_MEMORY);

        LoadCounters counters = fixture.load(IntStream.range(0, 310)
                .mapToObj(MissingDependencyTest::formatJsonRow)
                .toArray(String[]::new));

        assertThat(List.of(counters.loaded(), counters.rejected())).containsExactly(10L, 300L);
        assertThat(fixture.events)
                .filteredOn(event -> event instanceof JobEvent.TransientErrorChanged(var _, String reason)
                        && reason.contains("no partition"))
                .singleElement()
                .asString()
                .contains("offset 10,");
        assertThat(fixture.events)
                .doesNotContain(new JobEvent.Recovered("j"))
                .filteredOn(event -> event instanceof JobEvent.Warning warning
                        && warning.reason().contains("not created within missing_partition_timeout = 2 seconds"))
                .singleElement()
                .asString()
                .contains("offset 10,");
    }

    @Test
    void rowWithoutAPartitionPausesTheJobAfterTheTimeout() {
        createPartitionedTable();
        fixture.createJob("PROPERTIES ('missing_partition_timeout' = '0')");

        assertMissingDependency(fixture.loadUntilFailure("1,a", "12,b"), "partition");

        createSecondPartition();
        fixture.execute("RESUME ROUTINE LOAD FOR j");
        assertThat(fixture.load().rejected()).isZero();
        assertThat(fixture.selectRows()).containsExactly("1|a", "12|b");
    }

    private static String formatJsonRow(int id) {
        return "{\"id\": %d, \"name\": \"a\"}".formatted(id);
    }

    private void createPartitionedTable() {
        fixture.execute("CREATE TABLE t (id INT, name VARCHAR(9)) PARTITION BY RANGE (id)"
                + (db == TestDatabase.POSTGRES
                        ? "; CREATE TABLE p1 PARTITION OF t FOR VALUES FROM (0) TO (10)"
                        : " (PARTITION p1 VALUES LESS THAN (10))"));
    }

    private void createSecondPartition() {
        fixture.execute(
                db == TestDatabase.POSTGRES
                        ? "CREATE TABLE p2 PARTITION OF t FOR VALUES FROM (10) TO (20)"
                        : "ALTER TABLE t ADD PARTITION (PARTITION p2 VALUES LESS THAN (20))");
    }

    private void createJobWithForeignKey() {
        fixture.execute("CREATE TABLE parents (id INT PRIMARY KEY); INSERT INTO parents VALUES (1)");
        fixture.createJob("id INT, parent INT, FOREIGN KEY (parent) REFERENCES parents (id)", "");
    }

    private void assertMissingDependency(String message, String dependency) {
        JobRecord.Status status = fixture.getMillrace().getJobRecord("j").status();
        assertThat(status.errorCode()).isEqualTo(ErrorCode.MISSING_DEPENDENCY);
        assertThat(status.remediations()).extracting(Remediation::action).containsExactly(Action.RESUME);
        assertThat(message)
                .startsWith("s offset 1, ")
                .endsWith("after creating the %s: RESUME ROUTINE LOAD FOR j".formatted(dependency));
    }
}
