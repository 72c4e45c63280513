package io.millrace.spring;

import io.millrace.api.ErrorCode;
import io.millrace.core.MillraceBuilder;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;

/// Derives the health of the jobs from their events, so that a health check never waits for a database. Thread-safe.
final class JobStateTracker implements MillraceBuilderCustomizer {
    /// The job name of the events that concern a database.
    private static final String LEDGER = "";

    private final Map<String, JobEvent.StateChanged> statesByJob = new TreeMap<>();
    private final Map<String, String> transientErrorsByJob = new HashMap<>();

    @Override
    public void customizeBuilder(MillraceBuilder builder) {
        builder.listener(this::recordEvent);
    }

    synchronized Health computeHealth(boolean isRunning) {
        if (!isRunning) {
            return Health.unknown().build();
        }
        var detailsByJob = new TreeMap<String, Map<String, String>>();
        statesByJob.keySet().forEach(job -> detailsByJob.put(job, describeJob(job)));
        detailsByJob.remove(LEDGER);
        boolean hasFailed = statesByJob.values().stream()
                .map(JobEvent.StateChanged::state)
                .anyMatch(state -> state == ExecutionState.FAILED || state == ExecutionState.RETRIES_EXHAUSTED);
        Health.Builder health =
                Health.status(hasFailed ? Status.DOWN : Status.UP).withDetail("jobs", detailsByJob);
        Map<String, String> ledgerDetails = describeJob(LEDGER);
        return (ledgerDetails.isEmpty() ? health : health.withDetail("ledger", ledgerDetails)).build();
    }

    private synchronized void recordEvent(JobEvent event) {
        switch (event) {
            case JobEvent.StateChanged change -> {
                statesByJob.put(change.job(), change);
                if (change.state() != ExecutionState.LOADING) {
                    transientErrorsByJob.remove(change.job());
                }
            }
            case JobEvent.TransientErrorChanged(String job, String reason) -> transientErrorsByJob.put(job, reason);
            default -> {}
        }
    }

    private Map<String, String> describeJob(String job) {
        var details = new LinkedHashMap<String, String>();
        JobEvent.StateChanged change = statesByJob.get(job);
        if (change != null) {
            details.put("state", change.state().name());
            details.put(
                    "errorCode",
                    change.errorCode() == ErrorCode.NONE
                            ? ""
                            : change.errorCode().name());
            details.put("message", change.formatMessage());
        }
        details.put("transientError", transientErrorsByJob.getOrDefault(job, ""));
        details.values().removeIf(String::isEmpty);
        return details;
    }
}
