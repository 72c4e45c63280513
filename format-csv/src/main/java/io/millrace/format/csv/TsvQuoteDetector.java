package io.millrace.format.csv;

import static io.millrace.toolkit.ByteSearch.NO_BYTE;

import io.millrace.api.Remediation;
import io.millrace.api.Settings;
import io.millrace.api.format.DetectionInput;
import io.millrace.api.format.DetectionWarning;
import io.millrace.format.csv.FieldScanner.Terminator;
import io.millrace.toolkit.ByteSearch;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/// Detects whether the quotes of tab-separated input enclose fields, by parsing each line that has a quote with and
/// without quoting. They do if a row has the expected field count only with quoting, or if all of them were verifiably
/// written by a CSV writer.
final class TsvQuoteDetector {
    /// The scan ends after this many rows from a CSV writer without a quote that can only be literal text.
    private static final int CONCLUSIVE_ROW_COUNT = 1000;

    /// With fewer rows, a quoted value in each may be a coincidence.
    private static final int MIN_QUOTED_ROW_COUNT = 10;

    private final DetectionInput input;
    private final int expectedFieldCount;
    private final byte quote;
    private final ByteSearch quoteSearch;
    private final ByteSearch quoteOrCommaSearch;
    private final FieldScanner quotedScanner;
    private final FieldScanner unquotedScanner;

    private boolean requiresQuoting;
    private boolean hasLiteralQuote;
    /// Whether a quoted field is empty or has a doubled quote, or has a comma in a spreadsheet's CRLF line.
    private boolean hasWriterQuote;

    private long lineCount;
    private long quotedRowCount;
    private long firstQuotedLine;

    /// Whether the previous line ended within quotes.
    private boolean isQuoteOpen;
    /// Whether every line of the current row has `expectedFieldCount` fields if quotes are literal.
    private boolean allLinesHaveFieldCount;

    TsvQuoteDetector(DetectionInput input, Settings settings, int expectedFieldCount) {
        this.input = input;
        this.expectedFieldCount = expectedFieldCount;
        CsvDialect dialect = CsvOptions.createDialect(settings);
        quote = (byte) dialect.enclosure().getFirstByte();
        quoteSearch = new ByteSearch(quote, NO_BYTE, NO_BYTE, NO_BYTE);
        quoteOrCommaSearch = new ByteSearch(quote, ',', NO_BYTE, NO_BYTE);
        quotedScanner = new FieldScanner(dialect);
        unquotedScanner =
                new FieldScanner(dialect.withSyntax(dialect.fieldDelimiter(), ByteSequence.NONE, dialect.escape()));
    }

    /// Returns whether quotes enclose fields.
    boolean detectQuoting(LineScanner lineScanner, Consumer<DetectionWarning> warningListener) {
        if (lineScanner.containsText(Character.toString(quote))) {
            lineScanner.scanLines(this::visitLine);
        }
        if (requiresQuoting) {
            return true;
        } else if (isFromCsvWriter()) {
            warningListener.accept(DetectionWarning.of(
                    "Quotes are treated as enclosing fields, first on line %d.".formatted(firstQuotedLine),
                    Remediation.setOption("If they are text", CsvOptions.ENCLOSURE.name(), "''")));
            return true;
        } else if (firstQuotedLine > 0) {
            warningListener.accept(DetectionWarning.of(
                    "No row needs quoting, so quotes are loaded as text, first on line %d.".formatted(firstQuotedLine),
                    Remediation.setOption("If they enclose fields", CsvOptions.ENCLOSURE.name(), "")));
        }
        return false;
    }

    private boolean isFromCsvWriter() {
        return !hasLiteralQuote
                && !isQuoteOpen
                && quotedRowCount > 0
                && (hasWriterQuote || (quotedRowCount == lineCount && lineCount >= MIN_QUOTED_ROW_COUNT));
    }

    private boolean visitLine(byte[] text, int startIndex, int endIndex) {
        if (startIndex == endIndex || text[startIndex] == '\n' || text[startIndex] == '\r') {
            return true;
        }
        lineCount++;
        boolean hasQuote = quoteSearch.find(text, startIndex, endIndex) < endIndex;
        if (isQuoteOpen || hasQuote) {
            allLinesHaveFieldCount = (allLinesHaveFieldCount || !isQuoteOpen)
                    && countUnquotedFields(text, startIndex, endIndex) == expectedFieldCount;
        }
        if (hasQuote && isQuoteOpen) {
            // A quote and a space restore the scanner's state at the end of the previous line.
            ByteBuffer line =
                    ByteBuffer.allocate(2 + endIndex - startIndex).put(quote).put((byte) ' ');
            readQuoted(line.put(text, startIndex, endIndex - startIndex).array(), 0, line.capacity());
        } else if (hasQuote) {
            readQuoted(text, startIndex, endIndex);
        }
        return !requiresQuoting && (quotedRowCount < CONCLUSIVE_ROW_COUNT || !isFromCsvWriter());
    }

    private void readQuoted(byte[] text, int startIndex, int endIndex) {
        quotedScanner.open(text, startIndex, endIndex);
        quotedScanner.skipIfPresent(ByteSequence.BYTE_ORDER_MARK);
        ByteSearch writerQuoteSearch =
                endIndex - startIndex > 1 && text[endIndex - 2] == '\r' ? quoteOrCommaSearch : quoteSearch;
        boolean hasQuotedField = false;
        Terminator terminator;
        do {
            terminator = quotedScanner.scanField();
            int start = quotedScanner.getFieldStart();
            int end = quotedScanner.getFieldEnd();
            if (quotedScanner.isQuoted()) {
                hasQuotedField = true;
                hasWriterQuote |= start == end || writerQuoteSearch.find(text, start, end) < end;
            } else {
                hasLiteralQuote |= quoteSearch.find(text, start, end) < end;
            }
        } while (terminator == Terminator.FIELD_DELIMITER);
        if (hasQuotedField && firstQuotedLine == 0) {
            firstQuotedLine = input.getLineNumber();
        }
        boolean isMalformed = quotedScanner.hasUnescapedQuoteAfter(-1);
        if (!isMalformed && hasQuotedField && terminator == Terminator.END_OF_ROW) {
            quotedRowCount++;
            requiresQuoting = !allLinesHaveFieldCount;
        }
        // A multi-line field that does not require quoting joins complete rows.
        hasLiteralQuote |= isMalformed || isQuoteOpen;
        isQuoteOpen = !isMalformed && terminator == Terminator.UNCLOSED_QUOTE;
    }

    private int countUnquotedFields(byte[] text, int startIndex, int endIndex) {
        unquotedScanner.open(text, startIndex, endIndex);
        int fieldCount = 1;
        while (unquotedScanner.scanField() == Terminator.FIELD_DELIMITER) {
            fieldCount++;
        }
        return fieldCount;
    }
}
