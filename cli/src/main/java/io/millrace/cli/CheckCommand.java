package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.core.runtime.DryRunResult.Outcome;
import io.millrace.datax.JobFile;
import io.millrace.sql.Script;
import io.millrace.sql.Statement;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description =
                "Dry-run the jobs of a script or a job file on real messages, and show the rows that would be loaded.",
        footer = {"  millrace check orders.sql", "  millrace check job.json -D day=2026-01-05 --messages 50000"})
final class CheckCommand extends Subcommand implements Callable<Integer> {

    private static final int MAX_ROW_COUNT = 10_000;

    @Parameters(
            paramLabel = "FILE",
            description = "A .sql script, a .json job file, or - for a script on standard input.")
    private Path file = Path.of("-");

    @Option(
            names = "--messages",
            paramLabel = "N",
            description = "The maximum number of messages to read. Default: ${DEFAULT-VALUE}.")
    private int maxMessageCount = 1000;

    @Option(
            names = "--rows",
            paramLabel = "N",
            description = "The maximum number of rows to show for each outcome. Default: ${DEFAULT-VALUE}.")
    private int maxRowCount = 10;

    @Mixin
    private JobFileVariables variables = new JobFileVariables();

    @Override
    public Integer call() {
        if (maxMessageCount < 1 || maxRowCount < 0 || maxRowCount > MAX_ROW_COUNT) {
            throw new InvalidJobException(
                    "--messages must be at least 1, and --rows must be between 0 and %d.".formatted(MAX_ROW_COUNT));
        }
        boolean isValid = ScriptFiles.isJobFile(file) ? checkJobFile() : checkScript();
        output.printMessage("No data was written. Database constraints and triggers were not checked.");
        return isValid ? 0 : Main.EXIT_FAILURE;
    }

    @Override
    RemediationFormatter getRemediationFormatter() {
        return ScriptFiles.isJobFile(file) ? RemediationFormatter.JOB_FILE : RemediationFormatter.SQL;
    }

    private boolean checkJobFile() {
        JobFile job = variables.readJobFile(file, output);
        try (Millrace millrace =
                commonOptions.openTarget(output, output::printWarningOrRetry, _ -> {}, job.getTargetSettings())) {
            return checkJob(millrace, job.createJob(millrace, "check"));
        }
    }

    private boolean checkScript() {
        List<Statement> statements = ScriptFiles.read(file).entries().stream()
                .map(Script.Entry::statement)
                .toList();
        if (statements.stream().noneMatch(Statement.Create.class::isInstance)) {
            throw new InvalidJobException("The script has no CREATE ROUTINE LOAD, so there is no job to check.");
        }
        boolean isValid = true;
        try (Millrace millrace = commonOptions.openTarget(output, output::printWarningOrRetry)) {
            for (Statement statement : statements) {
                switch (statement) {
                    case Statement.CreateDatasource datasource ->
                        millrace.getDatasources().attachDatasource(datasource.name(), datasource.settings());
                    case Statement.Create create -> {
                        create.warnings().forEach(output::printMessage);
                        isValid &= checkJob(millrace, create.job());
                    }
                    case Statement.PassThrough(String sql) ->
                        output.printMessage("Not executed, so the tables must already exist: "
                                + Wording.quote(SecretRedactor.redactSuffix(
                                        sql.lines().findFirst().orElse(""))));
                    default -> output.printMessage("Not executed: a statement that changes or shows stored jobs.");
                }
            }
        }
        return isValid;
    }

    private boolean checkJob(Millrace millrace, Job job) {
        DryRunResult result = millrace.check(job, maxMessageCount, maxRowCount);
        new DryRunPrinter(output, job, result).printResult();
        return result.getRowCount(Outcome.REJECTED) == 0;
    }
}
