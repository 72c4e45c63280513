package io.millrace.benchmarks.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import io.millrace.benchmarks.harness.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/// The five related tables of a PostgreSQL source or target.
final class ShopTables {
    static final List<String> NAMES = List.of("customers", "products", "orders", "order_items", "payments");

    /// Becomes positive at the first written row, before it is committed.
    static final String SIZE_QUERY =
            NAMES.stream().map("pg_relation_size('%s')"::formatted).collect(joining(" + ", "SELECT ", ""));

    private ShopTables() {}

    static void createTables(String url, boolean hasForeignKeys) throws IOException, SQLException {
        executeResource(url, "tables.sql");
        if (hasForeignKeys) {
            executeResource(url, "foreign-keys.sql");
        }
    }

    static void executeResource(String url, String name) throws IOException, SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute(Resources.toString(Resources.getResource(ShopTables.class, name), UTF_8));
        }
    }

    /// Throws unless every table at `targetUrl` has the same hash of all values as at `sourceUrl`.
    static void verifyTables(String sourceUrl, String targetUrl) {
        for (String table : NAMES) {
            String query = "SELECT sum(hashtextextended(CAST(t AS text), 0) >> 24) FROM %s t".formatted(table);
            if (Sql.queryLong(sourceUrl, query) != Sql.queryLong(targetUrl, query)) {
                throw new IllegalStateException("The table %s differs from the source".formatted(table));
            }
        }
    }
}
