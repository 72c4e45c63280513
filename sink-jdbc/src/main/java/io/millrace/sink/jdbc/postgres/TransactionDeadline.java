package io.millrace.sink.jdbc.postgres;

import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;

/// The time at which the server's `transaction_timeout` terminates the session. During a `COPY`, the driver discards
/// that error and reports only the lost connection, so the batch would be retried at the same size.
///
/// @param remainingMillis the time left at `startNanos`, or 0 without a timeout
record TransactionDeadline(long startNanos, long remainingMillis) {
    private static final String CONNECTION_FAILURE = "08006";
    private static final String REMAINING_MILLIS_QUERY = """
            SELECT greatest(1, floor(1000 * extract(epoch FROM now() + setting::interval - clock_timestamp())))::bigint
            FROM current_setting('transaction_timeout', true) setting WHERE setting <> '0'""";

    /// Reads the deadline, and runs `statements` in the same round trip.
    static TransactionDeadline read(JdbcSession session, String statements) throws SQLException {
        return new TransactionDeadline(System.nanoTime(), session.execute(REMAINING_MILLIS_QUERY + "; " + statements));
    }

    /// Returns the server's error if `e` is a connection failure after the deadline, and otherwise `e`.
    SQLException translateError(SQLException e) {
        boolean hasExpired =
                remainingMillis > 0 && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) >= remainingMillis;
        return hasExpired && CONNECTION_FAILURE.equals(e.getSQLState())
                ? new SQLException("The transaction exceeded the server's transaction_timeout", "25P04", e)
                : e;
    }
}
