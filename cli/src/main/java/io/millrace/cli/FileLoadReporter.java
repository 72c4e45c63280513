package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Wording;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.core.fileload.FileLoadListener;
import io.millrace.core.fileload.FileLoadResult;
import io.millrace.core.runtime.JobEvent;
import io.millrace.core.runtime.Run;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/// Runs the jobs of `millrace load` in the foreground, and prints their progress and results.
final class FileLoadReporter implements FileLoadListener {
    private final ConsoleOutput output;
    private final Millrace millrace;
    private final String resumeInstruction;
    private int signalExitCode;

    FileLoadReporter(ConsoleOutput output, Millrace millrace, boolean isRestart) {
        this.output = output;
        this.millrace = millrace;
        resumeInstruction = isRestart ? "run the command without --again" : "run the command again";
    }

    /// See [ForegroundRunner#getSignalExitCode].
    int getSignalExitCode() {
        return signalExitCode;
    }

    @Override
    public void onWarning(DetectionWarning warning) {
        output.printMessage(RemediationFormatter.LOAD.formatMessage(warning.reason(), warning.remediations()));
    }

    @Override
    public void onCreateTable(String statement) {
        output.printMessage(statement);
    }

    @Override
    public Optional<JobEvent.StateChanged> runJob(Path file, String jobName, Supplier<Run> starter) {
        long sizeBytes = file.toFile().length();
        var bar = new ProgressBar(output, () -> millrace.report(jobName), sizeBytes, sizeBytes);
        try (var runner = new ForegroundRunner(output)) {
            List<JobEvent.StateChanged> finalStates = runner.runJobs(starter, bar::refreshProgress);
            signalExitCode = runner.getSignalExitCode();
            return runner.wasSignalled() ? Optional.empty() : Optional.of(finalStates.getFirst());
        }
    }

    @Override
    public void onResult(FileLoadResult result) {
        switch (result.outcome()) {
            case LOADED -> printCounts(result);
            case ALREADY_LOADED -> printAlreadyLoaded(result);
            case CONFLICT -> output.printError(requireNonNull(result.error()), RemediationFormatter.LOAD);
            case FAILED -> {
                printCounts(result);
                output.printMessage("Error: "
                        + RemediationFormatter.LOAD.formatJobFailure(
                                requireNonNull(result.error()), resumeInstruction));
            }
            case CANCELLED -> output.printMessage("Interrupted. To resume, %s.".formatted(resumeInstruction));
        }
    }

    private void printCounts(FileLoadResult result) {
        LoadCounters added = result.total().minus(result.previous());
        output.printResult(String.format(
                Locale.ROOT,
                "%s: %s loaded into %s in %.1f s%s%s%s.",
                result.file().getFileName(),
                Wording.formatCount(added.loaded(), "row"),
                result.job().table(),
                result.elapsed().toMillis() / 1e3,
                formatIfNonZero(", after ", result.previous().loaded(), " in earlier runs"),
                formatIfNonZero("; ", added.ignored(), " ignored"),
                formatIfNonZero("; ", result.total().rejected(), " rejected")));
        printRejectsHint(result);
    }

    private void printAlreadyLoaded(FileLoadResult result) {
        long loadedCount = result.previous().loaded();
        output.printResult(
                "%s was loaded into %s already (%s), so it is skipped.%s To load all of it again, add --again."
                        .formatted(
                                result.file().getFileName(),
                                result.job().table(),
                                Wording.formatCount(loadedCount, "row"),
                                loadedCount > 0 && result.wasTableEmpty() ? " The table has been emptied since." : ""));
        printRejectsHint(result);
    }

    private void printRejectsHint(FileLoadResult result) {
        if (result.total().rejected() > 0) {
            output.printRejectsHint(result.job().name());
        }
    }

    private static String formatIfNonZero(String prefix, long count, String suffix) {
        return count == 0 ? "" : String.format(Locale.ROOT, "%s%,d%s", prefix, count, suffix);
    }
}
