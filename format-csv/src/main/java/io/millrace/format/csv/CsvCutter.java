package io.millrace.format.csv;

import io.millrace.api.format.Cutter;
import io.millrace.toolkit.ByteSearch;
import java.util.List;

/// Finds the boundaries of the header and the rows in a UTF-8 stream.
final class CsvCutter implements Cutter {
    private final CsvDialect dialect;
    private final List<String> fieldNames;
    private final ByteSequence lineDelimiter;
    private final FieldScanner scanner;
    private final ByteSearch specialByteSearch;

    CsvCutter(CsvDialect dialect, List<String> fieldNames) {
        this.dialect = dialect;
        this.fieldNames = fieldNames;
        lineDelimiter = dialect.lineDelimiter();
        scanner = new FieldScanner(dialect);
        specialByteSearch = new ByteSearch(
                lineDelimiter.getFirstByte(),
                dialect.enclosure().getFirstByte(),
                dialect.escape().getFirstByte(),
                ByteSearch.NO_BYTE);
    }

    @Override
    public void head(byte[] firstBytes, boolean isEntireStream, Pieces out) {
        CsvHeader header = CsvHeader.read(dialect, fieldNames, firstBytes, 0, firstBytes.length);
        CsvError error = header.error();
        if (error != null) {
            throw error.toException();
        }
        if (header.endIndex() == firstBytes.length && !isEntireStream) {
            throw CsvError.of(
                            "No row starts within the first MiB.",
                            CsvError.SET_LINE_DELIMITER,
                            CsvError.SET_SKIP_HEADER)
                    .toException();
        }
        out.add(header.endIndex(), lineDelimiter.countOccurrences(firstBytes, 0, header.endIndex()));
    }

    @Override
    public void cut(byte[] bytes, int startIndex, int endIndex, Pieces out) {
        for (int rowStart = startIndex, rowEnd; rowStart < endIndex; rowStart = rowEnd) {
            // Fast path: a row without a quote or an escape character needs no field scan.
            rowEnd = specialByteSearch.find(bytes, rowStart, endIndex) + 1;
            if (lineDelimiter.getLength() == 1 && lineDelimiter.isPrefixOf(bytes, rowEnd - 1, endIndex)) {
                out.add(rowEnd, 1);
                continue;
            }
            scanner.open(bytes, rowStart, endIndex);
            scanner.skipIfPresent(ByteSequence.BYTE_ORDER_MARK);
            while (scanner.scanField() == FieldScanner.Terminator.FIELD_DELIMITER) {
                // Only the end of the row is needed.
            }
            rowEnd = scanner.getPosition();
            int delimiterStart = rowEnd - lineDelimiter.getLength();
            if (delimiterStart < scanner.getDelimiterStart() || !lineDelimiter.matches(bytes, delimiterStart, rowEnd)) {
                return;
            }
            out.add(rowEnd, lineDelimiter.countOccurrences(bytes, rowStart, rowEnd));
        }
    }
}
