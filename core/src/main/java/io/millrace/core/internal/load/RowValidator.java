package io.millrace.core.internal.load;

import com.google.common.primitives.Ints;
import io.millrace.api.Remediation;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.ColumnVector;
import io.millrace.api.format.Origin;
import io.millrace.api.sink.WriteMode;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.internal.convert.InvalidValueException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Evaluates the job's clauses for the row that a [RowAssembler] is adding to a chunk, and records the row's first
/// error. Not thread-safe.
final class RowValidator {
    /// What is done with a row that has no error.
    enum Action {
        WRITE,
        DELETE,
        SKIP
    }

    private static final String PLACEHOLDER_PREFIX = "the field is Debezium's placeholder for an unchanged value, and ";

    private final WritePlan plan;
    private final Chunk chunk;
    private final RowTransformer transformer;
    private final int[] notNullColumns;
    private final int[] keyColumns;
    private final BitSet placeholderFields = new BitSet();
    /// The columns that are NULL because their field is absent.
    private final BitSet absentColumns = new BitSet();

    /// Whether the row has an error that makes it invalid even if it is filtered by `WHERE` or is a deletion.
    private boolean hasKeyError;
    /// Whether a filter reads a placeholder, so that its result is unknown.
    private boolean isFilterResultUnknown;

    private @Nullable String errorCause;
    private int errorColumn;
    private List<Remediation> remediations = List.of();

    RowValidator(WritePlan plan, Chunk chunk, RowTransformer transformer) {
        this.plan = plan;
        this.chunk = chunk;
        this.transformer = transformer;
        notNullColumns = IntStream.range(0, chunk.width())
                .filter(column -> !plan.columns().get(column).nullable())
                .toArray();
        keyColumns = Ints.toArray(plan.getColumnIndexes(plan.key()));
    }

    /// Records that a field is Debezium's placeholder, which is an error if a filter reads it.
    void markPlaceholder(int fieldIndex) {
        placeholderFields.set(fieldIndex);
        EventFilter filter = transformer.findEventFilter();
        String clause = filter == null
                ? null
                : filter.findReadingClause(transformer.getFieldNames().get(fieldIndex));
        if (clause != null) {
            hasKeyError = true;
            isFilterResultUnknown = true;
            recordError(
                    transformer.getColumnIndex(fieldIndex),
                    PLACEHOLDER_PREFIX + clause + " needs the value. Set REPLICA IDENTITY FULL on the source table.",
                    List.of());
        }
    }

    /// Records that the row has an error in a value that its deletion or `WHERE` depends on.
    void markKeyError() {
        hasKeyError = true;
    }

    void markAbsent(int columnIndex) {
        absentColumns.set(columnIndex);
    }

    /// Computes, filters and checks the row. The result applies unless [#findError] returns an error.
    ///
    /// @param isUpdate see [RowListener#isUpdate]
    Action evaluateRow(boolean isUpdate) {
        try {
            Action action = selectAction(isUpdate ? transformer.findEventFilter() : null);
            if (action == Action.DELETE) {
                // A deletion stores no values, so the errors of its columns are discarded.
                clearError();
                checkNotNull(keyColumns, "a deletion requires its key.");
            } else if (action == Action.WRITE) {
                if (!placeholderFields.isEmpty()) {
                    applyPlaceholders();
                }
                checkNotNull(notNullColumns, "the column is NOT NULL.");
            }
            return action;
        } catch (InvalidValueException e) {
            recordError(RowTransformer.NO_COLUMN, e.getReason(), e.getRemediations());
            return Action.SKIP;
        }
    }

    /// Records an error unless the row already has one. `columnIndex` may be [RowTransformer#NO_COLUMN].
    void recordError(int columnIndex, String cause, List<Remediation> newRemediations) {
        if (errorCause == null) {
            errorCause = cause;
            errorColumn = columnIndex;
            remediations = newRemediations;
        }
    }

    /// Returns the row at `origin` with its first error, or `null` if it is valid.
    @Nullable
    InvalidRow findError(Origin origin) {
        if (errorCause == null) {
            return null;
        }
        String column = errorColumn == RowTransformer.NO_COLUMN
                ? null
                : plan.columns().get(errorColumn).name();
        return new InvalidRow(RawRowSnapshot.of(origin), column, errorCause, remediations);
    }

    void resetRow() {
        clearError();
        placeholderFields.clear();
        absentColumns.clear();
        hasKeyError = false;
        isFilterResultUnknown = false;
    }

    /// An update that does not pass a filter deletes the stored version of its row, which may have passed it.
    ///
    /// @param updateFilter `null` unless the row is an update
    private Action selectAction(@Nullable EventFilter updateFilter) {
        if (transformer.passesPrecedingFilter()) {
            if (hasKeyError) {
                return Action.SKIP;
            } else if (transformer.computeColumnsAndFilter()) {
                return transformer.isDeletion() ? Action.DELETE : Action.WRITE;
            }
            return updateFilter != null && updateFilter.passesKeyWhere() ? Action.DELETE : Action.SKIP;
        }
        EventFilter filter = isFilterResultUnknown ? transformer.findEventFilter() : updateFilter;
        if (filter != null && filter.passesKeyPrecedingFilter()) {
            if (hasKeyError) {
                return Action.SKIP;
            }
            filter.computeKeyColumns();
            if (filter.passesKeyWhere()) {
                return Action.DELETE;
            }
        }
        clearError();
        return Action.SKIP;
    }

    private void clearError() {
        errorCause = null;
    }

    /// An expression reads a placeholder as NULL. If its result is also NULL, that must not erase the stored value.
    private void applyPlaceholders() {
        placeholderFields.stream()
                .map(transformer::getColumnIndex)
                .filter(column -> column != RowTransformer.NO_COLUMN)
                .forEach(this::keepStoredValue);
        if (plan.mode() == WriteMode.REPLACE) {
            transformer.findComputedColumns(placeholderFields).stream()
                    .filter(column -> chunk.vector(column).isNull(chunk.size()))
                    .forEach(this::keepStoredValue);
        }
    }

    private void keepStoredValue(int columnIndex) {
        if (plan.mode() != WriteMode.REPLACE) {
            recordError(
                    columnIndex,
                    PLACEHOLDER_PREFIX
                            + "a job without REPLACE has no stored value to keep. Use REPLACE, or set REPLICA IDENTITY FULL on the source table.",
                    List.of());
        } else if (AbsentValuePolicy.isKeyOrSequence(plan.columns().get(columnIndex), plan)) {
            recordError(
                    columnIndex,
                    PLACEHOLDER_PREFIX
                            + "a key or ORDER BY column needs the value. Set REPLICA IDENTITY FULL on the source table.",
                    List.of());
        } else {
            chunk.vector(columnIndex).setUnchanged(chunk.size());
            chunk.markUpdateOnly();
        }
    }

    private void checkNotNull(int[] columnIndexes, String requirement) {
        for (int columnIndex : columnIndexes) {
            ColumnVector vector = chunk.vector(columnIndex);
            if (vector.isNull(chunk.size()) && !vector.isAbsent(chunk.size())) {
                String state = absentColumns.get(columnIndex) ? "absent" : "empty or NULL";
                recordError(columnIndex, "the field is %s, and %s".formatted(state, requirement), List.of());
            }
        }
    }
}
