package io.millrace.sink.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.json.JsonValue;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Writes the body of one load. Stream Load's CSV has no reliable escaping, so the body is converted to JSON lines at
/// the first value that CSV cannot represent. That includes an omitted value, which becomes a missing key.
final class StreamLoadBodyWriter implements Closeable {
    private static final byte[] NULL = {'\\', 'N'};
    private static final byte BOM_FIRST_BYTE = (byte) 0xEF;

    /// A key of each JSON object, for the value at `valueIndex` of a row.
    ///
    /// @param isEmbedded whether a value that is valid JSON is written as it is, instead of as a string
    record JsonField(String name, int valueIndex, boolean isEmbedded) {}

    private final Path file;
    private final List<JsonField> fields;
    private final List<byte[]> keys;
    private final byte[] separator;
    private final byte[] lineDelimiter;
    private OutputStream output;
    private boolean isJson;
    private long sizeBytes;
    private long rowCount;

    StreamLoadBodyWriter(StreamLoadHeaders loadHeaders, List<JsonField> fields, Path file) throws IOException {
        this.file = file;
        this.fields = fields;
        keys = fields.stream().map(field -> field.name().getBytes(UTF_8)).toList();
        separator = loadHeaders.getColumnSeparator();
        lineDelimiter = loadHeaders.getLineDelimiter();
        isJson = loadHeaders.isJson();
        output = openOutput();
    }

    void writeRow(byte[] @Nullable [] values, BitSet omittedValues) throws IOException {
        if (!isJson && !(omittedValues.isEmpty() && isCsvSafe(values))) {
            convertToJson(values.length);
        }
        if (isJson) {
            writeJson(values, omittedValues);
        } else {
            for (int i = 0; i < values.length; i++) {
                write(requireNonNullElse(values[i], NULL));
                write(i + 1 < values.length ? separator : lineDelimiter);
            }
        }
        rowCount++;
    }

    boolean isJson() {
        return isJson;
    }

    long getRowCount() {
        return rowCount;
    }

    long getSizeBytes() {
        return sizeBytes;
    }

    @Override
    public void close() throws IOException {
        output.close();
    }

    /// Returns whether CSV can represent `values`. Doris drops a blank line, a byte order mark and a CR before
    /// the line delimiter. The first byte of a delimiter is unsafe too, because it could form a delimiter with the
    /// following bytes.
    private boolean isCsvSafe(byte[] @Nullable [] values) {
        for (byte[] value : values) {
            if (value == null) {
                value = NULL;
            } else if (Arrays.equals(value, NULL)
                    || (value.length == 0 ? values.length == 1 : value[0] == BOM_FIRST_BYTE)) {
                return false;
            }
            for (byte next : value) {
                if (next == separator[0] || next == lineDelimiter[0] || next == '\r') {
                    return false;
                }
            }
        }
        return true;
    }

    /// Rewrites the previous rows as JSON. None of their values contains the first byte of a delimiter.
    private void convertToJson(int valueCount) throws IOException {
        output.close();
        Path csvFile = Files.move(file, file.resolveSibling(file.getFileName() + "-csv"));
        isJson = true;
        sizeBytes = 0;
        output = openOutput();
        try (InputStream input = new BufferedInputStream(Files.newInputStream(csvFile))) {
            var value = new ByteArrayOutputStream();
            byte[] @Nullable [] row = new byte[valueCount][];
            for (long remaining = rowCount; remaining > 0; remaining--) {
                for (int i = 0; i < row.length; i++) {
                    byte[] delimiter = i + 1 < row.length ? separator : lineDelimiter;
                    value.reset();
                    for (int next = input.read(); next >= 0 && (byte) next != delimiter[0]; next = input.read()) {
                        value.write(next);
                    }
                    input.skipNBytes(delimiter.length - 1L);
                    row[i] = Arrays.equals(value.toByteArray(), NULL) ? null : value.toByteArray();
                }
                writeJson(row, new BitSet());
            }
        } finally {
            Files.delete(csvFile);
        }
    }

    /// Writes every scalar as a string, so that no number is converted to a double.
    private void writeJson(byte[] @Nullable [] row, BitSet omittedValues) throws IOException {
        write('{');
        boolean isFirst = true;
        for (int i = 0; i < fields.size(); i++) {
            JsonField field = fields.get(i);
            if (omittedValues.get(field.valueIndex())) {
                continue;
            } else if (!isFirst) {
                write(',');
            }
            isFirst = false;
            writeString(keys.get(i));
            write(':');
            byte[] value = row[field.valueIndex()];
            if (value == null) {
                write("null".getBytes(UTF_8));
            } else if (field.isEmbedded()
                    && JsonValue.parse(new String(value, UTF_8)).isPresent()) {
                write(value);
            } else {
                writeString(value);
            }
        }
        write('}');
        write('\n');
    }

    private void writeString(byte[] text) throws IOException {
        write('"');
        int unescapedStart = 0;
        for (int i = 0; i < text.length; i++) {
            if (text[i] == '"' || text[i] == '\\' || (text[i] >= 0 && text[i] < ' ')) {
                output.write(text, unescapedStart, i - unescapedStart);
                byte[] escape = (text[i] < ' ' ? "\\u00" + HexFormat.of().toHexDigits(text[i]) : "\\" + (char) text[i])
                        .getBytes(UTF_8);
                output.write(escape);
                sizeBytes += escape.length - 1;
                unescapedStart = i + 1;
            }
        }
        output.write(text, unescapedStart, text.length - unescapedStart);
        sizeBytes += text.length;
        write('"');
    }

    private void write(char character) throws IOException {
        output.write(character);
        sizeBytes++;
    }

    private void write(byte[] bytes) throws IOException {
        output.write(bytes);
        sizeBytes += bytes.length;
    }

    private OutputStream openOutput() throws IOException {
        return new BufferedOutputStream(Files.newOutputStream(file), 1 << 16);
    }
}
