package io.millrace.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/// The products that implement MySQL's protocol and need their own session variables or error codes.
public enum MySqlProduct {
    /// MySQL, MariaDB and any product that is not listed.
    MYSQL,
    OCEANBASE,
    TIDB,
    /// Doris, and its fork StarRocks.
    DORIS;

    /// A system variable that only the product has. `version_comment` does not name StarRocks, or a vendor's Doris.
    private static final Map<String, MySqlProduct> BY_VARIABLE =
            Map.of("ob_query_timeout", OCEANBASE, "tidb_txn_mode", TIDB, "query_timeout", DORIS);

    static MySqlProduct detectProduct(Connection connection) throws SQLException {
        String sql = BY_VARIABLE.keySet().stream()
                .collect(Collectors.joining("', '", "SHOW VARIABLES WHERE Variable_name IN ('", "')"));
        try (var statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            // A proxy may ignore the condition.
            while (rows.next()) {
                MySqlProduct product = BY_VARIABLE.get(rows.getString(1));
                if (product != null) {
                    return product;
                }
            }
            return MYSQL;
        }
    }

    /// Classifies a vendor code that is specific to this product. The products' ranges of codes overlap.
    SqlErrorCategory classifyCode(int code) {
        return switch (this) {
            case OCEANBASE -> OceanBaseErrors.classifyCode(code);
            case TIDB ->
                switch (code) {
                    // The schema changed during the transaction; PD, TiKV or a region is unavailable; a write conflict.
                    case 8028, 9001, 9002, 9003, 9004, 9005, 9007 -> SqlErrorCategory.TRANSIENT;
                    default -> SqlErrorCategory.UNKNOWN;
                };
            case MYSQL, DORIS -> SqlErrorCategory.UNKNOWN;
        };
    }
}
