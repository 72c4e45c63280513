package io.millrace.sink.jdbc.connection;

import io.millrace.api.sink.TableName;
import io.millrace.jdbc.IdentifierQuoter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/// The part of a dialect that configures connections and controls transactions. Thread-safe.
public interface SessionControl {
    /// A batch that waits for a lock holds a connection and its progress rows, which delays `PAUSE` and shutdown. It is
    /// rolled back and retried after this timeout.
    int TABLE_LOCK_TIMEOUT_SECONDS = 2;

    /// Returns the maximum number of concurrent connections.
    default int getMaxConnections() {
        return 32;
    }

    /// Returns whether only one transaction at a time can write to the database.
    default boolean hasSingleWriter() {
        return false;
    }

    /// Rejects an application's pool whose URL has driver options that break exactly-once loading.
    default void validatePoolUrl() {}

    /// Configures a connection for jobs. It is not called for connections that run pass-through statements.
    default void configureConnection(Connection connection) throws SQLException {}

    /// Returns an action that restores the session state of an application's connection after jobs have changed it.
    default SqlRunnable captureSessionState(Connection connection) throws SQLException {
        return () -> {};
    }

    default IdentifierQuoter getQuoter(Connection connection) throws SQLException {
        return IdentifierQuoter.ANSI;
    }

    /// Returns the queries that distinguish a dead connection from a slow statement, if the server supports that.
    default Optional<LivenessQueries> getLivenessQueries() {
        return Optional.empty();
    }

    /// Returns whether the server rejects all writes, as a standby does.
    default boolean isReadOnly(JdbcSession session) throws SQLException {
        return false;
    }

    /// Begins a read-write transaction.
    void beginTransaction(JdbcSession session) throws SQLException;

    /// Limits lock waits to [#TABLE_LOCK_TIMEOUT_SECONDS], and begins a transaction if the setting requires one.
    default void setTableLockTimeout(JdbcSession session) throws SQLException {}

    /// Returns the savepoints of the session's transaction, or an empty `Optional` if the database has none.
    default Optional<Savepoints> createSavepoints(JdbcSession session) throws SQLException {
        return Optional.of(Savepoints.withSqlStatements(session));
    }

    /// Makes the deferrable constraints of the open transaction deferred or immediate, if the database allows that.
    default void setConstraintsDeferred(JdbcSession session, boolean isDeferred) throws SQLException {}

    /// Returns a check that throws if the statements between this call and the check have violated a deferred
    /// constraint of `tables`.
    default SqlRunnable prepareDeferredCheck(JdbcSession session, List<TableName> tables) throws SQLException {
        return () -> {};
    }

    default void endTransaction(JdbcSession session, boolean commit) throws SQLException {
        session.execute(commit ? "COMMIT" : "ROLLBACK");
    }

    /// Called after [#endTransaction].
    default void restoreAutoCommit(JdbcSession session) throws SQLException {}

    /// Called after `session` has released its connection, also after a failure.
    default void onSessionClosed(JdbcSession session) {}
}
