package io.millrace.core.internal.order;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import io.millrace.api.sink.ForeignKeyLister;
import io.millrace.api.sink.Sink;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The foreign keys among the target's tables. It ignores the case of names, as a target may. Not thread-safe.
public final class TableReferences {
    private final MutableGraph<String> graph =
            GraphBuilder.directed().allowsSelfLoops(true).build();
    private final List<ForeignKeyLister.Reference> foreignKeys;
    private final Map<String, List<ForeignKeyLister.Reference>> cyclicKeysByTable = new HashMap<>();
    private final Map<String, Set<String>> ancestorsByTable = new HashMap<>();

    public TableReferences(List<ForeignKeyLister.Reference> foreignKeys) {
        this.foreignKeys = List.copyOf(foreignKeys);
        foreignKeys.forEach(key -> graph.putEdge(normalizeName(key.table()), normalizeName(key.parentTable())));
    }

    /// Reads the foreign keys of `schema` from `sink`, if it has any.
    public static TableReferences read(Sink sink, @Nullable String schema) {
        return new TableReferences(
                sink instanceof ForeignKeyLister lister ? lister.listForeignKeys(schema) : List.of());
    }

    boolean hasReference(String child, String parent) {
        return graph.hasEdgeConnecting(normalizeName(child), normalizeName(parent));
    }

    /// Returns a number that exceeds that of each table that `table` references, unless both are in one cycle. It is
    /// 0 for a table without foreign keys.
    int getRank(String table) {
        Set<String> ancestors = getAncestors(table);
        return ancestors.isEmpty() ? 0 : ancestors.size() + (isInCycle(table) ? 0 : 1);
    }

    /// Returns whether `table` references itself, directly or through other tables.
    boolean isInCycle(String table) {
        return getAncestors(table).contains(normalizeName(table));
    }

    /// Returns the foreign keys from and to `table` that are part of a cycle.
    List<ForeignKeyLister.Reference> listCyclicKeys(String table) {
        return cyclicKeysByTable.computeIfAbsent(
                table,
                _ -> foreignKeys.stream()
                        .filter(key -> key.table().equalsIgnoreCase(table)
                                || key.parentTable().equalsIgnoreCase(table))
                        .filter(key -> getAncestors(key.parentTable()).contains(normalizeName(key.table())))
                        .toList());
    }

    private Set<String> getAncestors(String table) {
        return ancestorsByTable.computeIfAbsent(normalizeName(table), name -> {
            var ancestors = new HashSet<String>();
            if (graph.nodes().contains(name)) {
                graph.successors(name).forEach(parent -> ancestors.addAll(Graphs.reachableNodes(graph, parent)));
            }
            return ancestors;
        });
    }

    private static String normalizeName(String table) {
        return table.toLowerCase(Locale.ROOT);
    }
}
