package io.millrace.sink.jdbc.dialect;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.sink.TableName;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// Reads foreign keys from the driver's metadata.
record MetadataForeignKeys(DatabaseMetaData metadata) {
    /// Returns the foreign keys that are connected to any of `tables`, directly or through other tables.
    Collection<ForeignKey> readConnectedKeys(Set<TableName> tables) throws SQLException {
        var keys = new ArrayList<ForeignKey>();
        var visited = new HashSet<>(tables);
        var queue = new ArrayDeque<>(tables);
        while (!queue.isEmpty()) {
            TableName table = queue.remove();
            Collection<ForeignKey> importedKeys = readKeys(table, true);
            keys.addAll(importedKeys);
            Stream.concat(
                            importedKeys.stream().map(ForeignKey::parent),
                            readKeys(table, false).stream().map(ForeignKey::child))
                    .filter(visited::add)
                    .forEach(queue::add);
        }
        return keys;
    }

    /// Returns the foreign keys of `table` if `isImported`, and otherwise those that reference it.
    Collection<ForeignKey> readKeys(TableName table, boolean isImported) throws SQLException {
        // MySQL's drivers call a database a catalog.
        boolean hasSchemas = metadata.supportsSchemasInDataManipulation();
        String catalog = hasSchemas ? null : table.schema();
        String schema = hasSchemas ? table.schema() : null;
        var parts = new ArrayList<ForeignKey>();
        try (ResultSet rows = isImported
                ? metadata.getImportedKeys(catalog, schema, table.name())
                : metadata.getExportedKeys(catalog, schema, table.name())) {
            while (rows.next()) {
                parts.add(new ForeignKey(
                        requireNonNullElse(rows.getString("FK_NAME"), ""),
                        new TableName(
                                rows.getString(hasSchemas ? "FKTABLE_SCHEM" : "FKTABLE_CAT"),
                                rows.getString("FKTABLE_NAME")),
                        List.of(rows.getString("FKCOLUMN_NAME")),
                        new TableName(
                                rows.getString(hasSchemas ? "PKTABLE_SCHEM" : "PKTABLE_CAT"),
                                rows.getString("PKTABLE_NAME")),
                        List.of(requireNonNullElse(rows.getString("PKCOLUMN_NAME"), "")),
                        readAction(rows, "DELETE_RULE"),
                        readAction(rows, "UPDATE_RULE")));
            }
        }
        return ForeignKey.mergeColumns(parts);
    }

    private static ForeignKey.Action readAction(ResultSet row, String column) throws SQLException {
        int rule = row.getInt(column);
        return switch (row.wasNull() ? DatabaseMetaData.importedKeyNoAction : rule) {
            case DatabaseMetaData.importedKeyCascade -> ForeignKey.Action.CASCADE;
            case DatabaseMetaData.importedKeySetNull -> ForeignKey.Action.SET_NULL;
            case DatabaseMetaData.importedKeySetDefault -> ForeignKey.Action.SET_DEFAULT;
            default -> ForeignKey.Action.NONE;
        };
    }
}
