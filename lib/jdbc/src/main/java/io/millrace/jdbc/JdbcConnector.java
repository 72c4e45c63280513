package io.millrace.jdbc;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.sink.RowRejectedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Connects to the database at one URL, and interprets its errors.
public interface JdbcConnector {
    /// Returns the URL without any secret.
    String getDescription();

    Connection connect() throws SQLException;

    /// Throws if a user's statement has set a character set for `connection` that the driver does not use.
    default void checkCharacterSet(Connection connection) throws SQLException {}

    SqlErrorCategory classifyError(SQLException e);

    /// Returns the database's message for `e`, on one line.
    String formatError(SQLException e);

    /// Returns the remediations for `e`, an error of the category [SqlErrorCategory#MISCONFIGURED].
    default List<Remediation> findRemediations(SQLException e) {
        return List.of();
    }

    /// Converts a database error to the exception for its `category`.
    default MillraceException translateError(SqlErrorCategory category, String reason, @Nullable SQLException cause) {
        String message = getDescription() + ": " + reason;
        return switch (category) {
            case DATA -> new RowRejectedException(reason, cause);
            case LOCK_TIMEOUT, STATEMENT_TIMEOUT, TRANSIENT -> new OutageException(message, cause);
            case POSSIBLY_TRANSIENT -> new OutageException(OutageException.Kind.POSSIBLY_PERMANENT, message, cause);
            case MISCONFIGURED ->
                new InvalidJobException(
                        message + " Check the database's URL.",
                        cause == null ? List.of() : findRemediations(cause),
                        cause);
            case ACCESS_DENIED, UNKNOWN -> new MillraceException(message, cause);
        };
    }

    default MillraceException translateError(SQLException e) {
        return translateError(classifyError(e), formatError(e), e);
    }
}
