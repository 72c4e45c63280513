package io.millrace.core.inference;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.api.format.Format;
import io.millrace.api.format.Guesser.DetectedFormat;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.Table;
import io.millrace.api.source.Source;
import io.millrace.core.internal.config.JobPluginFactory;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.core.job.SchemaEvolution;
import io.millrace.core.runtime.Scheduler;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/// Detects the format, the format settings and the columns of a job whose table exists. It does not modify the target.
record FormatResolver(
        JobPluginFactory pluginFactory,
        Sink sink,
        Scheduler scheduler,
        ObjectFlattener flattener,
        Consumer<DetectionWarning> warningListener) {
    /// Returns `userJob` with the detected settings added. Unless its `schema_evolution` is `ignore`, every header
    /// field must match a column.
    ///
    /// @param formats the candidate formats, in order of preference
    /// @throws InvalidJobException if the data is ambiguous
    Job resolveFormat(Job userJob, List<String> formats) {
        Table table = sink.describe(userJob.table());
        List<Column> columns = findColumns(
                table, TableBinding.of(userJob, table, this::reportWarning).loaded());
        try (Source source = pluginFactory.createSource(userJob, this::reportWarning)) {
            DetectionInput input = InputSampler.readSample(source, scheduler);
            FormatSelection selection = findFlattenedSelection(userJob, formats, input, columns)
                    .orElseGet(() -> FormatSelection.selectFormat(
                            pluginFactory, userJob, formats, input, columns, this::reportWarning));
            return selection
                    .detectedFormat()
                    .map(detectedFormat -> detectValueFormats(
                            applyColumns(selection.job(), detectedFormat, columns), detectedFormat, table, input))
                    .orElse(selection.job());
        }
    }

    private Optional<FormatSelection> findFlattenedSelection(
            Job userJob, List<String> formats, DetectionInput input, List<Column> columns) {
        if (!flattener.isEnabled()) {
            return Optional.empty();
        }
        // The top-level keys are not expected to match the table's columns.
        var selection =
                FormatSelection.selectFormat(pluginFactory, userJob, formats, input, List.of(), this::reportWarning);
        return flattener.flattenObjects(
                userJob, selection, input, columns.stream().map(Column::name).toList());
    }

    private Job applyColumns(Job job, DetectedFormat detectedFormat, List<Column> columns) {
        detectedFormat.warnings().forEach(warningListener);
        try (Format format = pluginFactory.createFormat(job, this::reportWarning)) {
            if (format.findsFieldsByName()) {
                return job;
            }
        }
        boolean requiresAllFields = job.properties().get(JobOptions.SCHEMA_EVOLUTION) != SchemaEvolution.IGNORE;
        String unmappedFields = Wording.quote(String.join(", ", detectedFormat.unmappedFields()));
        if (!detectedFormat.unmappedFields().isEmpty() && requiresAllFields) {
            throw new InvalidJobException(
                    "Table %s has no column for %s. Add the column.".formatted(job.table(), unmappedFields),
                    List.of(Remediation.setOption("To load only the existing columns", "COLUMNS", "")));
        } else if (!detectedFormat.unmappedFields().isEmpty()) {
            warningListener.accept(DetectionWarning.of(
                    "These fields match no column and are not loaded: %s.".formatted(unmappedFields)));
        }
        List<String> absentNames = columns.stream()
                .map(Column::name)
                .filter(name -> !detectedFormat.columns().contains(name))
                .toList();
        if (!absentNames.isEmpty()) {
            warningListener.accept(
                    DetectionWarning.of("These columns are missing from the input and get their default values: %s."
                            .formatted(Wording.quote(String.join(", ", absentNames)))));
        }
        // The fields are fixed and validated, so no schema evolution is needed.
        return job.toBuilder()
                .columns(detectedFormat.columns())
                .property(JobOptions.SCHEMA_EVOLUTION.name(), "ignore")
                .build();
    }

    private Job detectValueFormats(Job job, DetectedFormat detectedFormat, Table table, DetectionInput input) {
        var detector = new ValueFormatDetector(
                detectedFormat.columns().size(),
                findColumns(table, detectedFormat.columns()),
                job.format().settings(),
                detectedFormat.suggestsDecimalCommas());
        try (Format format = pluginFactory.createFormat(job, this::reportWarning)) {
            input.decode(format, new RowBuffer(detectedFormat.columns(), detector::addRow), detector::isComplete);
        }
        return FormatSelection.addFormatSettings(job, detector.resolveSettings(warningListener));
    }

    private void reportWarning(String reason) {
        warningListener.accept(DetectionWarning.of(reason));
    }

    private static List<Column> findColumns(Table table, List<String> names) {
        return names.stream()
                .flatMap(name ->
                        table.columns().stream().filter(column -> column.name().equals(name)))
                .toList();
    }
}
