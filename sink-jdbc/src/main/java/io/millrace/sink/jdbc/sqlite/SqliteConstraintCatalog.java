package io.millrace.sink.jdbc.sqlite;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.util.stream.Collectors.joining;

import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.Table;
import io.millrace.api.sink.TableName;
import io.millrace.sink.jdbc.connection.JdbcSession;
import io.millrace.sink.jdbc.writer.ConstraintCatalog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.sqlite.SQLiteException;

/// Reads the constraints of `table` from SQLite's schema.
record SqliteConstraintCatalog(JdbcSession session, Table table) implements ConstraintCatalog {
    /// A string, a quoted identifier, a comment, a word or a parenthesis.
    private static final Pattern TOKEN =
            Pattern.compile("(?s)'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^]]*]|--[^\\n]*|/\\*.*?\\*/|\\w+|[()]");

    @Override
    public Optional<ConstraintType> classifyViolation(SQLException error) {
        if (!(error instanceof SQLiteException sqliteError)) {
            return Optional.empty();
        }
        return switch (sqliteError.getResultCode()) {
            case SQLITE_CONSTRAINT_CHECK -> Optional.of(ConstraintType.CHECK);
            case SQLITE_CONSTRAINT_FOREIGNKEY -> Optional.of(ConstraintType.FOREIGN_KEY);
            case SQLITE_CONSTRAINT_PRIMARYKEY, SQLITE_CONSTRAINT_UNIQUE -> Optional.of(ConstraintType.UNIQUE);
            default -> Optional.empty();
        };
    }

    /// SQLite stores a `CHECK` only in the text of `CREATE TABLE`.
    @Override
    public List<String> readCheckExpressions() {
        String sql = session.queryStrings(
                        "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?",
                        table.name().name())
                .getFirst();
        var expressions = new ArrayList<String>();
        Matcher token = TOKEN.matcher(sql);
        while (token.find()) {
            if (token.group().equalsIgnoreCase("CHECK")) {
                int start = token.end();
                int depth = 0;
                while (token.find() && !(token.group().equals(")") && --depth == 0)) {
                    depth += token.group().equals("(") ? 1 : 0;
                }
                expressions.add(sql.substring(start, token.hasMatch() ? token.end() : start));
            }
        }
        return expressions;
    }

    /// A foreign key without parent columns refers to the primary key.
    @Override
    public List<ForeignKeyColumn> readForeignKeyColumns() {
        return session.getHandle()
                .select("""
                        SELECT id, "from", "table", coalesce("to", (SELECT name FROM pragma_table_info("table") WHERE pk = seq + 1))
                        FROM pragma_foreign_key_list(?) ORDER BY id, seq""", table.name().name())
                .map((row, _) -> new ForeignKeyColumn(
                        row.getString(1), row.getString(2), TableName.of(row.getString(3)), row.getString(4)))
                .list();
    }

    @Override
    public String formatJsonRows(List<Column> columns) {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> formatConversion(columns.get(index).type(), "value ->> " + index) + " AS "
                        + ANSI.quote(columns.get(index).name()))
                .collect(joining(", ", "SELECT key AS " + ORDINAL + ", ", " FROM json_each(?)"));
    }

    private static String formatConversion(Type type, String value) {
        return switch (type) {
            case Type.Real _, Type.Decimal _ -> "CAST(%s AS REAL)".formatted(value);
            case Type.Binary _ -> "unhex(substr(%s, 3))".formatted(value);
            default -> value;
        };
    }

    /// SQLite's default limit on the length of a string.
    @Override
    public long readMaxStatementBytes() {
        return 1_000_000_000;
    }
}
