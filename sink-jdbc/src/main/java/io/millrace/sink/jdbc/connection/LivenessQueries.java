package io.millrace.sink.jdbc.connection;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/// The queries with which [ConnectionWatchdog] checks whether the server is still working on a transaction.
///
/// @param backendQuery returns the backend id of the current session, and strings that identify its server and its
///     transaction
/// @param activityQuery takes `:id` and optionally `:transactionId`, and returns a string that stays constant only
///     while the backend is not working on that transaction
public record LivenessQueries(String backendQuery, String activityQuery) {
    /// A session on one of the servers that a URL may resolve to, during one transaction.
    record Backend(long id, String serverId, String transactionId) {}

    Backend identifyBackend(JdbcSession session) throws SQLException {
        try (var statement = session.getConnection().createStatement();
                ResultSet row = statement.executeQuery(backendQuery)) {
            row.next();
            return new Backend(row.getLong(1), String.valueOf(row.getString(2)), String.valueOf(row.getString(3)));
        }
    }

    Optional<String> queryActivity(JdbcSession session, Backend backend) {
        return session.getHandle()
                .createQuery(activityQuery)
                .bind("id", backend.id())
                .bind("transactionId", backend.transactionId())
                .mapTo(String.class)
                .findFirst();
    }
}
