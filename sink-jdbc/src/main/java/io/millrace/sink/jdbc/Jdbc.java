package io.millrace.sink.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.api.sink.Sink;
import io.millrace.jdbc.OceanBaseTenants;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/// Creates a sink on an application's connection pool.
public final class Jdbc {
    private Jdbc() {}

    /// Returns a sink that acquires a connection from `pool` for each batch, and restores its state before releasing
    /// it. This method connects once to detect the database. Closing the sink does not close `pool`.
    public static Sink on(DataSource pool) {
        return on(pool, null);
    }

    /// Like [#on(DataSource)], with the schema of the ledger's tables.
    public static Sink on(DataSource pool, @Nullable String ledgerSchema) {
        JdbcDialect dialect = detectDialect(pool);
        return new JdbcSink(
                dialect, new SessionManager(dialect.connector(), dialect.sessionControl(), pool), ledgerSchema);
    }

    private static JdbcDialect detectDialect(DataSource pool) {
        try (Connection connection = pool.getConnection()) {
            DatabaseMetaData metadata = connection.getMetaData();
            String url = requireNonNullElse(metadata.getURL(), "jdbc:");
            return JdbcPlugin.createDialect(url, new Properties(), !OceanBaseTenants.isOracleMode(connection));
        } catch (SQLException e) {
            throw new OutageException(
                    Wording.joinSentences("Cannot acquire a connection from the application's pool", e.getMessage()),
                    e);
        }
    }
}
