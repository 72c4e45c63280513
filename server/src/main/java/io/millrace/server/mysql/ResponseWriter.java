package io.millrace.server.mysql;

import io.millrace.api.Wording;
import io.millrace.sql.StatementResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Writes the OK, ERR and EOF packets, and text result sets.
record ResponseWriter(PacketChannel channel) {
    static final int UTF8MB4_COLLATION = 45;
    static final int STATUS_IN_TRANSACTION = 0x1;
    static final int STATUS_AUTOCOMMIT = 0x2;
    static final int STATUS_MORE_RESULTS = 0x8;
    static final StatementResult EMPTY_RESULT = new StatementResult(List.of(), List.of(), List.of());

    private static final int BINARY_COLLATION = 63;
    private static final int COLUMN_FIXED_FIELD_BYTES = 12;
    private static final int MAX_WARNING_COUNT = 0xFFFF;

    /// Writes a result set if `result` has columns, and otherwise an OK packet.
    void writeResult(StatementResult result, int status) throws IOException {
        int warningCount =
                Math.min(MAX_WARNING_COUNT, result.metadata().warnings().size());
        if (result.columns().isEmpty()) {
            writeOk(result, status, warningCount);
            return;
        }
        channel.writePayload(
                new PayloadWriter().writeLengthEncodedInteger(result.columns().size()));
        var types = new ArrayList<ColumnType>();
        for (int index = 0; index < result.columns().size(); index++) {
            types.add(writeColumn(result, index));
        }
        writeEof(status, warningCount);
        for (List<@Nullable String> row : result.rows()) {
            var payload = new PayloadWriter();
            for (int index = 0; index < row.size(); index++) {
                String value = row.get(index);
                payload.writeLengthEncodedString(
                        value == null ? null : types.get(index).formatValue(value));
            }
            channel.writePayload(payload);
        }
        writeEof(status, warningCount);
    }

    void writeEof(int status, int warningCount) throws IOException {
        channel.writePayload(new PayloadWriter()
                .writeInteger(0xFE, 1)
                .writeInteger(warningCount, 2)
                .writeInteger(status, 2));
    }

    /// @param hasSqlState `false` before the greeting, when the client does not expect one
    void writeError(MySqlException error, boolean hasSqlState) throws IOException {
        channel.writePayload(new PayloadWriter()
                .writeInteger(0xFF, 1)
                .writeInteger(error.getNumber(), 2)
                .writeString(hasSqlState ? "#" + error.getSqlState() : "")
                .writeString(Wording.escapeControlCharacters(error.getMessage())));
    }

    private void writeOk(StatementResult result, int status, int warningCount) throws IOException {
        PayloadWriter payload = new PayloadWriter()
                .writeInteger(0, 1)
                .writeLengthEncodedInteger(result.metadata().updateCount())
                .writeLengthEncodedInteger(0)
                .writeInteger(status, 2)
                .writeInteger(warningCount, 2);
        if (!result.notices().isEmpty()) {
            // A shell prints this text, so that its user sees the warnings without SHOW WARNINGS.
            payload.writeLengthEncodedString(Wording.escapeControlCharacters(String.join("\n", result.notices())));
        }
        channel.writePayload(payload);
    }

    private ColumnType writeColumn(StatementResult result, int index) throws IOException {
        var values = new ArrayList<String>();
        result.rows().forEach(row -> Optional.ofNullable(row.get(index)).ifPresent(values::add));
        ColumnType type = ColumnType.select(result.metadata().columnTypes().get(index), values);
        String name = result.columns().get(index);
        var payload = new PayloadWriter();
        // The catalog, the schema, the table and its original name, and the column and its original name.
        Stream.of("def", "", "", "", name, name).forEach(payload::writeLengthEncodedString);
        channel.writePayload(payload.writeLengthEncodedInteger(COLUMN_FIXED_FIELD_BYTES)
                .writeInteger(type == ColumnType.VARCHAR ? UTF8MB4_COLLATION : BINARY_COLLATION, 2)
                .writeInteger(type.computeLength(values), 4)
                .writeInteger(type.code, 1)
                .writeInteger(0, 2)
                .writeInteger(type.computeDecimals(values), 1)
                .writeInteger(0, 2));
        return type;
    }
}
