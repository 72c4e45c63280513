package io.millrace.sink.jdbc.duckdb;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.Drivers;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import io.millrace.sink.jdbc.dialect.DdlSyntax;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.SequenceUpdate;
import io.millrace.sink.jdbc.store.LedgerSql;
import io.millrace.sink.jdbc.writer.AsyncRowWriter;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/// DuckDB. It aborts the later of two transactions that write the same row, so a lock serializes a file's writers.
public final class DuckDbDialect {
    /// By file. The driver shares an open file among all connections of the JVM, so the locks are static.
    private static final Map<Path, Semaphore> WRITE_LOCKS = new ConcurrentHashMap<>();

    private DuckDbDialect() {}

    public static JdbcDialect create(String url) {
        var connector = new DuckDbConnector(url);
        String file = connector.getDescription().substring(Drivers.DUCKDB_PREFIX.length());
        if (file.isBlank() || file.startsWith(":memory:") || file.startsWith("memory:")) {
            throw new InvalidJobException("An in-memory DuckDB database would lose its rows and its ledger when the"
                    + " process exits. Specify a file: jdbc:duckdb:path/to/file.duckdb");
        }
        Semaphore writeLock =
                WRITE_LOCKS.computeIfAbsent(Path.of(file).toAbsolutePath().normalize(), _ -> new Semaphore(1, true));
        return new JdbcDialect(
                connector,
                new DuckDbSessionControl(writeLock),
                DuckDbCatalog::new,
                new DuckDbDdlSyntax(),
                new DuckDbLedgerSql(),
                new DuckDbWriterFactory());
    }

    private static final class DuckDbSessionControl implements SessionControl {
        private static final int WRITE_LOCK_TIMEOUT_SECONDS = 30;

        private final Semaphore writeLock;
        private final AtomicReference<@Nullable JdbcSession> lockOwner = new AtomicReference<>();

        DuckDbSessionControl(Semaphore writeLock) {
            this.writeLock = writeLock;
        }

        /// One connection writes, and one reads the ledger.
        @Override
        public int getMaxConnections() {
            return 2;
        }

        @Override
        public boolean hasSingleWriter() {
            return true;
        }

        @Override
        public SqlRunnable captureSessionState(Connection connection) throws SQLException {
            String timeZone;
            try (var statement = connection.createStatement();
                    ResultSet row = statement.executeQuery("SELECT current_setting('TimeZone')")) {
                row.next();
                timeZone = row.getString(1);
            }
            return () -> {
                try (var statement = connection.createStatement()) {
                    statement.execute("DROP TABLE IF EXISTS %s; SET SESSION TimeZone = '%s'"
                            .formatted(DuckDbStagingTable.NAME, timeZone));
                }
            };
        }

        /// The session holds the write lock until it is closed, so nothing is written between a transaction and its
        /// retry.
        @Override
        public void beginTransaction(JdbcSession session) throws SQLException {
            if (!session.equals(lockOwner.get())) {
                acquireWriteLock();
                lockOwner.set(session);
            }
            session.getConnection().setAutoCommit(false);
        }

        @Override
        public Optional<Savepoints> createSavepoints(JdbcSession session) {
            return Optional.empty();
        }

        @Override
        public void endTransaction(JdbcSession session, boolean commit) throws SQLException {
            session.endJdbcTransaction(commit);
        }

        @Override
        public void onSessionClosed(JdbcSession session) {
            if (lockOwner.compareAndSet(session, null)) {
                writeLock.release();
            }
        }

        private void acquireWriteLock() throws SQLTimeoutException {
            try {
                if (writeLock.tryAcquire(WRITE_LOCK_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                    return;
                }
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
            throw new SQLTimeoutException(
                    "Timed out waiting for another transaction of this process to finish writing to the file");
        }
    }

    private static final class DuckDbDdlSyntax implements DdlSyntax {
        @Override
        public String formatType(Type type) {
            return switch (type) {
                case Type.Time _ -> "TIME";
                case Type.Timestamp(int _, boolean zoned, var _) -> zoned ? "TIMESTAMPTZ" : "TIMESTAMP";
                case Type.Json _ -> "JSON";
                case Type.Text _ -> "TEXT";
                default -> DdlSyntax.super.formatType(type);
            };
        }

        @Override
        public String formatColumnType(ColumnDefinition column) {
            return column.subtype() == ColumnDefinition.Subtype.UUID && !column.isArray()
                    ? "UUID"
                    : DdlSyntax.super.formatColumnType(column);
        }

        /// Finds the sequence of a column whose default is exactly a `nextval` call.
        @Override
        public Optional<SequenceUpdate> findSequenceUpdate(JdbcSession session, TableName table, String column)
                throws SQLException {
            List<String> names = session.queryStrings("""
                    SELECT replace(regexp_extract(column_default, '^nextval\\(''(.*)''\\)$', 1), '''''', '''') FROM duckdb_columns()
                    WHERE database_name = current_database() AND schema_name = ? AND table_name = ? AND column_name = ?""", table.schema(), table.name(), column);
            List<String> parts = IdentifierQuoter.splitOutsideQuotes(names.getFirst(), '.').stream()
                    .map(IdentifierQuoter::unquote)
                    .toList();
            String schema = parts.size() > 1 ? parts.get(parts.size() - 2) : table.schema();
            String qualifiedTable = new DuckDbCatalog(session).qualifyName(table);
            return session.getHandle()
                    .select("""
                            SELECT schema_name, sequence_name, increment_by > 0,
                                coalesce(last_value::HUGEINT + increment_by, start_value)::VARCHAR
                            FROM duckdb_sequences()
                            WHERE database_name = current_database() AND lower(sequence_name) = lower(?)
                            ORDER BY lower(schema_name) = lower(?) DESC, schema_name = current_schema() DESC""", parts.getLast(), schema)
                    .map((row, _) -> SequenceUpdate.ofSetval(
                            ANSI.quote(new TableName(row.getString(1), row.getString(2))),
                            qualifiedTable,
                            ANSI.quote(column),
                            row.getBoolean(3),
                            "SELECT " + row.getString(4)))
                    .findFirst();
        }
    }

    private static final class DuckDbLedgerSql implements LedgerSql {

        @Override
        public boolean tableExists(JdbcSession session, @Nullable String schema, String name) {
            return !session.queryStrings("""
                    SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()
                      AND lower(schema_name) = lower(coalesce(?, current_schema())) AND table_name = ?""", schema, name).isEmpty();
        }

        /// The driver executes a batch one row at a time, which takes most of a millisecond each.
        @Override
        public boolean tryAppendRows(
                JdbcSession session, @Nullable String schema, String table, Stream<List<@Nullable Object>> rows)
                throws SQLException {
            var connection = session.getConnection().unwrap(DuckDBConnection.class);
            try (var appender = connection.createAppender(
                    connection.getCatalog(), schema == null ? connection.getSchema() : schema, table)) {
                for (List<@Nullable Object> row : rows.toList()) {
                    var _ = appender.beginRow();
                    for (Object value : row) {
                        var _ = switch (value) {
                            case null -> appender.appendNull();
                            case Long number -> appender.append(number);
                            case Boolean flag -> appender.append(flag);
                            case byte[] bytes -> appender.append(bytes);
                            default -> appender.append((String) value);
                        };
                    }
                    appender.endRow();
                }
                // close() would swallow an error.
                appender.flush();
            }
            return true;
        }

        @Override
        public boolean supportsArrayParameters() {
            return true;
        }
    }

    private static final class DuckDbWriterFactory implements RowWriterFactory {
        @Override
        public RowWriter createWriter(JdbcSession session, WritePlan plan) throws SQLException {
            return new AsyncRowWriter(new DuckDbWriter(session, plan), plan);
        }

        @Override
        public RowUpdater createUpdater(JdbcSession session, WritePlan plan) throws SQLException {
            return new DuckDbWriter(session, plan).toUpdater();
        }

        @Override
        public void validatePlan(JdbcSession session, WritePlan plan) throws SQLException {
            session.begin();
            try (RowWriter writer = createWriter(session, plan)) {
                writer.tryWriteRows(plan.createChunk(), 0, 0);
            }
            // Statement-level triggers fire even without rows.
            session.rollback();
        }

        @Override
        public String describeWriteMethod(JdbcSession session, WritePlan plan) {
            return "the appender" + (DuckDbWriter.canAppendDirectly(plan) ? "" : ", through a temporary table");
        }

        @Override
        public String formatTextParameter(Column column) {
            return "CAST(? AS %s)".formatted(column.typeName());
        }
    }
}
