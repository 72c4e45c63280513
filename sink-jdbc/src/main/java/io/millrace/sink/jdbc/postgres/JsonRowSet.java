package io.millrace.sink.jdbc.postgres;

import static io.millrace.jdbc.IdentifierQuoter.ANSI;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.data.Chunk;
import io.millrace.api.data.Type;
import io.millrace.api.sink.Column;
import io.millrace.api.sink.WritePlan;
import io.millrace.sink.jdbc.connection.JdbcSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/// Passes rows to a statement as one JSON parameter, so that they need no temporary table. Each value is a string,
/// which the server parses exactly as in a text `COPY`.
final class JsonRowSet implements PostgresUpdater.RowSource {
    private static final byte[] ESCAPED_QUOTE = {'\\', '"'};
    private static final byte VERTICAL_TAB = 0x0B;

    private final TextCopyEncoder encoder;
    private final String subquery;
    private final byte[][] fieldPrefixes;
    private final CopyBuffer line = new CopyBuffer();

    /// Creates a row set for the loaded columns.
    ///
    /// @param typeOverrides by column name, the type to use instead of the column's
    JsonRowSet(
            JdbcSession session,
            WritePlan plan,
            Map<String, ServerType> serverTypes,
            Map<String, String> typeOverrides) {
        encoder = new TextCopyEncoder(session, plan, serverTypes, true);
        var values = new StringJoiner(", ").add("\"0\" AS " + PostgresStagingTable.ORDINAL);
        var definitions = new StringJoiner(", ").add("\"0\" bigint");
        fieldPrefixes = new byte[plan.columns().size() + 1][];
        fieldPrefixes[0] = "{\"0\":\"".getBytes(UTF_8);
        for (int index = 1; index < fieldPrefixes.length; index++) {
            Column column = plan.columns().get(index - 1);
            String field = "\"" + index + "\"";
            String typeName = typeOverrides.getOrDefault(column.name(), column.typeName());
            // A JSON column would get the string itself instead of the document in it.
            boolean isJson = column.type() instanceof Type.Json;
            values.add((isJson ? "CAST(%s AS %s)".formatted(field, typeName) : field) + " AS "
                    + ANSI.quote(column.name()));
            definitions.add(field + " " + (isJson ? "text" : typeName));
            fieldPrefixes[index] = ("," + field + ":\"").getBytes(UTF_8);
        }
        subquery = "(SELECT %s FROM json_to_recordset(convert_from(?, 'UTF8')::json) AS millrace_json(%s))"
                .formatted(values, definitions);
    }

    /// Executes `sql`, and returns its update count or, for a query, its only value.
    static long executeStatement(JdbcSession session, String sql, List<byte[]> parameters) throws SQLException {
        try (var statement = session.getConnection().prepareStatement(sql)) {
            for (int index = 0; index < parameters.size(); index++) {
                statement.setBytes(index + 1, parameters.get(index));
            }
            if (!statement.execute()) {
                return statement.getLargeUpdateCount();
            }
            try (ResultSet row = statement.getResultSet()) {
                return row.next() ? row.getLong(1) : 0;
            }
        }
    }

    @Override
    public Relation provideRows(Chunk chunk) throws SQLException {
        return provideRows(chunk, 0, chunk.size());
    }

    Relation provideRows(Chunk chunk, int startRow, int endRow) throws SQLException {
        encoder.getDefaults().fetchValues(chunk, startRow, endRow);
        var json = new CopyBuffer();
        json.putByte('[');
        for (int row = startRow; row < endRow; row++) {
            if (row > startRow) {
                json.putByte(',');
            }
            line.clear();
            var _ = encoder.tryWriteRow(line, chunk, row, row - startRow);
            convertLine(json);
        }
        json.putByte(']');
        return new Relation(subquery, List.of(Arrays.copyOf(json.ensureCapacity(0), json.size())));
    }

    /// Returns a query that parses only the values of column `columnIndex` in the parameter of [#provideRows].
    static String formatColumnQuery(int columnIndex, Column column) {
        return "SELECT count(CAST(\"%d\" AS %s)) FROM json_to_recordset(convert_from(?, 'UTF8')::json) AS millrace_json(\"%1$d\" %s)"
                .formatted(
                        columnIndex + 1,
                        column.typeName(),
                        column.type() instanceof Type.Json ? "text" : column.typeName());
    }

    /// Appends [#line] as a JSON object without its NULL fields.
    private void convertLine(CopyBuffer json) {
        byte[] text = line.ensureCapacity(0);
        int index = 0;
        for (byte[] prefix : fieldPrefixes) {
            if (text[index] == '\\' && text[index + 1] == 'N') {
                index += 2;
            } else {
                json.putBytes(prefix);
                index = convertField(text, index, json);
                json.putByte('"');
            }
            index++;
        }
        json.putByte('}');
    }

    /// Appends the field at `start`, and returns the index of its delimiter. JSON has the escapes of `COPY`, except
    /// `\v`.
    private static int convertField(byte[] text, int start, CopyBuffer json) {
        int copiedIndex = start;
        int index = start;
        for (; text[index] != '\t' && text[index] != '\n'; index++) {
            byte character = text[index];
            if (character == '\\' && text[index + 1] != 'v') {
                index++;
            } else if (character == '\\' || character == '"' || (character >= 0 && character < ' ')) {
                json.putBytes(text, copiedIndex, index);
                json.putBytes(
                        character == '"'
                                ? ESCAPED_QUOTE
                                : "\\u%04x"
                                        .formatted(character == '\\' ? VERTICAL_TAB : character)
                                        .getBytes(UTF_8));
                index += character == '\\' ? 1 : 0;
                copiedIndex = index + 1;
            }
        }
        json.putBytes(text, copiedIndex, index);
        return index;
    }
}
