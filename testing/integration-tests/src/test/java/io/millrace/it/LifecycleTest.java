package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.ForEachDatabase;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sql.SqlSession;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

final class LifecycleTest extends ForEachDatabase {
    private static final String COLUMNS = "id INT, name TEXT";

    @Test
    void noBatchCommitsAfterPauseReturns() throws InterruptedException {
        fixture.createJob(COLUMNS, "");
        fixture.openInstance().startAll();
        var sentCount = new AtomicInteger();
        Runnable sendMessages = () -> fixture.memorySource.append(
                "s", MillraceFixture.generateMessages(sentCount.get(), sentCount.addAndGet(500)));

        for (int round = 0; round < 3; round++) {
            long before = fixture.countRows();
            MillraceFixture.waitUntilAsserted(() -> {
                sendMessages.run();
                assertThat(fixture.countRows()).isGreaterThan(before);
            });
            sendMessages.run();
            fixture.execute("PAUSE ROUTINE LOAD j");
            long rowCountAtPause = fixture.countRows();
            sendMessages.run();
            Thread.sleep(700);
            assertThat(fixture.countRows()).isEqualTo(rowCountAtPause);
            fixture.execute("RESUME ALL ROUTINE LOAD");
        }

        MillraceFixture.waitUntilAsserted(
                () -> assertThat(fixture.queryRows("SELECT count(*), count(DISTINCT id) FROM t"))
                        .containsExactly(sentCount + "|" + sentCount));
    }

    @Test
    void runningProcessDetectsNewAndAlteredJobs() {
        fixture.openInstance().startAll();
        fixture.createJob(COLUMNS, "");
        fixture.memorySource.append("s", "1,a");
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly("1|a"));
        assertThat(fixture.showJob("SHOW ROUTINE LOAD TASK WHERE JobName = 'j'"))
                .containsEntry("DataSourceProperties", "{\"s\":\"1\"}");

        fixture.execute(
                "PAUSE ALL ROUTINE LOAD; ALTER ROUTINE LOAD FOR j COLUMNS (name, id) WHERE id > 2; RESUME ROUTINE LOAD FOR j");
        fixture.memorySource.append("s", "b,2", "c,3");

        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly("1|a", "3|c"));
    }

    @Test
    void repeatedCreateKeepsAlterAndPause() {
        fixture.createJob(COLUMNS, "WHERE id > 0");
        fixture.load("1,a");
        fixture.execute("PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j WHERE id > 5");
        fixture.restart();

        for (String create : List.of("CREATE", "CREATE OR REPLACE")) {
            assertThat(fixture.execute(create + " ROUTINE LOAD j ON t where id>0" + MillraceFixture.FROM_MEMORY)
                            .notices()
                            .getFirst())
                    .contains("exists already", "ALTER");
        }

        assertThat(fixture.showJob()).containsEntry("State", "PAUSED");
        fixture.execute("RESUME ROUTINE LOAD FOR j");
        fixture.load("2,b", "6,f");
        assertThat(fixture.selectRows()).containsExactly("1|a", "6|f");
    }

    @Test
    void repeatedCreateResumesFailedJob() {
        fixture.execute("CREATE TABLE parents (id INT PRIMARY KEY)");
        fixture.createJob("id INT REFERENCES parents (id)", "");
        fixture.loadUntilFailure("1");
        fixture.execute("INSERT INTO parents VALUES (1)");

        fixture.createJob("");

        assertThat(fixture.load().loaded()).isEqualTo(1);
    }

    @Test
    void changedDefinitionRequiresOrReplaceAndKeepsProgress() {
        fixture.createJob(COLUMNS, "");
        fixture.load("1,a");
        String changedDefinition = " j ON t WHERE id <> 2" + MillraceFixture.FROM_MEMORY;

        assertThatThrownBy(() -> fixture.execute("CREATE ROUTINE LOAD" + changedDefinition))
                .hasMessageContaining("CREATE OR REPLACE");
        assertThat(fixture.execute("CREATE ROUTINE LOAD IF NOT EXISTS" + changedDefinition)
                        .notices()
                        .getFirst())
                .contains("is unchanged");
        fixture.execute("CREATE OR REPLACE ROUTINE LOAD" + changedDefinition);

        fixture.load("2,b", "3,c");
        assertThat(fixture.selectRows()).containsExactly("1|a", "3|c");
    }

    @Test
    void stoppedJobIsRecreatedByShellButNotByScript() {
        fixture.createJob(COLUMNS, "");
        fixture.load("1,a");
        fixture.execute("STOP ROUTINE LOAD FOR j");

        fixture.createJob("");
        assertThat(fixture.showJob()).containsEntry("State", "STOPPED");
        assertThat(fixture.execute("SHOW ROUTINE LOAD").rows()).isEmpty();
        assertThatThrownBy(() -> fixture.execute("RESUME ROUTINE LOAD FOR j")).hasMessageContaining("final");

        try (var shell = new SqlSession(fixture.getMillrace(), SqlSession.Caller.SHELL)) {
            shell.execute("CREATE ROUTINE LOAD j ON t" + MillraceFixture.FROM_MEMORY);
        }
        fixture.load();
        assertThat(fixture.selectRows()).containsExactly("1|a", "1|a");
        assertThat(fixture.execute("SHOW ALL ROUTINE LOAD LIKE '_'").rows()).hasSize(2);
    }

    @Test
    void alterRequiresPausedJobAndInvalidAlterHasNoEffect() {
        fixture.createJob(COLUMNS, "");
        assertThatThrownBy(() -> fixture.execute("ALTER ROUTINE LOAD FOR j RESET"))
                .hasMessageContaining("PAUSE ROUTINE LOAD FOR j");
        fixture.execute("PAUSE ROUTINE LOAD FOR j");
        JobRecord before = fixture.getMillrace().getJobRecord("j");

        assertThatThrownBy(() -> fixture.execute("ALTER ROUTINE LOAD FOR j WHERE nope = 1"))
                .isInstanceOf(InvalidJobException.class);

        assertThat(fixture.getMillrace().getJobRecord("j")).isEqualTo(before);
    }

    @Test
    void renamedColumnPausesJobUntilRestored() {
        fixture.createJob(COLUMNS, "");
        Run run = fixture.openInstance().start(List.of("j"));
        fixture.memorySource.append("s", "1,a");
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.countRows()).isEqualTo(1));

        fixture.execute("ALTER TABLE t RENAME COLUMN name TO title");
        fixture.memorySource.append("s", "2,b");
        assertThat(run.await().getFirst().formatMessage()).contains("no longer has the column 'name'");

        fixture.execute("ALTER TABLE t RENAME COLUMN title TO name; RESUME ROUTINE LOAD FOR j");
        fixture.load();
        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b");
    }

    @Test
    void addedColumnIsLoadedOnlyAfterAlterListsIt() {
        fixture.createJob(COLUMNS, "");
        fixture.execute(
                "ALTER TABLE t ADD extra INT; PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j COMMENT 'x'; RESUME ROUTINE LOAD j");
        fixture.load("1,a");

        fixture.execute("PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j COLUMNS (id, name, extra); RESUME ROUTINE LOAD j");
        fixture.load("2,b,3");

        assertThat(fixture.selectRows()).containsExactly("1|a|NULL", "2|b|3");
    }

    @Test
    void recreatedTablePausesJobAndResetReloadsIt() {
        fixture.createJob(COLUMNS, "");
        Run run = fixture.openInstance().start(List.of("j"));
        fixture.memorySource.append("s", "1,a");
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.countRows()).isEqualTo(1));

        fixture.execute("DROP TABLE t; CREATE TABLE t (%s)".formatted(COLUMNS));
        fixture.memorySource.append("s", "2,b");

        if (db == TestDatabase.H2) {
            // JDBC metadata cannot distinguish a table from an earlier one with the same name, so the job continues.
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.selectRows()).containsExactly("2|b"));
            return;
        }
        JobEvent.StateChanged failure = run.await().getFirst();
        assertThat(failure.errorCode()).isEqualTo(ErrorCode.TABLE_REPLACED);
        assertThat(failure.formatMessage()).contains("created again", "ALTER ROUTINE LOAD FOR j RESET");
        assertThat(fixture.selectRows()).isEmpty();
        fixture.execute("ALTER ROUTINE LOAD FOR j RESET; RESUME ROUTINE LOAD FOR j");
        assertThat(fixture.load().read()).isEqualTo(2);
        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b");
    }

    @Test
    void showCreateReproducesTheJob() {
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)");
        fixture.execute("""
                CREATE ROUTINE LOAD j ON t PARALLEL 2 COLUMNS (name, id) REPLACE WHERE NOT name IN ('it''s', 'b') AND -id < 2.50
                PROPERTIES ('max_error_number' = '3')
                FROM STREAM (TYPE = 'memory', FORMAT = (FIELD_DELIMITER = X'01', NULL_IF = ('NA', ''))) COMMENT 'ours'""");
        Job originalJob = fixture.getMillrace().report("j").job();

        fixture.execute("STOP ROUTINE LOAD FOR j");
        try (var shell = new SqlSession(fixture.getMillrace(), SqlSession.Caller.SHELL)) {
            shell.execute(fixture.showJob("SHOW CREATE ROUTINE LOAD FOR j").get("CreateStmt"));
        }

        assertThat(fixture.getMillrace().getJobRecord("j").id()).isEqualTo(2);
        assertThat(fixture.getMillrace().report("j").job()).isEqualTo(originalJob);
    }

    @Test
    void showReturnsDorisColumnsAndConsistentCounters() {
        fixture.createJob("id INT PRIMARY KEY, name TEXT", "IGNORE WHERE id > 0 PROPERTIES ('max_error_number' = '1')");
        fixture.load("0,a", "1,b", "1,c", "x,d");
        fixture.memorySource.append("s", "5,e");

        Map<String, String> row = fixture.showJob();

        assertThat(row.keySet())
                .containsSubsequence(
                        "Id",
                        "Name",
                        "State",
                        "JobProperties",
                        "Statistic",
                        "Progress",
                        "NextOffsets",
                        "Lag",
                        "Comment");
        assertThat(row)
                .containsEntry("Progress", "{\"s\":\"3\"}")
                .containsEntry("NextOffsets", "{\"s\":\"4\"}")
                .containsEntry("Lag", "{\"s\":1}");
        assertThat(row.get("Statistic"))
                .contains("\"totalRows\":4,\"loadedRows\":1,\"unselectedRows\":1,\"ignoredRows\":1,\"errorRows\":1");
        assertThat(row.get("OtherMsg")).contains("No process is running this job");
    }

    @Test
    void alterRejectsAnotherSourceType() {
        fixture.createJob(COLUMNS, "");

        assertThatThrownBy(() -> fixture.execute(
                        "PAUSE ROUTINE LOAD FOR j; ALTER ROUTINE LOAD FOR j FROM STREAM (TYPE = 'KAFKA')"))
                .hasMessageContaining("Create a new job");
    }

    @Test
    void oneProcessRunsJobsOfSeveralDatabases() {
        try (var otherFixture = new MillraceFixture(db.createDatabase(directory))) {
            otherFixture.execute("CREATE TABLE t (%s)".formatted(COLUMNS));
            fixture.getMillrace().startAll();
            fixture.execute("CREATE DATASOURCE far ('url' = '%s'); CREATE DATASOURCE same ('url' = '%s')"
                    .formatted(otherFixture.url, otherFixture.url));
            fixture.createJob("PROPERTIES ('datasource' = 'far')");
            fixture.memorySource.append("s", "1,a");

            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(otherFixture.selectRows()).containsExactly("1|a"));
            assertThat(fixture.showJob("SHOW ROUTINE LOAD")).containsEntry("Name", "j");
            assertThat(fixture.queryRows("SHOW DATASOURCES")).hasSize(2).noneMatch(row -> row.contains("password="));
            assertThatThrownBy(() -> fixture.execute("DROP DATASOURCE far")).hasMessageContaining("still has jobs");
            fixture.execute(
                    "STOP ROUTINE LOAD FOR j; DROP DATASOURCE far; DROP DATASOURCE same; DROP DATASOURCE IF EXISTS far");
            assertThat(fixture.queryRows("SHOW DATASOURCES")).isEmpty();
        }
    }
}
