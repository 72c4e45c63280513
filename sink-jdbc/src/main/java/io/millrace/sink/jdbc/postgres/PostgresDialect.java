package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.jdbc.PostgresConnector;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.LivenessQueries;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SessionManager.SessionCallback;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import io.millrace.sink.jdbc.dialect.DdlSyntax;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.SequenceUpdate;
import io.millrace.sink.jdbc.store.LedgerDdlSyntax;
import io.millrace.sink.jdbc.store.LedgerSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/// PostgreSQL. It keeps no session state between transactions, so it works behind a transaction pooler.
public final class PostgresDialect {
    private PostgresDialect() {}

    public static JdbcDialect create(String url, Properties credentials) {
        return new JdbcDialect(
                new PostgresConnector(url, credentials),
                new PostgresSessionControl(),
                PostgresCatalog::new,
                new PostgresDdlSyntax(),
                new PostgresLedgerSql(),
                new PostgresWriterFactory(new ConcurrentHashMap<>()));
    }

    private static final class PostgresSessionControl implements SessionControl {
        private static final String BACKEND_QUERY = """
                SELECT pg_backend_pid(), extract(epoch FROM pg_postmaster_start_time()),
                    extract(epoch FROM transaction_timestamp())::text""";

        /// A pooler assigns the backend to other clients after the transaction, so their activity must not count. A
        /// `COPY` mostly waits for its client, so its byte count is part of its activity. The activity query
        /// returns no row on a server that does not list the current session either.
        private static final LivenessQueries LIVENESS_QUERIES = new LivenessQueries(BACKEND_QUERY, """
                SELECT CASE WHEN other.pid IS NULL THEN 'ended'
                    WHEN other.state <> 'disabled'
                        AND extract(epoch FROM other.xact_start)::text IS DISTINCT FROM :transactionId THEN 'ended'
                    WHEN other.wait_event_type = 'Client' THEN concat(other.state_change, ' ', copying.bytes_processed)
                    ELSE clock_timestamp()::text END
                FROM pg_stat_activity own
                LEFT JOIN pg_stat_activity other ON other.pid = :id AND other.pid <> own.pid
                LEFT JOIN pg_stat_progress_copy copying ON copying.pid = other.pid
                WHERE own.pid = pg_backend_pid()""");

        @Override
        public void configureConnection(Connection connection) throws SQLException {
            if (connection.isWrapperFor(PGConnection.class)
                    && connection.unwrap(PGConnection.class).getParameterStatus("crdb_version") != null) {
                throw new SQLException(
                        "The server is CockroachDB, which is not supported as a target or a ledger, because Millrace depends on PostgreSQL's own catalog and locks.",
                        "08004");
            }
        }

        @Override
        public SqlRunnable captureSessionState(Connection connection) {
            return () -> PostgresStagingTable.dropTemporaryObjects(connection);
        }

        @Override
        public Optional<LivenessQueries> getLivenessQueries() {
            return Optional.of(LIVENESS_QUERIES);
        }

        @Override
        public boolean isReadOnly(JdbcSession session) {
            return session.queryStrings("SHOW transaction_read_only").contains("on");
        }

        @Override
        public void beginTransaction(JdbcSession session) throws SQLException {
            session.execute("BEGIN ISOLATION LEVEL READ COMMITTED");
        }

        @Override
        public void setConstraintsDeferred(JdbcSession session, boolean isDeferred) throws SQLException {
            session.execute("SET CONSTRAINTS ALL " + (isDeferred ? "DEFERRED" : "IMMEDIATE"));
        }

        @Override
        public SqlRunnable prepareDeferredCheck(JdbcSession session, List<TableName> tables) {
            return () -> session.executeScript("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED");
        }

        @Override
        public void setTableLockTimeout(JdbcSession session) throws SQLException {
            session.begin();
            session.execute("SET LOCAL lock_timeout = '%ds'".formatted(TABLE_LOCK_TIMEOUT_SECONDS));
        }
    }

    private static final class PostgresDdlSyntax implements DdlSyntax {
        @Override
        public String formatType(Type type) {
            return switch (type) {
                case Type.Decimal _ -> "NUMERIC";
                case Type.Binary _ -> "BYTEA";
                case Type.Json _ -> "JSONB";
                case Type.Text _ -> "TEXT";
                default -> DdlSyntax.super.formatType(type);
            };
        }

        @Override
        public String formatColumnType(ColumnDefinition column) {
            String type = switch (column.subtype()) {
                case UUID -> "UUID";
                case INTERVAL -> "INTERVAL";
                case NONE ->
                    DdlSyntax.isDuration(column.type())
                            ? "INTERVAL"
                            : formatType(column.type() instanceof Type.Other ? Type.Text.UNLIMITED : column.type());
            };
            return column.isArray() ? type + "[]" : type;
        }

        @Override
        public int getMaxNameBytes() {
            return 63;
        }

        @Override
        public Optional<String> findCreateGrant(JdbcSession session, TableName table) {
            return PostgresPrivileges.findCreateGrant(
                    session, new PostgresCatalog(session).resolveJobSchema(table.schema()));
        }

        @Override
        public Optional<String> findAlterGrant(JdbcSession session, Table table) {
            return PostgresPrivileges.findAlterGrant(session, table);
        }

        /// A type change resets the column's collation, and leaves a `serial`'s sequence limited to the old type.
        @Override
        public String generateWidenColumn(JdbcSession session, TableName table, Column column, Type type)
                throws SQLException {
            return DdlSyntax.super.generateWidenColumn(session, table, column, type)
                    + session.queryStrings("""
                            SELECT concat(' COLLATE ' || nullif(nullif(attcollation, 0), typcollation)::regcollation::text,
                                CASE WHEN attidentity = ''
                                    THEN '; ALTER SEQUENCE ' || pg_get_serial_sequence(attrelid::regclass::text, attname) || ' AS bigint' END)
                            FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
                            WHERE attrelid = ?::regclass AND attname = ?""", ANSI.quote(table), column.name()).stream()
                            .collect(joining());
        }

        /// Finds the sequence of an identity column, or of a column whose default is exactly a `nextval` call.
        @Override
        public Optional<SequenceUpdate> findSequenceUpdate(JdbcSession session, TableName table, String column) {
            return session.getHandle()
                    .select("""
                            SELECT format('%I.%I', n.nspname, c.relname), s.seqincrement
                            FROM pg_attribute a
                            LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
                            JOIN pg_depend p ON p.refclassid = 'pg_class'::regclass AND CASE WHEN a.attidentity <> ''
                                THEN p.classid = 'pg_class'::regclass AND p.refobjid = a.attrelid AND p.refobjsubid = a.attnum
                                ELSE p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid
                                    AND pg_get_expr(d.adbin, d.adrelid) LIKE 'nextval(%::regclass)' END
                            JOIN pg_sequence s ON s.seqrelid = CASE WHEN a.attidentity <> '' THEN p.objid ELSE p.refobjid END
                            JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                            WHERE a.attrelid = ?::regclass AND a.attname = ?""", ANSI.quote(table), column)
                    .map((row, _) -> SequenceUpdate.ofSetval(
                            row.getString(1),
                            ANSI.quote(table),
                            ANSI.quote(column),
                            row.getLong(2) > 0,
                            "SELECT last_value::numeric + is_called::int * %d FROM %s"
                                    .formatted(row.getLong(2), row.getString(1))))
                    .findFirst();
        }
    }

    private static final class PostgresLedgerSql implements LedgerSql {
        /// "millrace" in ASCII.
        private static final long ADVISORY_LOCK_KEY = 0x6d696c6c72616365L;

        @Override
        public LedgerDdlSyntax getDdlSyntax(JdbcSession session) {
            return LedgerDdlSyntax.withBinaryType("BYTEA");
        }

        @Override
        public boolean tableExists(JdbcSession session, @Nullable String schema, String name) {
            return !session.queryStrings("SELECT 1 WHERE to_regclass(?) IS NOT NULL", qualifyTableName(schema, name))
                    .isEmpty();
        }

        @Override
        public boolean supportsArrayParameters() {
            return true;
        }

        @Override
        public void lockLedgerDdl(JdbcSession session) throws SQLException {
            session.execute("SELECT count(*) FROM pg_advisory_xact_lock(%d)".formatted(ADVISORY_LOCK_KEY));
        }

        @Override
        public List<String> generateGrants(JdbcSession session, @Nullable String schema, List<String> tables) {
            String user = PostgresPrivileges.getCurrentUser(session);
            String tableGrant =
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s".formatted(String.join(", ", tables), user);
            return schema == null
                    ? List.of(tableGrant)
                    : List.of("GRANT USAGE ON SCHEMA %s TO %s".formatted(ANSI.quote(schema), user), tableGrant);
        }

        @Override
        public <T> T runDurably(JdbcSession session, SessionCallback<T> transaction) throws SQLException {
            session.begin();
            var _ = session.queryStrings(
                    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'");
            return transaction.apply(session);
        }

        @Override
        public Optional<String> findDurabilityRisk(JdbcSession session) {
            return session.queryStrings("SHOW fsync").contains("off")
                    ? Optional.of("The server runs with fsync = off. Set fsync = on.")
                    : Optional.empty();
        }

        @Override
        public void setShortTimeouts(JdbcSession session) throws SQLException {
            session.execute("SET LOCAL lock_timeout = '5s'; SET LOCAL idle_in_transaction_session_timeout = '10s'");
        }

        /// No timeout covers a client that stalls during a `COPY`. The `xmax` of a locked row is the locking
        /// transaction.
        @Override
        public boolean terminateBlockingSessions(
                JdbcSession session, String jobsTable, String progressTable, long jobId) {
            String sql = """
                    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE usename = session_user AND datname = current_database()
                      AND application_name = current_setting('application_name')
                      AND backend_xid::text IN (
                        SELECT xmax::text FROM %s WHERE job_id = ? UNION SELECT xmax::text FROM %s WHERE job_id = ?)""".formatted(jobsTable, progressTable);
            return !session.queryStrings(sql, jobId, jobId).isEmpty();
        }
    }
}
