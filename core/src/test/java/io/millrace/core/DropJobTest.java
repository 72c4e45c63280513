package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation.Action;
import io.millrace.api.Settings;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.source.Source;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.JobLifecycle;
import io.millrace.core.runtime.Run;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DropJobTest extends RuntimeTestBase {
    private final FakeOutlet outlet = new FakeOutlet(sink);
    private Home home;
    private Millrace millrace;
    private JobLifecycle lifecycle;

    @BeforeEach
    void openWithHomeDirectory(@TempDir Path directory) {
        home = Home.at(directory);
        var loginSource = new Factory<Source>(
                Source.class, "login", List.of(Option.text("password").secret()), _ -> source);
        millrace = Millrace.builder(sink)
                .plugin(() -> List.of(source.factory(), loginSource, outlet.createFactory()))
                .home(home)
                .logger(logEntries::add)
                .open();
        lifecycle = millrace.lifecycle();
    }

    @AfterEach
    void closeMillrace() {
        millrace.close();
    }

    @Test
    void dropRemovesAllStoppedJobsOfTheNameAndANewJobStartsOver() {
        source.append("s", "1");
        for (int count = 0; count < 2; count++) {
            millrace.create(createJobBuilder().build(), CreateMode.FAIL, true);
            assertThat(listActions(assertFails(ErrorCode.INVALID_JOB_STATE, () -> lifecycle.drop("j", true))))
                    .containsExactly(Action.STOP);
            millrace.catchUp("j");
            lifecycle.stop("j");
        }
        JobRecord dropped = millrace.getJobRecord("j");

        assertThat(lifecycle.drop("J", false).formatMessage()).isEqualTo("Dropped the job j.");

        assertFails(ErrorCode.JOB_NOT_FOUND, () -> lifecycle.drop("j", false));
        millrace.create(createJobBuilder().build());
        assertThat(millrace.getJobRecord("j").id()).isGreaterThan(dropped.id());
        assertThat(millrace.getCounters("j").loaded()).isZero();
        assertThat(table.formatRows()).containsExactly("1", "1");
    }

    @Test
    void rejectedRowsRequireForce() {
        source.append("s", "x");
        millrace.create(createJobBuilder().property("max_error_number", "9").build());
        millrace.catchUp("j");
        lifecycle.stop("j");

        assertThat(assertFails(ErrorCode.INVALID_JOB_STATE, () -> lifecycle.drop("j", false)))
                .hasMessageEndingWith("DROP ROUTINE LOAD FOR j FORCE");
        assertThat(millrace.rejects("j", 9)).hasSize(1);

        lifecycle.drop("j", true);
        assertFails(ErrorCode.JOB_NOT_FOUND, () -> millrace.rejects("j", 9));
    }

    @Test
    void pendingBatchRequiresForceAndItsFileIsDeleted() throws Exception {
        source.append("s", "1");
        millrace.create(FakeOutlet.attachTo(millrace).build());
        outlet.forgetsLabels = true;
        outlet.responseFaults.add(() -> {
            throw new OutageException("The response was lost.");
        });
        assertFails(ErrorCode.UNRESOLVED_BATCH, () -> millrace.catchUp("j"));
        lifecycle.stop("j");

        assertThat(listActions(assertFails(ErrorCode.INVALID_JOB_STATE, () -> lifecycle.drop("j", false))))
                .containsExactly(Action.FORCE_DROP);
        assertThat(home.createSpoolDirectory()).isNotEmptyDirectory();

        lifecycle.drop("j", true);
        assertThat(home.createSpoolDirectory()).isEmptyDirectory();
    }

    @Test
    void onlyTheSecretsOfTheDroppedJobAreDeleted() {
        millrace.create(createLoginJob("other", "kept"));
        millrace.create(createLoginJob("j", "deleted"));
        lifecycle.stop("j");

        lifecycle.drop("j", false);

        assertThat(listSecrets()).containsExactly("kept");
    }

    @Test
    void replacedSecretsAreDeletedAndReportedWithoutTheirValues() {
        millrace.create(createLoginJob("j", "first"));
        Job commented = createLoginJob("j", "first").toBuilder().comment("new").build();

        assertThat(millrace.create(commented, CreateMode.REPLACE, false))
                .containsExactly("Replaced the definition of the job j. Changed COMMENT. It keeps its progress.");
        assertThat(millrace.create(createLoginJob("j", "second"), CreateMode.REPLACE, false))
                .containsExactly(
                        "Replaced the definition of the job j. Changed password; COMMENT. It keeps its progress.");
        assertThat(listSecrets()).containsExactly("second");

        // The definition of CREATE stays stored, so that a rerun of its script is recognized.
        lifecycle.pause("j");
        for (String password : List.of("third", "fourth")) {
            millrace.alter("j", JobUpdate.of(Settings.NONE, Settings.NONE.with("password", password), Settings.NONE));
            assertThat(listSecrets()).containsExactlyInAnyOrder("second", password);
        }
        lifecycle.stop("j");
        lifecycle.drop("j", false);
        assertThat(listSecrets()).isEmpty();
    }

    @Test
    void runEndsWhenItsJobIsDropped() {
        millrace.create(createJobBuilder().build());
        try (Run run = millrace.start(List.of("j"))) {
            lifecycle.stop("j");
            lifecycle.drop("j", false);

            assertThat(run.await()).extracting(JobEvent.StateChanged::state).containsExactly(ExecutionState.STOPPED);
        }
    }

    private static Job createLoginJob(String name, String password) {
        return Job.builder(name, "t")
                .source("login", Map.of("password", password))
                .build();
    }

    private List<String> listSecrets() {
        return home.listNames("secrets").stream()
                .map(name -> home.get("secrets/" + name).orElseThrow())
                .toList();
    }
}
