package io.millrace.format.csv;

import io.millrace.api.Wording;
import io.millrace.api.format.Decoder;
import io.millrace.api.format.Fields;
import io.millrace.api.format.Origin;
import io.millrace.format.csv.FieldScanner.Terminator;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Decodes UTF-8 messages row by row. Decoding a valid row allocates no memory.
final class CsvDecoder implements Decoder, Origin {

    private final CsvDialect dialect;
    private final Fields out;
    private final FieldScanner scanner;
    private final FieldValueDecoder valueDecoder;
    private final JoinedRowDetector joinedRowDetector;

    /// Whether each message starts with its own header or skipped lines.
    private boolean hasHeaderPerMessage;

    private byte @Nullable [] headerBytes;
    /// The error that makes every row under the stream's header invalid, or null.
    private @Nullable CsvError headerError;
    private int headerEnd;
    private List<String> headerFields = List.of();
    private HeaderMatcher headerMatcher;
    private int[] fieldIndexes;
    private int expectedFieldCount;
    private RowErrorFactory errorFactory;

    private int rowStart;
    private int rowEnd;
    private int firstFieldStart;
    private int fieldCount;
    private boolean isInvalid;
    private HeaderMatcher.Match headerMatch = HeaderMatcher.Match.NONE;

    /// Lines are counted on demand, continuing from this index.
    private int lineCountEndIndex;

    private int line;

    CsvDecoder(CsvDialect dialect, Fields out) {
        this.dialect = dialect;
        this.out = out;
        expectedFieldCount = out.names().size();
        fieldIndexes = IntStream.range(0, expectedFieldCount).toArray();
        hasHeaderPerMessage = dialect.skippedLineCount() > 0 || dialect.hasHeader();
        scanner = new FieldScanner(dialect);
        headerMatcher = new HeaderMatcher(dialect, List.of());
        joinedRowDetector = new JoinedRowDetector(dialect);
        valueDecoder = new FieldValueDecoder(dialect, out);
        errorFactory = new RowErrorFactory(dialect, expectedFieldCount);
    }

    @Override
    public void decode(byte[] bytes, int startIndex, int endIndex) {
        scanner.open(bytes, startIndex, endIndex);
        lineCountEndIndex = startIndex;
        line = 1;
        headerEnd = startIndex;
        if (!hasHeaderPerMessage || readMessageHeader(bytes, startIndex, endIndex)) {
            do {
                decodeRow(endIndex);
            } while (scanner.getPosition() < endIndex);
        }
        scanner.close();
    }

    @Override
    public void follow(byte[] streamHeader) {
        hasHeaderPerMessage = false;
        CsvHeader header = CsvHeader.read(dialect, out.names(), streamHeader, 0, streamHeader.length);
        applyHeader(header, streamHeader, 0);
        headerError = header.error();
    }

    /// Consumes the header of a message, and returns whether rows follow.
    private boolean readMessageHeader(byte[] bytes, int startIndex, int endIndex) {
        CsvHeader header = CsvHeader.read(dialect, out.names(), bytes, startIndex, endIndex);
        // A message that consists only of skipped lines is rejected, so that its rows are not lost silently.
        CsvError error = header.endIndex() == endIndex && !dialect.hasHeader()
                ? CsvError.of("The message has only the lines that SKIP_HEADER skips.", CsvError.SET_SKIP_HEADER)
                : header.error();
        if (error == null) {
            applyHeader(header, bytes, startIndex);
            headerEnd = header.endIndex();
            scanner.open(bytes, headerEnd, endIndex);
            return headerEnd < endIndex;
        }
        headerBytes = null;
        rowStart = startIndex;
        rowEnd = endIndex;
        isInvalid = true;
        out.badRow(this, error.reason(), error.remediations());
        return false;
    }

    private void applyHeader(CsvHeader header, byte[] text, int startIndex) {
        headerBytes = Arrays.copyOfRange(text, startIndex, header.endIndex());
        if (!header.fields().equals(headerFields)) {
            headerFields = header.fields();
            headerMatcher = new HeaderMatcher(dialect, headerFields);
        }
        fieldIndexes = header.fieldIndexes().stream()
                .mapToInt(fieldIndex -> fieldIndex)
                .toArray();
        if (fieldIndexes.length != expectedFieldCount) {
            expectedFieldCount = fieldIndexes.length;
            errorFactory = new RowErrorFactory(dialect, expectedFieldCount);
        }
    }

    /// Skips the current row if it is empty or repeats the header, and returns whether it did.
    private boolean skipIgnoredRow(int endIndex) {
        if (headerMatch == HeaderMatcher.Match.REPEATED_HEADER) {
            while (scanner.scanField() == Terminator.FIELD_DELIMITER) {
                // Only the end of the row is needed.
            }
            return true;
        }
        if (!dialect.skipsEmptyRows()
                || (firstFieldStart < endIndex && Character.isLetterOrDigit(scanner.getText()[firstFieldStart]))) {
            return false;
        }
        Terminator terminator;
        boolean isEmpty;
        do {
            terminator = scanner.scanField();
            isEmpty = scanner.isBlank() && (expectedFieldCount > 1 || !scanner.isQuoted());
        } while (isEmpty && terminator == Terminator.FIELD_DELIMITER);
        if (!isEmpty || terminator == Terminator.UNCLOSED_QUOTE) {
            scanner.open(scanner.getText(), firstFieldStart, endIndex);
            return false;
        }
        return true;
    }

    private void decodeRow(int endIndex) {
        rowStart = scanner.getPosition();
        // Skipped on every row, so that decoding does not depend on how rows are grouped into messages.
        scanner.skipIfPresent(ByteSequence.BYTE_ORDER_MARK);
        headerMatch = headerMatcher.matchRow(scanner.getText(), scanner.getPosition(), endIndex);
        if (headerMatch == HeaderMatcher.Match.NONE && !headerFields.isEmpty()) {
            // Every concatenated file starts with a header, so here U+FEFF is a part of the value.
            scanner.setPosition(rowStart);
        }
        firstFieldStart = scanner.getPosition();
        if (skipIgnoredRow(endIndex)) {
            return;
        }
        int count = 0;
        Terminator terminator;
        do {
            count = emitVerbatimFields(count);
            terminator = scanner.scanField();
            if (count == 0 && dialect.skipsBlankLines() && terminator == Terminator.END_OF_ROW && isBlank()) {
                return;
            }
            if (count < fieldIndexes.length && fieldIndexes[count] != CsvHeader.UNUSED) {
                valueDecoder.emitField(fieldIndexes[count], scanner);
            }
            count++;
        } while (terminator == Terminator.FIELD_DELIMITER);
        fieldCount = count;
        // The row excludes the line delimiter, unless it ends with a CR, which a replay would treat as a delimiter.
        int end = scanner.getDelimiterStart();
        rowEnd = end > rowStart && scanner.getText()[end - 1] == '\r' ? scanner.getPosition() : end;
        endRow(terminator);
    }

    /// Fast path: emits the following fields as long as they need no decoding, and returns the row's field count so
    /// far. It does not emit the last field, which ends the row.
    private int emitVerbatimFields(int initialCount) {
        byte[] text = scanner.getText();
        int startIndex = scanner.getPosition();
        int count = initialCount;
        for (; count < fieldIndexes.length - 1; count++) {
            int endIndex = scanner.findSimpleFieldEnd(startIndex);
            if (endIndex < 0 || !valueDecoder.isVerbatim(text, startIndex, endIndex)) {
                break;
            }
            if (fieldIndexes[count] != CsvHeader.UNUSED) {
                out.text(fieldIndexes[count], text, startIndex, endIndex);
            }
            startIndex = endIndex + 1;
        }
        scanner.setPosition(startIndex);
        return count;
    }

    private void endRow(Terminator terminator) {
        boolean hasValidFieldCount = fieldCount == expectedFieldCount
                || (fieldCount < expectedFieldCount ? dialect.allowsMissingColumns() : dialect.allowsExtraColumns());
        isInvalid = !hasValidFieldCount
                || headerMatch == HeaderMatcher.Match.DIFFERENT_HEADER
                || headerError != null
                || terminator == Terminator.UNCLOSED_QUOTE
                || hasUnescapedQuote()
                || isJoinedRow();
        if (isInvalid) {
            CsvError error = createRowError(terminator);
            out.badRow(this, error.reason(), error.remediations());
        } else {
            out.endRow(this);
        }
    }

    private CsvError createRowError(Terminator terminator) {
        if (headerError != null) {
            return headerError;
        }
        if (headerMatch == HeaderMatcher.Match.DIFFERENT_HEADER) {
            return CsvError.of(
                    "The row is a second header, %s, which differs from the first, %s. Split the file before this line."
                            .formatted(
                                    Wording.quote(scanner.getText(), firstFieldStart, rowEnd),
                                    Wording.quote(String.join(", ", headerFields))));
        }
        if (terminator == Terminator.UNCLOSED_QUOTE) {
            return errorFactory.createUnclosedQuoteError(copyRow(), fieldCount);
        }
        if (hasUnescapedQuote()) {
            return errorFactory.createUnescapedQuoteError();
        }
        if (isJoinedRow()) {
            return JoinedRowDetector.ERROR;
        }
        return isBlank()
                ? errorFactory.createBlankLineError()
                : errorFactory.createFieldCountError(copyRow(), fieldCount);
    }

    private boolean hasUnescapedQuote() {
        return dialect.hasStrictQuotes() && scanner.hasUnescapedQuoteAfter(rowStart);
    }

    private boolean isJoinedRow() {
        return dialect.rejectsJoinedRows()
                && scanner.hasQuotedFieldAfter(rowStart)
                && joinedRowDetector.matchesRow(scanner.getText(), firstFieldStart, rowEnd, expectedFieldCount);
    }

    private boolean isBlank() {
        return scanner.getDelimiterStart() == firstFieldStart;
    }

    private byte[] copyRow() {
        return Arrays.copyOfRange(scanner.getText(), firstFieldStart, getRowEnd());
    }

    /// The index at which the current row starts in the text.
    int getRowStart() {
        return rowStart;
    }

    int getRowEnd() {
        return rowEnd;
    }

    /// The index at which the current message's header ends in the text.
    int getHeaderEnd() {
        return headerEnd;
    }

    @Override
    public int line() {
        line += dialect.lineDelimiter().countOccurrences(scanner.getText(), lineCountEndIndex, rowStart);
        lineCountEndIndex = rowStart;
        return line;
    }

    @Override
    public byte[] raw() {
        return Arrays.copyOfRange(scanner.getText(), rowStart, rowEnd);
    }

    @Override
    public byte @Nullable [] head() {
        return headerBytes;
    }

    @Override
    public String hint() {
        if (isInvalid) {
            return ""; // The row's error already has the remediations.
        }
        if (isBlank()) {
            return RowErrorFactory.BLANK_LINE_HINT;
        }
        return fieldCount < expectedFieldCount ? errorFactory.formatShortRowHint(copyRow()) : "";
    }
}
