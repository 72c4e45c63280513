package io.millrace.core.job;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The changes of an `ALTER`. A clause that is `null` is left unchanged, and settings are merged by key.
///
/// @param computedColumns replace the job's computed columns if `columns` is not `null`
/// @param addedColumns are appended to the job's columns. `columns` must then be `null`
/// @param routeBy a `NULL` literal removes the clause
/// @param sourceType `null`, or the job's current source type
/// @param formatType if it differs from the current type, the current format's settings are discarded
/// @param reset whether the job returns to its start positions
public record JobUpdate(
        @Nullable List<String> columns,
        List<ComputedColumn> computedColumns,
        @Nullable List<String> partitions,
        @Nullable WriteMode mode,
        @Nullable Expression routeBy,
        @Nullable Expression precedingFilter,
        @Nullable Expression where,
        @Nullable Expression deleteOn,
        Settings properties,
        @Nullable String sourceType,
        Settings source,
        @Nullable String formatType,
        Settings format,
        @Nullable String comment,
        boolean reset,
        List<AddedColumn> addedColumns) {
    public static final JobUpdate RESET = of(Settings.NONE, Settings.NONE, Settings.NONE, true);

    /// Returns an update that changes only settings.
    public static JobUpdate of(Settings properties, Settings source, Settings format) {
        return of(properties, source, format, false);
    }

    private static JobUpdate of(Settings properties, Settings source, Settings format, boolean reset) {
        return new JobUpdate(
                null,
                List.of(),
                null,
                null,
                null,
                null,
                null,
                null,
                properties,
                null,
                source,
                null,
                format,
                null,
                reset,
                List.of());
    }

    /// Returns an update that only appends `columns` to the job's columns.
    public static JobUpdate addColumns(AddedColumn... columns) {
        return of(Settings.NONE, Settings.NONE, Settings.NONE).withColumns(null, List.of(), List.of(columns));
    }

    /// Returns a copy with other changes to the job's columns.
    public JobUpdate withColumns(
            @Nullable List<String> newColumns,
            List<ComputedColumn> newComputedColumns,
            List<AddedColumn> newAddedColumns) {
        return withColumnsAndFormat(newColumns, newComputedColumns, newAddedColumns, formatType, format);
    }

    /// Returns a copy with another format type and format settings.
    public JobUpdate withFormat(@Nullable String type, Settings settings) {
        return withColumnsAndFormat(columns, computedColumns, addedColumns, type, settings);
    }

    private JobUpdate withColumnsAndFormat(
            @Nullable List<String> newColumns,
            List<ComputedColumn> newComputedColumns,
            List<AddedColumn> newAddedColumns,
            @Nullable String newFormatType,
            Settings newFormat) {
        return new JobUpdate(
                newColumns,
                newComputedColumns,
                partitions,
                mode,
                routeBy,
                precedingFilter,
                where,
                deleteOn,
                properties,
                sourceType,
                source,
                newFormatType,
                newFormat,
                comment,
                reset,
                newAddedColumns);
    }

    /// Returns `job` with the new clauses, and with only the new settings.
    public Job applyClauses(Job job) {
        if (sourceType != null && !sourceType.equalsIgnoreCase(job.source().type())) {
            throw new InvalidJobException(
                    "The source type cannot be changed from %s to %s, because the job's progress depends on it. Create a new job."
                            .formatted(job.source().type(), Wording.quote(sourceType)));
        }
        return job.toBuilder()
                .columns(requireNonNullElse(columns, job.columns()))
                .partitions(requireNonNullElse(partitions, job.partitions()))
                .mode(requireNonNullElse(mode, job.mode()))
                .computedColumns(columns == null ? job.computedColumns() : computedColumns)
                .routeBy(routeBy == null ? job.routeBy() : routeBy)
                .precedingFilter(precedingFilter == null ? job.precedingFilter() : precedingFilter)
                .where(where == null ? job.where() : where)
                .deleteOn(deleteOn == null ? job.deleteOn() : deleteOn)
                .properties(properties)
                .source(new PluginConfig(job.source().type(), source))
                .format(new PluginConfig(
                        requireNonNullElse(formatType, job.format().type()), format))
                .comment(requireNonNullElse(comment, job.comment()))
                .build();
    }
}
