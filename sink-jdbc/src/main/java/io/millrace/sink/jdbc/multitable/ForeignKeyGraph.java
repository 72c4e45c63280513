package io.millrace.sink.jdbc.multitable;

import static java.util.stream.Collectors.groupingBy;

import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/// A connected set of tables and the foreign keys between them. Immutable.
final class ForeignKeyGraph {
    private final Set<ForeignKey> keys;
    private final Map<TableName, List<ForeignKey>> keysByChild;
    private final Map<TableName, List<ForeignKey>> keysByParent;
    private final Map<TableName, Integer> depths = new HashMap<>();

    private ForeignKeyGraph(Set<ForeignKey> keys, Set<TableName> tables) {
        this.keys = keys;
        keysByChild = keys.stream().collect(groupingBy(ForeignKey::child));
        keysByParent = keys.stream().collect(groupingBy(ForeignKey::parent));
        // In a cycle the depths depend on the order of the traversal, which must be the same for all workers.
        tables.stream().sorted(Comparator.comparing(TableName::toString)).forEach(this::computeDepth);
    }

    /// Returns the graph of each of `tables`, and of each table that `keys` connect to one of them.
    static Map<TableName, ForeignKeyGraph> buildGraphs(Collection<ForeignKey> keys, Set<TableName> tables) {
        var keysByTable = new HashMap<TableName, List<ForeignKey>>();
        for (ForeignKey key : keys) {
            keysByTable.computeIfAbsent(key.child(), _ -> new ArrayList<>()).add(key);
            keysByTable.computeIfAbsent(key.parent(), _ -> new ArrayList<>()).add(key);
        }
        var graphs = new HashMap<TableName, ForeignKeyGraph>();
        for (TableName table : tables) {
            if (graphs.containsKey(table)) {
                continue;
            }
            var connectedKeys = new HashSet<ForeignKey>();
            var connectedTables = new HashSet<>(Set.of(table));
            for (var queue = new ArrayDeque<>(connectedTables); !queue.isEmpty(); ) {
                for (ForeignKey key : keysByTable.getOrDefault(queue.remove(), List.of())) {
                    connectedKeys.add(key);
                    Stream.of(key.child(), key.parent())
                            .filter(connectedTables::add)
                            .forEach(queue::add);
                }
            }
            var graph = new ForeignKeyGraph(connectedKeys, connectedTables);
            connectedTables.forEach(member -> graphs.put(member, graph));
        }
        return graphs;
    }

    Set<ForeignKey> getKeys() {
        return keys;
    }

    Set<TableName> getTables() {
        return depths.keySet();
    }

    List<ForeignKey> getOutgoingKeys(TableName child) {
        return keysByChild.getOrDefault(child, List.of());
    }

    List<ForeignKey> getIncomingKeys(TableName parent) {
        return keysByParent.getOrDefault(parent, List.of());
    }

    /// Returns a number that is greater for a child than for its parent, except for one foreign key of each cycle.
    int getDepth(TableName table) {
        return depths.getOrDefault(table, 0);
    }

    /// Returns the tables that reference `table` through a path of one or more foreign keys that match `filter`.
    Set<TableName> findDescendants(TableName table, Predicate<ForeignKey> filter) {
        var descendants = new HashSet<TableName>();
        for (var queue = new ArrayDeque<>(List.of(table)); !queue.isEmpty(); ) {
            getIncomingKeys(queue.remove()).stream()
                    .filter(filter)
                    .map(ForeignKey::child)
                    .filter(descendants::add)
                    .forEach(queue::add);
        }
        return descendants;
    }

    private void computeDepth(TableName table) {
        if (depths.putIfAbsent(table, -1) == null) {
            int depth = 0;
            for (TableName parent : getOutgoingKeys(table).stream()
                    .map(ForeignKey::parent)
                    .sorted(Comparator.comparing(TableName::toString))
                    .toList()) {
                computeDepth(parent);
                depth = Math.max(depth, getDepth(parent) + 1);
            }
            depths.put(table, depth);
        }
    }
}
