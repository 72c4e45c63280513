package io.millrace.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Pattern;

/// Detects the compatibility mode of an OceanBase tenant. Only OceanBase's own driver can connect in Oracle mode.
public final class OceanBaseTenants {
    public static final String PREFIX = "jdbc:oceanbase:";

    /// OceanBase's driver cannot parse credentials before the host.
    private static final Pattern USER_INFO = Pattern.compile("[^/]*//[^/?]*@.*");

    private OceanBaseTenants() {}

    /// Returns whether `url` is an OceanBase URL for [MySqlConnector]. Connects if OceanBase's driver is installed.
    ///
    /// @throws io.millrace.api.MillraceException if the connection fails
    public static boolean isMySqlMode(String url, Properties credentials) {
        if (!url.startsWith(PREFIX) || url.startsWith(PREFIX + "oracle:")) {
            return false;
        } else if (!GenericConnector.hasDriver(url) || USER_INFO.matcher(url).matches()) {
            return true;
        }
        var connector = new GenericConnector(url, credentials);
        try (Connection connection = connector.connect()) {
            return !isOracleMode(connection);
        } catch (SQLException e) {
            throw connector.translateError(e);
        }
    }

    /// Returns whether `connection` is to a tenant in Oracle mode. By default, the product name is the same in both.
    public static boolean isOracleMode(Connection connection) throws SQLException {
        return requireNonNullElse(connection.getMetaData().getURL(), "").startsWith(PREFIX)
                && IdentifierQuoter.of(connection).equals(IdentifierQuoter.ANSI);
    }
}
