package io.millrace.jdbc;

import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.internal.SecretRedactor;
import io.millrace.api.sink.SqlSessionProvider;
import java.sql.Connection;
import java.sql.JDBCType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Runs a user's statements on a dedicated connection, so that a `SET` or `BEGIN` cannot affect a job.
public final class PassThroughSession implements SqlSessionProvider.Session {
    private static final int MAX_ROW_COUNT = 100_000;
    private static final int VALIDATION_TIMEOUT_SECONDS = 5;
    private static final Pattern IF_NOT_EXISTS = Pattern.compile("(?is)CREATE\\s+(\\w+\\s+){1,2}IF\\s+NOT\\s+EXISTS.*");

    private static final Pattern CHARACTER_SET = Pattern.compile("(?i)\\bNAMES\\b|CHAR(ACTER)?[\\s_]*SET");

    private final JdbcConnector connector;
    private final Connection connection;
    private final EmbeddedSqlGuard guard;
    private volatile @Nullable Statement activeStatement;
    private volatile boolean isCancelled;
    private long updateCount;

    public PassThroughSession(JdbcConnector connector) {
        this(connector, FileAccess.UNRESTRICTED);
    }

    /// A session whose statements may open only `files`.
    public PassThroughSession(JdbcConnector connector, FileAccess files) {
        this.connector = connector;
        guard = new EmbeddedSqlGuard(connector.getDescription(), files);
        try {
            connection = connector.connect();
            disableNetworkTimeout();
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }

    /// A statement such as `CREATE INDEX` may legitimately take hours.
    private void disableNetworkTimeout() throws SQLException {
        try {
            connection.setNetworkTimeout(Runnable::run, 0);
        } catch (SQLFeatureNotSupportedException _) {
            // The driver has no network timeout.
        }
    }

    @Override
    public Optional<SqlSessionProvider.QueryResult> execute(String sql) {
        isCancelled = false;
        try {
            guard.restrictConnection(connection);
            guard.checkStatement(sql);
            // Two processes that run a script concurrently can both find that the object is missing, and one then
            // fails.
            return executeWithRetry(sql, IF_NOT_EXISTS.matcher(sql).matches() ? 2 : 1);
        } catch (SQLException e) {
            throw translateError(connector, sql, e);
        }
    }

    /// Translates the `error` of a user's statement `sql`, without the secrets that the statement contains.
    public static MillraceException translateError(JdbcConnector connector, String sql, SQLException error) {
        // The database's message, and therefore the driver's exception, may quote the statement.
        List<String> secrets = SecretRedactor.findSecrets(sql);
        String reason = SecretRedactor.redactSecrets(secrets, connector.formatError(error));
        SQLException cause = secrets.isEmpty() ? error : null;
        MillraceException failure = connector.translateError(connector.classifyError(error), reason, cause);
        return failure instanceof OutageException
                ? failure
                : new InvalidJobException(
                        "The database rejected the statement: " + reason, failure.getRemediations(), cause);
    }

    private Optional<SqlSessionProvider.QueryResult> executeWithRetry(String sql, int maxAttempts) throws SQLException {
        try (var statement = connection.createStatement()) {
            activeStatement = statement;
            statement.setEscapeProcessing(false);
            statement.setMaxRows(MAX_ROW_COUNT + 1);
            updateCount = 0;
            if (statement.execute(sql)) {
                return Optional.of(readResult(statement.getResultSet()));
            }
            updateCount = Math.max(0, statement.getUpdateCount());
            if (CHARACTER_SET.matcher(sql).find()) {
                connector.checkCharacterSet(connection);
            }
            return Optional.empty();
        } catch (SQLException e) {
            if (maxAttempts > 1 && !isCancelled) {
                return executeWithRetry(sql, maxAttempts - 1);
            }
            throw e;
        } finally {
            activeStatement = null;
        }
    }

    @Override
    public long getUpdateCount() {
        return updateCount;
    }

    @Override
    public List<String> listSchemas() {
        return new SchemaCatalog(connector, connection).listSchemas();
    }

    @Override
    public List<String> listTables(String schema) {
        return new SchemaCatalog(connector, connection).listTables(schema);
    }

    @Override
    public void setSchema(String schema) {
        new SchemaCatalog(connector, connection).setSchema(schema);
    }

    @Override
    public boolean isConnected() {
        try {
            return connection.isValid(VALIDATION_TIMEOUT_SECONDS);
        } catch (SQLException _) {
            return false;
        }
    }

    @Override
    public void cancel() {
        isCancelled = true;
        // The statement stays active, because a driver ignores a cancellation before the execution has started.
        Statement statement = activeStatement;
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException _) {
            // The statement has just finished, or the driver cannot cancel it.
        }
    }

    private SqlSessionProvider.QueryResult readResult(ResultSet result) throws SQLException {
        var columns = new ArrayList<String>();
        var columnTypes = new ArrayList<JDBCType>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            columns.add(result.getMetaData().getColumnLabel(i));
            columnTypes.add(toJdbcType(result.getMetaData().getColumnType(i)));
        }
        boolean isMariaDbDriver = connection.getMetaData().getDriverName().startsWith("MariaDB");
        var rows = new ArrayList<List<@Nullable String>>();
        while (result.next()) {
            if (rows.size() == MAX_ROW_COUNT) {
                throw new InvalidJobException(
                        "The query returns more than %d rows. Add a LIMIT clause.".formatted(MAX_ROW_COUNT));
            }
            var row = new ArrayList<@Nullable String>();
            for (int i = 1; i <= columns.size(); i++) {
                row.add(isMariaDbDriver ? readMariaDbText(result, i) : result.getString(i));
            }
            rows.add(row);
        }
        return new SqlSessionProvider.QueryResult(columns, columnTypes, rows);
    }

    private static JDBCType toJdbcType(int typeCode) {
        try {
            return JDBCType.valueOf(typeCode);
        } catch (IllegalArgumentException _) {
            // A driver may define its own type codes.
            return JDBCType.OTHER;
        }
    }

    /// Corrects the driver's text of a timestamp with fewer than 6 fractional digits, in which `.037` is `.37000`.
    private static @Nullable String readMariaDbText(ResultSet result, int column) throws SQLException {
        String text = result.getString(column);
        if (text == null || !text.contains(".") || result.getMetaData().getColumnType(column) != Types.TIMESTAMP) {
            return text;
        }
        // A zero date has no timestamp.
        Timestamp timestamp = result.getTimestamp(column);
        String nanos = String.format(Locale.ROOT, "%09d", timestamp == null ? 0 : timestamp.getNanos());
        return text.substring(0, text.indexOf('.') + 1)
                + nanos.substring(0, result.getMetaData().getScale(column));
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }
}
