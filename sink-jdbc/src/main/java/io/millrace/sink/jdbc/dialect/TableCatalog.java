package io.millrace.sink.jdbc.dialect;

import io.millrace.api.OutageException;
import io.millrace.api.Remediation;
import io.millrace.api.data.Type;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.PassThroughSession;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.toolkit.Identifiers;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/// The part of a dialect that reads table metadata, on one session.
public abstract class TableCatalog {

    protected final JdbcSession session;

    protected TableCatalog(JdbcSession session) {
        this.session = session;
    }

    /// Implements [io.millrace.api.sink.Sink#describe].
    public abstract Table describeTable(TableName name) throws SQLException;

    /// Implements [io.millrace.api.sink.DdlInterpreter#describeDefinition]. The caller then closes the connection
    /// without a commit. A database whose DDL commits implicitly must override it.
    public Table describeDefinition(TableName name, String definition) throws SQLException {
        session.begin();
        executeUserDdl("CREATE TABLE " + definition);
        return describeTable(name);
    }

    protected final void executeUserDdl(String statement) {
        try {
            session.execute(statement);
        } catch (SQLException e) {
            throw PassThroughSession.translateError(session.getConnector(), statement, e);
        }
    }

    /// Implements [io.millrace.api.sink.MultiTableSink#resolveSchema].
    public @Nullable String resolveJobSchema(@Nullable String requestedName) throws SQLException {
        return requestedName;
    }

    /// Implements [io.millrace.api.sink.Sink#compareTable].
    public TableIdentity compareTable(String previousId, Table table) throws SQLException {
        return TableIdentity.compareIds(previousId, table.id());
    }

    /// Implements [io.millrace.api.sink.Sink#findRows].
    public RowPresence findRows(Table table) throws SQLException {
        return selectFirstRow("SELECT 1 FROM %s LIMIT 1".formatted(qualifyName(table.name())));
    }

    /// Called before a transaction writes rows, to preserve the table's identity or its support for rollback.
    public void lockTable(WritePlan plan) throws SQLException {}

    /// Called before a commit. Throws an [OutageException] if the definition of `table` has changed.
    public void checkUnaltered(Table table) throws SQLException {
        if (!describeTable(table.name()).equals(table)) {
            throw createAlteredError(table.name());
        }
    }

    /// Returns by [Table#id] a text that changes whenever the description of a table does. It is much cheaper than
    /// describing `tables`, and may omit any of them.
    public Map<String, String> readFingerprints(List<Table> tables) throws SQLException {
        return Map.of();
    }

    /// Returns the quoted name of `table` for a statement.
    public String qualifyName(TableName table) throws SQLException {
        return session.getQuoter().quote(table);
    }

    /// Returns at least the foreign keys that are connected to any of `tables`, directly or through other tables.
    public Collection<ForeignKey> readForeignKeys(Set<TableName> tables) throws SQLException {
        return new MetadataForeignKeys(session.getConnection().getMetaData()).readConnectedKeys(tables);
    }

    /// Returns the foreign keys between the tables of `requestedSchema`, or else of the default schema.
    public final List<ForeignKey> listSchemaForeignKeys(@Nullable String requestedSchema) throws SQLException {
        Connection connection = session.getConnection();
        String schema = resolveJobSchema(requestedSchema);
        // MySQL's drivers call a database a catalog.
        boolean hasSchemas = connection.getMetaData().supportsSchemasInDataManipulation();
        String catalog = hasSchemas || schema == null ? connection.getCatalog() : schema;
        var tables = new HashSet<TableName>();
        try (ResultSet rows = connection.getMetaData().getTables(catalog, hasSchemas ? schema : null, "%", null)) {
            while (rows.next()) {
                tables.add(new TableName(
                        rows.getString(hasSchemas ? "TABLE_SCHEM" : "TABLE_CAT"), rows.getString("TABLE_NAME")));
            }
        }
        // The name of a schema is a pattern in which an underscore matches any character.
        tables.removeIf(table -> hasSchemas && schema != null && !schema.equals(table.schema()));
        return readForeignKeys(tables).stream()
                .filter(key -> tables.contains(key.child()) && tables.contains(key.parent()))
                .toList();
    }

    /// Returns whether a statement may fail on a foreign key although it deletes the referencing row too.
    public boolean checksForeignKeysPerRow() {
        return true;
    }

    /// Runs a query whose rows have the form of [ForeignKey#readColumn], in column order.
    protected final Collection<ForeignKey> queryForeignKeys(String sql, Object... parameters) {
        return ForeignKey.mergeColumns(session.getHandle()
                .select(sql, parameters)
                .map((row, _) -> ForeignKey.readColumn(row))
                .list());
    }

    /// Returns whether deleting a row of `table` can change other rows of it, through a cycle of foreign keys.
    public boolean hasCascadeCycle(TableName table) throws SQLException {
        var visited = new HashSet<TableName>();
        var queue = new ArrayDeque<>(List.of(table));
        while (!queue.isEmpty()) {
            for (TableName parent : findCascadingParents(queue.remove())) {
                if (parent.name().equalsIgnoreCase(table.name())) {
                    return true;
                } else if (visited.add(parent)) {
                    queue.add(parent);
                }
            }
        }
        return false;
    }

    public static OutageException createAlteredError(TableName table) {
        return new OutageException("Table %s was altered, so the batch is retried.".formatted(table));
    }

    /// Returns the remediation of running `statements`, which fix a table's definition or its privileges.
    public static List<Remediation> createStatementRemediation(String purpose, String statements) {
        return List.of(new Remediation(Remediation.Action.RUN_STATEMENTS, purpose, "", statements));
    }

    protected final RowPresence selectFirstRow(String query) throws SQLException {
        try (var statement = session.getConnection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setMaxRows(1);
            try (ResultSet rows = statement.executeQuery(query)) {
                return rows.next() ? RowPresence.PRESENT : RowPresence.ABSENT;
            }
        }
    }

    /// Resolves the qualifier of a table name to one of `schemas`. The name of the database stands for the default
    /// schema.
    protected final String resolveSchema(String requestedName, List<String> schemas, String defaultSchemaQuery) {
        boolean isDatabase = Identifiers.findMatch(requestedName, schemas).isEmpty()
                && Identifiers.findMatch(requestedName, session.queryStrings("SELECT current_database()"))
                        .isPresent();
        return isDatabase
                ? session.queryStrings(defaultSchemaQuery).getFirst()
                : Identifiers.resolveName(requestedName, schemas, "schema", "the database");
    }

    /// Returns whether `id` is a number from the catalog. Release 0.1.0 stored a random name instead.
    protected static boolean isCatalogId(String id) {
        return id.matches("\\d{1,18}");
    }

    /// Returns a query whose two parameters are the schema and the name of `table`.
    protected final Query queryTable(TableName table, String sql) {
        return session.getHandle().select(sql, table.schema(), table.name());
    }

    public static Type createIntegerType(int bitCount, boolean isUnsigned) {
        BigInteger min =
                isUnsigned ? BigInteger.ZERO : BigInteger.TWO.pow(bitCount - 1).negate();
        BigInteger max = min.add(BigInteger.TWO.pow(bitCount)).subtract(BigInteger.ONE);
        return max.bitLength() < Long.SIZE
                ? new Type.Int(min.longValue(), max.longValue())
                : new Type.WideInt(min, max);
    }

    /// Returns the tables whose deletions modify rows of `table` through a foreign key's `ON DELETE` action.
    private List<TableName> findCascadingParents(TableName table) throws SQLException {
        return new MetadataForeignKeys(session.getConnection().getMetaData())
                .readKeys(table, true).stream()
                        .filter(key -> key.onDelete() != ForeignKey.Action.NONE)
                        .map(ForeignKey::parent)
                        .toList();
    }
}
