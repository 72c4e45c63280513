package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.ledger.Ledger;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// Tests how a routine load reacts when its table is replaced or truncated.
final class TableIdentityTest extends ForEachDatabase {
    @BeforeEach
    void loadFirstRow() {
        fixture.createJob("id INT", "");
        fixture.load("1");
    }

    @Test
    void tableRebuiltWhileJobRunsWarnsOnce() {
        try (Run _ = fixture.openInstance().start(List.of("j"))) {
            fixture.memorySource.append("s", "2");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isEqualTo(2));
            fixture.execute(
                    "CREATE TABLE copy_of_t AS SELECT * FROM t; DROP TABLE t; ALTER TABLE copy_of_t RENAME TO t");
            fixture.memorySource.append("s", "3");
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isEqualTo(3));
        }
        fixture.load("4");

        assertThat(fixture.selectRows()).containsExactly("1", "2", "3", "4");
        assertThat(listWarnings("was replaced or rebuilt")).hasSize(db == TestDatabase.H2 ? 0 : 1);
    }

    @Test
    void truncatedTableKeepsLoading() {
        fixture.execute(db == TestDatabase.SQLITE ? "DELETE FROM t; VACUUM" : "TRUNCATE TABLE t");
        fixture.load("2");

        assertThat(fixture.selectRows()).containsExactly("2");
        assertThat(listWarnings("truncated or replaced"))
                .hasSize(db == TestDatabase.POSTGRES || (db == TestDatabase.MARIADB && !db.isMySql()) ? 0 : 1);
    }

    @Test
    void idOfTheFirstReleaseIsReplacedWithoutAPause() {
        String currentId =
                BoundJob.of(fixture.getMillrace().getJobRecord("j")).binding().tableId();
        String oldId = db == TestDatabase.POSTGRES || db == TestDatabase.H2 ? currentId : "millrace_mark_1f";
        new Ledger(fixture.getMillrace().getDatasources().getTargetSink())
                .updateJob(BoundJob.withTableId(fixture.getMillrace().getJobRecord("j"), oldId), progress -> progress);
        fixture.load("2");

        assertThat(fixture.selectRows()).containsExactly("1", "2");
        assertThat(BoundJob.of(fixture.getMillrace().getJobRecord("j"))
                        .binding()
                        .tableId())
                .isEqualTo(currentId);
    }

    private List<JobEvent> listWarnings(String text) {
        return fixture.events.stream()
                .filter(event -> event instanceof JobEvent.Warning warning
                        && warning.text().contains(text))
                .toList();
    }
}
