package io.millrace.source.jdbc;

import io.millrace.jdbc.Drivers;
import io.millrace.jdbc.GenericConnector;
import io.millrace.jdbc.JdbcConnector;
import io.millrace.jdbc.MySqlConnector;
import io.millrace.jdbc.OceanBaseTenants;
import io.millrace.jdbc.PostgresConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Properties;

/// The databases that the source distinguishes, and how to connect to each.
enum SourceDialect {
    POSTGRES,
    /// MySQL and every server that implements its protocol.
    MYSQL,
    DUCKDB,
    SQLITE,
    GENERIC;

    /// A read stalls for as long as another worker blocks the target, and a query may take long to return a row.
    private static final int READ_TIMEOUT_SECONDS = 86_400;

    /// OceanBase's limits on a statement, a transaction and an idle transaction.
    private static final String OCEANBASE_TIMEOUTS =
            "SET ob_query_timeout = %d, ob_trx_timeout = %<d, ob_trx_idle_timeout = %<d"
                    .formatted(READ_TIMEOUT_SECONDS * 1_000_000L);

    /// Like [#of], but connects to an OceanBase tenant if its mode decides the dialect.
    static SourceDialect detectDialect(String url, Properties credentials) {
        return OceanBaseTenants.isMySqlMode(url, credentials) ? MYSQL : of(url);
    }

    static SourceDialect of(String url) {
        if (url.startsWith(PostgresConnector.PREFIX)) {
            return POSTGRES;
        } else if (Drivers.isMySqlUrl(url)
                || (url.startsWith(OceanBaseTenants.PREFIX) && !GenericConnector.hasDriver(url))) {
            return MYSQL;
        }
        return url.startsWith(Drivers.DUCKDB_PREFIX) ? DUCKDB : url.startsWith("jdbc:sqlite:") ? SQLITE : GENERIC;
    }

    JdbcConnector createConnector(String url, Properties credentials) {
        if (this == POSTGRES) {
            return new PostgresConnector(url, credentials);
        } else if (this == MYSQL) {
            Drivers.checkMySqlDriver();
            credentials.setProperty("useServerPrepStmts", "false");
            // If it is enabled, the driver prepares no statement on the server.
            credentials.setProperty("rewriteBatchedStatements", "false");
            credentials.setProperty("socketTimeout", String.valueOf(READ_TIMEOUT_SECONDS * 1000));
            return new MySqlConnector(url, credentials);
        } else if (!GenericConnector.hasDriver(url)) {
            throw GenericConnector.createNoDriverError(url);
        }
        return new GenericConnector(url, credentials);
    }

    /// Configures `connection`, and returns the statements that configure its session.
    List<String> prepareSession(JdbcConnector connector, Connection connection, ZoneId zone) throws SQLException {
        return switch (this) {
            case POSTGRES -> {
                connection.setNetworkTimeout(Runnable::run, READ_TIMEOUT_SECONDS * 1000);
                // One transaction lasts as long as the connection, so that a connection pooler keeps the settings.
                connection.setAutoCommit(false);
                yield List.of(
                        "SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3; SET LOCAL IntervalStyle = postgres",
                        "SET LOCAL TIME ZONE " + PostgresConnector.formatTimeZone(zone));
            }
            // The driver does not override a server's sql_select_limit, which would silently truncate a result.
            case MYSQL -> {
                String common =
                        "SET time_zone = '%s', net_write_timeout = %d, wait_timeout = %<d, sql_select_limit = %d"
                                .formatted(formatMySqlZone(zone), READ_TIMEOUT_SECONDS, Long.MAX_VALUE);
                yield switch (((MySqlConnector) connector).detectProduct(connection)) {
                    case OCEANBASE -> List.of(common, OCEANBASE_TIMEOUTS);
                    case DORIS -> List.of(common, "SET query_timeout = " + READ_TIMEOUT_SECONDS);
                    case MYSQL, TIDB -> List.of(common);
                };
            }
            case DUCKDB -> List.of("SET SESSION TimeZone = '%s'".formatted(Drivers.formatDuckDbZone(zone)));
            case GENERIC -> OceanBaseTenants.isOracleMode(connection) ? List.of(OCEANBASE_TIMEOUTS) : List.of();
            case SQLITE -> List.of();
        };
    }

    static String formatMySqlZone(ZoneId zone) {
        return zone.equals(ZoneOffset.UTC) ? "+00:00" : zone.getId();
    }
}
