package io.millrace.source.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.millrace.toolkit.Identifiers;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// The result columns of a query.
record QuerySchema(List<Field> fields) {
    private static final int FIRST_MYSQL_VERSION_WITH_VECTOR = 9;
    private static final Set<Integer> BINARY_TYPES =
            Set.of(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB);

    /// A column.
    ///
    /// @param type one of [Types]
    /// @param displaySize the maximum number of characters in a value
    /// @param hasZeroScale whether the type declares a precision and no fraction digits
    record Field(String name, int type, String typeName, boolean isNullable, int displaySize, boolean hasZeroScale) {
        boolean isInteger() {
            return Set.of(Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT)
                    .contains(type);
        }
    }

    static QuerySchema of(ResultSetMetaData columns) throws SQLException {
        return of(columns, Set.of());
    }

    private static QuerySchema of(ResultSetMetaData columns, Set<Integer> vectorColumns) throws SQLException {
        var fields = new ArrayList<Field>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            fields.add(new Field(
                    columns.getColumnLabel(i),
                    columns.getColumnType(i),
                    vectorColumns.contains(i) ? "VECTOR" : requireNonNullElse(columns.getColumnTypeName(i), ""),
                    columns.isNullable(i) != ResultSetMetaData.columnNoNulls,
                    columns.getColumnDisplaySize(i) > 0 ? columns.getColumnDisplaySize(i) : Integer.MAX_VALUE,
                    columns.getPrecision(i) > 0 && columns.getScale(i) == 0));
        }
        return new QuerySchema(fields);
    }

    /// Validates `query` in the database and returns its columns, without executing it if possible.
    static QuerySchema of(SourceConnection connection, String query) throws SQLException {
        // A prepared statement would treat PostgreSQL's operator ? as a parameter.
        if (connection.getDialect() == SourceDialect.POSTGRES) {
            return executeAndDescribe(connection, "SELECT * FROM (%s\n) millrace_query LIMIT 0".formatted(query));
        }
        try (PreparedStatement statement = connection.getJdbcConnection().prepareStatement(query)) {
            ResultSetMetaData columns = statement.getMetaData();
            if (columns != null && columns.getColumnCount() > 0) {
                return of(columns, findVectorColumns(connection, columns));
            }
        } catch (SQLException e) {
            // Doris cannot prepare most statements. Executing the query reports any other error.
            if (connection.getDialect() != SourceDialect.MYSQL) {
                throw e;
            }
        }
        return executeAndDescribe(connection, query);
    }

    /// Returns the numbers of the result columns that are `VECTOR` columns of a table, which the driver reports as
    /// binary.
    private static Set<Integer> findVectorColumns(SourceConnection connection, ResultSetMetaData columns)
            throws SQLException {
        var numbers = new HashSet<Integer>();
        if (connection.getDialect() == SourceDialect.MYSQL
                && connection.getJdbcConnection().getMetaData().getDatabaseMajorVersion()
                        >= FIRST_MYSQL_VERSION_WITH_VECTOR) {
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                if (BINARY_TYPES.contains(columns.getColumnType(i))
                        && connection
                                .queryColumn(
                                        "SELECT data_type FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND column_name = ?",
                                        columns.getCatalogName(i),
                                        columns.getTableName(i),
                                        columns.getColumnName(i))
                                .contains("vector")) {
                    numbers.add(i);
                }
            }
        }
        return numbers;
    }

    private static QuerySchema executeAndDescribe(SourceConnection connection, String query) throws SQLException {
        try (Statement statement = connection.getJdbcConnection().createStatement()) {
            statement.setMaxRows(1);
            return of(statement.executeQuery(query).getMetaData());
        }
    }

    /// Returns the maximum number of characters in a row.
    long getMaxRowLength() {
        return fields.stream().mapToLong(Field::displaySize).sum();
    }

    Optional<Field> findField(String rawName) {
        List<String> names = fields.stream().map(Field::name).toList();
        return Identifiers.findMatch(rawName, names).map(name -> fields.get(names.indexOf(name)));
    }
}
