package io.millrace.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/// Lists and selects the schemas of a connection. MySQL's schemas are catalogs in JDBC, and SQLite has only `main`.
record SchemaCatalog(JdbcConnector connector, Connection connection) {

    /// Returns the schemas, starting with the connection's default schema.
    List<String> listSchemas() {
        try {
            DatabaseMetaData metadata = connection.getMetaData();
            var names = new LinkedHashSet<String>();
            if (metadata.supportsSchemasInDataManipulation()) {
                Optional.ofNullable(connection.getSchema()).ifPresent(names::add);
                names.addAll(readColumn(metadata.getSchemas(), "TABLE_SCHEM"));
            } else if (metadata.supportsCatalogsInDataManipulation()) {
                Optional.ofNullable(connection.getCatalog()).ifPresent(names::add);
                names.addAll(readColumn(metadata.getCatalogs(), "TABLE_CAT"));
            } else {
                names.add("main");
            }
            return List.copyOf(names);
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }

    List<String> listTables(String schema) {
        try {
            DatabaseMetaData metadata = connection.getMetaData();
            String[] tableTypes = {"TABLE", "BASE TABLE", "PARTITIONED TABLE"};
            if (!metadata.supportsSchemasInDataManipulation()) {
                return readColumn(metadata.getTables(schema, null, "%", tableTypes), "TABLE_NAME");
            }
            String escape = Objects.requireNonNullElse(metadata.getSearchStringEscape(), "");
            String pattern = schema.replace(escape, escape + escape)
                    .replace("_", escape + "_")
                    .replace("%", escape + "%");
            return readColumn(metadata.getTables(connection.getCatalog(), pattern, "%", tableTypes), "TABLE_NAME");
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }

    void setSchema(String schema) {
        try {
            if (connection.getMetaData().supportsSchemasInDataManipulation()) {
                connection.setSchema(schema);
            } else {
                connection.setCatalog(schema);
            }
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }

    private static List<String> readColumn(ResultSet rows, String column) throws SQLException {
        try (rows) {
            var values = new ArrayList<String>();
            while (rows.next()) {
                values.add(rows.getString(column));
            }
            return values;
        }
    }
}
