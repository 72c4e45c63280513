package io.millrace.sink.jdbc.sqlite;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.toolkit.Identifiers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads table metadata from SQLite. SQLite does not enforce declared types, so Millrace does.
///
/// A table's id is its rowid in `sqlite_schema`. A new table gets the greatest rowid and `VACUUM` closes gaps, so
/// only a greater id proves that the table was replaced.
final class SqliteCatalog extends TableCatalog {
    private static final String SENTINEL_INDEX = "millrace_schema_sentinel";
    private static final Pattern TYPE_SIZE = Pattern.compile("\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");

    SqliteCatalog(JdbcSession session) {
        super(session);
    }

    @Override
    public Table describeTable(TableName requestedName) {
        List<String> names = session.queryStrings("""
                SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
                  AND name NOT IN ('millrace_jobs', 'millrace_progress', 'millrace_rejects', 'millrace_deletions') ORDER BY name""");
        String name = Identifiers.resolveTableName(requestedName.name(), names, "the database");
        if (!session.queryStrings("SELECT type FROM pragma_table_list(?)", name).equals(List.of("table"))) {
            throw new InvalidJobException("%s is a view or a virtual table. Specify a base table.".formatted(name));
        }
        List<String> primaryKey =
                session.queryStrings("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk", name);
        // A primary key without an index is the rowid, for which NULL would generate a value.
        boolean isRowId = session.queryStrings("SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'", name)
                .isEmpty();
        return new Table(TableName.of(name), readId(name), readColumns(name, isRowId), readKeys(name, primaryKey));
    }

    private String readId(String table) {
        return session.queryStrings("SELECT rowid FROM sqlite_schema WHERE type = 'table' AND name = ?", table)
                .getFirst();
    }

    private List<Column> readColumns(String table, boolean keyIsRowId) {
        return session.getHandle()
                .select("SELECT * FROM pragma_table_xinfo(?) ORDER BY cid", table)
                .map((row, _) -> {
                    boolean isRowId = keyIsRowId && row.getInt("pk") > 0;
                    Column.Fill fill = row.getString("dflt_value") == null ? Column.Fill.NULL : Column.Fill.DEFAULT;
                    return new Column(
                            row.getString("name"),
                            toType(row.getString("type").toUpperCase(Locale.ROOT)),
                            row.getString("type"),
                            !row.getBoolean("notnull") && !isRowId,
                            row.getInt("hidden") > 0 ? Column.Fill.GENERATED : isRowId ? Column.Fill.IDENTITY : fill);
                })
                .list();
    }

    /// Applies SQLite's rules for column affinity in their order, and then the type names of standard SQL.
    private static Type toType(String declaredType) {
        Matcher size = TYPE_SIZE.matcher(declaredType);
        boolean hasSize = size.find();
        int precision = hasSize ? Integer.parseInt(size.group(1)) : 0;
        int fractionDigits = hasSize ? Math.min(precision, 6) : 6;
        Predicate<String> typeMatches =
                regex -> Pattern.compile(regex).matcher(declaredType).find();
        if (typeMatches.test("INT")) {
            return typeMatches.test("INTERVAL|POINT") ? new Type.Other() : Type.Int.ofBits(64);
        } else if (typeMatches.test("CHAR|CLOB|TEXT|^$|^ANY$")) {
            return hasSize ? new Type.Text(precision) : Type.Text.UNLIMITED;
        } else if (typeMatches.test("BLOB")) {
            return new Type.Binary();
        } else if (typeMatches.test("REAL|FLOA|DOUB")) {
            return new Type.Real(false);
        } else if (typeMatches.test("^(DEC|NUMERIC|NUMBER)")) {
            return new Type.Decimal(precision, hasSize && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0);
        } else if (typeMatches.test("^JSON")) {
            return new Type.Json();
        } else if (typeMatches.test("^BOOL")) {
            return new Type.Bool();
        } else if (typeMatches.test("^(DATETIME|TIMESTAMP)")) {
            return new Type.Timestamp(fractionDigits, typeMatches.test("TZ|WITH TIME ZONE"));
        } else if (typeMatches.test("^TIME\\b")) {
            return new Type.Time(fractionDigits);
        }
        return typeMatches.test("^DATE$") ? new Type.Date() : new Type.Other();
    }

    private List<Table.Key> readKeys(String table, List<String> primaryKey) {
        var keys = new ArrayList<Table.Key>();
        if (!primaryKey.isEmpty()) {
            keys.add(new Table.Key(primaryKey, true));
        }
        for (String index : session.queryStrings("""
                SELECT name FROM pragma_index_list(?) i WHERE "unique" AND origin <> 'pk' AND NOT partial
                  AND NOT EXISTS (SELECT 1 FROM pragma_index_info(i.name) c WHERE c.name IS NULL) ORDER BY name""", table)) {
            keys.add(new Table.Key(
                    session.queryStrings("SELECT name FROM pragma_index_info(?) ORDER BY seqno", index), false));
        }
        return keys;
    }

    /// Keeps an empty index of the ledger after the table in `sqlite_schema`. A table that replaces it would otherwise
    /// reuse its rowid, if that is the greatest.
    @Override
    public void lockTable(WritePlan plan) throws SQLException {
        if (session.queryStrings(
                        "SELECT name FROM sqlite_schema WHERE rowid > %s AND name = ?"
                                .formatted(plan.table().id()),
                        SENTINEL_INDEX)
                .isEmpty()) {
            session.execute("DROP INDEX IF EXISTS " + SENTINEL_INDEX);
            session.execute("CREATE INDEX %s ON millrace_jobs (job_id) WHERE 0".formatted(SENTINEL_INDEX));
        }
    }

    @Override
    public TableIdentity compareTable(String previousId, Table table) {
        return isCatalogId(previousId) && Long.parseLong(table.id()) > Long.parseLong(previousId)
                ? TableIdentity.REPLACED
                : TableIdentity.UNKNOWN;
    }

    /// A foreign key without parent columns references the primary key.
    @Override
    public Collection<ForeignKey> readForeignKeys(Set<TableName> tables) {
        return queryForeignKeys("""
                SELECT k.id, NULL, child.name, k."from", NULL,
                    coalesce((SELECT name FROM pragma_table_list(k."table")), k."table"),
                    coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1), ''),
                    k.on_delete, k.on_update
                FROM sqlite_schema child, pragma_foreign_key_list(child.name) k
                WHERE child.type = 'table' ORDER BY k.seq""");
    }

    @Override
    public Map<String, String> readFingerprints(List<Table> tables) {
        return session.queryMap(
                "SELECT min(iif(type = 'table', rowid, NULL)) AS id, group_concat(sql, ';') FROM sqlite_schema GROUP BY lower(tbl_name) HAVING id");
    }
}
