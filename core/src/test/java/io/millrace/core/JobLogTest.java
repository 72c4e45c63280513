package io.millrace.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.api.ErrorCode;
import io.millrace.api.Factory;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.core.runtime.CreateMode;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.JobLogContext;
import io.millrace.core.runtime.LogEntry;
import io.millrace.core.runtime.Run;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class JobLogTest extends RuntimeTestBase {
    private static final JobUpdate RAISE_ERROR_LIMIT =
            JobUpdate.of(Settings.NONE.with("max_error_number", "10"), Settings.NONE, Settings.NONE);

    /// An instance that stands for another process, and has its own log.
    private final Millrace otherProcess = Millrace.builder(sink)
            .plugin(() -> List.of(source.factory()))
            .logger(_ -> {})
            .open();

    @AfterEach
    void closeOtherProcess() {
        otherProcess.close();
    }

    @Test
    void logsEachStatementOnceWithoutRunningTheJob() {
        Millrace millrace = openMillrace();

        millrace.create(createJobBuilder().build());
        millrace.create(createJobBuilder().build());
        millrace.lifecycle().pause("j");
        millrace.lifecycle().pause("j");
        millrace.alter("j", RAISE_ERROR_LIMIT);
        millrace.lifecycle().resume("j", false);
        millrace.create(createJobBuilder().comment("new").build(), CreateMode.REPLACE, false);
        millrace.lifecycle().stop("j");

        assertThat(logEntries)
                .extracting(LogEntry::formatLine)
                .containsExactly(
                        "j: created. It loads t from the source memory in the format csv. [event=created]",
                        "j: paused. Paused by a user. [event=paused error_code=USER_REQUEST]",
                        "j: altered. Changed max_error_number from none to '10'. [event=altered]",
                        "j: resumed. [event=resumed]",
                        "j: altered. Changed max_error_number from '10' to none; COMMENT. [event=altered]",
                        "j: stopped. Stopped by a user. [event=stopped error_code=USER_REQUEST]");
    }

    @Test
    void logsTheChangesOfAnotherProcessOnce() {
        otherProcess.create(createJobBuilder().build());
        try (Run _ = openMillrace().startAll()) {
            awaitEvents("loading");
            otherProcess.lifecycle().pause("j");
            awaitEvents("loading", "paused");
            await().until(() -> events.stream()
                    .anyMatch(event ->
                            event instanceof JobEvent.StateChanged change && change.state() == ExecutionState.PAUSED));
            otherProcess.alter("j", RAISE_ERROR_LIMIT);
            otherProcess.lifecycle().resume("j", false);
            awaitEvents("loading", "paused", "altered", "resumed", "loading");
            otherProcess.lifecycle().stop("j");
            awaitEvents("loading", "paused", "altered", "resumed", "loading", "stopped");
        }
        assertThat(listEvents()).hasSize(6);
    }

    @Test
    void logsTheStatementsBetweenTwoReadsInOrder() {
        Millrace millrace = openMillrace();
        millrace.create(createJobBuilder().build());

        otherProcess.lifecycle().pause("j");
        otherProcess.alter("j", RAISE_ERROR_LIMIT);
        otherProcess.lifecycle().resume("j", false);
        var _ = millrace.getJobRecord("j");

        assertThat(listEvents()).containsExactly("created", "paused", "altered", "resumed");
    }

    @Test
    void logsEachChangeOfOnlyThePositionsOnce() {
        Millrace millrace = openMillrace();
        millrace.create(createJobBuilder().build());
        source.append("s", "not a number");
        assertFails(ErrorCode.INVALID_ROW, () -> millrace.catchUp("j"));
        logEntries.clear();

        millrace.alter("j", JobUpdate.RESET);
        millrace.alter("j", RAISE_ERROR_LIMIT);
        otherProcess.alter("j", JobUpdate.RESET);
        otherProcess.alter("j", RAISE_ERROR_LIMIT);
        var _ = millrace.getJobRecord("j");

        assertThat(logEntries)
                .extracting(LogEntry::reason)
                .containsExactly(
                        "altered. Changed the positions.",
                        "altered. Changed max_error_number from none to '10'.",
                        "altered. Changed the positions.");
    }

    @Test
    void omitsTheJobsThatTheInstanceNeitherRunsNorChanges() {
        Millrace millrace = openMillrace();
        var _ = millrace.getReporter().listReports(_ -> true, _ -> {});

        otherProcess.create(createJobBuilder().build());
        var _ = millrace.report("j");
        otherProcess.lifecycle().pause("j");
        var _ = millrace.report("j");

        assertThat(logEntries).isEmpty();
    }

    @Test
    void logsAFailureOnceInEachProcessThatRunsTheJob() {
        otherProcess.create(createJobBuilder().build());
        source.append("s", "not a number");

        assertFails(ErrorCode.INVALID_ROW, () -> openMillrace().catchUp("j"));
        assertFails(ErrorCode.INVALID_ROW, () -> openMillrace().catchUp("j"));

        assertThat(listEvents()).containsExactly("loading", "failed", "failed");
        assertThat(logEntries.getLast().level()).isEqualTo(Level.ERROR);
        assertThat(logEntries.getLast().formatLine())
                .startsWith("j: paused by an error. ")
                .contains("SKIP ERROR")
                .endsWith("[event=failed error_code=INVALID_ROW]")
                .hasLineCount(1);
    }

    @Test
    void namesAChangedSecretWithoutItsValues() {
        Option<String> password = Option.text("password").secret();
        Millrace millrace = openMillrace(new Factory<>(Source.class, "secured", List.of(password), _ -> source));

        millrace.create(createJobBuilder().source("secured", Map.of()).build());
        millrace.lifecycle().pause("j");
        logEntries.clear();

        for (String value : List.of("first-value", "second-value")) {
            millrace.alter("j", JobUpdate.of(Settings.NONE, Settings.NONE.with("password", value), Settings.NONE));
        }

        assertThat(logEntries)
                .extracting(LogEntry::reason)
                .containsExactly("altered. Changed password from none to '******'.", "altered. Changed password.");
    }

    @Test
    void writesToTheSystemLoggerByDefault() {
        var messages = new CopyOnWriteArrayList<String>();
        var logger = java.util.logging.Logger.getLogger("io.millrace");
        logger.setFilter(record -> !messages.add(record.getMessage()));
        try (Millrace millrace =
                Millrace.builder(sink).plugin(() -> List.of(source.factory())).open()) {
            millrace.create(
                    Job.builder("platform", "t").source("memory", Map.of()).build());
        } finally {
            logger.setFilter(null);
        }

        assertThat(messages).anyMatch(message -> message.startsWith("platform: created."));
    }

    @Test
    void runsPluginsInTheContextOfTheirJob() {
        var jobNames = new CopyOnWriteArrayList<Optional<String>>();
        Millrace millrace = openMillrace(new Factory<>(Source.class, "recording", List.of(), _ -> {
            jobNames.add(JobLogContext.findJobName());
            return source;
        }));

        millrace.create(createJobBuilder().source("recording", Map.of()).build());
        var _ = millrace.catchUp("j");

        assertThat(jobNames).hasSizeGreaterThan(1).containsOnly(Optional.of("j"));
        assertThat(JobLogContext.findJobName()).isEmpty();
    }

    private void awaitEvents(String... expectedEvents) {
        await().atMost(Duration.ofSeconds(45))
                .untilAsserted(() -> assertThat(listEvents()).containsExactly(expectedEvents));
    }

    private List<String> listEvents() {
        return logEntries.stream()
                .filter(entry -> entry.level() != Level.DEBUG)
                .map(LogEntry::event)
                .toList();
    }
}
