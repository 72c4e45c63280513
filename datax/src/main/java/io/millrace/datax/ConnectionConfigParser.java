package io.millrace.datax;

import io.millrace.api.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Parses the connection parameters of the SQL readers and writers.
final class ConnectionConfigParser {
    static final List<String> DATABASE_TYPES = List.of(
            "mysql",
            "postgresql",
            "oceanbasev10",
            "apsaradb_for_oceanbase",
            "oceanbase",
            "doris",
            "starrocks",
            "mariadb",
            "oracle",
            "sqlserver",
            "rdbms");

    /// OceanBase's URL prefix with the cluster and the tenant.
    private static final Pattern TENANT =
            Pattern.compile("\\|\\|_dsc_ob10_dsc_\\|\\|([^:|]++):([^|]++)\\|\\|_dsc_ob10_dsc_\\|\\|");

    private ConnectionConfigParser() {}

    /// Returns the entries of `connection`, or `parameter` itself if there are none.
    static List<ConfigNode> getConnections(ConfigNode parameter) {
        parameter.ignoreKeys("envType", "encoding", "tableComment", "useSpecialSecret", "guid");
        List<ConfigNode> entries = parameter.get("connection").getItems();
        return entries.isEmpty() ? List.of(parameter) : entries;
    }

    static List<String> getUrls(ConfigNode connection) {
        return connection.get("jdbcUrl").getTexts().stream()
                .map(url -> TENANT.matcher(url.strip()).replaceFirst(""))
                .toList();
    }

    static Optional<String> findDatasource(ConfigNode parameter, ConfigNode connection) {
        return connection.get("datasource").or(parameter.get("datasource")).findText();
    }

    /// Returns the user and the password, where specified.
    static Settings getCredentials(ConfigNode parameter, ConfigNode connection) {
        Matcher tenant = TENANT.matcher(
                String.join("", connection.get("jdbcUrl").getTexts()).strip());
        var credentials = new HashMap<String, String>();
        parameter
                .get("username", "user")
                .findText()
                .ifPresent(user -> credentials.put(
                        "user",
                        tenant.lookingAt() && !user.contains("@")
                                ? "%s@%s#%s".formatted(user, tenant.group(2), tenant.group(1))
                                : user));
        parameter.get("password").findRawText().ifPresent(password -> credentials.put("password", password));
        return Settings.of(credentials);
    }
}
