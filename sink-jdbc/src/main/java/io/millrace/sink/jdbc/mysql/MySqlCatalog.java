package io.millrace.sink.jdbc.mysql;

import static io.millrace.jdbc.IdentifierQuoter.BACKTICKS;
import static java.util.Objects.requireNonNull;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Wording;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.jdbc.MySqlErrors;
import io.millrace.jdbc.SqlErrorCategory;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.toolkit.Identifiers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/// Reads table metadata from `information_schema`.
///
/// A table's id is its `create_time` in seconds, which `ALTER TABLE` also sets. InnoDB's table ids require the
/// `PROCESS` privilege, and change on `TRUNCATE`.
final class MySqlCatalog extends TableCatalog {
    static final String TABLE_CONDITION = " WHERE table_schema = ? AND table_name = ?";
    /// The clauses that a temporary table cannot have. They affect neither the columns nor the unique keys.
    private static final Pattern PERSISTENT_TABLE_CLAUSE = Pattern.compile("""
            (?isx) ,\\s*+ (?: (?: CONSTRAINT \\s++ (?: \\S++ \\s++ )? )? FOREIGN \\s++ KEY | FULLTEXT ) \\b
                       (?: [^,()]++ | \\( [^()]*+ \\) )*+
                 | \\b PARTITION \\s++ BY \\s++ (?: RANGE | LIST | HASH | KEY | LINEAR ) \\b .*""");

    MySqlCatalog(JdbcSession session) {
        super(session);
    }

    private record TableInfo(
            TableName name, boolean isView, @Nullable String engine, boolean isTransactional, String id) {}

    @Override
    public Table describeTable(TableName requestedName) throws SQLException {
        TableInfo tableInfo = resolveTable(requestedName);
        TableName name = tableInfo.name();
        if (tableInfo.isView()) {
            throw new InvalidJobException("%s is a view. Specify a base table.".formatted(name));
        }
        if (!tableInfo.isTransactional()) {
            throw new InvalidJobException(
                    "Table %s uses the engine %s, which does not support transactions, so a failure would load rows twice."
                            .formatted(name, tableInfo.engine()),
                    createStatementRemediation(
                            "To convert it, run", "ALTER TABLE %s ENGINE = InnoDB".formatted(BACKTICKS.quote(name))));
        }
        Query keyParts = queryTable(
                name,
                "SELECT index_name, column_name FROM information_schema.statistics" + TABLE_CONDITION
                        + " AND non_unique = 0 ORDER BY seq_in_index");
        return new Table(name, tableInfo.id(), readColumns(name), readKeys(keyParts, "index_name"));
    }

    /// `information_schema` does not describe temporary tables.
    @Override
    public Table describeDefinition(TableName name, String definition) throws SQLException {
        createTemporaryTable(definition);
        var table = new TableName(
                name.schema() == null ? session.getConnection().getCatalog() : resolveJobSchema(name.schema()),
                name.name());
        String quotedName = BACKTICKS.quote(table);
        // The session's sql_mode selects the quotes of the identifiers.
        String ddl = session.getHandle()
                .select("SHOW CREATE TABLE " + quotedName)
                .map((row, _) -> row.getString(2).replace('"', '`'))
                .one();
        List<Column> columns = session.getHandle()
                .select("SHOW COLUMNS FROM " + quotedName)
                .map((row, _) -> MySqlColumn.readShowRow(row).toColumn(ddl::contains))
                .list();
        Query keyParts = session.getHandle().select("SHOW INDEX FROM %s WHERE non_unique = 0".formatted(quotedName));
        return new Table(table, "", columns, readKeys(keyParts, "key_name"));
    }

    @Override
    public @Nullable String resolveJobSchema(@Nullable String requestedName) {
        return requestedName == null
                ? null
                : Identifiers.resolveName(requestedName, listSchemas(), "database", "the server");
    }

    private void createTemporaryTable(String definition) {
        try {
            executeUserDdl("CREATE TEMPORARY TABLE "
                    + PERSISTENT_TABLE_CLAUSE.matcher(definition).replaceAll(""));
        } catch (InvalidJobException e) {
            throw new InvalidJobException(
                    Wording.joinSentences(
                            e.getReason(),
                            "It was run as CREATE TEMPORARY TABLE. If that is the cause, create the table first."),
                    e.getRemediations(),
                    e);
        }
    }

    private List<String> listSchemas() {
        return session.queryStrings("SELECT schema_name FROM information_schema.schemata ORDER BY 1");
    }

    private TableInfo resolveTable(TableName requestedName) throws SQLException {
        String schema = requestedName.schema() == null ? session.getConnection().getCatalog() : requestedName.schema();
        if (schema == null) {
            throw new InvalidJobException(
                    "The target's URL does not specify a database. Add one, as in jdbc:mysql://host/shop.");
        }
        Optional<TableInfo> exactMatch = findTable(schema, requestedName.name());
        if (exactMatch.isPresent()) {
            return exactMatch.get();
        }
        List<String> schemas = listSchemas();
        String resolvedSchema = Identifiers.findMatch(schema, schemas).orElse(schema);
        List<String> names = session.queryStrings("""
                SELECT table_name FROM information_schema.tables
                WHERE table_schema = ? AND table_name NOT LIKE 'millrace\\_%' ORDER BY 1""", resolvedSchema);
        if (Identifiers.findMatch(requestedName.name(), names).isEmpty()) {
            checkVisible(new TableName(resolvedSchema, requestedName.name()), names);
        }
        String scope = "the database " + Identifiers.resolveName(resolvedSchema, schemas, "database", "the server");
        return findTable(resolvedSchema, Identifiers.resolveTableName(requestedName.name(), names, scope))
                .orElseThrow();
    }

    /// `information_schema` lists only the tables on which the user has a privilege.
    private void checkVisible(TableName table, List<String> visibleNames) throws SQLException {
        try {
            session.execute("SELECT 1 FROM %s WHERE 1 = 0".formatted(BACKTICKS.quote(table)));
        } catch (SQLException e) {
            SqlErrorCategory category = session.getConnector().classifyError(e);
            if (category.isTransient()) {
                throw e;
            } else if (category == SqlErrorCategory.ACCESS_DENIED) {
                throw new InvalidJobException(
                        Wording.joinSentences(
                                "Table %s does not exist or is not visible to this user".formatted(table),
                                Wording.formatSuggestion(table.name(), visibleNames)),
                        createStatementRemediation(
                                "If it exists, have an administrator run",
                                MySqlDialect.formatGrant(session, "INSERT", BACKTICKS.quote(table))),
                        e);
            }
        }
    }

    private Optional<TableInfo> findTable(String schema, String name) {
        return session.getHandle()
                .select("""
                        SELECT t.table_schema, t.table_name, t.table_type LIKE '%VIEW', t.engine,
                            coalesce(e.transactions, '') <> 'NO', coalesce(concat(floor(unix_timestamp(t.create_time))), '')
                        FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
                        WHERE t.table_schema = ? AND t.table_name = ?""", schema, name)
                .map((row, _) -> new TableInfo(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getString(6)))
                .findFirst();
    }

    private List<Column> readColumns(TableName table) throws SQLException {
        boolean isMariaDb = isMariaDb();
        List<String> checks = isMariaDb ? readCheckClauses(table) : List.of();
        return queryTable(
                        table,
                        "SELECT * FROM information_schema.columns" + TABLE_CONDITION + " ORDER BY ordinal_position")
                .map((row, _) -> MySqlColumn.readCatalogRow(row, isMariaDb).toColumn(checks::contains))
                .list();
    }

    /// MariaDB's `JSON` type is `LONGTEXT` with a `CHECK` constraint.
    static String formatJsonCheck(String column) {
        return "json_valid(%s)".formatted(BACKTICKS.quote(column));
    }

    /// Returns the expressions of a MariaDB table's `CHECK` constraints.
    List<String> readCheckClauses(TableName table) {
        return session.queryStrings("""
                        SELECT check_clause FROM information_schema.check_constraints
                        WHERE constraint_schema = ? AND table_name = ?""", table.schema(), table.name());
    }

    /// Returns the unique keys, except those on expressions. A column with a unique prefix is unique.
    ///
    /// @param keyParts returns the `column_name` of each part, and the name of its index as `indexLabel`
    private static List<Table.Key> readKeys(Query keyParts, String indexLabel) {
        Map<String, List<String>> columns = new TreeMap<>();
        Set<String> expressionIndexes = new HashSet<>();
        keyParts.map((row, _) ->
                        Map.entry(row.getString(indexLabel), Optional.ofNullable(row.getString("column_name"))))
                .forEach(part -> part.getValue()
                        .ifPresentOrElse(
                                columns.computeIfAbsent(part.getKey(), _ -> new ArrayList<>())::add,
                                () -> expressionIndexes.add(part.getKey())));
        return columns.entrySet().stream()
                .filter(index -> !expressionIndexes.contains(index.getKey()))
                .map(index -> new Table.Key(index.getValue(), index.getKey().equals("PRIMARY")))
                .toList();
    }

    /// An `INSERT` holds the metadata lock until the transaction ends, so the storage engine cannot change after this
    /// check.
    @Override
    public void lockTable(WritePlan plan) throws SQLException {
        session.execute(new MySqlInsert(plan, List.of()).formatEmptyInsert());
        super.checkUnaltered(plan.table());
    }

    /// [#lockTable] has already checked the table. This waits for the end of the second in which `table` was created,
    /// so that a table that replaces it after this transaction has another id.
    @Override
    public void checkUnaltered(Table table) throws SQLException {
        if (isCatalogId(table.id())) {
            // The margin covers the coarse clock from which a file system takes its timestamps.
            String remainingSeconds = "%s + 1.02 - unix_timestamp(sysdate(6))".formatted(table.id());
            session.execute("DO IF(%s BETWEEN 0 AND 1.02, sleep(greatest(0, %<s)), 0)".formatted(remainingSeconds));
        }
    }

    @Override
    public TableIdentity compareTable(String previousId, Table table) throws SQLException {
        TableIdentity match = TableIdentity.compareIds(isCatalogId(previousId) ? previousId : "", table.id());
        // MySQL preserves create_time on RENAME TABLE, so another table from the same second can take the name.
        return match == TableIdentity.UNCHANGED && !isMariaDb() ? TableIdentity.UNKNOWN : match;
    }

    @Override
    public RowPresence findRows(Table table) throws SQLException {
        try {
            return super.findRows(table);
        } catch (SQLException e) {
            if (MySqlErrors.classifyError(e) != SqlErrorCategory.ACCESS_DENIED) {
                throw e;
            }
        }
        // A job in INSERT mode needs no SELECT privilege. The estimate can be 0 for a table that has rows.
        return session.queryStrings(
                                "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_name = ? AND table_rows > 0",
                                table.name().schema(),
                                table.name().name())
                        .isEmpty()
                ? RowPresence.UNKNOWN
                : RowPresence.PRESENT;
    }

    boolean isMariaDb() throws SQLException {
        return session.getConnection().getMetaData().getDatabaseProductVersion().contains("MariaDB");
    }

    /// Reads the foreign keys of the tables' databases. An action that the user has no privilege to see counts as
    /// `CASCADE`, which only restricts the order of changes.
    @Override
    public Collection<ForeignKey> readForeignKeys(Set<TableName> tables) {
        return tables.stream()
                .map(table -> requireNonNull(table.schema()))
                .distinct()
                .flatMap(schema -> queryForeignKeys("""
                        SELECT k.constraint_name, table_schema, k.table_name, column_name, referenced_table_schema,
                            k.referenced_table_name, referenced_column_name,
                            coalesce(delete_rule, 'CASCADE'), coalesce(update_rule, 'CASCADE')
                        FROM information_schema.key_column_usage k LEFT JOIN (
                            SELECT DISTINCT constraint_name, table_name, delete_rule, update_rule
                            FROM information_schema.referential_constraints WHERE constraint_schema = ?) r
                          ON r.constraint_name = k.constraint_name AND r.table_name = k.table_name
                        WHERE table_schema = ? AND k.referenced_table_name IS NOT NULL ORDER BY ordinal_position""", schema, schema).stream())
                .toList();
    }
}
