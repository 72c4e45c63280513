package io.millrace.sink.jdbc.connection;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.OptionalInt;

/// Reads and sets a connection's network timeout, if its driver supports one.
final class NetworkTimeouts {
    private static final int SHORT_TIMEOUT_MILLIS = 10_000;

    private NetworkTimeouts() {}

    /// Runs a short `action` that no [ConnectionWatchdog] monitors. Restores `originalMillis` afterwards, unless
    /// `action` has set another timeout.
    static void runWithShortTimeout(Connection connection, OptionalInt originalMillis, SqlRunnable action)
            throws SQLException {
        if (originalMillis.isPresent()) {
            connection.setNetworkTimeout(Runnable::run, SHORT_TIMEOUT_MILLIS);
        }
        action.run();
        if (originalMillis.isPresent() && connection.getNetworkTimeout() == SHORT_TIMEOUT_MILLIS) {
            connection.setNetworkTimeout(Runnable::run, originalMillis.getAsInt());
        }
    }

    static OptionalInt getTimeoutMillis(Connection connection) throws SQLException {
        try {
            int millis = connection.getNetworkTimeout();
            // Some drivers support only the getter.
            connection.setNetworkTimeout(Runnable::run, millis);
            return OptionalInt.of(millis);
        } catch (SQLFeatureNotSupportedException _) {
            return OptionalInt.empty();
        }
    }
}
