package io.millrace.core.internal.load;

import io.millrace.api.Wording;
import io.millrace.api.sink.ForeignKeyLister;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.core.expression.Expression;
import io.millrace.core.job.ComputedColumn;
import io.millrace.core.job.Job;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Selects the tables whose rows a new initial snapshot replaces. It never selects a table if deleting its rows could
/// delete one that the snapshot does not prove absent. No transaction may be open.
public final class ReplacementPlanner {
    /// The fields of an envelope that are equal in all events of a source table.
    private static final Pattern TABLE_FIELD = Pattern.compile("(\\$\\.)?source\\.(connector|name|db|schema|table)");

    /// The result of the planning.
    ///
    /// @param tables the tables whose rows are deleted before the snapshot is loaded
    /// @param conflicts why other tables keep rows that the source may have deleted, as sentences
    public record Plan(List<BoundTable> tables, List<String> conflicts) {}

    private final LoadContext context;
    private final TableResolver tables;

    ReplacementPlanner(LoadContext context, TableResolver tables) {
        this.context = context;
        this.tables = tables;
    }

    /// Plans the replacement.
    ///
    /// @param targetsBySource the name of a target table for each source table that was loaded before the snapshot
    /// @param snapshotSources the source tables that have rows in the snapshot
    /// @param mayBeFiltered whether the snapshot cannot be distinguished from a blocking one
    public Plan planReplacement(
            Map<String, String> targetsBySource, Set<String> snapshotSources, boolean mayBeFiltered) {
        var replacedTables = new LinkedHashMap<TableName, BoundTable>();
        var conflicts = new ArrayList<String>();
        for (TableResolver.LoadedTable loaded : tables.listLoadedTables()) {
            BoundTable table = loaded.table();
            var sources = new TreeSet<>(loaded.sources());
            targetsBySource.forEach((source, target) -> {
                if (target.equalsIgnoreCase(table.getName())) {
                    sources.add(source);
                }
            });
            if (Collections.disjoint(sources, targetsBySource.keySet())
                    || dependsOnEvents(table.plan())
                    || !mayHaveRows(table.plan().table())) {
                continue;
            }
            findConflict(table, sources, snapshotSources, mayBeFiltered)
                    .ifPresentOrElse(
                            conflicts::add,
                            () -> replacedTables.put(table.plan().table().name(), table));
        }
        removeReferencedTables(replacedTables, conflicts);
        return new Plan(List.copyOf(replacedTables.values()), conflicts);
    }

    private Optional<String> findConflict(
            BoundTable table, SortedSet<String> sources, Set<String> snapshotSources, boolean mayBeFiltered) {
        String name = Wording.quote(table.getName());
        if (mayBeFiltered) {
            return Optional.of(
                    "The job has not read the row that is marked as the snapshot's first, or the header __debezium.context.runId is missing, so the snapshot may be a blocking one with a filter. If it is not, delete the rows of table %s."
                            .formatted(name));
        } else if (sources.size() > 1) {
            return Optional.of(
                    "Table %s has rows of several sources, including %s and %s. Delete the rows of the connector's tables from it."
                            .formatted(name, Wording.quote(sources.getFirst()), Wording.quote(sources.getLast())));
        } else if (!snapshotSources.containsAll(sources)) {
            return Optional.of(
                    "Table %s has rows, but the snapshot has none for it, so its source is either empty or excluded from the snapshot. If it is empty, delete the table's rows."
                            .formatted(name));
        } else if (!(context.sink() instanceof MultiTableSink)
                || !table.plan().partitions().isEmpty()) {
            return Optional.of(
                    "The job cannot delete all rows of table %s in a transaction. Delete them.".formatted(name));
        } else if (tables.hadInitialRows(table)) {
            return Optional.of(
                    "Table %s may have had rows before the job first loaded it. If all its rows are from this source, delete them."
                            .formatted(name));
        }
        return Optional.empty();
    }

    /// Deleting a parent's rows would fail or cascade to the rows of a child that the snapshot does not restore.
    private void removeReferencedTables(Map<TableName, BoundTable> replacedTables, List<String> conflicts) {
        if (replacedTables.isEmpty() || !(context.sink() instanceof ForeignKeyLister lister)) {
            return;
        }
        Map<TableName, Set<TableName>> childrenByParent = lister.listChildTables(Set.copyOf(replacedTables.keySet()));
        for (int previousCount = 0; previousCount != replacedTables.size(); ) {
            previousCount = replacedTables.size();
            for (TableName parent : List.copyOf(replacedTables.keySet())) {
                childrenByParent.getOrDefault(parent, Set.of()).stream()
                        .filter(child -> !replacedTables.containsKey(child))
                        .filter(child -> mayHaveRows(context.sink().describe(child)))
                        .findFirst()
                        .ifPresent(child -> {
                            replacedTables.remove(parent);
                            conflicts.add(
                                    "Table %s is referenced by table %s, whose rows the snapshot does not replace. Delete the rows of %1$s that the source no longer has."
                                            .formatted(Wording.quote(parent.name()), Wording.quote(child.name())));
                        });
            }
        }
    }

    private boolean mayHaveRows(Table table) {
        return context.sink().findRows(table) != RowPresence.ABSENT;
    }

    /// Returns whether the key or a filter reads the event, so that the table is a history or keeps deleted rows.
    private boolean dependsOnEvents(WritePlan plan) {
        Job job = context.job();
        List<Expression> conditions = Stream.concat(
                        Stream.ofNullable(job.where()), Stream.ofNullable(job.precedingFilter()))
                .toList();
        var names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(plan.key());
        conditions.stream().flatMap(Expression::getReferencedNames).forEach(names::add);
        return Stream.concat(
                        conditions.stream(),
                        ComputedColumns.resolveDependencies(job, names).stream().map(ComputedColumn::value))
                .anyMatch(ReplacementPlanner::readsEvent);
    }

    private static boolean readsEvent(Expression expression) {
        if (expression instanceof Expression.FunctionCall(String name, List<Expression> arguments)) {
            if (name.equals("envelope_field")
                    && arguments.getFirst() instanceof Expression.StringLiteral(String path)) {
                return !TABLE_FIELD.matcher(path).matches();
            } else if (name.startsWith("message_") && !name.equals("message_topic") && !name.equals("message_key")) {
                return true;
            }
        }
        return expression.arguments().stream().anyMatch(ReplacementPlanner::readsEvent);
    }
}
