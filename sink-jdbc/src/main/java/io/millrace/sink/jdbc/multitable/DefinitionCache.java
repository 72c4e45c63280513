package io.millrace.sink.jdbc.multitable;

import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Remembers the table definitions that were verified, so that a commit need not describe each table. Thread-safe.
public final class DefinitionCache {
    private record Entry(Table table, String fingerprint) {}

    private final Map<TableName, Entry> entries = new ConcurrentHashMap<>();

    /// Like [TableCatalog#checkUnaltered], for each of `tables`.
    public void checkUnaltered(TableCatalog catalog, List<Table> tables) throws SQLException {
        Map<String, String> fingerprints = tables.isEmpty() ? Map.of() : catalog.readFingerprints(tables);
        for (Table table : tables) {
            String fingerprint = fingerprints.get(table.id());
            if (fingerprint == null) {
                catalog.checkUnaltered(table);
            } else if (!new Entry(table, fingerprint).equals(entries.get(table.name()))) {
                catalog.checkUnaltered(table);
                entries.put(table.name(), new Entry(table, fingerprint));
            }
        }
    }
}
