package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.ErrorCode;
import io.millrace.core.runtime.BatchJobExecution.Plan;
import io.millrace.core.runtime.BatchJobExecution.StartMode;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

final class RunArchiveTest extends RuntimeTestBase {
    private static final int RETAINED_COUNT = 20;

    private final Millrace millrace = openMillrace();

    @Test
    void finishedRunsAreDeletedAndTheirIdsStayKnown() {
        finishRuns("run", RETAINED_COUNT + 5);

        assertThat(millrace.getReporter().listReports(_ -> true, _ -> {})).hasSize(RETAINED_COUNT);
        assertFails(ErrorCode.JOB_NOT_FOUND, () -> millrace.getJobRecord("run0"));
        assertThat(beginRun(createPlan("run0"), StartMode.ONCE)).isFalse();
        var otherColumns =
                new Plan(createJobBuilder().name("run0").columns(List.of("id")).build(), List.of(), List.of());
        assertFails(ErrorCode.JOB_ALREADY_EXISTS, () -> beginRun(otherColumns, StartMode.ONCE));
        assertThat(beginRun(createPlan("run0"), StartMode.RESTART)).isTrue();
    }

    @Test
    void unfinishedRunsAndRunsWithRejectsRemainUntilDropped() {
        source.append("s", "x");
        var plan = new Plan(createJobBuilder().property("max_error_number", "1").build(), List.of(), List.of());
        beginRun(plan, StartMode.ONCE);
        millrace.catchUp("j");
        millrace.batch(plan).finishRun();
        beginRun(createPlan("unfinished"), StartMode.ONCE);

        finishRuns("run", RETAINED_COUNT + 1);

        assertThat(millrace.batch(createPlan("unfinished")).isResumable()).isTrue();
        assertThat(millrace.rejects("j", 9)).hasSize(1);
        millrace.lifecycle().drop("j", true);
        assertThat(beginRun(plan, StartMode.ONCE)).isFalse();
    }

    @Test
    void archivedRunThatEmptiedTheTargetPreventsResumingAnEarlierRun() {
        source.append("s", "1");
        var earlier = new Plan(createJobBuilder().name("group:1").build(), List.of(), List.of(), "group", true);
        beginRun(earlier, StartMode.NEW);
        millrace.catchUp("group:1");
        finishRuns("group:later", 1);

        finishRuns("run", RETAINED_COUNT);

        assertFails(ErrorCode.JOB_NOT_FOUND, () -> millrace.getJobRecord("group:later0"));
        assertThat(assertFails(ErrorCode.INVALID_JOB_STATE, () -> beginRun(earlier, StartMode.RESUME)))
                .hasMessageContaining("has emptied the target");
    }

    private void finishRuns(String namePrefix, int runCount) {
        for (int index = 0; index < runCount; index++) {
            Plan plan = createPlan(namePrefix + index);
            assertThat(beginRun(plan, StartMode.ONCE)).isTrue();
            millrace.batch(plan).finishRun();
        }
    }

    private boolean beginRun(Plan plan, StartMode mode) {
        return millrace.batch(plan).beginRun(mode, Optional.empty(), _ -> {});
    }

    private static Plan createPlan(String name) {
        return new Plan(createJobBuilder().name(name).build(), List.of(), List.of());
    }
}
