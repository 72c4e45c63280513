package io.millrace.core.internal.load;

import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.format.Format;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.expression.EvaluationContext;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.ExpressionCompiler;
import io.millrace.core.expression.FieldValue;
import io.millrace.core.expression.FunctionRegistry;
import io.millrace.core.internal.config.ChangeDataRules;
import io.millrace.core.internal.convert.InvalidValueException;
import io.millrace.core.internal.convert.ValueFormatOptions;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A job's `COLUMNS` expressions and conditions, compiled to evaluate the row that is being added to a chunk. Not
/// thread-safe.
///
/// A field that maps to a column is converted directly. Its value is retained only if an expression reads it.
public final class RowTransformer implements EvaluationContext {
    static final int NO_COLUMN = -1;

    private final ValueFormatOptions valueFormatOptions;
    private final FunctionRegistry functions;
    private final Supplier<MessageMetadata> metadataSupplier;
    private final Supplier<@Nullable ChangeEvent> eventSupplier;
    private final boolean isStrict;
    private final List<String> fields = new ArrayList<>();
    private final int[] columnIndexByField;
    /// By field index; `null` for a field that no expression reads.
    private final @Nullable FieldValue[] valueByField;

    private final FieldValue[] retainedValues;

    private final BooleanSupplier precedingFilter;
    private final ComputedColumns computedColumns;
    private final BooleanSupplier where;
    private final @Nullable EventFilter eventFilter;
    private final BooleanSupplier deleteCondition;
    private final Predicate<String> isNeededToDelete;
    private int nulledCount;
    private boolean hasTypedValues;

    RowTransformer(
            Job job,
            List<String> fieldNames,
            WritePlan plan,
            Format format,
            ValueFormatOptions valueFormatOptions,
            FunctionRegistry functions,
            Chunk chunk,
            Supplier<MessageMetadata> metadataSupplier,
            Supplier<@Nullable ChangeEvent> eventSupplier) {
        this.eventSupplier = eventSupplier;
        this.valueFormatOptions = valueFormatOptions;
        this.functions = functions;
        this.metadataSupplier = metadataSupplier;
        isStrict = job.properties().get(JobOptions.STRICT_MODE);
        List<String> loadedColumns = plan.getColumnNames();
        List<String> tableColumns = plan.table().getColumnNames();
        UnaryOperator<String> resolveColumnName =
                name -> Identifiers.findMatch(name, loadedColumns).orElse(name);
        fields.addAll(fieldNames);
        Optional<String> deleteMarker = ChangeDataRules.findDeleteMarkerField(job, loadedColumns);
        boolean isMarkerImplicit = plan.hasDeletions() && ChangeDataRules.hasImplicitDeleteMarker(job, tableColumns);
        if (isMarkerImplicit) {
            if (format.findsFieldsByName()
                    && Identifiers.findMatch(ChangeDataRules.OP_FIELD, fields).isEmpty()) {
                fields.add(ChangeDataRules.OP_FIELD);
            }
            deleteMarker = Identifiers.findMatch(ChangeDataRules.OP_FIELD, fields);
        }
        Job postComputeClauses =
                job.toBuilder().computedColumns(List.of()).precedingFilter(null).build();
        isNeededToDelete = name -> plan.key().contains(name)
                || name.equals(plan.sequenceColumn())
                || postComputeClauses.referencesName(name);
        List<String> computedNames = job.computedColumns().stream()
                .map(ComputedColumn::name)
                .map(resolveColumnName)
                .toList();
        columnIndexByField = fields.stream()
                .mapToInt(name -> computedNames.contains(name) ? NO_COLUMN : loadedColumns.indexOf(name))
                .toArray();
        valueByField = new FieldValue[fields.size()];

        var compiler = new ExpressionCompiler(this);
        // WHERE and DELETE ON read a column's converted value, so they do not need its field.
        Job preComputeClauses = job.toBuilder().where(null).deleteOn(null).build();
        for (int fieldIndex = 0; fieldIndex < fields.size(); fieldIndex++) {
            String name = fields.get(fieldIndex);
            boolean isRetained = preComputeClauses.referencesName(name)
                    || (!loadedColumns.contains(name)
                            && (job.referencesName(name) || deleteMarker.equals(Optional.of(name))));
            FieldValue value = compiler.defineField(name);
            valueByField[fieldIndex] = isRetained ? value : null;
        }
        retainedValues = Stream.of(valueByField).filter(Objects::nonNull).toArray(FieldValue[]::new);
        precedingFilter = compileCondition(compiler, "PRECEDING FILTER", job.precedingFilter(), true);
        KeyClauses keyClauses = job.findEnvelope().isEmpty() || plan.key().isEmpty() ? null : new KeyClauses(job, plan);
        // PRECEDING FILTER reads the fields, whose names the computed values and the columns redefine.
        BooleanSupplier keyPrecedingFilter = compileCondition(
                compiler,
                "PRECEDING FILTER",
                keyClauses == null ? null : keyClauses.createDeletingJob().precedingFilter(),
                true);
        computedColumns = new ComputedColumns(compiler, job, fields, plan, format, chunk);
        loadedColumns.forEach(name -> compiler.defineColumn(name, chunk, loadedColumns.indexOf(name)));
        where = compileCondition(compiler, "WHERE", job.where(), true);
        eventFilter =
                keyClauses == null ? null : new EventFilter(compiler, keyClauses, keyPrecedingFilter, computedColumns);
        BooleanSupplier deleteOn = compileCondition(compiler, "DELETE ON", job.deleteOn(), false);
        Supplier<String> markerValue =
                deleteMarker.map(compiler::compileToString).orElse(null);
        deleteCondition = markerValue == null
                ? deleteOn
                : () -> deleteOn.getAsBoolean() || parseDeleteMarker(markerValue.get(), isMarkerImplicit);
    }

    /// Returns the names of a row's fields: the names in `COLUMNS` without an expression, followed by the other
    /// `loadedColumns` that are not computed.
    static List<String> listFields(Job job, List<String> loadedColumns) {
        if (job.columns().isEmpty()) {
            return loadedColumns;
        }
        UnaryOperator<String> resolveName =
                name -> Identifiers.findMatch(name, loadedColumns).orElse(name);
        List<String> listedNames = job.columns().stream().map(resolveName).toList();
        var otherColumns = new LinkedHashSet<>(loadedColumns);
        listedNames.forEach(otherColumns::remove);
        job.computedColumns().forEach(column -> otherColumns.remove(resolveName.apply(column.name())));
        return Stream.concat(listedNames.stream(), otherColumns.stream()).toList();
    }

    /// Checks that the expressions of `job` compile and that `format` can provide their fields.
    ///
    /// @return the field names
    /// @throws io.millrace.api.InvalidJobException if a check fails
    public static List<String> validateExpressions(
            Job job, WritePlan plan, Format format, ValueFormatOptions valueFormatOptions, FunctionRegistry functions) {
        List<String> fieldNames = listFields(job, plan.getColumnNames());
        var transformer = new RowTransformer(
                job,
                fieldNames,
                plan,
                format,
                valueFormatOptions,
                functions,
                plan.createChunk(),
                () -> MessageMetadata.NONE,
                () -> null);
        format.check(transformer.getFieldNames());
        return transformer.getFieldNames();
    }

    /// Returns the field names, by field index.
    List<String> getFieldNames() {
        return Collections.unmodifiableList(fields);
    }

    /// Returns the index of the column that a field maps to directly, or [#NO_COLUMN].
    int getColumnIndex(int fieldIndex) {
        return columnIndexByField[fieldIndex];
    }

    /// Returns the computed columns that read any of `inputFields`.
    List<Integer> findComputedColumns(BitSet inputFields) {
        return computedColumns.findDependentColumns(inputFields);
    }

    /// Returns whether a deletion depends on the value of `column`.
    boolean isNeededToDelete(String column) {
        return isNeededToDelete.test(column);
    }

    /// Returns the holder of a field's value, or `null` if no expression reads it.
    @Nullable
    FieldValue findRetainedValue(int fieldIndex) {
        return valueByField[fieldIndex];
    }

    boolean retainsAnyValue() {
        return retainedValues.length > 0;
    }

    /// Records that a field of the current row has a typed value.
    void markTypedRow() {
        hasTypedValues = true;
    }

    boolean passesPrecedingFilter() {
        return precedingFilter.getAsBoolean();
    }

    /// Evaluates the computed columns, and returns whether the row passes `WHERE`.
    boolean computeColumnsAndFilter() {
        computedColumns.computeValues();
        return where.getAsBoolean();
    }

    /// Returns `null` unless the job has an envelope and the table has a key.
    @Nullable
    EventFilter findEventFilter() {
        return eventFilter;
    }

    boolean isDeletion() {
        return deleteCondition.getAsBoolean();
    }

    /// Clears the row's state, and returns how many of its values were coerced to NULL.
    int resetRow() {
        for (FieldValue value : retainedValues) {
            value.setText(null);
        }
        hasTypedValues = false;
        int count = nulledCount;
        nulledCount = 0;
        return count;
    }

    @Override
    public FunctionRegistry getFunctions() {
        return functions;
    }

    @Override
    public ValueFormatOptions getValueFormatOptions() {
        return valueFormatOptions;
    }

    @Override
    public MessageMetadata getMessageMetadata() {
        return metadataSupplier.get();
    }

    @Override
    public @Nullable String findEnvelopeField(String path) {
        ChangeEvent event = eventSupplier.get();
        return event == null ? null : event.fields().get(path);
    }

    @Override
    public boolean hasTypedValues() {
        return hasTypedValues;
    }

    @Override
    public boolean tryCoerceToNull() {
        nulledCount += isStrict ? 0 : 1;
        return !isStrict;
    }

    static BooleanSupplier compileCondition(
            ExpressionCompiler compiler, String clause, @Nullable Expression condition, boolean defaultResult) {
        return condition == null ? () -> defaultResult : compiler.compileCondition(clause, condition);
    }

    /// An implicit marker field may follow another convention, such as Debezium's, so an unknown value is no error.
    private static boolean parseDeleteMarker(String markerValue, boolean isMarkerImplicit) {
        return switch (markerValue.strip().toLowerCase(Locale.ROOT)) {
            case "1", "delete", "true" -> true;
            case "0", "upsert", "false", "" -> false;
            default -> {
                if (isMarkerImplicit) {
                    yield false;
                }
                throw new InvalidValueException(
                        "The delete marker %s is not 0, 'upsert', 1 or 'delete'. For other values, specify DELETE ON %s = '...'."
                                .formatted(Wording.quote(markerValue), ChangeDataRules.OP_FIELD));
            }
        };
    }
}
