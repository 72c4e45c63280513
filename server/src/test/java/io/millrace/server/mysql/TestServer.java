package io.millrace.server.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.MySqlClients;
import io.millrace.server.ApiToken;
import io.millrace.server.ServerAccess;
import java.net.InetAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import javax.net.ssl.SSLContext;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;

/// A [MySqlServer] on loopback with both tokens, and the JDBC drivers that connect to it.
final class TestServer implements AutoCloseable {
    static final String TOKEN = "write-token";
    static final String READ_TOKEN = "read-token";

    enum JdbcDriver {
        MYSQL("mysql", "sslMode=DISABLED"),
        MARIADB("mariadb", "sslMode=disable"),
        OCEANBASE("oceanbase", "useSSL=false");

        final String scheme;
        final String plainTextOption;

        JdbcDriver(String scheme, String plainTextOption) {
            this.scheme = scheme;
            this.plainTextOption = plainTextOption;
        }

        /// Several drivers accept `jdbc:mysql:`, so `DriverManager` would not select this one reliably.
        Driver createDriver() throws SQLException {
            return switch (this) {
                case MYSQL -> new com.mysql.cj.jdbc.Driver();
                case MARIADB -> new org.mariadb.jdbc.Driver();
                case OCEANBASE -> new com.oceanbase.jdbc.Driver();
            };
        }
    }

    final MillraceFixture fixture;
    final MySqlServer server;

    TestServer(String targetUrl) {
        this(targetUrl, null, null, MySqlOptions.Limits.DEFAULT);
    }

    TestServer(String targetUrl, @Nullable Path fileRoot, @Nullable SSLContext tlsContext, MySqlOptions.Limits limits) {
        fixture = new MillraceFixture(targetUrl);
        server = new MySqlServer(
                fixture.getMillrace(),
                new ServerAccess(
                        ApiToken.of(TOKEN), Optional.of(ApiToken.of(READ_TOKEN)), Optional.ofNullable(fileRoot)),
                new MySqlOptions(InetAddress.getLoopbackAddress(), 0, Optional.ofNullable(tlsContext), limits));
    }

    Connection connect(JdbcDriver driver) throws SQLException {
        return connect(driver, TOKEN, "?" + driver.plainTextOption);
    }

    /// @param urlSuffix the database and the parameters
    Connection connect(JdbcDriver driver, String password, String urlSuffix) throws SQLException {
        var login = new Properties();
        login.putAll(Map.of("user", "root", "password", password));
        return driver.createDriver()
                .connect("jdbc:%s://%s/%s".formatted(driver.scheme, server.formatAddress(), urlSuffix), login);
    }

    MySqlClients createClients() {
        return new MySqlClients(server.getPort(), TOKEN);
    }

    static int executeUpdate(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.executeUpdate(sql);
        }
    }

    /// Returns the rows of `sql`, each with `|` between its values, or no rows if it is not a query.
    static List<String> queryRows(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? readRows(statement.getResultSet()) : List.of();
        }
    }

    static List<String> readRows(ResultSet result) throws SQLException {
        var rows = new ArrayList<String>();
        while (result.next()) {
            var row = new StringJoiner("|");
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                row.add(result.getString(column));
            }
            rows.add(row.toString());
        }
        return List.copyOf(rows);
    }

    /// Asserts that `call` fails with the error `number` and `sqlState`, and returns the message.
    static String assertFailure(int number, String sqlState, ThrowingCallable call) {
        SQLException failure =
                assertThatExceptionOfType(SQLException.class).isThrownBy(call).actual();
        assertThat(failure.getErrorCode() + " " + failure.getSQLState())
                .as(failure.getMessage())
                .isEqualTo(number + " " + sqlState);
        return String.valueOf(failure.getMessage());
    }

    @Override
    public void close() {
        server.close();
        fixture.close();
    }
}
