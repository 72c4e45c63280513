package io.millrace.sink.jdbc.store;

import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionManager.SessionCallback;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The part of a dialect that supplies the SQL for the ledger's tables. A `null` schema is the session's default.
public interface LedgerSql {
    default LedgerDdlSyntax getDdlSyntax(JdbcSession session) throws SQLException {
        return LedgerDdlSyntax.withBinaryType("BLOB");
    }

    boolean tableExists(JdbcSession session, @Nullable String schema, String name) throws SQLException;

    default String qualifyTableName(@Nullable String schema, String name) {
        return schema == null ? name : IdentifierQuoter.ANSI.quote(schema) + "." + name;
    }

    /// Returns whether `ALTER TABLE` is atomic for other sessions. H2 drops the table and renames a copy.
    default boolean hasAtomicAlter() {
        return true;
    }

    /// Returns whether a parameter can be an array that `unnest` expands to rows.
    default boolean supportsArrayParameters() {
        return false;
    }

    /// Inserts `rows` into `table` with a bulk interface, if the driver's batches are too slow, and returns whether
    /// it did. Each value is a `Long`, `String`, `Boolean`, `byte[]` or `null`.
    default boolean tryAppendRows(
            JdbcSession session, @Nullable String schema, String table, Stream<List<@Nullable Object>> rows)
            throws SQLException {
        return false;
    }

    /// Returns the size limit of the statement that inserts a rejected row.
    default StatementLimit readStatementLimit(JdbcSession session) throws SQLException {
        return StatementLimit.DEFAULT;
    }

    /// Returns the clause that limits a query to `maxRows`. It is only a hint for the planner, so it may be empty.
    default String formatLimit(int maxRows) {
        return " LIMIT " + maxRows;
    }

    /// Prevents other processes from creating or altering the ledger until the transaction ends.
    default void lockLedgerDdl(JdbcSession session) throws SQLException {}

    /// Returns the statements that grant the session's user access to the ledger's `tables`.
    default List<String> generateGrants(JdbcSession session, @Nullable String schema, List<String> tables)
            throws SQLException {
        return List.of();
    }

    /// Runs `transaction`, which begins and commits on `session`, and returns once the commit is on stable storage.
    default <T> T runDurably(JdbcSession session, SessionCallback<T> transaction) throws SQLException {
        return transaction.apply(session);
    }

    /// Implements [io.millrace.api.ledger.LedgerStore#findDurabilityRisk], for the settings that [#runDurably]
    /// cannot override.
    default Optional<String> findDurabilityRisk(JdbcSession session) throws SQLException {
        return Optional.empty();
    }

    /// Implements [io.millrace.api.ledger.LedgerStore#isReadOnlyUser].
    default boolean isReadOnlyUser(JdbcSession session) {
        return false;
    }

    /// Sets a lock timeout and an idle timeout of a few seconds for the open transaction.
    default void setShortTimeouts(JdbcSession session) throws SQLException {}

    /// Terminates the stalled sessions of other Millrace processes that lock a job's rows. Returns whether it found
    /// any.
    default boolean terminateBlockingSessions(JdbcSession session, String jobsTable, String progressTable, long jobId) {
        return false;
    }
}
