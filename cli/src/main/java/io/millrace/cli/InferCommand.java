package io.millrace.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Source;
import io.millrace.core.Millrace;
import io.millrace.core.fileload.FileLoader;
import io.millrace.core.inference.InferredJob;
import io.millrace.core.inference.SchemaInferrer;
import io.millrace.core.job.Job;
import io.millrace.core.job.PluginConfig;
import io.millrace.core.runtime.PluginCatalog;
import io.millrace.source.file.LocalFileLoadSupport;
import io.millrace.source.kafka.Kafka;
import io.millrace.sql.InferredScript;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "infer",
        description = "Sample a topic or a file, and print a CREATE TABLE and a CREATE ROUTINE LOAD for it.",
        sortOptions = false,
        footer = {
            "  millrace infer --brokers localhost:9092 --topic orders > orders.sql",
            "  millrace run orders.sql",
            "  millrace infer sales.csv --table sales --date-format DD/MM/YYYY"
        })
final class InferCommand extends Subcommand implements Runnable {

    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "A CSV, JSON or Avro file, optionally compressed with gzip.")
    private @Nullable Path file;

    @Option(names = "--brokers", paramLabel = "HOST:PORT", description = "The Kafka bootstrap servers.")
    private @Nullable String brokers;

    @Option(names = "--topic", paramLabel = "NAME", description = "The topic to sample.")
    private @Nullable String topic;

    @Option(
            names = {"-k", "--kafka"},
            paramLabel = "KEY=VALUE",
            description = "Any option of the Kafka source, such as security.protocol.")
    private Map<String, String> kafkaOptions = Map.of();

    @Option(
            names = "--table",
            paramLabel = "[SCHEMA.]TABLE",
            description = "The table name. Default: the topic's or the file's name.")
    private @Nullable String table;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "Names for the fields of data without a header.")
    private List<String> columns = List.of();

    @Mixin
    private FormatOptionsMixin formatOptions = new FormatOptionsMixin();

    @Mixin
    private SchemaOptionsMixin schemaOptions = new SchemaOptionsMixin();

    @Override
    public void run() {
        if (file == null
                ? brokers == null || topic == null
                : brokers != null || topic != null || !kafkaOptions.isEmpty()) {
            throw new InvalidJobException("Specify either a file, or --brokers and --topic.");
        }
        String inputName = file == null ? requireNonNull(topic) : String.valueOf(file.getFileName());
        String baseName = file == null ? inputName : inputName.replaceFirst("(?i)(\\.\\w+)?(\\.gz)?$", "");
        TableName tableName =
                LoadCommand.parseTableName(requireNonNullElse(table, InferredScript.deriveTableName(baseName)));
        Consumer<DetectionWarning> warningListener = warning -> output.printMessage(
                inputName + ": " + RemediationFormatter.INFER.formatMessage(warning.reason(), warning.remediations()));
        try (Millrace millrace = commonOptions.openTarget(output, _ -> {})) {
            Settings formatSettings = formatOptions.getSettings().with(schemaOptions.getSettings());
            PluginCatalog plugins = millrace.getPlugins();
            List<String> formats = formatOptions.listCandidateFormats(inputName, plugins, formatSettings);
            formats.forEach(format -> rejectLiteralSecrets(
                    formatSettings, plugins.find(Format.class, format).options()));
            Job userJob = InferredScript.createJobBuilder(tableName)
                    .columns(columns.stream().map(String::strip).toList())
                    .source(file == null ? createKafkaSource(millrace) : createFileSource(file))
                    .format(new PluginConfig("csv", formatSettings))
                    .build();
            SchemaInferrer inferrer = millrace.inference().withFlattening(formatOptions.getFlattenDepth());
            InferredJob inferred;
            try {
                inferred = inferrer.inferJobOrMirror(userJob, formats, warningListener);
            } catch (InvalidJobException e) {
                throw new InvalidJobException(inputName + ": " + e.getReason(), e.getRemediations(), e);
            }
            Job job = InferredScript.selectJob(inferred, baseName, table != null);
            job.findEnvelope()
                    .ifPresent(envelope -> output.printMessage(
                            "%s: The messages are change events of %s, so the job creates and updates their tables. To load each event as one row instead, add --json-root '$'."
                                    .formatted(inputName, envelope)));
            output.printResult(InferredScript.formatScript(job, inferrer, warningListener));
        }
    }

    @Override
    RemediationFormatter getRemediationFormatter() {
        return RemediationFormatter.INFER;
    }

    private static PluginConfig createFileSource(Path file) {
        var source = new LocalFileLoadSupport();
        return new PluginConfig(source.getSourceType(), source.createPathSettings(FileLoader.resolveFile(file)));
    }

    private PluginConfig createKafkaSource(Millrace millrace) {
        Kafka defaults =
                Kafka.topic(requireNonNull(brokers), requireNonNull(topic)).fromBeginning();
        List<io.millrace.api.Option<?>> options =
                millrace.getPlugins().find(Source.class, defaults.type()).options();
        Settings userSettings = Settings.of(kafkaOptions).normalizeKeys(options);
        rejectLiteralSecrets(userSettings, options);
        return new PluginConfig(defaults.type(), defaults.settings().with(userSettings));
    }

    private static void rejectLiteralSecrets(Settings settings, List<io.millrace.api.Option<?>> options) {
        settings.values().forEach((key, values) -> {
            for (var option : options) {
                if (option.matchesKey(key)
                        && values.stream().anyMatch(value -> InferredScript.isLiteralSecret(option, value))) {
                    throw new InvalidJobException(
                            "The generated script would contain the secret %s. Specify it as '${env:NAME}' or '${file:PATH}'."
                                    .formatted(option.name()));
                }
            }
        });
    }
}
