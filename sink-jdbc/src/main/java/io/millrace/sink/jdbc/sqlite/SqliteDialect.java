package io.millrace.sink.jdbc.sqlite;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.JdbcConnector;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SessionManager.SessionCallback;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import io.millrace.sink.jdbc.dialect.DdlSyntax;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.store.LedgerSql;
import io.millrace.sink.jdbc.writer.AsyncRowWriter;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import io.millrace.sink.jdbc.writer.SuspectRowFinder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.JDBC;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/// SQLite. A file has a single writer, so jobs queue for one connection, and parallel workers only decode in parallel.
public final class SqliteDialect {
    public static final String PREFIX = "jdbc:sqlite:";

    private static final Duration BUSY_RETRY_INTERVAL = Duration.ofMillis(1);

    private SqliteDialect() {}

    public static JdbcDialect create(String url) {
        var connector = new SqliteConnector(url);
        if (connector.getDescription().equals(PREFIX) || url.contains(":memory:") || url.contains("mode=memory")) {
            throw new InvalidJobException("An in-memory SQLite database would lose its rows and its ledger when the"
                    + " process exits. Specify a file: jdbc:sqlite:path/to/file.db");
        }
        return new JdbcDialect(
                connector,
                new SqliteSessionControl(url.contains("journal_mode=")),
                SqliteCatalog::new,
                new SqliteDdlSyntax(),
                new SqliteLedgerSql(),
                new SqliteWriterFactory());
    }

    private record SqliteConnector(String url) implements JdbcConnector {
        private static final int MAX_BUSY_RETRIES = 15_000;

        /// The driver's error message, whose group is SQLite's own message.
        private static final Pattern DRIVER_MESSAGE =
                Pattern.compile("(?s)\\[SQLITE_\\w+] [^(]*?(?:\\([^()]*\\) )?\\((.*)\\)");

        @Override
        public String getDescription() {
            return url.replaceFirst("\\?.*", "");
        }

        @Override
        public Connection connect() throws SQLException {
            var properties = new Properties();
            // The driver would otherwise query the last rowid after each INSERT.
            properties.setProperty("jdbc.get_generated_keys", "false");
            if (!url.contains("open_mode=")) {
                // The driver has its own lock, and SQLite's mutex would be acquired for each value.
                var config = new SQLiteConfig();
                config.setOpenMode(SQLiteOpenMode.NOMUTEX);
                properties.setProperty("open_mode", Integer.toString(config.getOpenModeFlags()));
            }
            Connection connection = JDBC.createConnection(url, properties);
            // SQLite's default handler backs off, and so misses the short gaps between another process's transactions.
            BusyHandler.setHandler(connection, new BusyHandler() {
                @Override
                protected int callback(int retryCount) {
                    LockSupport.parkNanos(BUSY_RETRY_INTERVAL.toNanos());
                    return retryCount < MAX_BUSY_RETRIES ? 1 : 0;
                }
            });
            try (var statement = connection.createStatement()) {
                for (var pragma :
                        Map.of("foreign_keys", "ON", "cache_size", "-32768").entrySet()) {
                    if (!url.contains(pragma.getKey() + "=")) {
                        statement.execute("PRAGMA %s = %s".formatted(pragma.getKey(), pragma.getValue()));
                    }
                }
            } catch (SQLException e) {
                connection.close();
                throw e;
            }
            return connection;
        }

        @Override
        public SqlErrorCategory classifyError(SQLException e) {
            return switch (SQLiteErrorCode.getErrorCode(e.getErrorCode() & 0xFF)) {
                case SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG -> SqlErrorCategory.DATA;
                case SQLITE_BUSY, SQLITE_LOCKED -> SqlErrorCategory.LOCK_TIMEOUT;
                case SQLITE_FULL, SQLITE_IOERR -> SqlErrorCategory.TRANSIENT;
                case SQLITE_CANTOPEN, SQLITE_NOTADB, SQLITE_READONLY, SQLITE_PERM, SQLITE_OK ->
                    SqlErrorCategory.MISCONFIGURED;
                default -> SqlErrorCategory.UNKNOWN;
            };
        }

        @Override
        public String formatError(SQLException e) {
            Matcher matcher = DRIVER_MESSAGE.matcher(requireNonNullElse(e.getMessage(), ""));
            return Wording.joinSentences(
                    matcher.matches() ? matcher.group(1) : e.getMessage(),
                    classifyError(e) == SqlErrorCategory.LOCK_TIMEOUT
                            ? "Another process has an open transaction; if that process is unresponsive, terminate it."
                            : null);
        }
    }

    /// @param hasCustomJournalMode whether the URL sets the journal mode, which is otherwise WAL
    private record SqliteSessionControl(boolean hasCustomJournalMode) implements SessionControl {
        /// In WAL mode, a second connection reads the ledger while the first writes.
        @Override
        public int getMaxConnections() {
            return hasCustomJournalMode ? 1 : 2;
        }

        @Override
        public boolean hasSingleWriter() {
            return true;
        }

        @Override
        public SqlRunnable prepareDeferredCheck(JdbcSession session, List<TableName> tables) {
            return new DeferredKeyCheck(session, tables);
        }

        @Override
        public void beginTransaction(JdbcSession session) throws SQLException {
            // The mode is persistent, so it is not set on a file that is only read.
            if (!session.isPooled() && !hasCustomJournalMode) {
                session.execute("PRAGMA journal_mode = WAL");
            }
            // Lets a waiting process acquire the write lock.
            LockSupport.parkNanos(BUSY_RETRY_INTERVAL.multipliedBy(2).toNanos());
            session.execute("BEGIN IMMEDIATE");
            // Otherwise a statement is compiled for the cached schema, and fails if it needs a key that is new.
            session.execute("SELECT count(*) FROM sqlite_schema WHERE rowid = 0");
        }
    }

    private static final class SqliteDdlSyntax implements DdlSyntax {
        @Override
        public String formatType(Type type) {
            return switch (type) {
                case Type.Decimal(int precision, int _, boolean _) when precision > 0 -> "NUMERIC";
                case Type.Time _ -> "TIME";
                case Type.Timestamp _ -> "TIMESTAMP";
                // NUMERIC would round an integer that exceeds a long.
                case Type.Text _, Type.Json _, Type.WideInt _ -> "TEXT";
                default -> DdlSyntax.super.formatType(type);
            };
        }

        /// `NUMERIC` stores a fraction as a `double`, so a longer decimal would be an invalid row.
        @Override
        public String formatColumnType(ColumnDefinition column) {
            return column.isDeclared()
                            && column.type() instanceof Type.Decimal decimal
                            && decimal.precision() > SqliteWriter.EXACT_DIGITS
                    ? "TEXT"
                    : DdlSyntax.super.formatColumnType(column);
        }

        @Override
        public boolean supportsSchemas() {
            return false;
        }

        @Override
        public boolean canWidenColumns() {
            return false;
        }
    }

    private static final class SqliteLedgerSql implements LedgerSql {

        @Override
        public boolean tableExists(JdbcSession session, @Nullable String schema, String name) {
            return !session.queryStrings("SELECT name FROM sqlite_schema WHERE name = ?", name)
                    .isEmpty();
        }

        @Override
        public String qualifyTableName(@Nullable String schema, String name) {
            return name;
        }

        /// Unlike `FULL`, `EXTRA` is also durable with a rollback journal. The level cannot change within a
        /// transaction, so after a failure the cleanup fails too, which discards the connection.
        @Override
        public <T> T runDurably(JdbcSession session, SessionCallback<T> transaction) throws SQLException {
            long originalLevel = session.execute("PRAGMA synchronous");
            session.execute("PRAGMA synchronous = EXTRA");
            try {
                return transaction.apply(session);
            } finally {
                session.runCleanup(() -> session.execute("PRAGMA synchronous = " + originalLevel));
            }
        }

        @Override
        public Optional<String> findDurabilityRisk(JdbcSession session) {
            return session
                    .queryStrings(
                            "SELECT journal_mode FROM pragma_journal_mode WHERE journal_mode IN ('off', 'memory')")
                    .stream()
                    .findFirst()
                    .map("With journal_mode = %s, a crash can corrupt the file. Set journal_mode = wal."::formatted);
        }
    }

    private static final class SqliteWriterFactory implements RowWriterFactory {
        @Override
        public RowWriter createWriter(JdbcSession session, WritePlan plan) {
            return new AsyncRowWriter(new SqliteWriter(session, plan), plan);
        }

        @Override
        public RowUpdater createUpdater(JdbcSession session, WritePlan plan) {
            return new SqliteWriter(session, plan).toUpdater();
        }

        @Override
        public void validatePlan(JdbcSession session, WritePlan plan) throws SQLException {
            session.begin();
            try (var writer = new SqliteWriter(session, plan)) {
                writer.compileInsert();
            }
            session.commit();
        }

        @Override
        public BitSet findSuspectRows(
                JdbcSession session, WritePlan plan, Chunk chunk, int startRow, int endRow, SQLException cause)
                throws SQLException {
            return new SuspectRowFinder(session, plan, new SqliteConstraintCatalog(session, plan.table()))
                    .findSuspectRows(chunk, startRow, endRow, cause);
        }

        @Override
        public String describeWriteMethod(JdbcSession session, WritePlan plan) {
            return "multi-row INSERTs";
        }
    }
}
