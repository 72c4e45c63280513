package io.millrace.server.mysql;

import static java.util.Objects.requireNonNull;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.server.ServerAccess;
import java.io.Serial;
import java.sql.SQLException;
import java.util.regex.Pattern;

/// An error that is sent to the client in an ERR packet.
final class MySqlException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1;

    private static final System.Logger LOGGER = System.getLogger(MySqlServer.class.getName());
    private static final Pattern STATEMENT_SQL_STATE = Pattern.compile("(?!08)[0-9A-Z]{5}");

    private final int number;
    private final String sqlState;

    MySqlException(MySqlError error, String message) {
        this(error.number, error.sqlState, message);
    }

    private MySqlException(int number, String sqlState, String message) {
        super(message);
        this.number = number;
        this.sqlState = sqlState;
    }

    static MySqlException of(RuntimeException failure) {
        return switch (failure) {
            case MySqlException error -> error;
            case MillraceException error ->
                new MySqlException(MySqlError.of(error.getErrorCode()), ServerAccess.formatError(error));
            default -> {
                LOGGER.log(System.Logger.Level.ERROR, "Internal error in a MySQL client's command", failure);
                yield new MySqlException(
                        MySqlError.INTERNAL,
                        "Internal error (%s). See the server's log."
                                .formatted(failure.getClass().getName()));
            }
        };
    }

    /// Converts the failure of a pass-through statement. It has the target's SQLSTATE, if there is one.
    static MySqlException ofTargetFailure(MillraceException failure) {
        if (failure.getErrorCode() != ErrorCode.INVALID_JOB) {
            return of(failure);
        }
        String sqlState = failure.getCause() instanceof SQLException cause ? cause.getSQLState() : null;
        return new MySqlException(
                MySqlError.GENERIC.number,
                sqlState != null && STATEMENT_SQL_STATE.matcher(sqlState).matches()
                        ? sqlState
                        : MySqlError.GENERIC.sqlState,
                ServerAccess.formatError(failure));
    }

    /// Returns a copy whose message ends with `sentence`.
    MySqlException withSentence(String sentence) {
        return new MySqlException(number, sqlState, Wording.joinSentences(getMessage(), sentence));
    }

    int getNumber() {
        return number;
    }

    String getSqlState() {
        return sqlState;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
