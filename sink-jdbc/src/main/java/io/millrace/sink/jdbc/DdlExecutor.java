package io.millrace.sink.jdbc;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Wording;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableDefinition;
import io.millrace.api.sink.TableName;
import io.millrace.jdbc.IdentifierQuoter;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.dialect.DdlSyntax;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Generates and runs the DDL for target tables. Thread-safe.
final class DdlExecutor {
    /// The built-in integer, decimal and text types. MySQL's `tinyint(1)` is a boolean.
    private static final Pattern WIDENABLE_TYPE = Pattern.compile(
            "(?i)(?!tinyint\\(1\\))(u?(tiny|small|medium|big)?int(eger)?|numeric|decimal|number|n?(var)?char2?"
                    + "|character( varying)?|(tiny|medium)?text)(\\(.*\\))?( unsigned)?( zerofill)?");

    private final JdbcDialect dialect;
    private final DdlSyntax syntax;
    private final SessionManager sessions;

    private volatile IdentifierQuoter quoter = ANSI;

    DdlExecutor(JdbcDialect dialect, SessionManager sessions) {
        this.dialect = dialect;
        this.sessions = sessions;
        syntax = dialect.ddlSyntax();
    }

    /// Remembers the quoting rules of `session`, so that DDL can be generated while a batch holds the only connection.
    void updateQuoter(JdbcSession session) throws SQLException {
        quoter = session.getQuoter();
    }

    void checkCreatePrivileges(TableName table) {
        checkGrant(
                table,
                session -> syntax.findCreateGrant(session, table),
                "The user lacks the privileges to create %s, which create_tables requires."
                        .formatted(table.name().isEmpty() ? "tables" : "table " + table));
    }

    void checkAlterPrivileges(Table table) {
        checkGrant(
                table.name(),
                session -> syntax.findAlterGrant(session, table),
                "The user lacks the privileges to alter table %s, which 'schema_evolution' = 'add_columns' requires."
                        .formatted(table.name()));
    }

    String generateCreateTable(TableName name, SequencedMap<String, Type> columns, Set<String> notNullColumns) {
        quoter = sessions.withSession(JdbcSession::getQuoter);
        Stream<String> lines = columns.entrySet().stream()
                .map(column -> formatColumn(
                        column.getKey(),
                        syntax.formatType(column.getValue()),
                        notNullColumns.contains(column.getKey())));
        return formatCreateTable("CREATE TABLE IF NOT EXISTS", name, lines);
    }

    String generateCreateTable(TableDefinition table) {
        return sessions.withSession(session -> generateCreateTable(session, table));
    }

    void createTable(TableDefinition table) {
        executeDdl("create_tables cannot create", table.name(), session -> generateCreateTable(session, table));
    }

    String generateAddColumn(TableName table, ColumnDefinition column) {
        return "ALTER TABLE %s ADD COLUMN %s"
                .formatted(quoter.quote(table), formatColumn(column.name(), syntax.formatColumnType(column), false));
    }

    void addColumn(TableName table, ColumnDefinition column) {
        executeDdl(
                "schema_evolution cannot alter",
                table,
                session -> generateAddColumn(table, column)
                        + syntax.formatNewColumnOptions(session, table, column.getPortableType()));
    }

    boolean canWidenColumn(Column column) {
        return syntax.canWidenColumns()
                && WIDENABLE_TYPE.matcher(column.typeName()).matches();
    }

    String generateWidenColumn(TableName table, Column column, Type type) {
        return sessions.withTableSession(table, session -> syntax.generateWidenColumn(session, table, column, type));
    }

    void widenColumn(TableName table, Column column, Type type) {
        executeDdl(
                "schema_evolution cannot alter",
                table,
                session -> syntax.generateWidenColumn(session, table, column, type));
    }

    private String generateCreateTable(JdbcSession session, TableDefinition table) throws SQLException {
        updateQuoter(session);
        checkNameLength(table.name().name());
        List<ColumnDefinition> key = table.columns().stream()
                .filter(column -> table.primaryKey().contains(column.name()))
                .toList();
        var lines = new ArrayList<String>();
        for (ColumnDefinition column : table.columns()) {
            checkNameLength(column.name());
            boolean isKey = key.contains(column);
            lines.add(formatColumn(
                    column.name(),
                    isKey ? syntax.formatKeyType(session, column, key) : syntax.formatColumnType(column),
                    isKey));
        }
        if (!key.isEmpty()) {
            lines.add(table.primaryKey().stream().map(quoter::quote).collect(joining(", ", "PRIMARY KEY (", ")")));
        }
        return formatCreateTable("CREATE TABLE", table.name(), lines.stream());
    }

    private void checkNameLength(String name) {
        if (name.getBytes(UTF_8).length > syntax.getMaxNameBytes()) {
            throw new InvalidJobException("The database would truncate the name %s to %d bytes."
                    .formatted(Wording.quote(name), syntax.getMaxNameBytes()));
        }
    }

    private String formatCreateTable(String command, TableName name, Stream<String> lines) {
        String quotedName = quoter.quote(syntax.supportsSchemas() ? name : TableName.of(name.name()));
        return lines.collect(
                joining(",\n    ", "%s %s (\n    ".formatted(command, quotedName), ")" + syntax.getTableOptions()));
    }

    private String formatColumn(String name, String type, boolean isNotNull) {
        return quoter.quote(name) + " " + type + (isNotNull ? " NOT NULL" : "");
    }

    private void checkGrant(
            TableName table, SessionManager.SessionCallback<Optional<String>> grantFinder, String reason) {
        sessions.withTableSession(table, grantFinder).ifPresent(grant -> {
            throw new InvalidJobException(
                    reason, TableCatalog.createStatementRemediation("To grant them, have an administrator run", grant));
        });
    }

    private void executeDdl(String failurePrefix, TableName table, SessionManager.SessionCallback<String> generator) {
        sessions.inTransaction(table, session -> {
            String statement = generator.apply(session);
            try {
                // Other sessions queue behind a statement that waits for the table's lock.
                dialect.sessionControl().setTableLockTimeout(session);
                session.execute(statement);
                return true;
            } catch (SQLException e) {
                session.rethrowIfTransient(e);
                throw new MillraceException(
                        ErrorCode.GENERIC_ERROR,
                        "%s table %s: %s"
                                .formatted(
                                        failurePrefix,
                                        table,
                                        dialect.connector().formatError(e)),
                        TableCatalog.createStatementRemediation(
                                "Before you resume the job, have an administrator run", statement),
                        e);
            }
        });
    }
}
