package io.millrace.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/// The properties of SQL Server that its driver's metadata does not report.
public final class SqlServer {
    /// The driver's isolation level for row versioning.
    public static final int TRANSACTION_SNAPSHOT = 0x1000;

    private SqlServer() {}

    public static boolean isSqlServer(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductName().equals("Microsoft SQL Server");
    }

    /// Returns whether `connection` is to a SQL Server database with `ALLOW_SNAPSHOT_ISOLATION`.
    public static boolean allowsSnapshots(Connection connection) throws SQLException {
        if (!isSqlServer(connection)) {
            return false;
        }
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT 1 FROM sys.databases WHERE name = ? AND snapshot_isolation_state = 1")) {
            query.setString(1, connection.getCatalog());
            return query.executeQuery().next();
        }
    }
}
