package io.millrace.core.internal.load;

import io.millrace.api.data.Chunk;
import io.millrace.api.format.Format;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.expression.ExpressionCompiler;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import io.millrace.toolkit.Identifiers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/// The expressions of a job's `COLUMNS`, compiled for the row that is being added to a chunk. Not thread-safe.
final class ComputedColumns {
    private record Step(ComputedColumn column, Runnable action) {}

    private final List<Step> steps = new ArrayList<>();
    /// By column index, the fields that the column's expression reads, directly or through other computed columns.
    private final Map<Integer, BitSet> inputFieldsByColumn = new HashMap<>();

    /// Defines the computed values in `compiler`, which has the definitions of `fields`.
    ComputedColumns(
            ExpressionCompiler compiler, Job job, List<String> fields, WritePlan plan, Format format, Chunk chunk) {
        List<String> loadedColumns = plan.getColumnNames();
        var inputFieldsByName = new TreeMap<String, BitSet>(String.CASE_INSENSITIVE_ORDER);
        for (int fieldIndex = 0; fieldIndex < fields.size(); fieldIndex++) {
            inputFieldsByName
                    .computeIfAbsent(fields.get(fieldIndex), _ -> new BitSet())
                    .set(fieldIndex);
        }
        for (ComputedColumn computedColumn : job.computedColumns()) {
            String name = Identifiers.findMatch(computedColumn.name(), fields)
                    .or(() -> Identifiers.findMatch(computedColumn.name(), loadedColumns))
                    .orElse(computedColumn.name());
            var inputFields = new BitSet();
            computedColumn
                    .value()
                    .getReferencedNames()
                    .map(inputFieldsByName::get)
                    .filter(Objects::nonNull)
                    .forEach(inputFields::or);
            inputFieldsByName.put(name, inputFields);
            steps.add(new Step(computedColumn, compiler.defineComputedValue(name, computedColumn.value())));
            int columnIndex = loadedColumns.indexOf(name);
            if (columnIndex >= 0) {
                Column column = plan.columns().get(columnIndex);
                if (!format.hasTypedFields()) {
                    compiler.checkTextAssignment(name, column.type());
                }
                steps.add(new Step(
                        computedColumn, compiler.compileAssignment(name, chunk, columnIndex, column.typeName())));
                inputFieldsByColumn.put(columnIndex, inputFields);
            }
        }
    }

    /// Returns the computed columns of `job` that `names` depend on, and replaces them in `names` with their fields.
    static List<ComputedColumn> resolveDependencies(Job job, Set<String> names) {
        var columns = new ArrayList<ComputedColumn>();
        for (ComputedColumn column : job.computedColumns().reversed()) {
            if (names.remove(column.name())) {
                columns.addFirst(column);
                column.value().getReferencedNames().forEach(names::add);
            }
        }
        return columns;
    }

    void computeValues() {
        for (int index = 0; index < steps.size(); index++) {
            steps.get(index).action().run();
        }
    }

    /// Returns the actions that evaluate only `columns`, in order.
    List<Runnable> listSteps(List<ComputedColumn> columns) {
        return steps.stream()
                .filter(step -> columns.contains(step.column()))
                .map(Step::action)
                .toList();
    }

    /// Returns the indexes of the computed columns that read any of `inputFields`.
    List<Integer> findDependentColumns(BitSet inputFields) {
        return inputFieldsByColumn.entrySet().stream()
                .filter(column -> column.getValue().intersects(inputFields))
                .map(Map.Entry::getKey)
                .toList();
    }
}
