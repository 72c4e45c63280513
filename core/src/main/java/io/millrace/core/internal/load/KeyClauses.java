package io.millrace.core.internal.load;

import io.millrace.api.sink.WritePlan;
import io.millrace.core.expression.Expression;
import io.millrace.core.expression.Operator;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Derives the clauses of a job with an envelope that depend only on a row's key, its envelope and its message. Only
/// these apply to a deletion, whose other fields may be fillers.
final class KeyClauses {
    private final Job job;
    private final WritePlan plan;
    private final Map<String, Set<String>> inputsByComputedColumn = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> keyInputs = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    KeyClauses(Job job, WritePlan plan) {
        this.job = job;
        this.plan = plan;
        for (ComputedColumn column : job.computedColumns()) {
            inputsByComputedColumn.put(column.name(), findInputs(column.value().getReferencedNames()));
        }
        keyInputs.addAll(findInputs(plan.key().stream()));
    }

    /// Returns the job that deletes the key of each row.
    Job createDeletingJob() {
        var neededNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        neededNames.addAll(plan.key());
        Stream.ofNullable(plan.sequenceColumn())
                .filter(name -> keyInputs.containsAll(findInputs(Stream.of(name))))
                .forEach(neededNames::add);
        return createJobBuilder(keyInputs, neededNames)
                .deleteOn(Expression.NumericLiteral.TRUE)
                .build();
    }

    /// Returns the job with the conditions that apply to a truncation, which has no fields.
    Job createTruncatingJob() {
        return createJobBuilder(Set.of(), Set.of()).build();
    }

    /// Returns the name of a filter clause for each field that one reads, directly or through computed columns.
    Map<String, String> mapFieldsToFilterClauses() {
        var clausesByField = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        findInputs(streamNames(job.where())).forEach(field -> clausesByField.put(field, "WHERE"));
        streamNames(job.precedingFilter()).forEach(field -> clausesByField.put(field, "PRECEDING FILTER"));
        return clausesByField;
    }

    /// Returns a job with the conditions that read only `inputs`, which also computes `neededNames`.
    private Job.Builder createJobBuilder(Set<String> inputs, Set<String> neededNames) {
        Expression where = selectConjuncts(job.where(), names -> inputs.containsAll(findInputs(names)));
        var names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(neededNames);
        streamNames(where).forEach(names::add);
        return Job.builder(job.name(), job.table())
                .source(job.source())
                .columns(RowTransformer.listFields(job, plan.getColumnNames()).stream()
                        .filter(inputs::contains)
                        .toList())
                .computedColumns(ComputedColumns.resolveDependencies(job, names))
                .precedingFilter(selectConjuncts(job.precedingFilter(), fields -> fields.allMatch(inputs::contains)))
                .where(where);
    }

    private static Stream<String> streamNames(@Nullable Expression condition) {
        return condition == null ? Stream.empty() : condition.getReferencedNames();
    }

    private Set<String> findInputs(Stream<String> names) {
        return names.flatMap(name -> inputsByComputedColumn.getOrDefault(name, Set.of(name)).stream())
                .collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
    }

    private static @Nullable Expression selectConjuncts(
            @Nullable Expression condition, Predicate<Stream<String>> acceptsNames) {
        if (condition == null) {
            return null;
        }
        List<Expression> conjuncts = streamConjuncts(condition)
                .filter(conjunct -> acceptsNames.test(conjunct.getReferencedNames()))
                .toList();
        return conjuncts.size() > 1
                ? new Expression.OperatorCall(Operator.AND, conjuncts)
                : conjuncts.stream().findFirst().orElse(null);
    }

    private static Stream<Expression> streamConjuncts(Expression condition) {
        return condition instanceof Expression.OperatorCall(Operator operator, List<Expression> operands)
                        && operator == Operator.AND
                ? operands.stream().flatMap(KeyClauses::streamConjuncts)
                : Stream.of(condition);
    }
}
