package io.millrace.source.jdbc;

import io.millrace.api.Context;
import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Remediation.Action;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/// An exported snapshot. One idle transaction keeps it valid, and holds no lock on any table.
final class PostgresSnapshot implements Snapshot {
    static final String REPEATABLE_READ = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ";

    private static final int FIRST_VERSION_WITH_PARTITION_ROOT = 12;

    private final SourceConnection exporter;
    private final SourceRelation target;
    private final Context context;
    private final String id;

    private PostgresSnapshot(SourceConnection exporter, SourceRelation target, Context context, String id) {
        this.exporter = exporter;
        this.target = target;
        this.context = context;
        this.id = id;
    }

    /// Exports the snapshot of the transaction of `exporter`, which must be at [#REPEATABLE_READ].
    ///
    /// @param target has only the URL of `exporter`
    static Snapshot export(SourceConnection exporter, SourceRelation target, Context context) throws SQLException {
        exporter.execute("""
                SELECT set_config(name, '0', true) FROM pg_settings
                WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')""");
        String id = exporter.queryColumn("SELECT pg_export_snapshot()").getFirst();
        return new PostgresSnapshot(exporter, target, context, id);
    }

    /// Throws if a table that `connection` has locked was truncated, rewritten or replaced after the snapshot was
    /// taken, because it would appear empty. `pg_class` is read in the snapshot, whereas `pg_relation_filenode` is
    /// current.
    static void checkNotRewritten(SourceConnection connection, Context context) throws SQLException {
        if (connection.getJdbcConnection().getMetaData().getDatabaseMajorVersion()
                < FIRST_VERSION_WITH_PARTITION_ROOT) {
            return;
        }
        // A new index or partition changes no row of the snapshot.
        List<String> tables = connection.queryColumn("""
                SELECT l.relation::regclass::text
                FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
                WHERE l.pid = pg_backend_pid() AND l.mode = 'AccessShareLock'
                  AND CASE WHEN c.oid IS NULL
                    THEN pg_index_has_property(l.relation, 'index_scan') IS NULL
                        AND coalesce(pg_partition_root(l.relation), l.relation) = l.relation
                    ELSE c.relkind IN ('r', 'm')
                        AND c.relfilenode NOT IN (0, pg_relation_filenode(c.oid)) END""");
        if (!tables.isEmpty()) {
            throw new MillraceException(
                    ErrorCode.SOURCE_DATA_LOSS,
                    "Source table %s was truncated, rewritten or replaced during the copy, so the snapshot no longer contains its rows."
                            .formatted(tables.getFirst()),
                    Remediation.of(Action.RESUME, "To copy the current rows of the remaining splits", context.job()),
                    Remediation.of(
                            Action.RESET, "To restart the copy after you empty the target table", context.job()));
        }
    }

    @Override
    public Optional<SourceConnection> acquire(Duration timeout) {
        try {
            return Optional.of(SourceConnection.open(
                    target,
                    context,
                    List.of(REPEATABLE_READ, "SET TRANSACTION SNAPSHOT '%s'".formatted(id)),
                    context.settings().get(ReadOptions.SESSION)));
        } catch (MillraceException e) {
            throw isLost() ? new OutageException("The connection that held the source's snapshot was lost.", e) : e;
        }
    }

    @Override
    public synchronized boolean isLost() {
        return !exporter.isValid();
    }

    @Override
    public void close() {
        exporter.close();
    }
}
