package io.millrace.core.internal.catalog;

import io.millrace.api.ErrorCode;
import io.millrace.api.Remediation;
import io.millrace.api.ledger.JobRecord;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.LogEntry;
import java.lang.System.Logger.Level;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/// Writes the events and the stored changes of jobs to the application's logger. Thread-safe.
public final class JobLog implements Consumer<JobEvent> {
    private static final System.Logger SYSTEM_LOGGER = System.getLogger("io.millrace");

    private final Consumer<LogEntry> logger;
    private final InstantSource clock;

    /// The jobs that have an entry about their state.
    private final Set<String> jobsWithLoggedState = ConcurrentHashMap.newKeySet();

    public JobLog(Consumer<LogEntry> logger, InstantSource clock) {
        this.logger = logger;
        this.clock = clock;
    }

    /// Writes `entry` to the platform's logger `io.millrace`.
    public static void writeToSystemLogger(LogEntry entry) {
        SYSTEM_LOGGER.log(entry.level(), entry::formatLine);
    }

    @Override
    public void accept(JobEvent event) {
        switch (event) {
            case JobEvent.StateChanged change -> logExecutionState(change);
            case JobEvent.Recovered(String job) ->
                logMessage(job, "recovered", "recovered from the transient failure.");
            case JobEvent.TransientErrorChanged(String _, String reason) when reason.isEmpty() -> {}
            case JobEvent.TransientErrorChanged(String job, String reason) ->
                writeEntry(
                        Level.WARNING, job, "retrying", ErrorCode.TRANSIENT_FAILURE, "retrying. " + reason, List.of());
            case JobEvent.Warning(String job, String reason, List<Remediation> remediations) ->
                writeEntry(Level.WARNING, job, "warning", ErrorCode.NONE, reason, remediations);
            case JobEvent.Committed(String job, LoadCounters batch) ->
                writeEntry(Level.DEBUG, job, "committed", ErrorCode.NONE, "committed " + batch, List.of());
            case JobEvent.Rejected _, JobEvent.Retried _ -> {}
        }
    }

    void logMessage(String job, String event, String message) {
        writeEntry(Level.INFO, job, event, ErrorCode.NONE, message, List.of());
    }

    /// Logs that the ledger has changed the state of `job` to `status`.
    void logStoredState(String job, JobRecord.Status status) {
        jobsWithLoggedState.add(job);
        if (status.state() == JobRecord.State.RUNNING) {
            logMessage(job, "resumed", "resumed.");
        } else {
            logState(JobEvent.StateChanged.of(job, status));
        }
    }

    /// [JobChangeTracker] logs each change to a stored state, so such an event is logged only as the initial state.
    private void logExecutionState(JobEvent.StateChanged change) {
        boolean isInitialState = jobsWithLoggedState.add(change.job());
        boolean isStored = switch (change.state()) {
            case PAUSED, FAILED, STOPPED -> true;
            case LOADING, STANDBY, CAUGHT_UP, RETRIES_EXHAUSTED -> false;
        };
        if (isInitialState || !isStored) {
            logState(change);
        }
    }

    private void logState(JobEvent.StateChanged change) {
        ExecutionState state = change.state();
        writeEntry(
                state == ExecutionState.FAILED || state == ExecutionState.RETRIES_EXHAUSTED ? Level.ERROR : Level.INFO,
                change.job(),
                state.name().toLowerCase(Locale.ROOT),
                change.errorCode(),
                (state.getDescription() + ". " + change.reason()).strip(),
                change.remediations());
    }

    private void writeEntry(
            Level level, String job, String event, ErrorCode errorCode, String reason, List<Remediation> remediations) {
        try {
            logger.accept(new LogEntry(clock.instant(), level, job, event, errorCode, reason, remediations));
        } catch (RuntimeException | AssertionError | LinkageError e) {
            SYSTEM_LOGGER.log(Level.WARNING, "The logger failed on an entry of job " + job, e);
        }
    }
}
