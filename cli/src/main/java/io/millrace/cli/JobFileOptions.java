package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.core.runtime.BatchJobExecution;
import io.millrace.datax.JobFile;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The options of `run` for a job file.
final class JobFileOptions {
    @Mixin
    private JobFileVariables variables = new JobFileVariables();

    @Option(names = "--resume", description = "Resume the unfinished run of a job file.")
    private boolean resumes;

    @Option(names = "--restart", description = "Abandon the unfinished run of a job file, and start a new run.")
    private boolean restarts;

    @Option(
            names = "--run-id",
            paramLabel = "ID",
            description = "Start or resume the run with this id. Do nothing if it has finished.")
    private String runId = "";

    @Option(
            names = "--assume",
            paramLabel = "done|not-done",
            description = "Declare whether the interrupted statement or the unresolved batch of a run completed.")
    private String assumption = "";

    JobFileVariables getVariables() {
        return variables;
    }

    JobFile.RunName getRunName(Path file) {
        return new JobFile.RunName(String.valueOf(file.getFileName()).replaceFirst("\\.\\w+$", ""), runId);
    }

    BatchJobExecution.StartMode getStartMode() {
        if (resumes && restarts) {
            throw new InvalidJobException("--resume and --restart are mutually exclusive.");
        }
        return restarts
                ? BatchJobExecution.StartMode.RESTART
                : !runId.isEmpty()
                        ? BatchJobExecution.StartMode.ONCE
                        : resumes || !assumption.isEmpty()
                                ? BatchJobExecution.StartMode.RESUME
                                : BatchJobExecution.StartMode.NEW;
    }

    Optional<Boolean> getAssumption() {
        if (!assumption.matches("|done|not-done")) {
            throw new InvalidJobException("--assume must be done or not-done.");
        }
        return assumption.isEmpty() ? Optional.empty() : Optional.of(assumption.equals("done"));
    }

    /// Returns how the user resumes an unfinished run.
    String getResumeInstruction() {
        return runId.isEmpty() ? "add --resume" : "run the same command again";
    }

    void requireUnset() {
        if (getStartMode() != BatchJobExecution.StartMode.NEW || !variables.isEmpty()) {
            throw new InvalidJobException(
                    "-D, -p, --resume, --restart, --run-id and --assume apply only to a .json job file. A script resumes automatically, and reads variables with ${env:NAME}.");
        }
    }
}
