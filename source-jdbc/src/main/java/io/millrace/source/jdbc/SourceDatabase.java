package io.millrace.source.jdbc;

import io.millrace.api.Context;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Wording;
import io.millrace.jdbc.SqlServer;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// One database of a source, and the snapshot in which a run reads all its splits. Thread-safe.
final class SourceDatabase implements AutoCloseable {
    private final SourceRelation target;
    private final Context context;
    private int splitCount = 1;
    private @Nullable Snapshot snapshot;

    /// Does not connect.
    ///
    /// @param target any target in the database
    SourceDatabase(SourceRelation target, Context context) {
        this.target = target;
        this.context = context;
    }

    /// Sets the number of unfinished splits, which limits the number of connections. At 0, the snapshot is closed.
    synchronized void setSplitCount(int count) {
        splitCount = count;
        if (count == 0) {
            close();
        }
    }

    /// Returns the run's snapshot, which is started at the first call, and again if it is lost.
    synchronized Snapshot getSnapshot() {
        if (snapshot == null) {
            snapshot = startSnapshot();
        } else if (snapshot.isLost()) {
            snapshot.close();
            snapshot = startSnapshot();
            context.warningListener()
                    .accept(
                            "The connection that held the snapshot of %s was lost. The remaining rows are read from a new snapshot, so the copy may be inconsistent."
                                    .formatted(getAddress()));
        }
        return snapshot;
    }

    @Override
    public synchronized void close() {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
        }
    }

    private Snapshot startSnapshot() {
        boolean isPostgres = target.urls().stream().allMatch(url -> SourceDialect.of(url) == SourceDialect.POSTGRES);
        // The user's session statements could take locks, which the exporting transaction would never release.
        SourceConnection connection = isPostgres
                ? SourceConnection.open(target, context, List.of(PostgresSnapshot.REPEATABLE_READ), List.of())
                : SourceConnection.open(target, context);
        SourceRelation pinnedTarget =
                new SourceRelation(target.name(), List.of(connection.getUrl()), target.text(), target.isQuery());
        try {
            return connection.callTranslated(
                    "Cannot start a snapshot", () -> startSnapshot(connection, pinnedTarget, isPostgres));
        } catch (OutageException e) {
            connection.close();
            throw e;
        } catch (MillraceException e) {
            // Some servers implement another database's protocol but not its transactions.
            connection.close();
            context.warningListener()
                    .accept(
                            Wording.joinSentences(
                                    e.getReason(),
                                    "Each split is read in its own transaction, so rows that change during the copy may be missed or read twice"));
            return new NoSnapshot(target, context);
        }
    }

    private Snapshot startSnapshot(SourceConnection connection, SourceRelation pinnedTarget, boolean isPostgres)
            throws SQLException {
        if (isPostgres) {
            return PostgresSnapshot.export(connection, pinnedTarget, context);
        }
        int maxConnections = Math.min(context.maxWorkerCount(), splitCount);
        List<SourceConnection> connections = List.of(connection);
        boolean isMySql = connection.getDialect() == SourceDialect.MYSQL;
        if (isMySql) {
            connections = MySqlSnapshots.startSnapshots(connection, pinnedTarget, context, maxConnections);
        } else {
            beginTransaction(connection.getJdbcConnection());
        }
        if (connections.size() == 1 && maxConnections > 1) {
            context.warningListener()
                    .accept(
                            "%s cannot %sshare a snapshot between connections, so its splits are read sequentially on one connection."
                                    .formatted(getAddress(), isMySql ? "currently " : ""));
        }
        return new PooledSnapshot(connections);
    }

    /// Begins a transaction at the highest isolation level that the driver supports. In SQL Server that level
    /// blocks writers, so its snapshot isolation is preferred.
    private static void beginTransaction(Connection connection) throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        if (!metadata.supportsTransactions()) {
            throw new SQLException("The driver does not support transactions.");
        } else if (SqlServer.allowsSnapshots(connection)) {
            connection.setTransactionIsolation(SqlServer.TRANSACTION_SNAPSHOT);
            connection.setAutoCommit(false);
            return;
        }
        for (int level : List.of(Connection.TRANSACTION_SERIALIZABLE, Connection.TRANSACTION_REPEATABLE_READ)) {
            if (metadata.supportsTransactionIsolationLevel(level)) {
                connection.setTransactionIsolation(level);
                connection.setAutoCommit(false);
                return;
            }
        }
        throw new SQLException("The driver has no isolation level with repeatable reads.");
    }

    private String getAddress() {
        return SourceConnection.getAddresses(target, context).getFirst();
    }

    private record NoSnapshot(SourceRelation target, Context context) implements Snapshot {
        @Override
        public Optional<SourceConnection> acquire(Duration timeout) {
            return Optional.of(SourceConnection.open(target, context));
        }

        @Override
        public boolean isLost() {
            return false;
        }

        @Override
        public void close() {}
    }
}
