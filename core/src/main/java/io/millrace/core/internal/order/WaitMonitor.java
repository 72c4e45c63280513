package io.millrace.core.internal.order;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.source.Split;
import io.millrace.core.internal.load.ChangeFeed;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Reports why the merge waits, and pauses the job if an event stays missing.
final class WaitMonitor {
    private static final long REPORT_DELAY_NANOS = Duration.ofSeconds(1).toNanos();

    private final MergeContext context;
    private final ChangeFeed feed;
    private String reportedReason = "";
    private boolean hasWarned;

    WaitMonitor(MergeContext context, ChangeFeed feed) {
        this.context = context;
        this.feed = feed;
    }

    /// Reports or ends a wait, and returns whether one of `merges` is blocked by missing events.
    ///
    /// @param idleNanos the time up to which the splits that could end a wait have been read
    boolean checkWaits(List<ConnectorMerge> merges, Set<Split> newSplits, long idleNanos) {
        String reason = "";
        boolean isBlocked = false;
        for (ConnectorMerge merge : merges) {
            long waitNanos = idleNanos - merge.updateWaitStartNanos() - context.getReorderNanos();
            Optional<String> missingEvents = waitNanos > 0 ? merge.describeMissingEvents() : Optional.empty();
            missingEvents.ifPresent(description -> handleMissingEvents(description, waitNanos));
            isBlocked |= missingEvents.isPresent() || merge.hasInterruptedSnapshot();
            if (merge.hasInterruptedSnapshot()) {
                merge.describeIncompleteSnapshot().ifPresent(this::warnIfBounded);
            }
            if (waitNanos >= REPORT_DELAY_NANOS && reason.isEmpty()) {
                reason = newSplits.stream()
                        .findFirst()
                        .map(split ->
                                "The job waits until split %s is assigned to it.".formatted(Wording.quote(split.id())))
                        .or(() -> missingEvents.map(description -> description + ", so the job waits."))
                        .or(merge::describeIncompleteSnapshot)
                        .orElse("");
            }
        }
        reportReason(reason);
        return isBlocked;
    }

    /// Reports `reason`, which is empty if the merge does not wait.
    void reportReason(String reason) {
        if (!reason.equals(reportedReason)) {
            reportedReason = reason;
            context.waitListener().accept(reason);
        }
    }

    private void handleMissingEvents(String description, long waitNanos) {
        Duration timeout = context.job().properties().get(JobOptions.TRANSACTION_TIMEOUT);
        if (waitNanos > timeout.toNanos() && context.pausesOnOrderError()) {
            feed.commit();
            throw context.createOrderError(
                    "%s after %s (transaction_timeout)."
                            .formatted(description, Wording.formatCount(timeout.toSeconds(), "second")),
                    Remediation.of(
                            Remediation.Action.RESUME,
                            "To resume after checking that the connector runs",
                            Job.quoteName(context.job().name())));
        }
        warnIfBounded(description + ", so it and later changes are not loaded yet.");
    }

    private void warnIfBounded(String warning) {
        if (context.isBounded() && !hasWarned) {
            hasWarned = true;
            context.warningListener().accept(warning);
        }
    }
}
