package io.millrace.cli;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.Millrace;
import io.millrace.core.fileload.FileLoadRequest;
import io.millrace.core.fileload.FileLoadRequest.RerunPolicy;
import io.millrace.core.fileload.FileLoadResult;
import io.millrace.core.fileload.FileLoader;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.PluginConfig;
import io.millrace.source.file.LocalFileLoadSupport;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        description = "Load CSV, JSON or Avro files into a table. Run it again to resume.",
        sortOptions = false,
        footer = {
            "  millrace load orders.csv --table orders",
            "  millrace load events-*.jsonl.gz --table events --create"
        })
final class LoadCommand extends Subcommand implements Callable<Integer> {

    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "The files to load, optionally compressed with gzip.")
    private List<Path> files = List.of();

    @Option(names = "--table", paramLabel = "[SCHEMA.]TABLE", required = true, description = "The table to load.")
    private String table = "";

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "The columns to load. Without a header, list them in the order of the fields.")
    private List<String> columns = List.of();

    @Option(
            names = "--create",
            description =
                    "Create the table from the files if it does not exist, and add a column for each new JSON key.")
    private boolean createsTable;

    @ArgGroup
    private WriteModeOptions writeMode = new WriteModeOptions();

    @Option(
            names = "--max-errors",
            paramLabel = "N",
            description = "Reject up to N invalid rows and continue. Default: fail at the first invalid row.")
    private long maxErrorCount;

    @Option(
            names = "--timezone",
            paramLabel = "ZONE",
            description = "The time zone of timestamps without an offset. Default: UTC.")
    private String timeZone = "UTC";

    @ArgGroup
    private RerunOptions rerun = new RerunOptions();

    @Mixin
    private FormatOptionsMixin formatOptions = new FormatOptionsMixin();

    static final class WriteModeOptions {
        @Option(names = "--replace", description = "On a duplicate key, update the existing row.")
        private boolean replaces;

        @Option(names = "--ignore", description = "On a duplicate key, ignore the new row.")
        private boolean ignores;
    }

    static final class RerunOptions {
        @Option(
                names = "--again",
                description = "Load each file from its start, even if some or all of its rows are in the table.")
        private boolean restarts;

        @Option(
                names = "--keep-progress",
                description = "Skip the rows that were loaded before, even if the table was replaced or emptied.")
        private boolean keepsProgress;
    }

    @Override
    public Integer call() {
        // Reports a missing file before the target is opened.
        List<Path> realPaths = files.stream().map(FileLoader::resolveFile).toList();
        try (Millrace millrace = commonOptions.openTarget(output, output::printWarningOrRetry)) {
            var request = new FileLoadRequest(
                    realPaths,
                    parseTableName(table),
                    createsTable,
                    rerun.restarts
                            ? RerunPolicy.RESTART
                            : rerun.keepsProgress ? RerunPolicy.KEEP_PROGRESS : RerunPolicy.RESUME,
                    formatOptions.getFlattenDepth(),
                    file -> formatOptions.listCandidateFormats(
                            String.valueOf(file.getFileName()), millrace.getPlugins(), Settings.NONE),
                    this::customizeJob);
            var reporter = new FileLoadReporter(output, millrace, rerun.restarts);
            List<FileLoadResult> results =
                    new FileLoader(millrace, new LocalFileLoadSupport()).loadFiles(request, reporter);
            if (reporter.getSignalExitCode() != 0) {
                return reporter.getSignalExitCode();
            }
            return results.stream().allMatch(FileLoadResult::isComplete) ? 0 : Main.EXIT_FAILURE;
        }
    }

    @Override
    RemediationFormatter getRemediationFormatter() {
        return RemediationFormatter.LOAD;
    }

    static TableName parseTableName(String argument) {
        String[] parts = argument.split("\\.", 2);
        if (Stream.of(parts).anyMatch(String::isBlank)) {
            throw new InvalidJobException(
                    "--table must be TABLE or SCHEMA.TABLE, but is %s.".formatted(Wording.quote(argument)));
        }
        return parts.length == 1 ? TableName.of(argument) : new TableName(parts[0], parts[1]);
    }

    private void customizeJob(Job.Builder job) {
        job.columns(columns.stream().map(String::strip).toList())
                .mode(writeMode.replaces ? WriteMode.REPLACE : writeMode.ignores ? WriteMode.IGNORE : WriteMode.INSERT)
                .property(JobOptions.MAX_ERROR_NUMBER.name(), String.valueOf(maxErrorCount))
                .property(JobOptions.TIMEZONE.name(), timeZone)
                .format(new PluginConfig("csv", formatOptions.getSettings()));
    }
}
