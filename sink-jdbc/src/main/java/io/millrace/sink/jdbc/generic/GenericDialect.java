package io.millrace.sink.jdbc.generic;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;

import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.GenericConnector;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.OceanBaseTenants;
import io.millrace.jdbc.SqlServer;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.OceanBaseTimeouts;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SessionManager.SessionCallback;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import io.millrace.sink.jdbc.dialect.DdlSyntax;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.SequenceUpdate;
import io.millrace.sink.jdbc.store.LedgerDdlSyntax;
import io.millrace.sink.jdbc.store.LedgerSql;
import io.millrace.sink.jdbc.writer.AsyncRowWriter;
import io.millrace.sink.jdbc.writer.RowUpdater;
import io.millrace.sink.jdbc.writer.RowWriter;
import io.millrace.sink.jdbc.writer.RowWriterFactory;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Types;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/// The fallback for any database with a JDBC driver. It uses standard SQL and the driver's metadata.
public final class GenericDialect {
    private GenericDialect() {}

    public static JdbcDialect create(String url, Properties credentials) {
        return new JdbcDialect(
                new GenericConnector(url, credentials),
                new GenericSessionControl(),
                GenericCatalog::new,
                new GenericDdlSyntax(),
                new GenericLedgerSql(),
                new GenericWriterFactory());
    }

    static boolean isH2(JdbcSession session) throws SQLException {
        return session.getConnection().getMetaData().getDatabaseProductName().equals("H2");
    }

    private static final class GenericSessionControl implements SessionControl {
        private static final int NETWORK_TIMEOUT_MILLIS = 300_000;

        @Override
        public int getMaxConnections() {
            return 16;
        }

        @Override
        public void configureConnection(Connection connection) throws SQLException {
            DatabaseMetaData metadata = connection.getMetaData();
            if (!metadata.supportsTransactions()) {
                throw new SQLException(
                        "The database does not support transactions, so a failure would load rows twice.", "28000");
            }
            if (metadata.supportsTransactionIsolationLevel(Connection.TRANSACTION_READ_COMMITTED)) {
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            }
            connection.setAutoCommit(true);
            try {
                connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
            } catch (SQLFeatureNotSupportedException _) {
                // An embedded database has no socket, and for other databases the URL can set a timeout.
            }
            if (OceanBaseTenants.isOracleMode(connection)) {
                OceanBaseTimeouts.setTimeouts(connection);
            }
        }

        @Override
        public SqlRunnable captureSessionState(Connection connection) throws SQLException {
            return OceanBaseTenants.isOracleMode(connection) ? OceanBaseTimeouts.captureTimeouts(connection) : () -> {};
        }

        @Override
        public IdentifierQuoter getQuoter(Connection connection) throws SQLException {
            return IdentifierQuoter.of(connection);
        }

        @Override
        public void beginTransaction(JdbcSession session) throws SQLException {
            session.getConnection().setAutoCommit(false);
        }

        @Override
        public Optional<Savepoints> createSavepoints(JdbcSession session) throws SQLException {
            return session.getConnection().getMetaData().supportsSavepoints()
                    ? Optional.of(Savepoints.withJdbcApi(session, false))
                    : Optional.empty();
        }

        @Override
        public void endTransaction(JdbcSession session, boolean commit) throws SQLException {
            session.endJdbcTransaction(commit);
        }
    }

    private static final class GenericDdlSyntax implements DdlSyntax {
        /// A large object cannot be indexed.
        @Override
        public String formatKeyType(JdbcSession session, ColumnDefinition column, List<ColumnDefinition> key) {
            String type = formatColumnType(column);
            return switch (type) {
                case "CLOB" -> "VARCHAR(255)";
                case "BLOB" -> "VARBINARY(255)";
                default -> type;
            };
        }

        /// Supports only H2, because JDBC has no API for the next value of an identity column.
        @Override
        public Optional<SequenceUpdate> findSequenceUpdate(JdbcSession session, TableName table, String column)
                throws SQLException {
            if (!isH2(session)) {
                return Optional.empty();
            }
            return session.getHandle()
                    .select("""
                            SELECT identity_base, identity_increment FROM information_schema.columns
                            WHERE table_schema = ? AND table_name = ? AND column_name = ? AND identity_base IS NOT NULL""", table.schema(), table.name(), column)
                    .map((row, _) ->
                            createSequenceUpdate(ANSI.quote(table), ANSI.quote(column), row.getLong(1), row.getLong(2)))
                    .findFirst();
        }

        private static SequenceUpdate createSequenceUpdate(
                String table, String column, long nextValue, long increment) {
            String restartValue = "SELECT %s(%s) + %d, %d) FROM %s"
                    .formatted(increment > 0 ? "GREATEST(MAX" : "LEAST(MIN", column, increment, nextValue, table);
            return new SequenceUpdate(
                    "of %s.%s".formatted(table, column),
                    "SELECT CAST((%s) <> %d AS INT)".formatted(restartValue, nextValue),
                    List.of("ALTER TABLE %s ALTER COLUMN %s RESTART WITH (%s)".formatted(table, column, restartValue)));
        }
    }

    private static final class GenericLedgerSql implements LedgerSql {
        /// The longest string that SQL Server, which has the lowest limit, can index together with an integer.
        private static final int MAX_KEY_LENGTH = 880;

        @Override
        public LedgerDdlSyntax getDdlSyntax(JdbcSession session) throws SQLException {
            var catalog = new GenericCatalog(session);
            // SQL Server's driver reports xml as a type for long text.
            boolean isSqlServer = SqlServer.isSqlServer(session.getConnection());
            return new LedgerDdlSyntax(
                    "CREATE TABLE",
                    "NUMERIC(19)",
                    "VARCHAR(%d)".formatted(MAX_KEY_LENGTH),
                    isSqlServer
                            ? "NVARCHAR(MAX)"
                            : catalog.findTypeName(Types.CLOB, Types.LONGNVARCHAR, Types.LONGVARCHAR, Types.VARCHAR),
                    "SMALLINT",
                    isSqlServer
                            ? "VARBINARY(MAX)"
                            : catalog.findTypeName(Types.BLOB, Types.LONGVARBINARY, Types.VARBINARY),
                    true,
                    "");
        }

        @Override
        public boolean tableExists(JdbcSession session, @Nullable String schema, String name) throws SQLException {
            return new GenericCatalog(session).containsTable(schema, name);
        }

        /// H2 writes commits in the background, and only an administrator can force them to disk.
        @Override
        public <T> T runDurably(JdbcSession session, SessionCallback<T> transaction) throws SQLException {
            T result = transaction.apply(session);
            if (isH2Administrator(session)) {
                session.execute("CHECKPOINT SYNC");
            }
            return result;
        }

        @Override
        public Optional<String> findDurabilityRisk(JdbcSession session) throws SQLException {
            if (!isH2(session)) {
                return Optional.of(
                        "JDBC does not report whether commits are durable. Check that this database flushes its log before a commit returns.");
            }
            return isH2Administrator(session) && session.execute("SELECT count(DATABASE_PATH())") == 1
                    ? Optional.empty()
                    : Optional.of(
                            "H2 flushes a commit only to a file, and only for an administrator. Connect to a file as a user with admin rights.");
        }

        private static boolean isH2Administrator(JdbcSession session) throws SQLException {
            return isH2(session)
                    && session.execute(
                                    "SELECT count(*) FROM INFORMATION_SCHEMA.USERS WHERE IS_ADMIN AND upper(USER_NAME) = upper(CURRENT_USER)")
                            == 1;
        }

        @Override
        public boolean hasAtomicAlter() {
            return false;
        }

        @Override
        public String formatLimit(int maxRows) {
            return "";
        }

        @Override
        public List<String> generateGrants(JdbcSession session, @Nullable String schema, List<String> tables)
                throws SQLException {
            String user = session.getQuoter()
                    .quote(session.getConnection().getMetaData().getUserName());
            return tables.stream()
                    .map(table -> "GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s".formatted(table, user))
                    .toList();
        }
    }

    private static final class GenericWriterFactory implements RowWriterFactory {
        @Override
        public RowWriter createWriter(JdbcSession session, WritePlan plan) throws SQLException {
            return new AsyncRowWriter(new GenericWriter(session, plan), plan);
        }

        @Override
        public RowUpdater createUpdater(JdbcSession session, WritePlan plan) throws SQLException {
            return new GenericWriter(session, plan).toUpdater();
        }

        @Override
        public void validatePlan(JdbcSession session, WritePlan plan) throws SQLException {
            session.begin();
            for (String statement : new GenericStatements(session, plan).listValidationStatements()) {
                session.execute(statement);
            }
        }

        @Override
        public String describeWriteMethod(JdbcSession session, WritePlan plan) {
            return "JDBC batches";
        }
    }
}
