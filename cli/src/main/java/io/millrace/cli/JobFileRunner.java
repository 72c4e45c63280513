package io.millrace.cli;

import io.millrace.api.Wording;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.BatchJobExecution;
import io.millrace.core.runtime.ExecutionState;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.JobLogContext;
import io.millrace.core.runtime.LogEntry;
import io.millrace.datax.JobFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/// Runs a job file, and prints its progress and its summary.
record JobFileRunner(ConsoleOutput output, CommonOptions commonOptions, JobFileOptions options) {

    private static final DateTimeFormatter TIME_FORMAT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    /// Returns whether the run has finished.
    boolean runJobFile(Path path) {
        Instant startTime = Instant.now();
        JobFile file = options.getVariables().readJobFile(path, output);
        try (Millrace millrace = commonOptions.openTarget(output, _ -> {}, this::logEntry, file.getTargetSettings())) {
            BatchJobExecution.Plan plan = file.createPlan(millrace, options.getRunName(path));
            return JobLogContext.callForJob(plan.job().name(), () -> runPlan(millrace, plan, startTime));
        }
    }

    private boolean runPlan(Millrace millrace, BatchJobExecution.Plan plan, Instant startTime) {
        String jobName = plan.job().name();
        BatchJobExecution execution = millrace.batch(plan);
        if (!execution.beginRun(options.getStartMode(), options.getAssumption(), output::printMessage)) {
            output.printResult("This run has already finished, so it is skipped.");
            return true;
        }
        LoadCounters previous = millrace.getCounters(jobName);
        boolean isLoaded = !execution.isLoading() || loadRows(millrace, jobName);
        if (isLoaded) {
            execution.finishRun();
        }
        printSummary(jobName, startTime, previous, millrace.getCounters(jobName), isLoaded);
        return isLoaded;
    }

    /// In a text log, the summary and the error report the run's state.
    private void logEntry(LogEntry entry) {
        if (output.isJson() || entry.level() == System.Logger.Level.WARNING) {
            output.logEntry(entry);
        }
    }

    /// Returns whether all rows are loaded.
    private boolean loadRows(Millrace millrace, String jobName) {
        var bar = new ProgressBar(
                output, () -> millrace.report(jobName), ProgressBar.sumLag(millrace.report(jobName), 0), 0);
        try (var runner = new ForegroundRunner(output)) {
            JobEvent.StateChanged finalState =
                    runner.runJobs(() -> millrace.startUntilCaughtUp(List.of(jobName)), bar::refreshProgress).stream()
                            .findFirst()
                            .orElse(new JobEvent.StateChanged(jobName, ExecutionState.LOADING, ""));
            if (finalState.state() == ExecutionState.STOPPED) {
                output.printMessage("Another process has finished or stopped this run.");
            } else if (finalState.state() != ExecutionState.CAUGHT_UP
                    && finalState.reason().isEmpty()) {
                output.printMessage("Interrupted. To resume, %s.".formatted(options.getResumeInstruction()));
            } else if (finalState.state() != ExecutionState.CAUGHT_UP) {
                output.printError(
                        finalState.errorCode(),
                        "Error: "
                                + RemediationFormatter.JOB_FILE.formatJobFailure(
                                        finalState.toException(), options.getResumeInstruction()));
            }
            return finalState.state() == ExecutionState.CAUGHT_UP;
        }
    }

    /// A finished run ends with the seven lines of DataX's output that schedulers parse.
    private void printSummary(
            String jobName, Instant startTime, LoadCounters previous, LoadCounters total, boolean isFinished) {
        Instant endTime = Instant.now();
        double seconds = Math.max(1, Duration.between(startTime, endTime).toMillis()) / 1e3;
        LoadCounters added = total.minus(previous);
        output.printResult(String.format(
                Locale.ROOT,
                "%s: %s loaded in %.1f s%s; %,d ignored, %,d rejected.",
                isFinished ? "Finished" : "Not finished",
                Wording.formatCount(added.loaded(), "row"),
                seconds,
                previous.loaded() == 0
                        ? ""
                        : String.format(Locale.ROOT, ", after %,d in earlier runs", previous.loaded()),
                total.ignored(),
                total.rejected()));
        if (total.rejected() > 0) {
            output.printRejectsHint(jobName);
        }
        if (isFinished) {
            output.printResult(String.format(
                    Locale.ROOT,
                    """
                    任务启动时刻 : %s
                    任务结束时刻 : %s
                    任务总计耗时 : %ds
                    任务平均流量 : %.2fMB/s
                    记录写入速度 : %drec/s
                    读出记录总数 : %d
                    读写失败总数 : %d""",
                    TIME_FORMAT.format(startTime),
                    TIME_FORMAT.format(endTime),
                    Math.round(seconds),
                    added.bytes() / seconds / (1 << 20),
                    Math.round(added.read() / seconds),
                    total.read(),
                    total.rejected()));
        }
    }
}
