package io.millrace.server.mysql;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.server.ServerAccess.Permission;
import io.millrace.sql.Script;
import io.millrace.sql.SqlSession;
import io.millrace.sql.Statement;
import io.millrace.sql.StatementResult;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Executes the statements of one client. Each is a Millrace statement, a [SessionStatement] or SQL for the target.
final class MySqlSession implements AutoCloseable {
    private final Authenticator.Login login;
    private final ServerContext context;
    private final SqlSession sqlSession;
    private final PassThroughExecutor passThrough;
    private final SessionVariables variables;
    private final Diagnostics diagnostics = new Diagnostics();
    private @Nullable String database;

    MySqlSession(Authenticator.Login login, ServerContext context) {
        this.login = login;
        this.context = context;
        sqlSession = new SqlSession(context.millrace(), SqlSession.Caller.SHELL, context.policy());
        passThrough = new PassThroughExecutor(sqlSession);
        variables = new SessionVariables(context.options().limits());
    }

    Permission getPermission() {
        return login.permission();
    }

    /// Returns the status flags of a response.
    int getStatus() {
        return (variables.isAutoCommit() ? ResponseWriter.STATUS_AUTOCOMMIT : 0)
                | (passThrough.isInTransaction() ? ResponseWriter.STATUS_IN_TRANSACTION : 0);
    }

    /// Parses and authorizes all statements of `sql`, and returns a function for each that executes it.
    List<Supplier<StatementResult>> prepareStatements(String sql) {
        return Script.parseMySql(sql).entries().stream()
                .map(entry -> prepareStatement(entry.statement()))
                .toList();
    }

    void selectDatabase(String name) {
        try {
            database = sqlSession.getTargetSession().selectSchema(name);
        } catch (InvalidJobException e) {
            throw new MySqlException(
                    MySqlError.UNKNOWN_DATABASE,
                    Wording.joinSentences(e.getReason(), "SHOW DATABASES lists the schemas."));
        }
    }

    /// Rolls back the transaction and resets the variables. The database stays selected, as in MySQL.
    void resetState() {
        passThrough.resetConnection();
        variables.resetValues();
        diagnostics.recordResult(ResponseWriter.EMPTY_RESULT);
    }

    /// Converts `failure`, and keeps it for `SHOW WARNINGS`.
    MySqlException recordFailure(RuntimeException failure) {
        MySqlException error = MySqlException.of(failure);
        diagnostics.recordError(error);
        return error;
    }

    /// Any thread may call it.
    void cancelStatement() {
        passThrough.cancelStatement();
    }

    @Override
    public void close() {
        sqlSession.close();
    }

    private Supplier<StatementResult> prepareStatement(Statement statement) {
        SessionStatement sessionStatement = statement instanceof Statement.PassThrough(String sql)
                ? SessionStatementParser.parse(sql).orElse(null)
                : null;
        boolean usesTarget = sessionStatement == null || sessionStatement instanceof SessionStatement.ShowTables;
        if (usesTarget && !login.permission().permitsStatement(statement)) {
            throw createPermissionError();
        }
        return () -> {
            StatementResult result =
                    sessionStatement == null ? executeStatement(statement) : executeSessionStatement(sessionStatement);
            if (!(sessionStatement instanceof SessionStatement.ShowWarnings)) {
                diagnostics.recordResult(result);
            }
            return result.limitRows(variables.getSelectLimit());
        };
    }

    private static MySqlException createPermissionError() {
        return new MySqlException(
                MySqlError.PERMISSION_DENIED,
                "The read token permits only Millrace's SHOW statements and session settings, so no statement was executed. Log in with the API token.");
    }

    private StatementResult executeStatement(Statement statement) {
        if (statement instanceof Statement.PassThrough(String sql)) {
            return passThrough.execute(sql, variables.isAutoCommit());
        }
        if (!statement.isReadOnly()) {
            // Like MySQL's DDL. The statement uses other connections, which must not wait for this one's locks.
            passThrough.endTransaction(true);
        }
        return sqlSession.execute(statement);
    }

    private StatementResult executeSessionStatement(SessionStatement statement) {
        switch (statement) {
            case SessionStatement.Select select -> {
                return executeSelect(select);
            }
            case SessionStatement.SetVariables(List<SessionStatement.Assignment> assignments) -> {
                return executeSet(assignments);
            }
            case SessionStatement.ShowWarnings show -> {
                return diagnostics.createResult(show);
            }
            case SessionStatement.ShowVariables(String pattern) -> {
                return variables.listVariables(pattern);
            }
            case SessionStatement.ShowDatabases(String pattern) -> {
                return MetadataResults.listDatabases(
                        sqlSession.getTargetSession().listSchemas(), pattern);
            }
            case SessionStatement.ShowTables show -> {
                List<String> tables = sqlSession.getTargetSession().listTables(show.database());
                return MetadataResults.listTables(tables, show, database);
            }
            case SessionStatement.Constant(StatementResult result) -> {
                return result;
            }
            case SessionStatement.Use(String name) -> selectDatabase(name);
            case SessionStatement.Begin _ -> passThrough.beginTransaction();
            case SessionStatement.EndTransaction(boolean isCommit) -> passThrough.endTransaction(isCommit);
            case SessionStatement.Kill(int connectionId, boolean isQueryOnly) -> executeKill(connectionId, isQueryOnly);
        }
        return ResponseWriter.EMPTY_RESULT;
    }

    private StatementResult executeSelect(SessionStatement.Select select) {
        var types = new ArrayList<JDBCType>();
        var row = new ArrayList<@Nullable String>();
        for (SessionStatement.SelectItem item : select.items()) {
            Object value = switch (item.kind()) {
                case LITERAL -> item.value();
                case VARIABLE -> variables.getValue(String.valueOf(item.value()));
                case DATABASE -> database;
                case USER -> login.user();
                case CONNECTION_ID -> Long.valueOf(login.connectionId());
                case WARNING_COUNT -> Long.valueOf(diagnostics.countWarnings());
            };
            types.add(value instanceof Long ? JDBCType.BIGINT : JDBCType.VARCHAR);
            row.add(value == null ? null : value.toString());
        }
        return StatementResult.ofRows(
                select.items().stream().map(SessionStatement.SelectItem::label).toList(),
                types,
                select.isEmpty() ? List.of() : List.of(row),
                List.of());
    }

    private StatementResult executeSet(List<SessionStatement.Assignment> assignments) {
        var warnings = new ArrayList<String>();
        for (SessionStatement.Assignment assignment : assignments) {
            boolean wasAutoCommit = variables.isAutoCommit();
            variables.setValue(assignment.variable(), assignment.value(), warnings::add);
            if (!wasAutoCommit && variables.isAutoCommit()) {
                passThrough.endTransaction(true);
            }
        }
        return StatementResult.ofRows(List.of(), List.of(), List.of(), warnings);
    }

    private void executeKill(int connectionId, boolean isQueryOnly) {
        MySqlConnection connection = context.connections().get(connectionId);
        if (connection == null) {
            throw new MySqlException(
                    MySqlError.UNKNOWN_CONNECTION, "There is no connection %d.".formatted(connectionId));
        }
        // A driver cancels a statement from a second connection. With the read token, that must not end other sessions.
        if (login.permission() != Permission.WRITE && (!isQueryOnly || connection.getPermission() != Permission.READ)) {
            throw createPermissionError();
        }
        if (isQueryOnly) {
            connection.cancelStatement();
        } else {
            connection.abort();
        }
    }
}
