package io.millrace.jdbc;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/// Opens connections through [DriverManager].
public final class Drivers {
    public static final String DUCKDB_PREFIX = "jdbc:duckdb:";

    private static final List<String> MYSQL_PREFIXES = List.of("jdbc:mysql:", "jdbc:mariadb:");
    private static final Object DUCKDB_OPEN_LOCK = new Object();

    private Drivers() {}

    /// Returns whether `url` has the scheme of MySQL or MariaDB.
    public static boolean isMySqlUrl(String url) {
        return MYSQL_PREFIXES.stream().anyMatch(url::startsWith);
    }

    /// Throws [InvalidJobException] unless the optional driver that [MySqlConnector] links against is installed.
    public static void checkMySqlDriver() {
        try {
            Class.forName("org.mariadb.jdbc.Driver", false, Drivers.class.getClassLoader());
        } catch (ClassNotFoundException _) {
            throw new InvalidJobException(
                    ErrorCode.DRIVER_NOT_FOUND,
                    "Millrace connects to MySQL, MariaDB and OceanBase with MariaDB's JDBC driver, which is not on the class path. Add the dependency org.mariadb.jdbc:mariadb-java-client.");
        }
    }

    /// Formats `zone` for DuckDB's `TimeZone` setting, which accepts an offset with minutes only after `GMT`.
    public static String formatDuckDbZone(ZoneId zone) {
        return zone.normalized() instanceof ZoneOffset offset
                ? ZoneId.ofOffset("GMT", offset).getId()
                : zone.getId();
    }

    /// Like [Connection#getSchema], which in Oracle mode OceanBase's driver does not implement by default.
    public static @Nullable String readCurrentSchema(Connection connection) throws SQLException {
        if (!OceanBaseTenants.isOracleMode(connection)) {
            return connection.getSchema();
        }
        try (var statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM DUAL")) {
            row.next();
            return row.getString(1);
        }
    }

    /// DuckDB connections are opened one at a time. If two threads open a file while its last connection is closing,
    /// each creates a database instance, and the second fails with "Unique file handle conflict".
    public static Connection openConnection(String url, Properties credentials) throws SQLException {
        if (!url.startsWith(DUCKDB_PREFIX)) {
            return DriverManager.getConnection(url, credentials);
        }
        synchronized (DUCKDB_OPEN_LOCK) {
            return DriverManager.getConnection(url, credentials);
        }
    }
}
