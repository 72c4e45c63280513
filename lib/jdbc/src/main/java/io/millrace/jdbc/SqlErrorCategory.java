package io.millrace.jdbc;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/// The category of a database error.
public enum SqlErrorCategory {
    /// A row is invalid.
    DATA,
    /// Another transaction held a lock for too long.
    LOCK_TIMEOUT,
    /// The server cancelled a statement, for example after its statement timeout.
    STATEMENT_TIMEOUT,
    /// Any other transient failure, such as a lost connection or a deadlock.
    TRANSIENT,
    /// The server reports a transient failure and a permanent one, such as an exceeded size limit, with the same code.
    POSSIBLY_TRANSIENT,
    /// A privilege is missing.
    ACCESS_DENIED,
    /// The URL has an invalid database name, credential or parameter.
    MISCONFIGURED,
    UNKNOWN;

    /// Returns whether a retry of the statement may succeed.
    public boolean isTransient() {
        return this == LOCK_TIMEOUT || this == STATEMENT_TIMEOUT || this == TRANSIENT || this == POSSIBLY_TRANSIENT;
    }

    /// Classifies an error by the standard class of its `sqlState`.
    public static SqlErrorCategory ofState(@Nullable String sqlState) {
        String state = requireNonNullElse(sqlState, "");
        return switch (state.substring(0, Math.min(2, state.length()))) {
            case "22", "23", "44" -> DATA;
            case "08", "40" -> TRANSIENT;
            case "28" -> MISCONFIGURED;
            default -> UNKNOWN;
        };
    }
}
