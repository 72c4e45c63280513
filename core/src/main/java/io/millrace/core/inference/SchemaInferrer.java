package io.millrace.core.inference;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser;
import io.millrace.api.format.Guesser.DetectedFormat;
import io.millrace.api.sink.DdlGenerator;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.TableName;
import io.millrace.api.source.Source;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.runtime.Scheduler;
import io.millrace.toolkit.Internal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/// Infers jobs, and the schema of the table that they all load, from their data. It does not modify the target.
public final class SchemaInferrer {
    /// The greatest number of nesting levels that can be flattened.
    public static final int MAX_FLATTEN_DEPTH = 32;

    private final JobPluginFactory pluginFactory;
    private final Sink sink;
    private final Scheduler scheduler;
    private final ObjectFlattener flattener;
    private final TableTypeInferrer typeInferrer = new TableTypeInferrer();

    @Internal
    public SchemaInferrer(JobPluginFactory pluginFactory, Sink sink, Scheduler scheduler) {
        this(pluginFactory, sink, scheduler, 0);
    }

    private SchemaInferrer(JobPluginFactory pluginFactory, Sink sink, Scheduler scheduler, int flattenDepth) {
        this.pluginFactory = pluginFactory;
        this.sink = sink;
        this.scheduler = scheduler;
        flattener = new ObjectFlattener(pluginFactory, flattenDepth);
    }

    /// Returns a new inferrer that gives each member of a nested object its own column, such as `buyer_name`.
    ///
    /// @param depth the number of nesting levels to flatten, from 0 to [#MAX_FLATTEN_DEPTH]
    public SchemaInferrer withFlattening(int depth) {
        if (depth < 0 || depth > MAX_FLATTEN_DEPTH) {
            throw new InvalidJobException(
                    "The flattening depth must be from 0 to %d, but is %d.".formatted(MAX_FLATTEN_DEPTH, depth));
        }
        return new SchemaInferrer(pluginFactory, sink, scheduler, depth);
    }

    /// Completes a job that reads a file into an existing table with the format, format settings and columns that are
    /// detected in the file.
    ///
    /// @param formats the formats to consider, in order
    public Job detectFormat(Job job, List<String> formats, Consumer<DetectionWarning> warningListener) {
        return new FormatResolver(pluginFactory, sink, scheduler, flattener, warningListener)
                .resolveFormat(job, formats);
    }

    /// Returns `userJob` with the detected format settings and columns added, and merges its columns into the inferred
    /// schema.
    ///
    /// @param formats the candidate formats, in order of preference
    /// @throws InvalidJobException if the data is empty or ambiguous
    public Job inferJob(Job userJob, List<String> formats, Consumer<DetectionWarning> warningListener) {
        return inferJob(userJob, formats, false, warningListener).job();
    }

    /// Like [#inferJob], unless the messages are change events. Then the job has their envelope and creates its tables,
    /// and the inferred schema is unchanged.
    public InferredJob inferJobOrMirror(Job userJob, List<String> formats, Consumer<DetectionWarning> warningListener) {
        return inferJob(userJob, formats, true, warningListener);
    }

    private InferredJob inferJob(
            Job userJob, List<String> formats, boolean detectsEnvelope, Consumer<DetectionWarning> warningListener) {
        Consumer<String> pluginWarningListener = reason -> warningListener.accept(DetectionWarning.of(reason));
        Job sourceJob = pluginFactory.configResolver().normalize(userJob.withFormatSettings(Settings.NONE));
        try (Source source = pluginFactory.createSource(sourceJob, pluginWarningListener)) {
            DetectionInput input = InputSampler.readSample(source, scheduler);
            if (input.getSamples().isEmpty()) {
                throw new InvalidJobException(
                        "Cannot infer a schema for table %s: the input is empty.".formatted(userJob.table()));
            }
            var selection = FormatSelection.selectFormat(
                    pluginFactory, userJob, formats, input, List.of(), pluginWarningListener);
            Optional<InferredJob> mirror = detectsEnvelope
                    ? new EnvelopeDetector(pluginFactory, input, warningListener).detectMirror(selection.job())
                    : Optional.empty();
            if (mirror.isPresent() && flattener.isEnabled()) {
                pluginWarningListener.accept("Change events are not flattened, because the job mirrors their tables.");
            }
            return mirror.orElseGet(() -> {
                FormatSelection flattened = flattener.isEnabled()
                        ? flattener
                                .flattenObjects(userJob, selection, input, userJob.columns())
                                .orElse(selection)
                        : selection;
                return new InferredJob(inferColumns(flattened, input, warningListener), Set.of());
            });
        }
    }

    private Job inferColumns(
            FormatSelection selection, DetectionInput input, Consumer<DetectionWarning> warningListener) {
        DetectedFormat detectedFormat = selection
                .detectedFormat()
                .orElseThrow(() -> new InvalidJobException("Format %s cannot infer columns from this input."
                        .formatted(Wording.quote(selection.job().format().type()))));
        try (Format format = pluginFactory.createFormat(
                selection.job(), reason -> warningListener.accept(DetectionWarning.of(reason)))) {
            boolean selectsColumns =
                    format.findsFieldsByName() && !selection.job().columns().isEmpty();
            Job job = selectsColumns
                    ? selection.job()
                    : ColumnNameAssigner.applyColumnNames(selection.job(), detectedFormat, warningListener);
            job = detectValueFormats(job, format, detectedFormat, input, warningListener);
            typeInferrer.addRows(
                    job, pluginFactory.createValueFormatOptions(job), format, detectedFormat, input, warningListener);
            return format.findsFieldsByName() && !selectsColumns ? enableSchemaEvolution(job) : job;
        }
    }

    /// Returns a `CREATE TABLE IF NOT EXISTS` statement with the columns of all jobs that have been inferred.
    public String generateCreateTable(TableName name, Consumer<DetectionWarning> warningListener) {
        if (!(sink instanceof DdlGenerator ddlGenerator)) {
            throw new InvalidJobException(
                    "Target %s does not support CREATE TABLE generation. Create table %s manually."
                            .formatted(sink.description(), name));
        }
        return ddlGenerator.generateCreateTable(
                name, typeInferrer.resolveTypes(warningListener), typeInferrer.listNotNullColumns());
    }

    /// Without `COLUMNS`, the job loads every column of its table, and adds a column for each new field.
    private static Job enableSchemaEvolution(Job job) {
        return job.toBuilder()
                .columns(List.of())
                .properties(Settings.NONE
                        .with(JobOptions.SCHEMA_EVOLUTION.name(), "add_columns")
                        .with(job.properties()))
                .build();
    }

    /// Whether `format` distinguishes numbers from strings, as JSON does.
    static boolean hasNativeNumbers(Format format) {
        return format instanceof Guesser guesser && guesser.hasTypedNumbers();
    }

    private static Job detectValueFormats(
            Job job,
            Format format,
            DetectedFormat detectedFormat,
            DetectionInput input,
            Consumer<DetectionWarning> warningListener) {
        Settings settings = job.format().settings();
        var detector = new ValueFormatDetector(
                job.columns().size(),
                List.of(),
                // A string is inferred as text in such a format, so the decimal separator is irrelevant.
                hasNativeNumbers(format) ? settings.with(ValueFormatOptions.DECIMAL_SEPARATOR.name(), ".") : settings,
                detectedFormat.suggestsDecimalCommas());
        new RowScanner(input, format, job.columns(), detectedFormat.headerFields(), row -> {
                    if (!row.hasSchema()) {
                        detector.addRow(row);
                    }
                })
                .scanRows();
        return FormatSelection.addFormatSettings(job, detector.resolveSettings(warningListener));
    }
}
