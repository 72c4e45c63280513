package io.millrace.sink.jdbc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.millrace.api.InvalidJobException;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.jdbc.MySqlConnector;
import io.millrace.jdbc.MySqlProduct;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.LivenessQueries;
import io.millrace.sink.jdbc.connection.OceanBaseTimeouts;
import io.millrace.sink.jdbc.connection.Savepoints;
import io.millrace.sink.jdbc.connection.SessionControl;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Sets the session variables of MySQL, using only those that the server supports: compatible servers have a subset.
final class MySqlSessionControl implements SessionControl {
    /// The server disconnects a client that is idle for this long in a transaction, which frees a stalled writer's
    /// locks.
    private static final int IDLE_TIMEOUT_SECONDS = 10;

    /// Longer than a stalled writer can hold its locks.
    private static final int LEDGER_LOCK_TIMEOUT_SECONDS = IDLE_TIMEOUT_SECONDS + 5;

    // The session variables that jobs set.
    private static final List<String> TEXT_VARIABLES = List.of("sql_mode", "time_zone");
    private static final List<String> NUMERIC_VARIABLES =
            List.of("sql_select_limit", "foreign_key_checks", "net_read_timeout", "wait_timeout");
    private static final List<String> LOCK_TIMEOUT_VARIABLES = List.of("lock_wait_timeout", "innodb_lock_wait_timeout");

    /// Together, these differ between the servers of a cluster.
    private static final List<String> SERVER_ID_VARIABLES = List.of("hostname", "port", "server_id");

    private final String url;
    private final MySqlConnector connector;

    /// Read on the first connection.
    private volatile @Nullable Set<String> supportedVariables;

    MySqlSessionControl(String url, MySqlConnector connector) {
        this.url = url;
        this.connector = connector;
    }

    /// Rejects options with which the driver miscounts rows, or reconnects or replays a transaction transparently.
    @Override
    public void validatePoolUrl() {
        if (url.matches("jdbc:mariadb:[a-z-]+://.*")) {
            throw new InvalidJobException(
                    "The pool's URL has a failover mode, in which the driver reconnects transparently, so rows cannot be loaded exactly once. List the hosts without a mode: jdbc:mariadb://host1,host2/database");
        }
        for (String option : List.of("useAffectedRows", "transactionReplay", "autoReconnect")) {
            if (Pattern.compile("(?i)[?&]%s=(true|yes|1)".formatted(option))
                    .matcher(url)
                    .find()) {
                throw new InvalidJobException(
                        "The pool's URL enables %s, with which rows cannot be loaded exactly once. Use a pool without that option."
                                .formatted(option));
            }
        }
    }

    @Override
    public void configureConnection(Connection connection) throws SQLException {
        loadSupportedVariables(connection);
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        try (var statement = connection.createStatement()) {
            statement.execute("""
                    SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
                        foreign_key_checks = 1, sql_select_limit = 9223372036854775807, net_read_timeout = %d""".formatted(IDLE_TIMEOUT_SECONDS));
        }
        if (connector.detectProduct(connection) == MySqlProduct.OCEANBASE) {
            OceanBaseTimeouts.setTimeouts(connection);
        }
    }

    @Override
    public SqlRunnable captureSessionState(Connection connection) throws SQLException {
        loadSupportedVariables(connection);
        var names = new ArrayList<>(TEXT_VARIABLES);
        names.addAll(NUMERIC_VARIABLES);
        filterSupported(LOCK_TIMEOUT_VARIABLES).forEach(names::add);
        var values = new ArrayList<Object>();
        try (var statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT @@" + String.join(", @@", names))) {
            row.next();
            for (int i = 1; i <= names.size(); i++) {
                values.add(
                        i <= TEXT_VARIABLES.size()
                                ? row.getString(i)
                                : row.getBigDecimal(i).toBigInteger());
            }
        }
        SqlRunnable restoreTimeouts = connector.detectProduct(connection) == MySqlProduct.OCEANBASE
                ? OceanBaseTimeouts.captureTimeouts(connection)
                : () -> {};
        return () -> {
            restoreTimeouts.run();
            try (var statement = connection.prepareStatement(
                    "SET %s = ?, %s = NULL".formatted(String.join(" = ?, ", names), MySqlInsert.CONFLICT_COUNTER))) {
                for (int i = 0; i < values.size(); i++) {
                    statement.setObject(i + 1, values.get(i));
                }
                statement.execute();
            }
        };
    }

    @Override
    public IdentifierQuoter getQuoter(Connection connection) {
        return IdentifierQuoter.BACKTICKS;
    }

    @Override
    public Optional<LivenessQueries> getLivenessQueries() {
        // Any TiDB node can list the sessions of all nodes, so a probe need not reach a particular one.
        boolean isCluster = connector.getProduct() == MySqlProduct.TIDB;
        String serverId = isCluster
                ? ""
                : filterSupported(SERVER_ID_VARIABLES)
                        .map(name -> ", @@" + name)
                        .collect(joining());
        return Optional.of(new LivenessQueries(
                "SELECT connection_id() AS id, concat_ws(':', ''" + serverId + "), ''",
                formatActivityQuery(isCluster ? "cluster_processlist" : "processlist")));
    }

    /// The server disconnects an idle client, so a session that it still lists is active. The query returns no row on a
    /// server that does not list the current session either.
    private static String formatActivityQuery(String processList) {
        return "SELECT IF(sum(id = :id AND id <> connection_id()) = 0, 'gone', concat(now(6))) FROM information_schema."
                + processList + " HAVING sum(id = connection_id()) = 1";
    }

    @Override
    public boolean isReadOnly(JdbcSession session) {
        return !Set.of("0", "OFF").containsAll(session.queryStrings("SELECT @@global.read_only"));
    }

    /// With `START TRANSACTION`, a statement that is pipelined after a deadlock victim would be auto-committed.
    @Override
    public void beginTransaction(JdbcSession session) throws SQLException {
        session.execute("SET autocommit = 0, wait_timeout = " + IDLE_TIMEOUT_SECONDS
                + formatLockTimeouts(LEDGER_LOCK_TIMEOUT_SECONDS));
    }

    @Override
    public void setTableLockTimeout(JdbcSession session) throws SQLException {
        session.begin();
        session.execute("SET autocommit = 0" + formatLockTimeouts(TABLE_LOCK_TIMEOUT_SECONDS));
    }

    @Override
    public Optional<Savepoints> createSavepoints(JdbcSession session) {
        return Optional.of(Savepoints.withJdbcApi(session, connector.getProduct() == MySqlProduct.MYSQL));
    }

    @Override
    public void restoreAutoCommit(JdbcSession session) throws SQLException {
        session.execute("SET autocommit = 1, wait_timeout = DEFAULT, " + MySqlTimeZone.RESTORE_ASSIGNMENTS);
    }

    /// Returns assignments for a `SET` statement, each preceded by a comma.
    private String formatLockTimeouts(int seconds) {
        String oceanBaseTimeout = connector.getProduct() == MySqlProduct.OCEANBASE
                ? ", " + OceanBaseTimeouts.formatLockTimeout(seconds)
                : "";
        return oceanBaseTimeout
                + filterSupported(LOCK_TIMEOUT_VARIABLES)
                        .map(name -> ", " + name + " = " + seconds)
                        .collect(joining());
    }

    private Stream<String> filterSupported(List<String> variables) {
        return variables.stream().filter(requireNonNull(supportedVariables)::contains);
    }

    private void loadSupportedVariables(Connection connection) throws SQLException {
        if (supportedVariables == null) {
            var names = new HashSet<String>();
            try (var statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("SHOW VARIABLES")) {
                while (rows.next()) {
                    names.add(rows.getString(1));
                }
            }
            supportedVariables = names;
        }
    }
}
