package io.millrace.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.toolkit.ServiceProviders;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/// Connects to any database that has a JDBC driver, and classifies its errors by SQLSTATE and exception type.
public final class GenericConnector implements JdbcConnector {
    private static final Pattern QUOTED_STATEMENT = Pattern.compile("(?s); SQL statement:.*");
    private static final int SQLITE_BUSY = 5;
    private static final Map<String, String> DRIVER_ARTIFACTS = Map.of(
            "jdbc:sqlite:",
            "org.xerial:sqlite-jdbc",
            Drivers.DUCKDB_PREFIX,
            "org.duckdb:duckdb_jdbc",
            "jdbc:oracle:",
            "com.oracle.database.jdbc:ojdbc17",
            "jdbc:sqlserver:",
            "com.microsoft.sqlserver:mssql-jdbc");

    private final String url;
    private final Properties credentials;
    private final GenericUrlRedactor redactor;

    public GenericConnector(String url, Properties credentials) {
        this.url = url;
        this.credentials = credentials;
        redactor = new GenericUrlRedactor(url, credentials.getProperty("password"));
    }

    /// Returns the error for a URL that [no driver accepts][#hasDriver].
    public static InvalidJobException createNoDriverError(String url) {
        for (var driver : DRIVER_ARTIFACTS.entrySet()) {
            if (url.startsWith(driver.getKey())) {
                return new InvalidJobException(
                        ErrorCode.DRIVER_NOT_FOUND,
                        "No JDBC driver accepts the database's %s URL. Add %s from Maven Central to the application's dependencies, or put its jar in a plugin directory, such as plugins in Millrace's home."
                                .formatted(driver.getKey(), driver.getValue()));
            }
        }
        return new InvalidJobException(ErrorCode.DRIVER_NOT_FOUND, """
                No JDBC driver accepts the database's URL. Put the driver's jar in a plugin directory, such as \
                plugins in Millrace's home, or on the application's class path. The millrace command includes drivers for \
                jdbc:postgresql://host:5432/database, jdbc:mysql://host:3306/database, jdbc:mariadb://..., \
                jdbc:sqlite:path/to/file.db and jdbc:duckdb:path/to/file.duckdb.""");
    }

    public static boolean hasDriver(String url) {
        // DriverManager scans only once, and stops at the first broken driver. A driver registers itself when it is
        // loaded.
        var _ = ServiceProviders.load(Driver.class, _ -> {});
        try {
            DriverManager.getDriver(url);
            return true;
        } catch (SQLException _) {
            return false;
        }
    }

    @Override
    public String getDescription() {
        return redactor.getDescription();
    }

    @Override
    public Connection connect() throws SQLException {
        try {
            return Drivers.openConnection(url, credentials);
        } catch (SQLException e) {
            // The original exception is not attached as the cause, because it may quote the URL.
            boolean isTransient = classifyError(e).isTransient();
            throw new SQLException(
                    redactor.redactMessage(requireNonNullElse(e.getMessage(), "")), isTransient ? "08001" : "28000");
        }
    }

    @Override
    public SqlErrorCategory classifyError(SQLException e) {
        SQLException rootError = unwrapBatchError(e);
        if (url.startsWith(OceanBaseTenants.PREFIX)) {
            return OceanBaseErrors.classifyOracleError(rootError);
        }
        SqlErrorCategory byState = SqlErrorCategory.ofState(rootError.getSQLState());
        if (byState != SqlErrorCategory.UNKNOWN) {
            return byState;
        }
        return switch (rootError) {
            case SQLException other when "57014".equals(other.getSQLState()) -> SqlErrorCategory.STATEMENT_TIMEOUT;
            case SQLTimeoutException _ -> SqlErrorCategory.LOCK_TIMEOUT;
            // SQLite's driver, an optional dependency, sets a vendor code but no SQLSTATE.
            case SQLException other
            when other.getErrorCode() == SQLITE_BUSY
                    && other.getClass().getName().startsWith("org.sqlite.") -> SqlErrorCategory.LOCK_TIMEOUT;
            case SQLTransientException _, SQLRecoverableException _ -> SqlErrorCategory.TRANSIENT;
            // H2's SQLSTATE for an unreachable server.
            default -> "90067".equals(rootError.getSQLState()) ? SqlErrorCategory.TRANSIENT : SqlErrorCategory.UNKNOWN;
        };
    }

    @Override
    public String formatError(SQLException e) {
        return Wording.joinSentences(QUOTED_STATEMENT
                .matcher(requireNonNullElse(unwrapBatchError(e).getMessage(), ""))
                .replaceFirst(""));
    }

    /// A batch's exception may only link to the exception of the failing row.
    private static SQLException unwrapBatchError(SQLException e) {
        return e instanceof BatchUpdateException ? requireNonNullElse(e.getNextException(), e) : e;
    }
}
