package io.millrace.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;

/// Translates a URL for the driver of MySQL, MariaDB or OceanBase to a configuration of MariaDB's driver. The
/// parameters are passed separately from the address, so that no message of the driver can quote a password.
final class MySqlUrl {
    private static final Pattern URL_PATTERN = Pattern.compile("""
            (?x) (?<scheme> jdbc:[a-z]+: ) (?<mode> [a-z-]+: )? //
            (?: (?<user> [^:@/?]* ) (?: : (?<password> [^/?]* ) )? @ )?
            (?<address> (?: (?: [\\w.-]* | \\[ [\\w:.%]+ ] ) (?: :\\d{1,5} )? ,? ){1,32}+ (?: / [^/?@=;&]* )? )
            (?: \\? (?<parameters> .* ) )?""");

    private static final Map<String, String> DEFAULTS = Map.of(
            "connectTimeout", "10000",
            "socketTimeout", "300000",
            "socketFactory", MySqlSocketFactory.class.getName(),
            "useBulkStmts", "true");

    /// Row counts, transactions and time values depend on these. Batches are rewritten if the server has no bulk
    /// protocol.
    private static final Map<String, String> REQUIRED_PARAMETERS = Map.of(
            "autocommit", "true",
            "useAffectedRows", "false",
            "transactionReplay", "false",
            "pool", "false",
            "pureLocalDateTime", "true",
            "rewriteBatchedStatements", "true",
            "allowLocalInfile", "false",
            "dumpQueriesOnException", "false");

    /// These are removed: no value is converted between time zones, and the driver fails if the server does not know
    /// one.
    private static final List<String> TIME_ZONE_PARAMETERS =
            List.of("serverTimezone", "connectionTimeZone", "timezone", "forceConnectionTimeZoneToSession");

    /// Any of these implies certificate verification, unless another parameter disables it.
    private static final List<String> CERTIFICATE_PARAMETERS =
            List.of("serverSslCert", "trustStore", "trustCertificateKeyStoreUrl");

    private static final List<String> CREDENTIALS = List.of("user", "password");
    private static final String SSL_MODE = "sslMode";

    private final String description;
    /// A URL without parameters for each host.
    private final List<String> addresses;

    private final Map<String, String> parameters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final boolean isTlsOptional;

    MySqlUrl(String url, Properties properties) {
        Matcher parts = URL_PATTERN.matcher(url);
        if (!parts.matches() || CredentialOptions.hasMisdelimitedSecret(url)) {
            throw createMalformedUrlError();
        }
        String location = requireNonNullElse(parts.group("mode"), "") + "//" + parts.group("address");
        description = parts.group("scheme") + location;
        // In a high-availability mode, the driver silently reconnects and continues outside the transaction. So hosts
        // are tried in order. In replication mode, the other hosts are replicas and must not be
        // written to.
        String hosts = parts.group("address").replaceFirst("/.*", "");
        String path = parts.group("address").substring(hosts.length());
        addresses = Stream.of(hosts.split(",(?=.)", -1))
                .limit("replication:".equals(parts.group("mode")) ? 1 : Long.MAX_VALUE)
                .map(host -> "jdbc:mariadb://" + host + path)
                .toList();
        // Of the three drivers, only MySQL's decodes a URL.
        boolean isMySql = url.startsWith("jdbc:mysql:");
        parameters.putAll(DEFAULTS);
        properties.stringPropertyNames().forEach(name -> parameters.put(name, properties.getProperty(name)));
        for (String name : CREDENTIALS) {
            if (parts.group(name) != null) {
                parameters.put(name, decodeValue(parts.group(name)));
            }
        }
        for (String pair : requireNonNullElse(parts.group("parameters"), "").split("&", -1)) {
            int equalsIndex = pair.indexOf('=');
            if (equalsIndex > 0) {
                String value = pair.substring(equalsIndex + 1);
                parameters.put(pair.substring(0, equalsIndex), isMySql ? decodeValue(value) : value);
            }
        }
        TIME_ZONE_PARAMETERS.forEach(parameters::remove);
        parameters.putAll(REQUIRED_PARAMETERS);
        // The caller's other properties override the URL.
        properties.stringPropertyNames().stream()
                .filter(name -> !CREDENTIALS.contains(name))
                .forEach(name -> parameters.put(name, properties.getProperty(name)));
        String mode = resolveSslMode(isMySql);
        isTlsOptional = mode.equalsIgnoreCase("preferred");
        parameters.put(SSL_MODE, isTlsOptional ? "trust" : mode);
    }

    String getDescription() {
        return description;
    }

    Optional<String> findParameter(String name) {
        return Optional.ofNullable(parameters.get(name));
    }

    /// Connects to the first host that accepts. Given several, the driver would report only the last host's error.
    Connection connect() throws SQLException {
        SQLException lastFailure = null;
        for (String address : addresses) {
            try {
                return connectToHost(address);
            } catch (SQLException e) {
                lastFailure = e;
            }
        }
        throw requireNonNull(lastFailure);
    }

    /// Connects with TLS, or without it if the server does not support it and the URL does not require it.
    private Connection connectToHost(String address) throws SQLException {
        var settings = new Properties();
        settings.putAll(parameters);
        try {
            return openConnection(address, settings);
        } catch (SQLException e) {
            if (!isTlsOptional || !MySqlErrors.isTlsUnsupported(e)) {
                throw e;
            }
            settings.keySet().removeIf(name -> SSL_MODE.equalsIgnoreCase(name.toString()));
            settings.setProperty(SSL_MODE, "disable");
            return openConnection(address, settings);
        }
    }

    private static Connection openConnection(String address, Properties settings) throws SQLException {
        Configuration configuration;
        try {
            configuration = requireNonNull(Configuration.parse(address, settings));
        } catch (SQLException e) {
            throw new SQLException(e.getMessage(), MySqlErrors.INVALID_PARAMETER_STATE, e);
        }
        return Driver.connect(configuration);
    }

    /// Removes the legacy TLS parameters, and returns the equivalent `sslMode`.
    private String resolveSslMode(boolean isMySql) {
        String useSsl = parameters.remove("useSSL");
        boolean isRequired = isEnabled(parameters.remove("requireSSL")) || isEnabled(useSsl);
        boolean isTrusted = isEnabled(parameters.remove("trustServerCertificate"));
        boolean skipsHostVerification = isEnabled(parameters.remove("disableSslHostnameVerification"));
        String verify = parameters.remove("verifyServerCertificate");
        String explicitMode = parameters.get(SSL_MODE);
        if (explicitMode != null) {
            return explicitMode;
        } else if (useSsl != null && !isRequired) {
            return "disable";
        } else if (isEnabled(verify)) {
            return "verify-ca";
        } else if (!isRequired && CERTIFICATE_PARAMETERS.stream().noneMatch(parameters::containsKey)) {
            return "preferred";
        } else if (isTrusted
                || verify != null
                || (isMySql && CERTIFICATE_PARAMETERS.stream().noneMatch(parameters::containsKey))) {
            return "trust";
        }
        return skipsHostVerification ? "verify-ca" : "verify-full";
    }

    /// Only an explicit false value disables a security setting.
    private static boolean isEnabled(@Nullable String value) {
        return value != null && !value.matches("(?i)false|no|0");
    }

    private static String decodeValue(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException _) {
            throw createMalformedUrlError();
        }
    }

    private static InvalidJobException createMalformedUrlError() {
        return new InvalidJobException("The database's URL is malformed. Expected"
                + " jdbc:mysql://host:3306/database?user=name&password=secret, with any & or % in a value"
                + " encoded as %26 or %25.");
    }
}
