package io.millrace.server.mysql;

import io.millrace.api.MillraceException;
import io.millrace.sql.MySqlStrings;
import io.millrace.sql.SqlSession;
import io.millrace.sql.StatementResult;
import io.millrace.sql.TargetSession;
import java.util.regex.Pattern;

/// Runs a MySQL client's SQL on the target, with MySQL's string literals and transaction boundaries.
final class PassThroughExecutor {
    private static final Pattern IMPLICIT_COMMIT =
            Pattern.compile("(?i)(?:CREATE|ALTER|DROP|TRUNCATE|RENAME|GRANT|REVOKE|VACUUM|ANALYZE)\\b");

    /// The target's own forms, such as `BEGIN IMMEDIATE`. A later `COMMIT` must reach the target.
    private static final Pattern TRANSACTION_START =
            Pattern.compile("(?i)(?:BEGIN(?!\\s+NOT\\s)|START\\s+TRANSACTION)\\b");
    private static final Pattern SET_AUTOCOMMIT = Pattern.compile("(?is)SET\\s[^']*\\bautocommit\\s*:?=");

    private final SqlSession sqlSession;
    private final TargetSession target;
    /// Whether the client has sent `BEGIN`. The target receives it with the first statement.
    private boolean isTransactionRequested;
    private boolean isTransactionOpen;
    private volatile boolean isCancelled;

    PassThroughExecutor(SqlSession sqlSession) {
        this.sqlSession = sqlSession;
        target = sqlSession.getTargetSession();
    }

    boolean isInTransaction() {
        return isTransactionRequested || isTransactionOpen;
    }

    StatementResult execute(String sql, boolean isAutoCommit) {
        isCancelled = false;
        if (SET_AUTOCOMMIT.matcher(sql).lookingAt()) {
            throw new MySqlException(
                    MySqlError.INVALID_VARIABLE_VALUE,
                    "autocommit cannot be set globally, or together with a variable of the target. Use a separate SET autocommit.");
        }
        boolean startsTransaction = TRANSACTION_START.matcher(sql).lookingAt();
        boolean commitsImplicitly =
                startsTransaction || IMPLICIT_COMMIT.matcher(sql).lookingAt();
        if (commitsImplicitly) {
            endTransaction(true);
        }
        try {
            if (!commitsImplicitly && !isTransactionOpen && (isTransactionRequested || !isAutoCommit)) {
                var _ = target.execute("BEGIN");
                isTransactionOpen = true;
            }
            StatementResult result = target.execute(translateLiterals(sql));
            isTransactionRequested |= startsTransaction;
            isTransactionOpen |= startsTransaction;
            return result;
        } catch (MillraceException e) {
            MySqlException error = isCancelled
                    ? new MySqlException(MySqlError.INTERRUPTED, "The statement was cancelled.")
                    : MySqlException.ofTargetFailure(e);
            if (!isTransactionOpen) {
                throw error;
            }
            // PostgreSQL and DuckDB have aborted the transaction, and would turn its COMMIT into a ROLLBACK silently.
            rollBackTransaction();
            throw error.withSentence("The transaction was rolled back.");
        }
    }

    void beginTransaction() {
        endTransaction(true);
        isTransactionRequested = true;
    }

    void endTransaction(boolean isCommit) {
        isTransactionRequested = false;
        if (isTransactionOpen && isCommit) {
            try {
                var _ = target.execute("COMMIT");
                isTransactionOpen = false;
            } catch (MillraceException e) {
                rollBackTransaction();
                throw MySqlException.ofTargetFailure(e);
            }
        } else if (isTransactionOpen) {
            rollBackTransaction();
        }
    }

    void resetConnection() {
        isTransactionRequested = false;
        isTransactionOpen = false;
        target.close();
    }

    void cancelStatement() {
        isCancelled = true;
        sqlSession.cancel();
    }

    /// After a failure, `BEGIN` stays in effect, so that the following statements are not committed individually.
    private void rollBackTransaction() {
        isTransactionOpen = false;
        try {
            var _ = target.execute("ROLLBACK");
        } catch (MillraceException _) {
            // Closing the connection also rolls back.
            target.close();
        }
    }

    /// Drivers bind parameters with backslash escapes. On a target without them, a value could end its literal.
    private String translateLiterals(String sql) {
        String standardSql = MySqlStrings.toStandardLiterals(sql);
        return standardSql.equals(sql) || hasBackslashEscapes() ? sql : standardSql;
    }

    /// Asks the target each time, because the answer depends on its session's settings.
    private boolean hasBackslashEscapes() {
        return "\\".equals(target.execute("SELECT '\\\\'").rows().getFirst().getFirst());
    }
}
