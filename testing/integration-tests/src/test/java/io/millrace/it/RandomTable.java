package io.millrace.it;

import static java.util.stream.Collectors.joining;

import io.millrace.fixtures.TestDatabase;
import io.millrace.it.ColumnValues.Variants;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/// A table of random columns, with each of their values at least once. A row's id is its index.
///
/// @param rows the rows, each with at most one value that the target cannot store
record RandomTable(List<Variants> types, List<List<Variants>> rows) {
    /// Without other types, writers use their binary formats and MariaDB is read in its text protocol.
    private static final String BASIC_TYPES =
            "BOOLEAN|SMALLINT|BIGINT|(NUMERIC|DECIMAL|TIMESTAMP)(\\([^)]*\\))?|DOUBLE PRECISION|TEXT|BYTEA|DATE|TIME|TIMESTAMPTZ";

    /// A table with every type that both databases have, and one with the basic types.
    static List<RandomTable> generateAll(TestDatabase source, TestDatabase target, Random random) {
        var columns = new ArrayList<>(ColumnValues.readAll(random));
        columns.removeIf(column -> column.type().getSql(source).isEmpty()
                || column.type().getSql(target).isEmpty());
        Collections.shuffle(columns, random);
        List<ColumnValues> basicColumns = columns.stream()
                .filter(column -> column.type().fields().getFirst().matches(BASIC_TYPES))
                .toList();
        return List.of(generate(columns, source, target, random), generate(basicColumns, source, target, random));
    }

    private static RandomTable generate(
            List<ColumnValues> columns, TestDatabase source, TestDatabase target, Random random) {
        var rows = new ArrayList<List<Variants>>();
        for (int index = 0; index < columns.size(); index++) {
            for (Variants value : columns.get(index).values()) {
                if (value.getSql(source).isPresent()) {
                    var row = new ArrayList<>(columns.stream()
                            .map(column -> selectCommonValue(column, source, target, random))
                            .toList());
                    row.set(index, value);
                    rows.add(row);
                }
            }
        }
        Collections.shuffle(rows, random);
        return new RandomTable(columns.stream().map(ColumnValues::type).toList(), rows);
    }

    private static Variants selectCommonValue(
            ColumnValues column, TestDatabase source, TestDatabase target, Random random) {
        Variants value = column.values().get(random.nextInt(column.values().size()));
        boolean isCommon =
                value.getSql(source).isPresent() && value.getSql(target).isPresent();
        return isCommon && random.nextInt(4) > 0 ? value : ColumnValues.NULL;
    }

    /// Returns the ids of the rows that `db` can store.
    List<Integer> getValidIds(TestDatabase db) {
        return IntStream.range(0, rows.size())
                .filter(id ->
                        rows.get(id).stream().allMatch(value -> value.getSql(db).isPresent()))
                .boxed()
                .toList();
    }

    /// Creates the table `name` with the rows of `ids`, using plain SQL instead of Millrace.
    void createTable(TestDatabase db, String url, String name, List<Integer> ids) throws SQLException {
        try (Connection connection = connect(db, url);
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(IntStream.range(0, types.size())
                    .mapToObj(
                            i -> ", c%d %s".formatted(i, types.get(i).getSql(db).orElseThrow()))
                    .collect(joining("", "CREATE TABLE %s (id INT PRIMARY KEY".formatted(name), ")")));
            connection.setAutoCommit(false);
            for (int id : ids) {
                statement.execute(rows.get(id).stream()
                        .map(value -> ", " + value.getSql(db).orElseThrow())
                        .collect(joining("", "INSERT INTO %s VALUES (%d".formatted(name, id), ")")));
            }
            connection.commit();
        }
    }

    /// Returns each value of the table `name` with its id and type, in a text form that is distinct for distinct
    /// values.
    List<String> readValues(TestDatabase db, String url, String name) throws SQLException {
        String query = IntStream.range(0, types.size())
                .mapToObj(i -> ", "
                        + getTextExpression(db, types.get(i).getSql(db).orElseThrow())
                                .formatted("c" + i))
                .collect(joining("", "SELECT id", " FROM %s ORDER BY id".formatted(name)));
        var values = new ArrayList<String>();
        try (Connection connection = connect(db, url);
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                for (int i = 0; i < types.size(); i++) {
                    String value = result.getString(i + 2);
                    values.add("row %d, %s: %s"
                            .formatted(
                                    result.getInt(1),
                                    types.get(i).getSql(db).orElseThrow(),
                                    value == null ? "NULL" : "<" + value + ">"));
                }
            }
        }
        return values;
    }

    private static String getTextExpression(TestDatabase db, String type) {
        return switch (db) {
            case MARIADB ->
                type.matches("FLOAT")
                        ? "CONCAT(%s + 0e0)"
                        : type.matches("BI[TN].*|.*BLOB|POINT|GEOMETRY") ? "HEX(%s)" : "CONCAT(%s)";
            case SQLITE -> type.equals("TEXT") ? "typeof(%1$s) || hex(%1$s)" : "quote(%s)";
            case DUCKDB -> type.startsWith("UNION") ? "to_json(%s)::TEXT" : "%s::TEXT";
            // The scale of an unconstrained numeric is that of its source column.
            default -> type.equals("NUMERIC") ? "trim_scale(%s)::text" : "%s::text";
        };
    }

    private static Connection connect(TestDatabase db, String url) throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        if (db == TestDatabase.MARIADB) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("SET sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES', time_zone = '+00:00'");
            }
        }
        return connection;
    }
}
