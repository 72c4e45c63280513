package io.millrace.cli;

import io.millrace.api.MillraceException;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.LogEntry;
import io.millrace.core.runtime.Run;
import io.millrace.sql.Script;
import io.millrace.sql.SqlSession;
import io.millrace.sql.Statement;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// Executes scripts on one target, and then runs jobs with progress output.
final class ScriptRunner implements AutoCloseable {
    private final ConsoleOutput output;
    private final ProgressReporter progress;
    private final Millrace millrace;
    private final Set<String> jobNames = new LinkedHashSet<>();

    private volatile boolean isExecutingScript;

    /// @param opener opens the target with the event listener and the logger that are passed to it
    ScriptRunner(ConsoleOutput output, BiFunction<Consumer<JobEvent>, Consumer<LogEntry>, Millrace> opener) {
        this.output = output;
        progress = new ProgressReporter(output);
        millrace = opener.apply(progress, this::logEntry);
    }

    Millrace getMillrace() {
        return millrace;
    }

    /// Returns the jobs that the scripts have created or resumed, including those that already existed.
    Set<String> getJobNames() {
        return jobNames;
    }

    void executeScript(Script script) {
        var printer = new ResultPrinter(output, false);
        var completedCount = new AtomicInteger();
        isExecutingScript = true;
        try (var session = new SqlSession(millrace, SqlSession.Caller.SCRIPT)) {
            session.execute(script, (entry, result) -> {
                findJobName(entry.statement())
                        .ifPresentOrElse(
                                jobName -> result.notices().forEach(notice -> logMessage(jobName, "statement", notice)),
                                () -> printer.printResult(result, entry.isVertical()));
                switch (entry.statement()) {
                    case Statement.Create create -> jobNames.add(create.job().name());
                    case Statement.Resume(String job, boolean _) when job != null -> jobNames.add(job);
                    case Statement.ResolveInDoubtBatch resolve -> jobNames.add(resolve.job());
                    default -> {}
                }
                completedCount.incrementAndGet();
            });
        } catch (MillraceException e) {
            Optional<String> jobName = script.entries().stream()
                    .skip(completedCount.get())
                    .findFirst()
                    .flatMap(entry -> findJobName(entry.statement()));
            throw jobName.isPresent() ? new JobStatementException(jobName.get(), e) : e;
        } finally {
            isExecutingScript = false;
        }
    }

    /// Runs the jobs that `starter` starts, prints a summary of each, and returns the exit code.
    int runJobs(ForegroundRunner runner, Supplier<Run> starter) {
        progress.startClock();
        List<JobEvent.StateChanged> finalStates = runner.runJobs(starter, progress::printProgress);
        finalStates.stream().filter(state -> !state.job().isEmpty()).forEach(this::printSummary);
        boolean hasFailed = finalStates.stream()
                .map(JobEvent.StateChanged::state)
                .anyMatch(state -> state.isFailure() && !(runner.wasSignalled() && state == ExecutionState.PAUSED));
        return hasFailed ? Main.EXIT_FAILURE : 0;
    }

    @Override
    public void close() {
        millrace.close();
    }

    /// In a text log, the result of a `CREATE` statement reports the new job.
    private void logEntry(LogEntry entry) {
        if (output.isJson() || !isExecutingScript || !entry.event().equals("created")) {
            output.logEntry(entry);
        }
    }

    private void logMessage(String jobName, String event, String text) {
        output.logEntry(new LogEntry(Instant.now(), System.Logger.Level.INFO, jobName, event, text));
    }

    /// A container's log merges both streams, so a JSON log includes the summary.
    private void printSummary(JobEvent.StateChanged finalState) {
        String summary = progress.formatSummary(finalState);
        if (output.isJson()) {
            logMessage(finalState.job(), "summary", summary);
        } else {
            output.printResult(finalState.job() + ": " + summary);
        }
    }

    /// Returns the job of a statement whose result has only notices.
    private static Optional<String> findJobName(Statement statement) {
        return Optional.ofNullable(
                switch (statement) {
                    case Statement.Create create -> create.job().name();
                    case Statement.Alter alter -> alter.job();
                    case Statement.Pause pause -> pause.job();
                    case Statement.Resume resume -> resume.job();
                    case Statement.Stop stop -> stop.job();
                    case Statement.Replay replay -> replay.job();
                    case Statement.Purge purge -> purge.job();
                    case Statement.Drop drop -> drop.job();
                    case Statement.ResolveInDoubtBatch resolve -> resolve.job();
                    default -> null;
                });
    }
}
