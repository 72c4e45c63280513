package io.millrace.core.internal.load;

import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.WritePlan;
import io.millrace.api.source.MessageMetadata;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.TreeSet;

/// Compiles a job's expressions before any table is known.
public final class ClauseValidator {
    private ClauseValidator() {}

    /// Throws [io.millrace.api.InvalidJobException] if an expression would be invalid for every table.
    public static void validateExpressions(LoadContext context) {
        Job job = context.job();
        if (job.routeBy() != null) {
            new RouteEvaluator(context, job.routeBy(), new RowCollector(true)).close();
        }
        var fields = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        fields.addAll(job.columns());
        job.streamExpressions().flatMap(Expression::getReferencedNames).forEach(fields::add);
        WritePlan plan = createInsertPlan(context, List.of());
        var _ = new RowTransformer(
                job,
                List.copyOf(fields),
                plan,
                context.format(),
                context.valueFormatOptions(),
                context.functions(),
                plan.createChunk(),
                () -> MessageMetadata.NONE,
                () -> null);
    }

    /// Returns a plan for a table that does not exist.
    static WritePlan createInsertPlan(LoadContext context, List<Column> columns) {
        Job job = context.job();
        return WritePlan.forInsert(
                new Table(job.table(), "", columns, List.of()),
                columns,
                context.valueFormatOptions().getZone(),
                job.properties());
    }
}
