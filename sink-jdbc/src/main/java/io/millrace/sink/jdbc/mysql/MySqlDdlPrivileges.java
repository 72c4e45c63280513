package io.millrace.sink.jdbc.mysql;

import static io.millrace.jdbc.IdentifierQuoter.BACKTICKS;

import io.millrace.api.sink.TableName;
import io.millrace.jdbc.MySqlErrors;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.SQLException;
import java.util.Optional;

/// Checks the privileges for DDL with statements that always fail. The server checks privileges first, and
/// `information_schema` does not show those of roles.
final class MySqlDdlPrivileges {
    private static final String PROBE_NAME = "millrace_privilege_probe";

    private MySqlDdlPrivileges() {}

    static Optional<String> findCreateGrant(JdbcSession session, TableName table) throws SQLException {
        String schema = table.schema() == null ? session.getConnection().getCatalog() : table.schema();
        boolean isAnyTable = table.name().isEmpty();
        String probeTable = BACKTICKS.quote(new TableName(schema, isAnyTable ? PROBE_NAME : table.name()));
        return isDenied(session, "CREATE TABLE %s (duplicate INT, duplicate INT)".formatted(probeTable))
                        || isAlterDenied(session, probeTable)
                ? Optional.of(MySqlDialect.formatGrant(
                        session, "CREATE, ALTER", isAnyTable ? BACKTICKS.quote(schema) + ".*" : probeTable))
                : Optional.empty();
    }

    static Optional<String> findAlterGrant(JdbcSession session, TableName table) throws SQLException {
        String quotedName = BACKTICKS.quote(table);
        return isAlterDenied(session, quotedName)
                ? Optional.of(MySqlDialect.formatGrant(session, "ALTER", quotedName))
                : Optional.empty();
    }

    private static boolean isAlterDenied(JdbcSession session, String quotedTable) throws SQLException {
        return isDenied(session, "ALTER TABLE %s MODIFY %s INT".formatted(quotedTable, PROBE_NAME));
    }

    private static boolean isDenied(JdbcSession session, String invalidStatement) throws SQLException {
        try {
            session.execute(invalidStatement);
            return false;
        } catch (SQLException e) {
            session.rethrowIfTransient(e);
            return MySqlErrors.classifyError(e) == SqlErrorCategory.ACCESS_DENIED;
        }
    }
}
