package io.millrace.source.jdbc;

import io.millrace.api.Context;
import io.millrace.api.MillraceException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.mariadb.jdbc.util.constants.ServerStatus;

/// Starts consistent snapshots on a server that cannot share one between connections.
///
/// Snapshots are equal if nothing was committed while they were started. MariaDB's status variables prove that without
/// a lock or a privilege: `Handler_commit` has increased only by the commits of these connections, and no statement is
/// running whose commit may not have been counted yet.
final class MySqlSnapshots {
    private static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT";
    private static final String REPEATABLE_READ = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ";
    private static final String SERVER_ID = "SELECT concat_ws(':', @@hostname, @@port, @@server_id)";
    private static final String COMMITS = "Handler_commit";
    private static final int MAX_ATTEMPTS = 20;
    private static final Duration ATTEMPT_INTERVAL = Duration.ofMillis(10);

    /// An `ALTER` waits for a connection that has read the table, and would block the other connections indefinitely.
    private static final int LOCK_TIMEOUT_SECONDS = 60;

    private MySqlSnapshots() {}

    /// Starts a snapshot on `first`, and on up to `maxConnections - 1` more connections if they provably see the same
    /// state.
    ///
    /// @param target has only the URL of `first`
    /// @return the connections that see the snapshot
    static List<SourceConnection> startSnapshots(
            SourceConnection first, SourceRelation target, Context context, int maxConnections) throws SQLException {
        first.execute(REPEATABLE_READ);
        if (maxConnections > 1 && isMariaDb(first)) {
            var connections = new ArrayList<>(List.of(first));
            boolean isShared = false;
            try {
                isShared = addConnections(connections, target, context, maxConnections)
                        && startEqualSnapshots(connections);
            } finally {
                if (!isShared) {
                    connections.stream().skip(1).forEach(SourceConnection::close);
                }
            }
            if (isShared) {
                return List.copyOf(connections);
            }
        }
        first.execute(START);
        int status = first.getJdbcConnection()
                .unwrap(org.mariadb.jdbc.Connection.class)
                .getContext()
                .getServerStatus();
        if ((status & ServerStatus.IN_TRANSACTION) == 0) {
            throw new SQLException("The server ignores " + START);
        }
        return List.of(first);
    }

    static boolean isMariaDb(SourceConnection connection) throws SQLException {
        return connection
                .getJdbcConnection()
                .getMetaData()
                .getDatabaseProductVersion()
                .contains("MariaDB");
    }

    /// Returns whether all connections reach the same server, which a load balancer does not guarantee.
    private static boolean addConnections(
            List<SourceConnection> connections, SourceRelation target, Context context, int maxConnections)
            throws SQLException {
        List<String> serverId = connections.getFirst().queryColumn(SERVER_ID);
        while (connections.size() < maxConnections) {
            try {
                connections.add(SourceConnection.open(target, context));
            } catch (MillraceException _) {
                // The user's connection limit may have been reached.
                break;
            }
            connections.getLast().execute(REPEATABLE_READ);
            if (!connections.getLast().queryColumn(SERVER_ID).equals(serverId)) {
                return false;
            }
        }
        return true;
    }

    private static boolean startEqualSnapshots(List<SourceConnection> connections) throws SQLException {
        SourceConnection first = connections.getFirst();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            long otherCommitCount = readStatus(first, "global", COMMITS) - countOwnCommits(connections);
            for (SourceConnection connection : connections) {
                connection.execute(START);
            }
            long expectedCommitCount = otherCommitCount + countOwnCommits(connections);
            if (readStatus(first, "global", "Threads_running") == 1
                    && readStatus(first, "global", COMMITS) == expectedCommitCount) {
                for (SourceConnection connection : connections) {
                    connection.execute("SET lock_wait_timeout = " + LOCK_TIMEOUT_SECONDS);
                }
                return true;
            }
            for (SourceConnection connection : connections) {
                connection.execute("ROLLBACK");
            }
            LockSupport.parkNanos(ATTEMPT_INTERVAL.toNanos());
        }
        return false;
    }

    /// Starting a snapshot counts as a commit.
    private static long countOwnCommits(List<SourceConnection> connections) throws SQLException {
        long count = 0;
        for (SourceConnection connection : connections) {
            count += readStatus(connection, "session", COMMITS);
        }
        return count;
    }

    private static long readStatus(SourceConnection connection, String scope, String name) throws SQLException {
        return Long.parseLong(connection
                .queryColumn("SELECT variable_value FROM information_schema.%s_status WHERE variable_name = '%s'"
                        .formatted(scope, name))
                .getFirst());
    }
}
