package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.api.format.Fields;
import io.millrace.toolkit.ByteSearch;
import java.util.ArrayList;
import java.util.List;

/// Reads rows as strings, for header matching and format detection. With a wrong dialect the text may be one huge field
/// or a million fields, so both fields and rows are truncated.
final class StringRowReader {

    private static final int MAX_FIELD_BYTES = 1000;

    private final CsvDialect dialect;
    private final FieldScanner scanner;
    private final byte[] text;
    private final int endIndex;

    StringRowReader(CsvDialect dialect, byte[] text, int startIndex, int endIndex) {
        this.dialect = dialect;
        this.text = text;
        this.endIndex = endIndex;
        scanner = new FieldScanner(dialect);
        scanner.open(text, startIndex, endIndex);
    }

    int getPosition() {
        return scanner.getPosition();
    }

    boolean hasNext() {
        return getPosition() < endIndex;
    }

    /// Skips `count` physical lines regardless of quotes, because a preamble need not follow the dialect.
    void skipLines(long count) {
        ByteSequence lineDelimiter = dialect.lineDelimiter();
        var search = new ByteSearch(
                lineDelimiter.getFirstByte(), ByteSearch.NO_BYTE, ByteSearch.NO_BYTE, ByteSearch.NO_BYTE);
        int index = getPosition();
        for (long remainingCount = count; remainingCount > 0 && index < endIndex; ) {
            index = search.find(text, index, endIndex);
            boolean isLineEnd = lineDelimiter.isPrefixOf(text, index, endIndex);
            index = Math.min(endIndex, index + (isLineEnd ? lineDelimiter.getLength() : 1));
            remainingCount -= isLineEnd ? 1 : 0;
        }
        scanner.open(text, index, endIndex);
    }

    /// Reads the next row. A row with too many fields is truncated to one field more than [Fields#MAX_FIELD_COUNT].
    List<String> readRow() {
        scanner.skipIfPresent(ByteSequence.BYTE_ORDER_MARK);
        var fields = new ArrayList<String>();
        FieldScanner.Terminator terminator;
        do {
            terminator = scanner.scanField();
            if (fields.size() <= Fields.MAX_FIELD_COUNT) {
                fields.add(decodeField());
            }
        } while (terminator == FieldScanner.Terminator.FIELD_DELIMITER);
        return fields;
    }

    /// Whether the rows so far have had a quoted field, and no unescaped quote.
    boolean hasReadQuotedField() {
        return scanner.hasQuotedFieldAfter(-1) && !scanner.hasUnescapedQuoteAfter(-1);
    }

    private String decodeField() {
        String field = new String(
                text,
                scanner.getFieldStart(),
                Math.min(scanner.getFieldEnd() - scanner.getFieldStart(), MAX_FIELD_BYTES),
                UTF_8);
        if (!scanner.isQuoted()) {
            return field;
        }
        String quote = Character.toString(dialect.enclosure().getFirstByte());
        return field.replace(quote + quote, quote);
    }
}
