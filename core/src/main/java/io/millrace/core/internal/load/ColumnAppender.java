package io.millrace.core.internal.load;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import io.millrace.core.expression.Expression;
import io.millrace.core.internal.config.BoundJob;
import io.millrace.core.internal.config.JobConfigResolver;
import io.millrace.core.internal.config.TableBinding;
import io.millrace.core.job.AddedColumn;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobUpdate;
import io.millrace.json.JsonPath;
import io.millrace.schema.row.FieldSelection;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.List;

/// Rewrites the `ADD COLUMN` clauses of an `ALTER` to the `COLUMNS` and `jsonpaths` that restate all columns.
public final class ColumnAppender {
    private final Job job;
    private final TableBinding binding;
    private final boolean supportsPaths;
    private final List<String> fields;
    private final List<ComputedColumn> computedColumns;
    private final List<String> paths;

    private ColumnAppender(BoundJob definition, boolean supportsPaths) {
        this.supportsPaths = supportsPaths;
        job = definition.job();
        binding = definition.binding();
        fields = new ArrayList<>(RowTransformer.listFields(job, binding.loaded()));
        computedColumns = new ArrayList<>(job.computedColumns());
        paths = new ArrayList<>(job.format().settings().getValues(FieldSelection.PATHS.name()));
    }

    /// Returns the update that is equivalent to `update`, and has no added columns.
    public static JobUpdate expandUpdate(JobUpdate update, BoundJob definition, JobConfigResolver configResolver) {
        if (update.addedColumns().isEmpty()) {
            return update;
        }
        Job job = definition.job();
        if (update.columns() != null
                || update.format().values().keySet().stream().anyMatch(FieldSelection.PATHS::matchesKey)
                || !job.format()
                        .type()
                        .equalsIgnoreCase(requireNonNullElse(
                                update.formatType(), job.format().type()))) {
            throw new InvalidJobException(
                    "ADD COLUMN cannot be combined with COLUMNS, jsonpaths or another format. Use separate statements.");
        }
        var appender = new ColumnAppender(
                definition,
                configResolver.listFormatOptions(job).stream()
                        .anyMatch(option -> option.matchesKey(FieldSelection.PATHS.name())));
        update.addedColumns().forEach(appender::appendColumn);
        JobUpdate expanded = update.withColumns(appender.fields, appender.computedColumns, List.of());
        return appender.paths.isEmpty()
                ? expanded
                : expanded.withFormat(
                        update.formatType(),
                        update.format().with(FieldSelection.PATHS.name(), appender.paths.toArray(String[]::new)));
    }

    private void appendColumn(AddedColumn column) {
        String name = column.name();
        if (containsName(computedColumns.stream().map(ComputedColumn::name).toList(), name)
                || (column.value() == null
                        && containsName(fields, name)
                        && (column.path() != null || containsName(binding.loaded(), name)))) {
            throw new InvalidJobException("Job %s already has the column %s. To change it, specify all COLUMNS."
                    .formatted(job.name(), Wording.quote(name)));
        } else if (column.value() != null) {
            computedColumns.add(new ComputedColumn(name, column.value()));
        } else if (containsName(fields, name)) {
            // The field had no column when the job was defined. Binding the job again loads it.
            return;
        } else if (fields.isEmpty()) {
            throw new InvalidJobException(
                    "Job %s has no list of columns to extend: it loads the columns that each of its tables had at its first row."
                            .formatted(job.name()),
                    List.of(new Remediation(
                            Remediation.Action.ALTER,
                            "To load all current columns",
                            Job.quoteName(job.name()),
                            "COLUMNS (*)")));
        } else if (!paths.isEmpty()) {
            fields.add(name);
            paths.add(requireNonNullElse(column.path(), JsonPath.formatMemberPath(name)));
        } else if (column.path() == null) {
            fields.add(name);
        } else {
            appendExtraction(name, parsePath(name, column.path()));
        }
    }

    /// A job without `jsonpaths` must keep matching its other fields by name, so it reads the path's first member as
    /// a field, and computes the column from that.
    private void appendExtraction(String name, JsonPath path) {
        if (path.steps().isEmpty() || !(path.steps().getFirst() instanceof JsonPath.Member(String key))) {
            throw new InvalidJobException(
                    "The PATH of %s must start with a key, because the job matches fields by name. Specify COLUMNS and jsonpaths instead."
                            .formatted(Wording.quote(name)));
        }
        boolean isOwnField = key.equalsIgnoreCase(name);
        if (!containsName(fields, key)) {
            if (!isOwnField && containsName(binding.known(), key)) {
                throw new InvalidJobException(
                        "The PATH of %s starts with %s, which is a column that the job does not load. Specify COLUMNS and jsonpaths instead."
                                .formatted(Wording.quote(name), Wording.quote(key)));
            }
            fields.add(key);
        }
        var field = new Expression.ColumnReference(key);
        if (path.steps().size() > 1) {
            String nestedPath = path.steps().stream()
                    .skip(1)
                    .map(ColumnAppender::formatStep)
                    .collect(joining("", "$", ""));
            computedColumns.add(new ComputedColumn(
                    name, Expression.function("get_json_string", field, new Expression.StringLiteral(nestedPath))));
        } else if (!isOwnField) {
            computedColumns.add(new ComputedColumn(name, field));
        }
    }

    private JsonPath parsePath(String name, String text) {
        if (!supportsPaths) {
            throw new InvalidJobException("The format %s has no paths. Omit the PATH of %s to load the next field."
                    .formatted(job.format().type(), Wording.quote(name)));
        }
        try {
            return JsonPath.parse(text);
        } catch (IllegalArgumentException e) {
            throw new InvalidJobException(
                    "Invalid PATH %s for %s: %s.".formatted(Wording.quote(text), Wording.quote(name), e.getMessage()),
                    e);
        }
    }

    private static String formatStep(JsonPath.Step step) {
        return switch (step) {
            case JsonPath.Member(String key) -> JsonPath.formatMemberPath(key).substring(1);
            case JsonPath.Element(int index) -> "[" + index + "]";
        };
    }

    private static boolean containsName(List<String> names, String name) {
        return Identifiers.findMatch(name, names).isPresent();
    }
}
