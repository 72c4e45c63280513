package io.millrace.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.millrace.api.Context;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.jdbc.CredentialOptions;
import io.millrace.jdbc.EmbeddedSqlGuard;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.JdbcConnector;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A connection for reading, configured so that no value depends on the time zone of the JVM or the server.
final class SourceConnection implements AutoCloseable {
    private static final int MYSQL_QUERY_INTERRUPTED = 1317;
    private static final int PING_TIMEOUT_SECONDS = 10;

    private final String url;
    private final SourceDialect dialect;
    private final JdbcConnector connector;
    private final Connection connection;
    private final Context context;
    private @Nullable Statement activeQuery;
    private boolean hasFailed;

    private SourceConnection(String url, Context context) {
        this.url = url;
        this.context = context;
        Settings settings = context.references().resolveSettings();
        dialect = SourceDialect.detectDialect(url, CredentialOptions.of(settings));
        connector = dialect.createConnector(url, CredentialOptions.of(settings));
        try {
            connection = connector.connect();
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }

    interface SqlRunnable {
        void run() throws SQLException;
    }

    interface SqlSupplier<T> {
        T get() throws SQLException;
    }

    /// Connects to the first reachable URL of `target`, and runs the user's `session` statements.
    static SourceConnection open(SourceRelation target, Context context) {
        return open(target, context, List.of(), context.settings().get(ReadOptions.SESSION));
    }

    /// Like [#open(SourceRelation,Context)], with the statements to run `before` and `after` those of the dialect.
    static SourceConnection open(SourceRelation target, Context context, List<String> before, List<String> after) {
        OutageException lastFailure = null;
        for (String url : target.urls()) {
            try {
                var connection = new SourceConnection(url, context);
                connection.initializeSession(before, after);
                return connection;
            } catch (OutageException e) {
                lastFailure = e;
            }
        }
        throw requireNonNull(lastFailure);
    }

    /// Returns the URLs of `target` without credentials and parameters.
    static List<String> getAddresses(SourceRelation target, Context context) {
        return target.urls().stream()
                .map(url -> createConnector(url, context.settings()).getDescription())
                .toList();
    }

    private static JdbcConnector createConnector(String url, Settings settings) {
        return SourceDialect.of(url).createConnector(url, CredentialOptions.of(settings));
    }

    private void initializeSession(List<String> before, List<String> after) {
        ZoneId zone = context.zone().normalized();
        try {
            runTranslated("Cannot initialize the session", () -> {
                var guard = new EmbeddedSqlGuard(connector.getDescription(), context.files());
                guard.restrictConnection(connection);
                context.settings().get(ReadOptions.SESSION).forEach(guard::checkStatement);
                context.settings().get(ReadOptions.QUERY).forEach(guard::checkStatement);
                for (List<String> statements :
                        List.of(before, dialect.prepareSession(connector, connection, zone), after)) {
                    for (String sql : statements) {
                        execute(sql);
                    }
                }
                if (dialect == SourceDialect.MYSQL && !after.isEmpty()) {
                    connector.checkCharacterSet(connection);
                    checkSessionZone(SourceDialect.formatMySqlZone(zone));
                }
            });
        } catch (MillraceException e) {
            close();
            throw e;
        }
    }

    /// MySQL's text of a `TIMESTAMP` does not include its time zone.
    private void checkSessionZone(String jobZone) throws SQLException {
        for (String sessionZone : queryColumn("SELECT @@time_zone")) {
            if (!jobZone.equalsIgnoreCase(sessionZone)) {
                throw new InvalidJobException(
                        "The option session sets a time zone that differs from the job's, which would shift every TIMESTAMP. Remove that statement.",
                        List.of(Remediation.setOption("To read in another time zone", "timezone", "")));
            }
        }
    }

    Connection getJdbcConnection() {
        return connection;
    }

    SourceDialect getDialect() {
        return dialect;
    }

    String getUrl() {
        return url;
    }

    IdentifierQuoter getQuoter() throws SQLException {
        return IdentifierQuoter.of(connection);
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /// Returns the first column of the result of `sql`.
    List<String> queryColumn(String sql, String... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            var values = new ArrayList<String>();
            for (ResultSet rows = statement.executeQuery(); rows.next(); ) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    boolean isValid() {
        try {
            return connection.isValid(PING_TIMEOUT_SECONDS);
        } catch (SQLException _) {
            return false;
        }
    }

    /// Registers `statement` as the one whose rows are being read, and returns it.
    PreparedStatement trackQuery(PreparedStatement statement) {
        activeQuery = statement;
        return statement;
    }

    /// Closes the registered statement.
    void closeQuery() throws SQLException {
        Statement statement = activeQuery;
        activeQuery = null;
        if (statement != null) {
            statement.close();
        }
    }

    /// Cancels any unfinished query, and returns whether the transaction can run another. After an error, it may have
    /// been rolled back.
    boolean endQuery() {
        if (hasFailed) {
            return false;
        }
        try {
            if (activeQuery != null && dialect == SourceDialect.MYSQL) {
                MySqlRowCursor.cancelQuery(connection);
            }
            closeQuery();
            return true;
        } catch (SQLException e) {
            return dialect == SourceDialect.MYSQL && e.getErrorCode() == MYSQL_QUERY_INTERRUPTED;
        }
    }

    /// Like [#callTranslated], for an `action` without a result.
    void runTranslated(String errorPrefix, SqlRunnable action) {
        callTranslated(errorPrefix, () -> {
            action.run();
            return true;
        });
    }

    /// Calls `action`, and translates a [SQLException] to a [MillraceException].
    ///
    /// @param errorPrefix the start of the message, unless the failure is transient
    <T> T callTranslated(String errorPrefix, SqlSupplier<T> action) {
        try {
            hasFailed = true;
            T result = action.get();
            hasFailed = false;
            return result;
        } catch (SQLException e) {
            // The database's message may quote the query, including the value of a reference.
            String message = connector.formatError(e);
            String redacted = context.references().redactValues(message);
            SQLException cause = redacted.equals(message) ? e : null;
            MillraceException translated = connector.translateError(connector.classifyError(e), redacted, cause);
            throw translated instanceof OutageException
                    ? translated
                    : new InvalidJobException(
                            "%s in %s: %s".formatted(errorPrefix, connector.getDescription(), redacted),
                            translated.getRemediations(),
                            cause);
        }
    }

    /// Aborts a network connection, because a graceful close would first read all remaining rows.
    @Override
    public void close() {
        try {
            if (dialect == SourceDialect.POSTGRES || dialect == SourceDialect.MYSQL) {
                connection.abort(Runnable::run);
            }
            connection.close();
        } catch (SQLException _) {
            // The connection has written no data.
        }
    }
}
