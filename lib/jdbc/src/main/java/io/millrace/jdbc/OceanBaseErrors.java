package io.millrace.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Classifies the errors of OceanBase, which `ob_errno.def` in its source defines.
final class OceanBaseErrors {
    /// In Oracle mode, the code of every error that Oracle does not have. Only the message has OceanBase's own code.
    private static final int INTERNAL_ERROR = 600;

    private static final Pattern INTERNAL_CODE = Pattern.compile("arguments: -(\\d{4,5})\\b");

    private OceanBaseErrors() {}

    /// Classifies one of OceanBase's own codes.
    static SqlErrorCategory classifyCode(int code) {
        return switch (code) {
            case 4012, 6210, 6212 -> SqlErrorCategory.STATEMENT_TIMEOUT;
            // No leader, a standby tenant, a tenant that has moved, or a schema that is being refreshed.
            case 4038, 4722, 4688, 5150, 5627 -> SqlErrorCategory.TRANSIENT;
            // A request to another server failed, or the transaction was rolled back or has an unknown result.
            case 4049, 4067, 4121, 4122, 4265, 6002, 6225, 6230 -> SqlErrorCategory.TRANSIENT;
            // The tenant's write buffer or a disk is full.
            case 4030, 4184 -> SqlErrorCategory.TRANSIENT;
            // Out of memory, because of other sessions or because the statement needs more than the tenant has.
            case 4013 -> SqlErrorCategory.POSSIBLY_TRANSIENT;
            default -> SqlErrorCategory.UNKNOWN;
        };
    }

    /// Classifies an error of OceanBase's driver. Its class is ignored: any unknown SQLSTATE has a transient one.
    static SqlErrorCategory classifyOracleError(SQLException e) {
        Matcher internalCode = INTERNAL_CODE.matcher(requireNonNullElse(e.getMessage(), ""));
        SqlErrorCategory byCode = switch (e.getErrorCode()) {
            // An invalid number, a violated CHECK, or no partition.
            case 1722, 2290, 14400 -> SqlErrorCategory.DATA;
            case 54, 30006 -> SqlErrorCategory.LOCK_TIMEOUT;
            // A deadlock, a serialization failure, a rollback by the server, or an unknown result.
            case 60, 8177, 24761, 25405 -> SqlErrorCategory.TRANSIENT;
            case INTERNAL_ERROR ->
                internalCode.find() ? classifyCode(Integer.parseInt(internalCode.group(1))) : SqlErrorCategory.UNKNOWN;
            default -> SqlErrorCategory.UNKNOWN;
        };
        return byCode == SqlErrorCategory.UNKNOWN ? SqlErrorCategory.ofState(e.getSQLState()) : byCode;
    }
}
