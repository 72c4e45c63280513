package io.millrace.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/// Connects to PostgreSQL.
public final class PostgresConnector implements JdbcConnector {
    public static final String PREFIX = "jdbc:postgresql:";

    /// The SQLSTATE of an error that has no specific one.
    public static final String INTERNAL_ERROR = "XX000";

    private static final String APPLICATION_NAME = "millrace";
    private static final Pattern ADDRESS_WITHOUT_CREDENTIALS = Pattern.compile("(//[^/@=;&\\s]*/)?[^/@=;&]*");

    /// By the start of a worker's message, the SQLSTATE that Citus omits when it forwards the error of a `COPY`.
    private static final Map<String, String> STATES_BY_WORKER_MESSAGE = Map.ofEntries(
            Map.entry("null value in column ", "23502"),
            Map.entry("insert or update on table ", "23503"),
            Map.entry("duplicate key value ", "23505"),
            Map.entry("new row for relation ", "23514"),
            Map.entry("no partition of relation ", "23514"),
            Map.entry("conflicting key value ", "23P01"),
            Map.entry("deadlock detected", "40P01"),
            Map.entry("could not extend file ", "53100"),
            Map.entry("out of memory", "53200"),
            Map.entry("index row ", "54000"),
            Map.entry("row is too big", "54000"),
            Map.entry("canceling statement due to lock timeout", "55P03"),
            Map.entry("canceling statement due to statement timeout", "57014"),
            Map.entry("terminating connection ", "57P01"));

    private final String url;
    private final Properties credentials;
    private final String description;

    public PostgresConnector(String url, Properties credentials) {
        this.credentials = credentials;
        this.url = url;
        int queryIndex = url.indexOf('?');
        description = queryIndex < 0 ? url : url.substring(0, queryIndex);
        // The URL is validated first because the driver would log a malformed URL with its password.
        if (!ADDRESS_WITHOUT_CREDENTIALS
                        .matcher(description.substring(PREFIX.length()))
                        .matches()
                || CredentialOptions.hasMisdelimitedSecret(url)
                || Driver.parseURL(description, null) == null
                || Driver.parseURL(url, null) == null) {
            throw new InvalidJobException("The database's URL is malformed. Expected"
                    + " jdbc:postgresql://host:5432/database?user=name&password=secret, with any & or % in a value"
                    + " encoded as %26 or %25.");
        }
    }

    @Override
    public String getDescription() {
        return description;
    }

    @Override
    public Connection connect() throws SQLException {
        var defaults = new Properties();
        defaults.putAll(credentials);
        defaults.setProperty("ApplicationName", APPLICATION_NAME);
        defaults.setProperty("connectTimeout", "10");
        defaults.setProperty("loginTimeout", "15");
        defaults.setProperty("socketTimeout", "300");

        defaults.setProperty("tcpKeepAlive", "true");
        defaults.setProperty("prepareThreshold", "0");
        // The URL's parameters would override the socket factories, so they are passed as properties.
        Properties properties = requireNonNull(Driver.parseURL(url, defaults));
        PostgresSocketFactories.install(properties);
        return requireNonNull(new Driver().connect(description, properties));
    }

    @Override
    public SqlErrorCategory classifyError(SQLException e) {
        String state = getSqlState(e);
        return switch (state) {
            // A duplicate key within a statement, a value too large for an index, or a trigger's RAISE.
            case "21000", "54000", "P0001" -> SqlErrorCategory.DATA;
            case "55P03" -> SqlErrorCategory.LOCK_TIMEOUT;
            case "57014", "25P04" -> SqlErrorCategory.STATEMENT_TIMEOUT;
            case "25006", "25P03" -> SqlErrorCategory.TRANSIENT;
            case "42501", "3F000" -> violatesRowSecurity(e) ? SqlErrorCategory.DATA : SqlErrorCategory.ACCESS_DENIED;
            case "3D000", "08004" -> SqlErrorCategory.MISCONFIGURED;
            // Insufficient resources, operator intervention, or a system error.
            default -> state.matches("5[378].*") ? SqlErrorCategory.TRANSIENT : SqlErrorCategory.ofState(state);
        };
    }

    /// Returns the SQLSTATE of `e`. An error that Citus forwards from a worker has none, and may be an outage as well
    /// as an
    /// invalid row, so only a known message is given one.
    public static String getSqlState(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), INTERNAL_ERROR);
        ServerErrorMessage server = getServerMessage(e);
        if (!state.equals(INTERNAL_ERROR) || server == null || !"ReportCopyError".equals(server.getRoutine())) {
            return state;
        }
        String message = requireNonNullElse(server.getMessage(), "");
        return STATES_BY_WORKER_MESSAGE.entrySet().stream()
                .filter(entry -> message.startsWith(entry.getKey()))
                .map(Map.Entry::getValue)
                .findAny()
                .orElse(state);
    }

    @Override
    public String formatError(SQLException e) {
        ServerErrorMessage server = getServerMessage(e);
        String cause = e.getCause() instanceof UnknownHostException ? "The host is unknown." : null;
        return server == null
                ? Wording.joinSentences(e.getMessage(), cause)
                : Wording.joinSentences(server.getMessage(), server.getDetail(), server.getHint());
    }

    /// Formats `zone` for `SET TIME ZONE`. In a string literal, the sign of an offset would be inverted.
    public static String formatTimeZone(ZoneId zone) {
        return zone.normalized() instanceof ZoneOffset offset
                ? "INTERVAL '%d seconds'".formatted(offset.getTotalSeconds())
                : "'" + zone.getId() + "'";
    }

    /// A row security violation has the SQLSTATE of a missing privilege, and its message may be localized.
    private static boolean violatesRowSecurity(SQLException e) {
        ServerErrorMessage server = getServerMessage(e);
        return server != null && "ExecWithCheckOptions".equals(server.getRoutine());
    }

    public static @Nullable ServerErrorMessage getServerMessage(SQLException e) {
        SQLException rootError = requireNonNullElse(e.getNextException(), e);
        return rootError instanceof PSQLException failure ? failure.getServerErrorMessage() : null;
    }
}
