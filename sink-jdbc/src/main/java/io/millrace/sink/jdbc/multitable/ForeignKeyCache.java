package io.millrace.sink.jdbc.multitable;

import static java.util.Objects.requireNonNull;

import io.millrace.api.OutageException;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// Caches the foreign keys of a sink's tables across transactions. Thread-safe.
///
/// An entry may be stale, so a transaction [validates][#checkUnaltered] the entries that it has used before it commits,
/// and [evicts][#evictGraphs] them if it does not commit.
public final class ForeignKeyCache {
    private final Map<TableName, ForeignKeyGraph> graphs = new ConcurrentHashMap<>();

    /// Returns a graph for each of `tables`.
    Map<TableName, ForeignKeyGraph> loadGraphs(TableCatalog catalog, Set<TableName> tables) throws SQLException {
        var result = new HashMap<TableName, ForeignKeyGraph>();
        for (TableName table : tables) {
            ForeignKeyGraph graph = graphs.get(table);
            if (graph == null) {
                Map<TableName, ForeignKeyGraph> current = readGraphs(catalog, tables);
                graphs.putAll(current);
                return current;
            }
            result.put(table, graph);
        }
        return result;
    }

    /// Throws an [io.millrace.api.OutageException] if the foreign keys of any of `tables` have changed.
    static void checkUnaltered(TableCatalog catalog, Map<TableName, TargetTable> tables) throws SQLException {
        Map<TableName, ForeignKeyGraph> current = readGraphs(catalog, tables.keySet());
        var checkedGraphs = new HashSet<ForeignKeyGraph>();
        for (TargetTable table : tables.values()) {
            if (checkedGraphs.add(table.getGraph())
                    && !table.getGraph()
                            .getKeys()
                            .equals(requireNonNull(current.get(table.getName())).getKeys())) {
                throw new OutageException("A foreign key that affects table %s was altered, so the batch is retried."
                        .formatted(table.getName()));
            }
        }
    }

    void evictGraphs(Collection<TargetTable> tables) {
        tables.stream()
                .map(TargetTable::getGraph)
                .distinct()
                .forEach(graph -> graph.getTables().forEach(graphs::remove));
    }

    private static Map<TableName, ForeignKeyGraph> readGraphs(TableCatalog catalog, Set<TableName> tables)
            throws SQLException {
        return ForeignKeyGraph.buildGraphs(catalog.readForeignKeys(tables), tables);
    }
}
