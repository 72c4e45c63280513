package io.millrace.cli;

import io.millrace.core.Millrace;
import io.millrace.sql.Script;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Run a script and its jobs, or a job file of DataX or DataWorks, in the foreground.",
        footer = {"  millrace run orders.sql --target jdbc:sqlite:shop.db", "  millrace run job.json -D day=2026-01-05"
        })
final class RunCommand extends Subcommand implements Callable<Integer> {

    @Parameters(
            paramLabel = "FILE",
            description = "A .sql script, a .json job file, or - for a script on standard input.")
    private Path file = Path.of("-");

    @Option(names = "--until-caught-up", description = "Exit when the jobs have loaded all available data.")
    private boolean untilCaughtUp;

    @Mixin
    private JobFileOptions options = new JobFileOptions();

    @Mixin
    @SuppressWarnings("UnusedVariable") // It only declares the flag.
    private LogOptionsMixin logOptions = new LogOptionsMixin();

    @Override
    public Integer call() {
        if (ScriptFiles.isJobFile(file)) {
            return new JobFileRunner(output, commonOptions, options).runJobFile(file) ? 0 : Main.EXIT_FAILURE;
        }
        options.requireUnset();
        Script script = ScriptFiles.read(file);
        try (var scriptRunner =
                new ScriptRunner(output, (listener, logger) -> commonOptions.openTarget(output, listener, logger))) {
            scriptRunner.executeScript(script);
            Set<String> jobNames = scriptRunner.getJobNames();
            if (jobNames.isEmpty()) {
                output.printMessage("The script has no CREATE ROUTINE LOAD, so there is no job to run.");
                return 0;
            }
            Millrace millrace = scriptRunner.getMillrace();
            try (var runner = new ForegroundRunner(output)) {
                return scriptRunner.runJobs(
                        runner, () -> untilCaughtUp ? millrace.startUntilCaughtUp(jobNames) : millrace.start(jobNames));
            }
        }
    }

    @Override
    RemediationFormatter getRemediationFormatter() {
        return ScriptFiles.isJobFile(file) ? RemediationFormatter.JOB_FILE : RemediationFormatter.SQL;
    }
}
