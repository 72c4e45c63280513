package io.millrace.core.internal.execution;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.internal.catalog.JobLog;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TransientErrorTrackerTest {
    private final List<String> loggedEvents = new ArrayList<>();
    private final TransientErrorTracker tracker = new TransientErrorTracker(
            "j", new JobLog(entry -> loggedEvents.add(entry.event()), InstantSource.system()));
    private final TransientErrorTracker.Reporter reporter = tracker.createReporter();

    @Test
    void recoveryIsLoggedAfterAllReportersHaveSucceeded() {
        TransientErrorTracker.Reporter otherReporter = tracker.createReporter();
        reporter.accept("No connection.");
        otherReporter.accept("No connection.");

        reporter.accept("");
        assertThat(loggedEvents).containsExactly("retrying");

        otherReporter.accept("");
        assertThat(loggedEvents).containsExactly("retrying", "recovered");
    }

    @Test
    void retriesThatEndWithoutSuccessAreNotLoggedAsRecovery() {
        reporter.accept("No partition.");
        reporter.discardError();
        reporter.accept("");
        reporter.accept("No connection.");
        tracker.clearErrors();

        assertThat(loggedEvents).containsExactly("retrying", "retrying");
        assertThat(tracker.getLastError()).isEmpty();
    }
}
