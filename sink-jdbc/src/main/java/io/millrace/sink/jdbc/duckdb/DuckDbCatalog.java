package io.millrace.sink.jdbc.duckdb;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.Objects.requireNonNullElse;

import io.millrace.api.InvalidJobException;
import io.millrace.api.data.DateRange;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableIdentity;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.dialect.ForeignKey;
import io.millrace.sink.jdbc.dialect.TableCatalog;
import io.millrace.toolkit.Identifiers;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads table metadata from DuckDB.
final class DuckDbCatalog extends TableCatalog {
    private static final String SCHEMA_CONDITION = " WHERE database_name = current_database() AND schema_name = ?";
    private static final String TABLE_CONDITION = SCHEMA_CONDITION + " AND table_name = ?";
    /// An index lists its columns as SQL expressions. Only a quoted or unquoted identifier refers to a column.
    private static final Pattern COLUMN_IDENTIFIER = Pattern.compile("\"((?:[^\"]|\"\")+)\"|(\\w+)");

    private static final BigInteger MAX_BIGNUM = BigInteger.TEN.pow(2000);
    private static final DateRange DATES = DateRange.withInfinity("-5877641-06-25T00:00", "+5881580-07-10T00:00");
    private static final DateRange TIMESTAMPS =
            DateRange.withInfinity("-290308-12-22T00:00", "+294247-01-10T04:00:54.775806");

    /// A `CHECK` constraint with its `expression`, or a foreign key with the `parent` table and columns that it
    /// references.
    record Constraint(
            String text,
            List<String> columns,
            @Nullable String expression,
            @Nullable String parent,
            List<String> parentColumns) {}

    DuckDbCatalog(JdbcSession session) {
        super(session);
    }

    @Override
    public Table describeTable(TableName requestedName) {
        String schema = resolveJobSchema(requestedName.schema());
        List<String> names = session.queryStrings(
                "SELECT table_name FROM duckdb_tables()" + SCHEMA_CONDITION
                        + " AND NOT starts_with(table_name, 'millrace_') ORDER BY 1",
                schema);
        if (Identifiers.findMatch(requestedName.name(), names).isEmpty()
                && Identifiers.findMatch(
                                requestedName.name(),
                                session.queryStrings("SELECT view_name FROM duckdb_views()" + SCHEMA_CONDITION, schema))
                        .isPresent()) {
            throw new InvalidJobException("%s is a view. Specify a base table.".formatted(requestedName));
        }
        var table = new TableName(
                schema, Identifiers.resolveTableName(requestedName.name(), names, "the schema " + schema));
        return new Table(table, readId(table), readColumns(table), readKeys(table));
    }

    /// Returns the quoted name of `table` with its catalog. A schema alone is ambiguous if the file has the same name.
    @Override
    public String qualifyName(TableName table) throws SQLException {
        return ANSI.quote(session.getConnection().getCatalog()) + "." + ANSI.quote(table);
    }

    /// Returns the default expressions by column name.
    Map<String, String> readDefaults(TableName table) {
        String sql = "SELECT column_name, column_default FROM duckdb_columns()" + TABLE_CONDITION;
        return session.queryMap(sql + " AND column_default IS NOT NULL", table.schema(), table.name());
    }

    List<Constraint> readConstraints(TableName table) {
        return queryTable(
                        table,
                        "SELECT * FROM duckdb_constraints()" + TABLE_CONDITION
                                + " AND constraint_type IN ('CHECK', 'FOREIGN KEY')")
                .map((row, _) -> new Constraint(
                        row.getString("constraint_text"),
                        readStringList(row, "constraint_column_names"),
                        row.getString("expression"),
                        row.getString("referenced_table"),
                        readStringList(row, "referenced_column_names")))
                .list();
    }

    boolean hasTriggers(TableName table) {
        return !session.queryStrings(
                        "SELECT trigger_name FROM duckdb_triggers()" + TABLE_CONDITION, table.schema(), table.name())
                .isEmpty();
    }

    /// Counts the primary key, the unique constraints and the unique indexes, including those on expressions.
    int countUniqueIndexes(TableName table) {
        String sql =
                "SELECT 1 FROM duckdb_indexes()%s AND is_unique UNION ALL SELECT 1 FROM duckdb_constraints()%<s AND constraint_type IN ('PRIMARY KEY', 'UNIQUE')"
                        .formatted(TABLE_CONDITION);
        return session.queryStrings(sql, table.schema(), table.name(), table.schema(), table.name())
                .size();
    }

    @Override
    public String resolveJobSchema(@Nullable String requestedName) {
        String currentSchema = session.queryStrings("SELECT current_schema()").getFirst();
        if (requestedName == null || requestedName.equals(currentSchema)) {
            return currentSchema;
        }
        List<String> schemas = session.queryStrings(
                "SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database() ORDER BY 1");
        return resolveSchema(requestedName, schemas, "SELECT current_schema()");
    }

    private List<Column> readColumns(TableName table) {
        return queryTable(table, "SELECT * FROM duckdb_columns()" + TABLE_CONDITION + " ORDER BY column_index")
                .map((row, _) -> new Column(
                        row.getString("column_name"),
                        toType(row),
                        row.getString("data_type"),
                        row.getBoolean("is_nullable"),
                        toFill(row)))
                .list();
    }

    private static Column.Fill toFill(ResultSet column) throws SQLException {
        String defaultValue = column.getString("column_default");
        if (column.getBoolean("is_generated")) {
            return Column.Fill.GENERATED;
        } else if (defaultValue == null) {
            return Column.Fill.NULL;
        }
        return defaultValue.startsWith("nextval(") ? Column.Fill.IDENTITY : Column.Fill.DEFAULT;
    }

    private static Type toType(ResultSet column) throws SQLException {
        String name = column.getString("data_type");
        boolean isUnsigned = name.startsWith("U");
        return switch (name) {
            case "BOOLEAN" -> new Type.Bool();
            case "TINYINT", "UTINYINT" -> createIntegerType(8, isUnsigned);
            case "SMALLINT", "USMALLINT" -> createIntegerType(16, isUnsigned);
            case "INTEGER", "UINTEGER" -> createIntegerType(32, isUnsigned);
            case "BIGINT", "UBIGINT" -> createIntegerType(64, isUnsigned);
            case "HUGEINT", "UHUGEINT" -> createIntegerType(128, isUnsigned);
            case "BIGNUM" -> new Type.WideInt(MAX_BIGNUM.negate(), MAX_BIGNUM);
            case "FLOAT" -> new Type.Real(true);
            case "DOUBLE" -> new Type.Real(false);
            case "VARCHAR" -> Type.Text.UNLIMITED;
            case "BLOB" -> new Type.Binary();
            case "JSON" -> new Type.Json();
            case "DATE" -> new Type.Date(DATES);
            case "TIME" -> Type.Time.withEndOfDay(6);
            case "TIME_NS" -> Type.Time.withEndOfDay(9);
            case "TIMESTAMP_S" -> new Type.Timestamp(0, false, TIMESTAMPS);
            case "TIMESTAMP_MS" -> new Type.Timestamp(3, false, TIMESTAMPS);
            case "TIMESTAMP" -> new Type.Timestamp(6, false, TIMESTAMPS);
            case "TIMESTAMP_NS" -> new Type.Timestamp(9, false, TIMESTAMPS);
            case "TIMESTAMP WITH TIME ZONE" -> new Type.Timestamp(6, true, TIMESTAMPS);
            default ->
                name.matches("DECIMAL\\(\\d+,\\d+\\)")
                        ? new Type.Decimal(column.getInt("numeric_precision"), column.getInt("numeric_scale"))
                        : new Type.Other();
        };
    }

    private List<Table.Key> readKeys(TableName table) {
        var keys = new ArrayList<>(queryTable(
                        table,
                        "SELECT * FROM duckdb_constraints()" + TABLE_CONDITION
                                + " AND constraint_type IN ('PRIMARY KEY', 'UNIQUE') ORDER BY constraint_index")
                .map((row, _) -> new Table.Key(
                        readStringList(row, "constraint_column_names"),
                        row.getString("constraint_type").equals("PRIMARY KEY")))
                .list());
        queryTable(
                        table,
                        "SELECT expressions::VARCHAR[] AS parts FROM duckdb_indexes()" + TABLE_CONDITION
                                + " AND is_unique ORDER BY index_name")
                .map((row, _) -> readStringList(row, "parts").stream()
                        .map(COLUMN_IDENTIFIER::matcher)
                        .toList())
                .filter(parts -> parts.stream().allMatch(Matcher::matches))
                .forEach(parts -> keys.add(new Table.Key(
                        parts.stream()
                                .map(part -> requireNonNullElse(part.group(1), part.group(2))
                                        .replace("\"\"", "\""))
                                .toList(),
                        false)));
        return keys;
    }

    private static List<String> readStringList(ResultSet row, String column) throws SQLException {
        return Stream.of((Object[]) row.getArray(column).getArray())
                .map(Object::toString)
                .toList();
    }

    /// DuckDB renumbers the tables whenever it opens a file, and numbers the database after them. So only a table
    /// that was created since then has an id, and a replacement is detected only until the file is closed.
    private String readId(TableName table) {
        return session.queryStrings("""
                SELECT CASE WHEN table_oid > database_oid THEN table_oid::TEXT ELSE '' END FROM duckdb_tables()
                WHERE database_name = current_database() AND schema_name = ? AND table_name = ?""", table.schema(), table.name()).getFirst();
    }

    @Override
    public TableIdentity compareTable(String previousId, Table table) {
        return table.id().isEmpty() || table.id().equals(previousId) ? TableIdentity.UNKNOWN : TableIdentity.REPLACED;
    }

    /// DuckDB's foreign keys have no referential actions.
    @Override
    public boolean hasCascadeCycle(TableName table) {
        return false;
    }

    @Override
    public Collection<ForeignKey> readForeignKeys(Set<TableName> tables) {
        return queryForeignKeys("""
                SELECT constraint_index, schema_name, table_name, unnest(constraint_column_names), schema_name,
                    referenced_table, unnest(referenced_column_names), 'NO ACTION', 'NO ACTION'
                FROM duckdb_constraints() WHERE database_name = current_database() AND constraint_type = 'FOREIGN KEY'""");
    }
}
