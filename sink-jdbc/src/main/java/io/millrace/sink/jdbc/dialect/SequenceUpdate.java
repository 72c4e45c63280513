package io.millrace.sink.jdbc.dialect;

import io.millrace.api.Wording;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.SessionManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/// Advances the sequence of an identity column past the column's values, which inserting explicit values does not do.
///
/// @param sequenceName the name to use in messages
/// @param isBehindQuery returns 1 if the sequence has not passed all stored values
/// @param statements advance the sequence, and never move it backwards
public record SequenceUpdate(String sequenceName, String isBehindQuery, List<String> statements) {
    /// Creates an update that calls `setval`, as in PostgreSQL and DuckDB. All names must already be quoted.
    ///
    /// @param nextValueQuery returns the value that `nextval` would return, without consuming it
    public static SequenceUpdate ofSetval(
            String sequenceName, String table, String column, boolean isAscending, String nextValueQuery) {
        String literal = "'" + sequenceName.replace("'", "''") + "'";
        String extremum = "CAST(%s(%s) AS bigint)".formatted(isAscending ? "max" : "min", column);
        String operator = isAscending ? ">" : "<";
        return new SequenceUpdate(
                sequenceName,
                "SELECT CAST(%s %s= (%s) AS int) FROM %s".formatted(extremum, operator, nextValueQuery, table),
                List.of("SELECT setval(%s, %s) FROM %s HAVING %2$s %s nextval(%1$s)"
                        .formatted(literal, extremum, table, operator)));
    }

    /// Runs the update if it is needed. If the database rejects it, returns a warning that lists the statements.
    public Optional<String> apply(SessionManager sessionManager, TableName table) {

        // A user without the privilege to read the sequence may still have the privilege to set it.
        boolean isBehind = sessionManager.withTableSession(table, session -> {
            try {
                return session.execute(isBehindQuery) == 1;
            } catch (SQLException e) {
                session.rethrowIfTransient(e);
                return true;
            }
        });
        return !isBehind
                ? Optional.empty()
                : sessionManager.withSession(session -> {
                    try {
                        session.begin();
                        for (String statement : statements) {
                            session.execute(statement);
                        }
                        session.commit();
                        return Optional.empty();
                    } catch (SQLException e) {
                        session.rethrowIfTransient(e);
                        return Optional.of("%s Have an administrator run:\n\n%s;"
                                .formatted(
                                        Wording.joinSentences(
                                                "Sequence %s was not advanced past the loaded values, so it may generate duplicates"
                                                        .formatted(sequenceName),
                                                session.getConnector().formatError(e)),
                                        String.join(";\n", statements)));
                    }
                });
    }
}
