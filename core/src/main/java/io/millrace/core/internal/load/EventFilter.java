package io.millrace.core.internal.load;

import io.millrace.core.expression.ExpressionCompiler;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// The parts of a job's filters that have the same result for all versions of a change event's row. An update that
/// passes them, but not the other parts, deletes its row. Not thread-safe.
final class EventFilter {
    private final BooleanSupplier keyPrecedingFilter;
    private final BooleanSupplier keyWhere;
    private final List<Runnable> keySteps;
    private final Map<String, String> clausesByField;

    /// @param compiler has the definitions of the job's fields, computed values and columns
    EventFilter(
            ExpressionCompiler compiler,
            KeyClauses clauses,
            BooleanSupplier keyPrecedingFilter,
            ComputedColumns computedColumns) {
        Job job = clauses.createDeletingJob();
        this.keyPrecedingFilter = keyPrecedingFilter;
        keyWhere = RowTransformer.compileCondition(compiler, "WHERE", job.where(), true);
        keySteps = computedColumns.listSteps(job.computedColumns());
        clausesByField = clauses.mapFieldsToFilterClauses();
    }

    boolean passesKeyPrecedingFilter() {
        return keyPrecedingFilter.getAsBoolean();
    }

    /// Evaluates only the computed columns that a deletion needs, because the others may fail for a filtered row.
    void computeKeyColumns() {
        keySteps.forEach(Runnable::run);
    }

    boolean passesKeyWhere() {
        return keyWhere.getAsBoolean();
    }

    /// Returns the name of a filter clause that depends on `field`, or `null` if none does.
    @Nullable
    String findReadingClause(String field) {
        return clausesByField.get(field);
    }
}
