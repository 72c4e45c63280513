package io.millrace.sink.jdbc.connection;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.sql.Savepoint;
import org.jspecify.annotations.Nullable;

/// One savepoint of a transaction, which is set again as rows are accepted.
public interface Savepoints {
    void setSavepoint() throws SQLException;

    /// Keeps the changes since the savepoint, which must be set again before its next use.
    default void releaseSavepoint() throws SQLException {}

    /// Keeps the changes since the savepoint, and sets a new one.
    default void advanceSavepoint() throws SQLException {
        releaseSavepoint();
        setSavepoint();
    }

    /// Undoes the changes since the savepoint, which remains set.
    void rollBackToSavepoint() throws SQLException;

    /// Returns another savepoint, which may be used while this one is set.
    Savepoints createNested();

    /// For a driver that accepts two statements in one call and is unaware that a transaction is open.
    static Savepoints withSqlStatements(JdbcSession session) {
        return withSqlStatements(session, "attempt");
    }

    private static Savepoints withSqlStatements(JdbcSession session, String name) {
        return new Savepoints() {
            @Override
            public void setSavepoint() throws SQLException {
                session.execute("SAVEPOINT " + name);
            }

            @Override
            public void releaseSavepoint() throws SQLException {
                session.execute("RELEASE SAVEPOINT " + name);
            }

            @Override
            public void advanceSavepoint() throws SQLException {
                session.executeScript("RELEASE SAVEPOINT %s; SAVEPOINT %<s".formatted(name));
            }

            @Override
            public void rollBackToSavepoint() throws SQLException {
                session.execute("ROLLBACK TO SAVEPOINT " + name);
            }

            @Override
            public Savepoints createNested() {
                return withSqlStatements(session, "nested_" + name);
            }
        };
    }

    /// Uses the JDBC API. Not every driver can release a savepoint, so a new one with the same name replaces it.
    ///
    /// am isKeptOnRollback whether a savepoint is known to remain set after a rollback to it, which saves a round
    /// trip
    static Savepoints withJdbcApi(JdbcSession session, boolean isKeptOnRollback) {
        return withJdbcApi(session, "attempt", isKeptOnRollback);
    }

    private static Savepoints withJdbcApi(JdbcSession session, String name, boolean isKeptOnRollback) {
        return new Savepoints() {
            private @Nullable Savepoint savepoint;

            @Override
            public void setSavepoint() throws SQLException {
                savepoint = session.getConnection().setSavepoint(name);
            }

            @Override
            public void rollBackToSavepoint() throws SQLException {
                session.getConnection().rollback(requireNonNull(savepoint));
                if (!isKeptOnRollback) {
                    setSavepoint();
                }
            }

            @Override
            public Savepoints createNested() {
                return withJdbcApi(session, "nested_" + name, isKeptOnRollback);
            }
        };
    }
}
