package io.millrace.it.mirror;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.millrace.fixtures.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// A source or target database with the workload's tables.
record ShopDatabase(TestDatabase product, String url) {
    static final List<String> TABLES = List.of(
            "customers",
            "branches",
            "accounts",
            "orders",
            "order_items",
            "categories",
            "samples",
            "sample_tags",
            "audit_log",
            "checkpoints");

    Connection openConnection() throws SQLException {
        return DriverManager.getConnection(url
                + switch (product) {
                    case POSTGRES -> "&stringtype=unspecified";
                    case MARIADB -> "&timezone=UTC";
                    default -> "?foreign_keys=on&busy_timeout=60000";
                });
    }

    /// Creates the tables, with the column types of a source of the product `source`.
    void createTables(TestDatabase source) throws SQLException {
        if (product == TestDatabase.POSTGRES) {
            executeScript("CREATE TYPE order_status AS ENUM ('new', 'paid', 'shipped')");
        }
        // Debezium's snapshot is in alphabetical order, in which three of these tables precede their parents.
        executeScript("""
            CREATE TABLE customers (
                id BIGINT PRIMARY KEY, email VARCHAR(40) UNIQUE, tier VARCHAR(40) DEFAULT 'basic', profile %1$s);
            CREATE TABLE branches (id BIGINT PRIMARY KEY, balance BIGINT NOT NULL);
            CREATE TABLE accounts (
                id BIGINT PRIMARY KEY, branch_id BIGINT NOT NULL, customer_id BIGINT, balance BIGINT NOT NULL,
                FOREIGN KEY (branch_id) REFERENCES branches (id),
                FOREIGN KEY (customer_id) REFERENCES customers (id) ON UPDATE CASCADE ON DELETE SET NULL);
            CREATE TABLE orders (
                id BIGINT PRIMARY KEY, customer_id BIGINT NOT NULL, status %2$s,
                FOREIGN KEY (customer_id) REFERENCES customers (id) ON UPDATE CASCADE ON DELETE CASCADE);
            CREATE TABLE order_items (
                order_id BIGINT, line_number INT, sku BIGINT NOT NULL UNIQUE, note %1$s,
                PRIMARY KEY (order_id, line_number),
                FOREIGN KEY (order_id) REFERENCES orders (id) ON UPDATE CASCADE ON DELETE CASCADE);
            CREATE TABLE categories (
                id BIGINT PRIMARY KEY, parent_id BIGINT,
                FOREIGN KEY (parent_id) REFERENCES categories (id) ON DELETE SET NULL);
            CREATE TABLE samples (id BIGINT PRIMARY KEY, %3$s);
            CREATE TABLE sample_tags (
                id BIGINT PRIMARY KEY, sample_id BIGINT NOT NULL,
                FOREIGN KEY (sample_id) REFERENCES samples (id) ON UPDATE CASCADE ON DELETE CASCADE);
            CREATE TABLE audit_log (id BIGINT);
                CREATE TABLE checkpoints (id BIGINT PRIMARY KEY)""".formatted(
                        ColumnKind.TEXT.getSqlType(product),
                        ColumnKind.ENUM.getSqlType(product),
                        ColumnKind.listKinds(source).stream()
                                .map(kind -> kind.getColumnName() + " " + kind.getSqlType(product))
                                .collect(joining(", "))));
    }

    void executeScript(String script) throws SQLException {
        try (Connection connection = openConnection();
                Statement statement = connection.createStatement()) {
            for (String sql : Splitter.on(';').trimResults().omitEmptyStrings().split(script)) {
                statement.execute(sql);
            }
        }
    }

    /// Returns the values of `table` by primary key and column. NULLs are omitted, because a target gets an added
    /// column only with its first value.
    Map<String, Object> readValues(String table) throws SQLException {
        var values = new TreeMap<String, Object>();
        try (Connection connection = openConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
            while (rows.next()) {
                String key = table.equals("order_items")
                        ? rows.getLong("order_id") + "," + rows.getLong("line_number")
                        : rows.getString("id");
                if (table.equals("audit_log")) {
                    values.merge("audit_log(%s).row_count".formatted(key), 1, (count, _) -> (int) count + 1);
                }
                for (int index = 1; index <= rows.getMetaData().getColumnCount(); index++) {
                    String column = rows.getMetaData().getColumnLabel(index);
                    Object value = ColumnKind.fromColumnName(column).readValue(rows, column);
                    if (value != null) {
                        values.put("%s(%s).%s".formatted(table, key, column), value);
                    }
                }
            }
        }
        return values;
    }

    List<Long> queryLongs(String query) throws SQLException {
        try (Connection connection = openConnection()) {
            return queryLongs(connection, query);
        }
    }

    /// Returns the values of all rows of `query`, in one list.
    static List<Long> queryLongs(Connection connection, String query) throws SQLException {
        var values = new ArrayList<Long>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                for (int index = 1; index <= rows.getMetaData().getColumnCount(); index++) {
                    values.add(rows.getLong(index));
                }
            }
        }
        return values;
    }
}
