package io.millrace.source.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/// Reads PostgreSQL rows with `COPY`, which streams them. A cursor would buffer a whole fetch, however wide the rows
/// are.
final class PostgresCopyRowCursor implements RowCursor {
    /// The length of `\x` with its backslash escaped.
    private static final int HEX_PREFIX_LENGTH = 3;

    private final CopyOut copy;
    private final List<String> typeNames;
    private final boolean needsReencoding;
    private final RowEncoder encoder = new RowEncoder();
    private ByteBuffer row = ByteBuffer.allocate(0);

    PostgresCopyRowCursor(SourceConnection connection, String query, QuerySchema schema) throws SQLException {
        typeNames = schema.fields().stream().map(QuerySchema.Field::typeName).toList();
        needsReencoding = typeNames.stream().anyMatch(Set.of("bytea", "bool", "bit", "varbit")::contains);
        copy = connection
                .getJdbcConnection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY (%s\n) TO STDOUT".formatted(query));
    }

    @Override
    public boolean next() throws SQLException {
        byte[] line = copy.readFromCopy();
        if (line != null) {
            row = needsReencoding ? reencodeRow(line) : ByteBuffer.wrap(line, 0, line.length - 1);
        }
        return line != null;
    }

    @Override
    public ByteBuffer getRow() {
        return row;
    }

    private ByteBuffer reencodeRow(byte[] line) {
        encoder.clear();
        int start = 0;
        for (String typeName : typeNames) {
            int end = start;
            while (end < line.length - 1 && line[end] != '\t') {
                end++;
            }
            if (typeName.equals("bytea") && end - start >= HEX_PREFIX_LENGTH) {
                encoder.add(HexFormat.of()
                        .parseHex(new String(
                                line, start + HEX_PREFIX_LENGTH, end - start - HEX_PREFIX_LENGTH, ISO_8859_1)));
            } else if (typeName.equals("bool") && end - start == 1) {
                encoder.add(line[start] == 't' ? "1" : "0");
            } else if ((typeName.equals("bit") || typeName.equals("varbit")) && line[start] != '\\') {
                encoder.addBits(new String(line, start, end - start, ISO_8859_1));
            } else {
                encoder.addEncoded(line, start, end);
            }
            start = end + 1;
        }
        return encoder.getRow();
    }
}
