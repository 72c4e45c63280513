package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.DateRange;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.RowPresence;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.sink.jdbc.postgres.CopyEncoder.Encoding;
import io.millrace.toolkit.Identifiers;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Reads table metadata from `pg_catalog`. A table's id is its oid, which `TRUNCATE`, `ALTER TABLE` and `VACUUM FULL`
/// preserve.
final class PostgresCatalog extends TableCatalog {
    private static final String DEFAULT_SCHEMA_QUERY = "SELECT coalesce(current_schema(), 'public')";
    private static final int VARLENA_HEADER_BYTES = 4;
    private static final DateRange DATES = DateRange.withInfinity("-4713-11-24T00:00", "+5874897-12-31T00:00");
    private static final DateRange TIMESTAMPS =
            DateRange.withInfinity("-4713-11-24T00:00", "+294276-12-31T23:59:59.999999");

    PostgresCatalog(JdbcSession session) {
        super(session);
    }

    private record Relation(long oid, String schema, String name, String kind, boolean isLogged, boolean hasChildren) {}

    @Override
    public Table describeTable(TableName requestedName) {
        Relation relation = findRelation(requestedName);
        var name = new TableName(relation.schema(), relation.name());
        if (!Set.of("r", "p").contains(relation.kind())) {
            throw new InvalidJobException("%s is a view or a foreign table. Specify a base table.".formatted(name));
        }
        if (!relation.isLogged()) {
            throw createUnloggedError("Table " + name, name);
        }
        if (relation.hasChildren()) {
            checkDescendants(name, relation.oid());
        }
        return new Table(name, Long.toString(relation.oid()), readColumns(relation.oid()), readKeys(relation.oid()));
    }

    /// Rejects a foreign or unlogged descendant. It runs before each commit too, so it covers one that is attached
    /// later. The server routes no rows to an inheritance child, so that counts only if this transaction has locked
    /// it for writing, through a trigger, an update or a deletion.
    private void checkDescendants(TableName table, long tableOid) {
        session.getHandle()
                .select("""
                        WITH RECURSIVE ancestry(oid, ancestor) AS (
                            SELECT oid, oid FROM pg_class WHERE relkind = 'f' OR relkind = 'r' AND relpersistence = 'u'
                            UNION SELECT oid, inhparent FROM ancestry JOIN pg_inherits ON inhrelid = ancestor)
                        SELECT nspname, relname, relkind = 'f', relispartition
                        FROM ancestry JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace
                        WHERE ancestor = ?::oid AND (relispartition OR c.oid IN (
                            SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock'))
                        ORDER BY 1, 2""", tableOid)
                .map((row, _) -> {
                    var child = new TableName(row.getString(1), row.getString(2));
                    String subject = "%s %s of table %s"
                            .formatted(row.getBoolean(4) ? "Partition" : "Child table", child, table);
                    return row.getBoolean(3)
                            ? new InvalidJobException(
                                    "%s is a foreign table, which commits separately from the job's progress, so a failure could load rows twice. Detach it, or load only a local table."
                                            .formatted(subject))
                            : createUnloggedError(subject, child);
                })
                .findFirst()
                .ifPresent(error -> {
                    throw error;
                });
    }

    private static InvalidJobException createUnloggedError(String subject, TableName table) {
        return new InvalidJobException(
                subject + " is unlogged, so a crash would delete its rows but not the job's progress.",
                createStatementRemediation(
                        "To make it durable, run", "ALTER TABLE %s SET LOGGED".formatted(ANSI.quote(table))));
    }

    /// Returns the type of each column by name, or nothing if no loaded column needs it.
    Map<String, ServerType> findServerTypes(WritePlan plan) {
        return plan.columns().stream().anyMatch(column -> Encoding.of(column.type()) == Encoding.LITERAL)
                ? ServerType.readColumnTypes(session.getHandle(), plan.table().id())
                : Map.of();
    }

    /// Returns the base type of each column whose type is a domain, by column name.
    Map<String, String> findDomainBaseTypes(Table table) {
        return session.queryMap("""
                        WITH RECURSIVE base(name, type, typmod) AS (
                            SELECT attname, typbasetype, typtypmod FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                            WHERE attrelid = ?::oid AND typtype = 'd'
                            UNION ALL
                            SELECT name, typbasetype, typtypmod FROM base JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
                        SELECT name, format_type(type, typmod) FROM base JOIN pg_type t ON t.oid = type
                        WHERE typtype <> 'd'""", table.id());
    }

    /// Returns whether a foreign key violation is a missing parent of a row of `table`. Changing a referenced row
    /// has the same SQLSTATE. If `message` is translated, the cases are distinguished by the referencing table,
    /// which is inconclusive for a self-reference.
    boolean isParentMissing(Table table, String message, @Nullable String referencingTable) {
        if (message.startsWith("update or delete on table ")) {
            return false;
        }
        return message.startsWith("insert or update on table ")
                || !session.queryStrings("""
                        SELECT relname FROM pg_class
                        WHERE relname = ? AND (oid = ?::oid OR ?::oid IN (SELECT pg_partition_ancestors(oid)))""", referencingTable, table.id(), table.id())
                        .isEmpty();
    }

    /// An unqualified name would select a table of any schema on the search path.
    @Override
    public String resolveJobSchema(@Nullable String requestedName) {
        return requestedName == null
                ? session.queryStrings(DEFAULT_SCHEMA_QUERY).getFirst()
                : resolveSchema(requestedName);
    }

    private Relation findRelation(TableName requestedName) {
        String schema = requestedName.schema() == null ? null : resolveSchema(requestedName.schema());
        String scopeClause = """
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
                  AND coalesce(n.nspname = ?, pg_table_is_visible(c.oid) AND n.nspname <> 'pg_catalog')""";
        List<Relation> candidates = session.getHandle()
                .select("""
                        SELECT c.oid::bigint, n.nspname, c.relname, c.relkind::text, c.relpersistence = 'p', c.relhassubclass
                        %s AND lower(c.relname::text COLLATE "default") = lower(?)""".formatted(scopeClause), schema, requestedName.name())
                .map((row, _) -> new Relation(
                        row.getLong(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6)))
                .list();
        List<String> names = candidates.isEmpty()
                ? session.queryStrings(
                        "SELECT c.relname %s AND c.relname NOT LIKE 'millrace\\_%%' ORDER BY 1".formatted(scopeClause),
                        schema)
                : candidates.stream().map(Relation::name).toList();
        String name = Identifiers.resolveTableName(
                requestedName.name(), names, schema == null ? "the database's search path" : "the schema " + schema);
        // Another worker may have created the table between the two queries.
        return candidates.stream()
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseGet(() -> findRelation(new TableName(requestedName.schema(), name)));
    }

    private String resolveSchema(String requestedName) {
        List<String> schemas = session.queryStrings(
                "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)' ORDER BY 1");
        return resolveSchema(requestedName, schemas, DEFAULT_SCHEMA_QUERY);
    }

    private List<Column> readColumns(long tableOid) {
        return session.getHandle()
                .select("""
                        WITH RECURSIVE base(attnum, type, typmod, has_default, domain_not_null) AS (
                            SELECT attnum, atttypid, atttypmod, atthasdef, false FROM pg_attribute
                            WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
                            UNION ALL
                            SELECT b.attnum, t.typbasetype, t.typtypmod, b.has_default OR t.typdefault IS NOT NULL,
                                b.domain_not_null OR t.typnotnull
                            FROM base b JOIN pg_type t ON t.oid = b.type WHERE t.typtype = 'd')
                        SELECT a.attname, format_type(a.atttypid, a.atttypmod) AS type_name, b.typmod,
                            CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname ELSE '' END AS base,
                            -- A BEFORE INSERT trigger may replace a NULL.
                            NOT b.domain_not_null AND (NOT a.attnotnull OR EXISTS (
                                SELECT FROM pg_trigger WHERE tgrelid = a.attrelid AND tgtype & 7 = 7)) AS nullable,
                            CASE WHEN a.attgenerated <> '' THEN 'GENERATED'
                                 WHEN a.attidentity <> '' OR pg_get_expr(d.adbin, d.adrelid) LIKE 'nextval(%' THEN 'IDENTITY'
                                 WHEN b.has_default THEN 'DEFAULT' ELSE 'NULL' END AS fill
                        FROM base b JOIN pg_type t ON t.oid = b.type AND t.typtype <> 'd'
                        JOIN pg_attribute a ON a.attrelid = ?::oid AND a.attnum = b.attnum
                        LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
                        ORDER BY a.attnum""", tableOid, tableOid)
                .map((row, _) -> new Column(
                        row.getString("attname"),
                        toType(row.getString("base"), row.getInt("typmod")),
                        row.getString("type_name"),
                        row.getBoolean("nullable"),
                        Column.Fill.valueOf(row.getString("fill"))))
                .list();
    }

    private static Type toType(String name, int modifier) {
        int fractionDigits = modifier < 0 ? 6 : modifier;
        int size = modifier - VARLENA_HEADER_BYTES;
        return switch (name) {
            case "bool" -> new Type.Bool();
            case "int2" -> Type.Int.ofBits(16);
            case "int4" -> Type.Int.ofBits(32);
            case "int8" -> Type.Int.ofBits(64);
            // The scale is a signed 11-bit integer.
            case "numeric" ->
                modifier < 0 ? new Type.Decimal(0, 0, true) : new Type.Decimal(size >> 16, size << 21 >> 21, true);
            case "float4" -> new Type.Real(true);
            case "float8" -> new Type.Real(false);
            case "text", "varchar", "bpchar" -> modifier < 0 ? Type.Text.UNLIMITED : new Type.Text(size);
            case "json", "jsonb" -> new Type.Json();
            case "bytea" -> new Type.Binary();
            case "date" -> new Type.Date(DATES);
            case "time" -> Type.Time.withEndOfDay(fractionDigits);
            case "timestamp" -> new Type.Timestamp(fractionDigits, false, TIMESTAMPS);
            case "timestamptz" -> new Type.Timestamp(fractionDigits, true, TIMESTAMPS);
            default -> new Type.Other();
        };
    }

    private List<Table.Key> readKeys(long tableOid) {
        return session.getHandle()
                .select("""
                        SELECT ARRAY(
                            SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY k(attnum, ordinal)
                            JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
                            WHERE k.ordinal <= i.indnkeyatts ORDER BY k.ordinal), i.indisprimary
                        FROM pg_index i
                        WHERE i.indrelid = ?::oid AND i.indisunique AND i.indisvalid
                          AND i.indpred IS NULL AND i.indexprs IS NULL
                        ORDER BY i.indexrelid""", tableOid)
                .map((row, _) ->
                        new Table.Key(List.of((String[]) row.getArray(1).getArray()), row.getBoolean(2)))
                .list();
    }

    @Override
    public RowPresence findRows(Table table) throws SQLException {
        // A job in INSERT mode needs no SELECT privilege, and row-level security may hide every row.
        boolean seesAllRows = session.getHandle()
                .select(
                        "SELECT has_any_column_privilege(?::oid, 'SELECT') AND NOT row_security_active(?::oid)",
                        table.id(),
                        table.id())
                .map((row, _) -> row.getBoolean(1))
                .one();
        if (seesAllRows) {
            return super.findRows(table);
        }
        return session.getHandle()
                .select("""
                        WITH RECURSIVE tree(oid) AS (
                            SELECT ?::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid)
                        SELECT bool_or(pg_relation_size(oid) > 0), bool_and(relkind IN ('r', 'p'))
                        FROM tree JOIN pg_class USING (oid)""", table.id())
                .map((row, _) -> row.getBoolean(1)
                        ? RowPresence.PRESENT
                        : row.getBoolean(2) ? RowPresence.ABSENT : RowPresence.UNKNOWN)
                .one();
    }

    @Override
    public Map<String, String> readFingerprints(List<Table> tables) throws SQLException {
        disableJit();
        return session.queryMap(
                CatalogQueries.FINGERPRINTS,
                String.join(",", tables.stream().map(Table::id).toList()));
    }

    /// The planner overestimates the cost of the [CatalogQueries], and would compile them.
    private void disableJit() throws SQLException {
        session.execute("SET LOCAL jit = off");
    }

    @Override
    public Collection<ForeignKey> readForeignKeys(Set<TableName> tables) throws SQLException {
        disableJit();
        return queryForeignKeys(CatalogQueries.FOREIGN_KEYS);
    }

    @Override
    public boolean checksForeignKeysPerRow() {
        return false;
    }
}
