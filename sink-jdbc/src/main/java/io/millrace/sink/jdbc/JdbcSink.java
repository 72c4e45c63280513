package io.millrace.sink.jdbc;

import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import io.millrace.api.data.Type;
import io.millrace.api.ledger.LedgerStore;
import io.millrace.api.ledger.TransactionScope;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.ColumnDefinition;
import io.millrace.api.sink.DdlGenerator;
import io.millrace.api.sink.DdlInterpreter;
import io.millrace.api.sink.ForeignKeyLister;
import io.millrace.api.sink.MultiTableSink;
import io.millrace.api.sink.MultiTableTransaction;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Sink;
import io.millrace.api.sink.SqlSessionProvider;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableCreator;
import io.millrace.api.sink.TableDefinition;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.Transaction;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.EmbeddedSqlGuard;
import io.millrace.jdbc.PassThroughSession;
import io.millrace.sink.jdbc.connection.SessionManager;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.JdbcDialect;
import io.millrace.sink.jdbc.store.JdbcLedgerStore;
import io.millrace.sink.jdbc.store.LedgerTables;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A SQL database as a target.
final class JdbcSink
        implements Sink,
                MultiTableSink,
                ForeignKeyLister,
                SqlSessionProvider,
                DdlGenerator,
                DdlInterpreter,
                TableCreator {

    private final JdbcDialect dialect;
    private final DdlExecutor ddl;
    private final SessionManager sessions;

    private final LedgerStore ledgerStore;
    private final TransactionContext context;

    JdbcSink(JdbcDialect dialect, SessionManager sessions, @Nullable String ledgerSchema) {
        this.dialect = dialect;
        this.sessions = sessions;
        ddl = new DdlExecutor(dialect, sessions);
        var ledgerTables = new LedgerTables(dialect.ledgerSql(), ledgerSchema);
        ledgerStore = new JdbcLedgerStore(sessions, ledgerTables);
        context = new TransactionContext(dialect, sessions, ledgerTables);
    }

    @Override
    public String description() {
        return dialect.connector().getDescription();
    }

    @Override
    public Table describe(TableName name) {
        return sessions.withTableSession(name, session -> {
            ddl.updateQuoter(session);
            return dialect.openCatalog(session).describeTable(name);
        });
    }

    @Override
    public TableIdentity compareTable(String previousId, Table table) {
        return sessions.withTableSession(
                table.name(), session -> dialect.openCatalog(session).compareTable(previousId, table));
    }

    @Override
    public RowPresence findRows(Table table) {
        return sessions.withTableSession(
                table.name(), session -> dialect.openCatalog(session).findRows(table));
    }

    @Override
    public String prepare(WritePlan plan) {
        if (!plan.partitions().isEmpty() && !dialect.writerFactory().supportsPartitions()) {
            throw new InvalidJobException(
                    "Table %s has no partitions that a job can select. Remove the PARTITION clause."
                            .formatted(plan.table().name()));
        }
        return sessions.withTableSession(plan.table().name(), session -> {
            try {
                dialect.writerFactory().validatePlan(session, plan);
                return plan.table().id();
            } catch (SQLException e) {
                session.rethrowIfTransient(e);
                throw new InvalidJobException(
                        "Table %s cannot be loaded in mode %s: %s"
                                .formatted(
                                        plan.table().name(),
                                        plan.mode(),
                                        dialect.connector().formatError(e)),
                        e);
            }
        });
    }

    @Override
    public String describeWriteMethod(WritePlan plan) {
        return sessions.withTableSession(
                plan.table().name(), session -> dialect.writerFactory().describeWriteMethod(session, plan));
    }

    @Override
    public String describeMultiTableWriteMethod(WritePlan plan) {
        return sessions.withTableSession(
                plan.table().name(),
                session -> dialect.writerFactory().createMultiTableFactory().describeWriteMethod(session, plan));
    }

    @Override
    public String generateCreateTable(TableName name, SequencedMap<String, Type> columns, Set<String> notNullColumns) {
        return ddl.generateCreateTable(name, columns, notNullColumns);
    }

    @Override
    public void checkCreatePrivileges(TableName table) {
        ddl.checkCreatePrivileges(table);
    }

    @Override
    public String generateCreateTable(TableDefinition table) {
        return ddl.generateCreateTable(table);
    }

    @Override
    public void createTable(TableDefinition table) {
        ddl.createTable(table);
    }

    @Override
    public void checkAlterPrivileges(Table table) {
        ddl.checkAlterPrivileges(table);
    }

    @Override
    public String generateAddColumn(TableName table, ColumnDefinition column) {
        return ddl.generateAddColumn(table, column);
    }

    @Override
    public void addColumn(TableName table, ColumnDefinition column) {
        ddl.addColumn(table, column);
    }

    @Override
    public boolean canWidenColumn(Column column) {
        return ddl.canWidenColumn(column);
    }

    @Override
    public String generateWidenColumn(TableName table, Column column, Type type) {
        return ddl.generateWidenColumn(table, column, type);
    }

    @Override
    public void widenColumn(TableName table, Column column, Type type) {
        ddl.widenColumn(table, column, type);
    }

    @Override
    public Transaction begin(TransactionScope scope) {
        return beginMultiTable(scope);
    }

    @Override
    public MultiTableTransaction beginMultiTable(TransactionScope scope) {
        return JdbcTransaction.beginTransaction(context, scope);
    }

    @Override
    public boolean supportsRowErrors() {
        return true;
    }

    @Override
    public @Nullable String resolveSchema(@Nullable String schema) {
        return sessions.withSession(session -> dialect.openCatalog(session).resolveJobSchema(schema));
    }

    @Override
    public List<Reference> listForeignKeys(@Nullable String schema) {
        return sessions.withSession(session -> dialect.openCatalog(session).listSchemaForeignKeys(schema)).stream()
                .map(key -> new Reference(
                        key.child().name(), key.columns(), key.parent().name(), key.parentColumns()))
                .toList();
    }

    @Override
    public Map<TableName, Set<TableName>> listChildTables(Set<TableName> parents) {
        return sessions.withSession(session -> dialect.openCatalog(session).readForeignKeys(parents)).stream()
                .filter(key -> parents.contains(key.parent()))
                .collect(Collectors.groupingBy(
                        ForeignKey::parent, Collectors.mapping(ForeignKey::child, Collectors.toSet())));
    }

    @Override
    public void abortPendingCalls() {
        sessions.abortPendingCalls();
    }

    @Override
    public List<String> advanceSequences(TableName name, List<String> columns) {
        Table table = describe(name);
        return table.columns().stream()
                .filter(column ->
                        column.fill() == Column.Fill.IDENTITY && column.type().isNumber())
                .map(Column::name)
                .filter(columns::contains)
                .flatMap(column ->
                        sessions
                                .withSession(session ->
                                        dialect.ddlSyntax().findSequenceUpdate(session, table.name(), column))
                                .stream())
                .flatMap(update -> update.apply(sessions, table.name()).stream())
                .toList();
    }

    @Override
    public LedgerStore getLedgerStore() {
        return ledgerStore;
    }

    @Override
    public SqlSessionProvider.Session openSession() {
        return openSession(FileAccess.UNRESTRICTED);
    }

    @Override
    public SqlSessionProvider.Session openSession(FileAccess files) {
        checkNotPooled();
        return new PassThroughSession(sessions.getConnector(), files);
    }

    @Override
    public Table describeDefinition(TableName name, String definition, FileAccess files) {
        checkNotPooled();
        // A temporary table exists until its connection is closed, so no job may reuse that connection.
        try (var dedicatedSessions = new SessionManager(sessions.getConnector(), dialect.sessionControl())) {
            return dedicatedSessions.withSession(session -> {
                new EmbeddedSqlGuard(description(), files).restrictConnection(session.getConnection());
                dialect.sessionControl().setTableLockTimeout(session);
                return dialect.openCatalog(session).describeDefinition(name, definition);
            });
        }
    }

    private void checkNotPooled() {
        if (sessions.isPooled()) {
            // A pass-through statement could change session state or leave a transaction open on a pooled connection.
            throw new InvalidJobException(
                    "Only Millrace statements can run on an application's connection pool. Run this statement on your own connection.");
        }
    }

    @Override
    public void close() {
        sessions.close();
    }
}
