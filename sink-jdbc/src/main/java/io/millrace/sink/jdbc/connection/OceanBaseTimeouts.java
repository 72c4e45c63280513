package io.millrace.sink.jdbc.connection;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;

/// Sets OceanBase's timeouts for a writing session, in either tenant mode. By default a statement is cancelled after 10
/// seconds, and nothing else limits a lock wait.
public final class OceanBaseTimeouts {
    /// Just under the socket timeout, so that the server's error arrives.
    private static final long QUERY_TIMEOUT_MICROS = TimeUnit.SECONDS.toMicros(290);

    private static final int LOCK_TIMEOUT_SECONDS = 15;

    private OceanBaseTimeouts() {}

    public static void setTimeouts(Connection connection) throws SQLException {
        setTimeouts(connection, QUERY_TIMEOUT_MICROS, TimeUnit.SECONDS.toMicros(LOCK_TIMEOUT_SECONDS));
    }

    /// Returns an action that restores the current timeouts of `connection`.
    public static SqlRunnable captureTimeouts(Connection connection) throws SQLException {
        try (var statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT @@ob_query_timeout, @@ob_trx_lock_timeout FROM DUAL")) {
            row.next();
            long queryMicros = row.getLong(1);
            long lockMicros = row.getLong(2);
            return () -> setTimeouts(connection, queryMicros, lockMicros);
        }
    }

    /// Returns an assignment for a `SET` statement. OceanBase ignores `innodb_lock_wait_timeout`.
    public static String formatLockTimeout(int seconds) {
        return "ob_trx_lock_timeout = " + TimeUnit.SECONDS.toMicros(seconds);
    }

    private static void setTimeouts(Connection connection, long queryMicros, long lockMicros) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.execute("SET ob_query_timeout = " + queryMicros + ", ob_trx_lock_timeout = " + lockMicros);
        }
    }
}
