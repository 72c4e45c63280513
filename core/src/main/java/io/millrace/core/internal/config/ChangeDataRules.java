package io.millrace.core.internal.config;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WriteMode;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.toolkit.Identifiers;
import io.millrace.toolkit.SinkOptions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Derives from a job's definition how it updates and deletes existing rows.
public final class ChangeDataRules {
    /// The StarRocks pseudo-column that marks a row as a deletion.
    public static final String OP_FIELD = "__op";

    /// Doris's hidden column for `ORDER BY`.
    static final String HIDDEN_SEQUENCE_COLUMN = "__DORIS_SEQUENCE_COL__";

    private static final List<String> DELETE_MARKER_FIELDS = List.of(OP_FIELD, "__DORIS_DELETE_SIGN__");

    private static final List<Expression> DELETE_MARKER_VALUES = List.of(
            Expression.NumericLiteral.TRUE, new Expression.StringLiteral("1"), new Expression.StringLiteral("delete"));

    private ChangeDataRules() {}

    /// Returns the name in `COLUMNS` that marks a row as a deletion. A field that the job's expressions reference may
    /// have any value, so it is only an implicit marker.
    public static Optional<String> findDeleteMarkerField(Job job, List<String> tableColumns) {
        return Stream.concat(
                        job.computedColumns().stream().map(ComputedColumn::name),
                        job.columns().stream().filter(name -> job.deleteOn() == null && !job.referencesName(name)))
                .filter(name ->
                        Identifiers.findMatch(name, DELETE_MARKER_FIELDS).isPresent()
                                && Identifiers.findMatch(name, tableColumns).isEmpty())
                .findFirst();
    }

    /// Returns whether `__op = 1` deletes a row in a `REPLACE` job, although the job does not declare that.
    public static boolean hasImplicitDeleteMarker(Job job, List<String> tableColumns) {
        return (job.properties().get(JobOptions.IMPLICIT_OP)
                        || Identifiers.findMatch(OP_FIELD, job.columns()).isPresent())
                && job.deleteOn() == null
                && findDeleteMarkerField(job, tableColumns).isEmpty()
                && Identifiers.findMatch(OP_FIELD, tableColumns).isEmpty();
    }

    /// Returns the first clause or option of `job` that requires a key to match rows by.
    static Optional<String> findClauseRequiringKey(Job job, List<String> tableColumns) {
        return findDeleteClause(job, tableColumns)
                .or(() -> includeIf(
                        !job.properties().get(JobOptions.MERGE_CONDITION).isEmpty(), "ORDER BY"))
                .or(() -> includeIf(
                        job.properties().get(SinkOptions.PARTIAL_COLUMNS), SinkOptions.PARTIAL_COLUMNS.name()))
                .or(() -> includeIf(job.mode() == WriteMode.REPLACE, "REPLACE"));
    }

    /// Returns whether a clause or an option of `job` has no meaning for a table without a key.
    public static boolean needsKey(Job job) {
        return job.mode() == WriteMode.IGNORE
                || findClauseRequiringKey(job, List.of()).isPresent()
                || job.properties().find(JobOptions.CONFLICT_KEY).isPresent();
    }

    /// Returns the clause, field or option that makes `job` delete rows.
    static Optional<String> findDeleteClause(Job job, List<String> tableColumns) {
        return includeIf(job.deleteOn() != null, "DELETE ON")
                .or(() -> findDeleteMarkerField(job, tableColumns))
                .or(() -> includeIf(job.properties().get(JobOptions.TOMBSTONES), "'tombstones' = 'delete'"));
    }

    /// Returns whether `job` may omit columns that an inserted row requires.
    static boolean mayOmitColumns(Job job) {
        return job.properties().get(SinkOptions.PARTIAL_COLUMNS)
                || Expression.NumericLiteral.TRUE.equals(job.deleteOn())
                || job.computedColumns().stream()
                        .anyMatch(computedColumn -> Identifiers.findMatch(computedColumn.name(), DELETE_MARKER_FIELDS)
                                        .isPresent()
                                && DELETE_MARKER_VALUES.contains(computedColumn.value()));
    }

    /// Returns the loaded column that orders the versions of a row, or `null` if the job has no `ORDER BY`.
    static @Nullable String findSequenceColumn(Job job, List<Column> loadedColumns) {
        List<String> names = loadedColumns.stream().map(Column::name).toList();
        return job.properties()
                .find(JobOptions.MERGE_CONDITION)
                .filter(rawName -> !rawName.isEmpty())
                .map(rawName -> loadedColumns.get(names.indexOf(Identifiers.resolveName(
                        rawName,
                        names,
                        "column",
                        "the columns that the job loads, and ORDER BY requires a stored column"))))
                .map(column -> switch (column.type()) {
                    case Type.Text _, Type.Binary _, Type.Json _, Type.Other _, Type.Bool _ ->
                        throw new InvalidJobException(
                                "ORDER BY requires a numeric or date/time column, but %s has type %s."
                                        .formatted(Wording.quote(column.name()), column.typeName()));
                    default -> column.name();
                })
                .orElse(null);
    }

    private static Optional<String> includeIf(boolean condition, String clause) {
        return condition ? Optional.of(clause) : Optional.empty();
    }
}
