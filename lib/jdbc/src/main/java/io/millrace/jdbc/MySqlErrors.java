package io.millrace.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.Remediation;
import io.millrace.api.Wording;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.export.MaxAllowedPacketException;

/// Interprets the errors of MySQL and MariaDB. Many have only the generic SQLSTATE `HY000`, so they are classified by
/// vendor code. Messages are parsed only here, and only for facts that have no code.
public final class MySqlErrors {
    /// The driver's SQLSTATE for an invalid connection parameter.
    static final String INVALID_PARAMETER_STATE = "S1009";

    public static final int NO_SUCH_DATABASE = 1049;
    public static final int NO_SUCH_TABLE = 1146;
    public static final int TRUNCATED = 1265;

    /// For an unknown user, MySQL requests a random authentication plugin, which the driver or the server may not have.
    private static final int UNSUPPORTED_AUTHENTICATION = 1251;

    private static final int PLUGIN_NOT_LOADED = 1524;

    private static final Pattern CONNECTION_ID = Pattern.compile("\\(conn=-?\\d+\\) ");
    /// The row number is relative to a packet, so it is meaningless to a user.
    private static final Pattern ROW_NUMBER = Pattern.compile(" at row \\d+$");

    private static final Pattern COLUMN = Pattern.compile(
            "(?:.* column|Column|Field) (?:'(.+)'(?: cannot be null| doesn't have a default value)?|`.+`\\.`(.+)`)\\.$");
    private static final Pattern DATABASE_ACCESS_DENIED = Pattern.compile("for user ('.*'@'.*') to database '(.*)'$");

    private static final Pattern NUMERIC_CHARACTER_SET = Pattern.compile("character set was changed to '\\d+'");

    /// Group replication failed to commit.
    private static final int REPLICATION_HOOK_FAILED = 3100;

    private MySqlErrors() {}

    public static SqlErrorCategory classifyError(SQLException e) {
        if (isTlsUnsupported(e) || isCertificateUntrusted(e) || isOracleTenant(e)) {
            return SqlErrorCategory.MISCONFIGURED;
        } else if (exceedsDriverPacketLimit(e) || isCharacterSetUnsupported(e)) {
            return SqlErrorCategory.UNKNOWN;
        }
        return switch (e.getErrorCode()) {
            // Row too large; value missing, truncated or outside the character set; no partition; SIGNAL; CHECK.
            case 1118, TRUNCATED, 1267, 1270, 1271, 1292, 1364, 1366, 1526, 1748, 1644, 3819 -> SqlErrorCategory.DATA;
            case 1205 -> SqlErrorCategory.LOCK_TIMEOUT;
            // MariaDB's max_statement_time, and MySQL's max_execution_time.
            case 1969, 3024 -> SqlErrorCategory.STATEMENT_TIMEOUT;
            // A deadlock, which has the SQLSTATE HY000 on OceanBase.
            case 1213 -> SqlErrorCategory.TRANSIENT;
            // A storage engine's error, or an error during a commit. A full disk is one of their causes.
            case 1030, 1180, REPLICATION_HOOK_FAILED -> SqlErrorCategory.POSSIBLY_TRANSIENT;
            // The disk or a table is full, or the server cannot create, write or synchronize a file.
            case 1, 3, 20, 27, 1004, 1021, 1026, 1114 -> SqlErrorCategory.TRANSIENT;
            // Too many connections, shutdown, read-only, killed, timed out, or a concurrent table change.
            case 1020, 1040, 1203, 1226, 1053, 1290, 1792, 1836, 1317, 1927, 4031, 1412, 1615 ->
                SqlErrorCategory.TRANSIENT;
            case 1142, 1143, 1227 -> SqlErrorCategory.ACCESS_DENIED;
            // Database access or login denied, no database selected, unknown database, or host not allowed.
            case 1044, 1045, 1046, NO_SUCH_DATABASE, 1130 -> SqlErrorCategory.MISCONFIGURED;
            case UNSUPPORTED_AUTHENTICATION, PLUGIN_NOT_LOADED -> SqlErrorCategory.MISCONFIGURED;
            default ->
                INVALID_PARAMETER_STATE.equals(e.getSQLState())
                        ? SqlErrorCategory.MISCONFIGURED
                        : SqlErrorCategory.ofState(e.getSQLState());
        };
    }

    public static String formatError(SQLException e) {
        String message =
                CONNECTION_ID.matcher(requireNonNullElse(e.getMessage(), "")).replaceAll("");
        return Wording.joinSentences(ROW_NUMBER.matcher(message).replaceFirst(""), findHint(e));
    }

    /// Returns the column that the formatted error `message` names, or `null`.
    public static @Nullable String parseColumnName(String message) {
        Matcher matcher = COLUMN.matcher(message);
        return matcher.matches() ? requireNonNullElse(matcher.group(1), matcher.group(2)) : null;
    }

    /// Returns the `GRANT` statement if `e` denies access to a database.
    static List<Remediation> findRemediations(SQLException e) {
        Matcher denial = DATABASE_ACCESS_DENIED.matcher(requireNonNullElse(e.getMessage(), ""));
        if (!denial.find()) {
            return List.of();
        }
        String grant = "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON %s.* TO %s"
                .formatted(IdentifierQuoter.BACKTICKS.quote(denial.group(2)), denial.group(1));
        return List.of(new Remediation(
                Remediation.Action.RUN_STATEMENTS, "If the database exists, an administrator can run", "", grant));
    }

    static boolean isTlsUnsupported(SQLException e) {
        return requireNonNullElse(e.getMessage(), "").contains("ssl not enabled in the server");
    }

    private static @Nullable String findHint(SQLException e) {
        if (exceedsDriverPacketLimit(e)) {
            return "A row exceeds the driver's packet limit. Increase maxAllowedPacket in the URL, or the JVM's heap size.";
        } else if (requireNonNullElse(e.getMessage(), "").contains("RSA public key is not available")) {
            return "Without TLS, the password is encrypted with the server's public key. Enable TLS with sslMode=REQUIRED, or set serverRsaPublicKeyFile. On a trusted network, set allowPublicKeyRetrieval=true.";
        } else if (e.getErrorCode() == UNSUPPORTED_AUTHENTICATION || e.getErrorCode() == PLUGIN_NOT_LOADED) {
            return "Access denied: the user does not exist, or has an unsupported authentication plugin. MySQL's default, caching_sha2_password, is supported.";
        } else if (e.getErrorCode() == REPLICATION_HOOK_FAILED) {
            return "The server has left its replication group, or the transaction exceeds group_replication_transaction_size_limit.";
        } else if (NUMERIC_CHARACTER_SET
                .matcher(requireNonNullElse(e.getMessage(), ""))
                .find()) {
            return "OceanBase needs the URL parameter socketFactory=%s, which is the default."
                    .formatted(MySqlSocketFactory.class.getName());
        }
        return isOracleTenant(e)
                ? "Put OceanBase's driver in the directory plugins of Millrace's home, and use a jdbc:oceanbase: URL."
                : null;
    }

    /// The driver closes the connection and reports a connection failure, although no retry can succeed.
    private static boolean isCharacterSetUnsupported(SQLException e) {
        return requireNonNullElse(e.getMessage(), "").contains("Only utf8 / utf8mb3 / utf8mb4 are supported");
    }

    /// The driver reports a rejected certificate with the SQLSTATE of a connection failure.
    private static boolean isCertificateUntrusted(SQLException e) {
        return (e.getCause() instanceof SSLHandshakeException handshake
                        && handshake.getCause() instanceof CertificateException)
                || requireNonNullElse(e.getMessage(), "").contains("Self signed certificates");
    }

    /// The driver also reports this as a connection failure, although no retry can succeed.
    private static boolean exceedsDriverPacketLimit(SQLException e) {
        return e.getCause() instanceof MaxAllowedPacketException;
    }

    private static boolean isOracleTenant(SQLException e) {
        return e.getErrorCode() == 1235
                && requireNonNullElse(e.getMessage(), "").contains("Oracle tenant");
    }
}
