package io.millrace.sink.jdbc.sqlite;

import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SqlRunnable;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/// Detects new violations of deferred foreign keys. SQLite cannot make them immediate, so the tables that have any are
/// scanned.
final class DeferredKeyCheck implements SqlRunnable {
    private final JdbcSession session;
    private final List<String> deferredTables;
    private final long initialViolationCount;

    /// Counts the existing violations in `tables`.
    DeferredKeyCheck(JdbcSession session, List<TableName> tables) {
        this.session = session;
        deferredTables = session
                .queryStrings(
                        "SELECT name FROM sqlite_schema, pragma_foreign_keys WHERE type = 'table' AND sql LIKE '%DEFERRED%' AND foreign_keys")
                .stream()
                .filter(name -> tables.contains(TableName.of(name)))
                .toList();
        initialViolationCount = countViolations();
    }

    @Override
    public void run() throws SQLException {
        if (countViolations() > initialViolationCount) {
            throw new SQLiteException("FOREIGN KEY constraint failed", SQLiteErrorCode.SQLITE_CONSTRAINT_FOREIGNKEY);
        }
    }

    private long countViolations() {
        return deferredTables.stream()
                .mapToLong(table ->
                        Long.parseLong(session.queryStrings("SELECT count(*) FROM pragma_foreign_key_check(?)", table)
                                .getFirst()))
                .sum();
    }
}
