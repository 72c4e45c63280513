package io.millrace.jdbc;

import io.millrace.api.Remediation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/// Connects to MySQL, MariaDB and other servers that implement their protocol.
public final class MySqlConnector implements JdbcConnector {

    private final MySqlUrl url;
    private volatile @Nullable MySqlProduct product;

    static {
        MySqlVector.registerWithDriver();
    }

    public MySqlConnector(String url, Properties credentials) {
        this.url = new MySqlUrl(url, credentials);
    }

    @Override
    public String getDescription() {
        return url.getDescription();
    }

    /// Returns a parameter of the URL or of the separate credentials.
    public Optional<String> findParameter(String name) {
        return url.findParameter(name);
    }

    /// Returns the database name in the URL.
    public Optional<String> findDatabase() {
        return Optional.of(getDescription().replaceFirst(".*?//[^/]*/?", "")).filter(name -> !name.isEmpty());
    }

    @Override
    public Connection connect() throws SQLException {
        Connection connection = url.connect();
        try {
            if (findParameter("sessionVariables").isPresent()
                    || findParameter("initSql").isPresent()) {
                checkCharacterSet(connection);
            }
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    /// Returns the server's product. Only the first call queries `connection`.
    public MySqlProduct detectProduct(Connection connection) throws SQLException {
        if (product == null) {
            product = MySqlProduct.detectProduct(connection);
        }
        return getProduct();
    }

    /// Returns the result of [#detectProduct], or [MySqlProduct#MYSQL] before its first call.
    public MySqlProduct getProduct() {
        return Objects.requireNonNullElse(product, MySqlProduct.MYSQL);
    }

    /// On other products the driver checks this through session tracking, which [MySqlSocketFactory] disables.
    @Override
    public void checkCharacterSet(Connection connection) throws SQLException {
        if (detectProduct(connection) != MySqlProduct.OCEANBASE) {
            return;
        }
        try (var statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT @@character_set_client, @@character_set_results")) {
            row.next();
            for (String name : new String[] {row.getString(1), row.getString(2)}) {
                if (name != null && !name.isEmpty() && !name.startsWith("utf8")) {
                    statement.execute("SET NAMES utf8mb4");
                    throw new SQLException(
                            "The connection's character set was changed to %s. Only utf8 and utf8mb4 are supported."
                                    .formatted(name));
                }
            }
        }
    }

    @Override
    public SqlErrorCategory classifyError(SQLException e) {
        SqlErrorCategory byProduct = getProduct().classifyCode(e.getErrorCode());
        return byProduct == SqlErrorCategory.UNKNOWN ? MySqlErrors.classifyError(e) : byProduct;
    }

    @Override
    public String formatError(SQLException e) {
        return MySqlErrors.formatError(e);
    }

    @Override
    public List<Remediation> findRemediations(SQLException e) {
        return MySqlErrors.findRemediations(e);
    }
}
