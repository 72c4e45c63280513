package io.millrace.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ledger.JobKind;
import io.millrace.api.ledger.JobRecord;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// A job's kind, not its name, determines which command runs it.
final class JobKindTest {
    @AutoClose
    MillraceFixture fixture;

    @BeforeEach
    void createTable(@TempDir Path directory) {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        fixture.execute("CREATE TABLE t (id INT)");
        fixture.memorySource.append("s", "1");
    }

    @ParameterizedTest
    @EnumSource(names = {"FILE_LOAD", "BATCH_RUN"})
    void serverRunsOnlyRoutineLoadsRegardlessOfName(JobKind kind) {
        createJob("j", kind);
        createJob("run:x", JobKind.ROUTINE_LOAD);
        createJob("load_x", JobKind.ROUTINE_LOAD);

        try (Run _ = fixture.getMillrace().startAll()) {
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isEqualTo(2));
            assertThat(fixture.getMillrace().getJobRecord("j").lease()).isNull();
        }

        assertThat(fixture.getMillrace().getCounters("j").read()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"FILE_LOAD, is a file load", "BATCH_RUN, job file"})
    void noStatementStartsAJobOfAnotherCommand(JobKind kind, String expectedMessage) {
        createJob("j", kind);
        fixture.execute("PAUSE ALL ROUTINE LOAD; RESUME ALL ROUTINE LOAD");

        assertThatThrownBy(() -> fixture.execute("RESUME ROUTINE LOAD FOR j")).hasMessageContaining(expectedMessage);
        assertThatThrownBy(() -> fixture.execute("CREATE OR REPLACE ROUTINE LOAD j ON t" + MillraceFixture.FROM_MEMORY))
                .hasMessageContaining(expectedMessage);
        assertThatThrownBy(() -> fixture.getMillrace().start(List.of("j"))).hasMessageContaining(expectedMessage);
        assertThat(fixture.getMillrace().getJobRecord("j").status().state()).isEqualTo(JobRecord.State.PAUSED);
    }

    @Test
    void stoppedJobOfAnotherKindReleasesItsName() {
        createJob("j", JobKind.FILE_LOAD);
        fixture.execute("STOP ROUTINE LOAD FOR j");

        createJob("j", JobKind.ROUTINE_LOAD);

        assertThat(fixture.load().loaded()).isOne();
    }

    private void createJob(String name, JobKind kind) {
        fixture.getMillrace()
                .create(Job.builder(name, "t").source("memory", Map.of()).build(), kind, CreateMode.FAIL, false);
    }
}
