package io.millrace.format.csv;

import static io.millrace.toolkit.ByteSearch.NO_BYTE;

import io.millrace.toolkit.ByteSearch;

/// Finds the boundaries of the fields in UTF-8 text. [FieldValueDecoder] converts each field to its value.
final class FieldScanner {
    /// What terminated a field.
    enum Terminator {
        FIELD_DELIMITER,
        /// A line delimiter, or the end of the text.
        END_OF_ROW,
        /// The end of the text, inside quotes.
        UNCLOSED_QUOTE
    }

    private static final ByteSequence LINE_FEED = ByteSequence.of("\n");
    private static final byte[] EMPTY_TEXT = {};

    private final ByteSequence lineDelimiter;
    private final ByteSequence fieldDelimiter;
    private final int quote;
    private final int escape;
    private final CompatibilityMode compatibilityMode;
    private final boolean trimsAroundQuotes;
    private final int ignoredBeforeLineEnd;
    private final int singleByteDelimiter;
    private final ByteSearch unquotedSearch;
    private final ByteSearch quotedSearch;

    private byte[] text = EMPTY_TEXT;
    private int limit;
    private int position;

    private int fieldStart;
    private int fieldEnd;
    private int afterQuoteIndex;
    private boolean isQuoted;
    private boolean hasEscapes;
    private int unescapedQuoteIndex;
    private int lastQuotedStart;

    FieldScanner(CsvDialect dialect) {
        lineDelimiter = dialect.lineDelimiter();
        fieldDelimiter = dialect.fieldDelimiter();
        quote = dialect.enclosure().getFirstByte();
        escape = dialect.escape().getFirstByte();
        compatibilityMode = dialect.compatibilityMode();
        trimsAroundQuotes = dialect.trimsAroundQuotes();
        ignoredBeforeLineEnd = lineDelimiter.equals(LINE_FEED) ? '\r' : NO_BYTE;
        int delimiter = fieldDelimiter.getFirstByte();
        boolean isSingleByte = fieldDelimiter.getLength() == 1
                && delimiter != lineDelimiter.getFirstByte()
                && delimiter != ignoredBeforeLineEnd;
        singleByteDelimiter = isSingleByte ? delimiter : NO_BYTE;
        unquotedSearch = new ByteSearch(
                fieldDelimiter.getFirstByte(), lineDelimiter.getFirstByte(), ignoredBeforeLineEnd, escape);
        quotedSearch = new ByteSearch(quote, escape, NO_BYTE, NO_BYTE);
    }

    /// Starts scanning `text[startIndex, endIndex)`.
    void open(byte[] text, int startIndex, int endIndex) {
        this.text = text;
        position = startIndex;
        limit = endIndex;
        unescapedQuoteIndex = -1;
        lastQuotedStart = -1;
    }

    /// Releases the reference to the text.
    void close() {
        open(EMPTY_TEXT, 0, 0);
    }

    /// Skips `sequence` if it occurs at the current position.
    void skipIfPresent(ByteSequence sequence) {
        if (sequence.isPrefixOf(text, position, limit)) {
            position += sequence.getLength();
        }
    }

    /// Consumes one field and its delimiter. At the end of the text, the field is empty.
    Terminator scanField() {
        hasEscapes = false;
        int firstIndex = skipPadding(position);
        isQuoted = firstIndex < limit && text[firstIndex] == quote;
        fieldStart = isQuoted ? firstIndex + 1 : position;
        return isQuoted ? scanQuoted() : scanUnquoted(fieldStart);
    }

    /// Fast path: returns the index of the single-byte field delimiter that ends the unquoted field at `startIndex`, or
    /// -1 if an escape character, a line end or a longer delimiter requires [#scanField].
    int findSimpleFieldEnd(int startIndex) {
        int index = unquotedSearch.find(text, startIndex, limit);
        return index < limit && text[index] == singleByteDelimiter ? index : -1;
    }

    /// Continues at `index`, which must be the start of a field.
    void setPosition(int index) {
        position = index;
    }

    private int skipPadding(int startIndex) {
        int index = startIndex;
        while (trimsAroundQuotes && index < limit && text[index] == ' ') {
            index++;
        }
        return index;
    }

    private Terminator scanUnquoted(int startIndex) {
        int index = startIndex;
        while (true) {
            index = unquotedSearch.find(text, index, limit);
            fieldEnd = index;
            if (consumeLineEnd(index)) {
                return Terminator.END_OF_ROW;
            }
            if (consumeFieldDelimiter(index)) {
                return Terminator.FIELD_DELIMITER;
            }
            hasEscapes |= text[index] == escape;
            index = text[index] == escape && compatibilityMode != CompatibilityMode.DORIS
                    ? skipEscape(index)
                    : index + 1;
        }
    }

    private Terminator scanQuoted() {
        lastQuotedStart = fieldStart;
        int index = fieldStart;
        while (true) {
            index = quotedSearch.find(text, index, limit);
            fieldEnd = index;
            if (index == limit) {
                position = limit;
                afterQuoteIndex = limit;
                return Terminator.UNCLOSED_QUOTE;
            }
            afterQuoteIndex = skipPadding(index + 1);
            if (text[index] == escape || (index + 1 < limit && text[index + 1] == quote)) {
                index = skipEscape(index);
            } else if (consumeLineEnd(afterQuoteIndex)) {
                return Terminator.END_OF_ROW;
            } else if (consumeFieldDelimiter(afterQuoteIndex)) {
                return Terminator.FIELD_DELIMITER;
            } else {
                unescapedQuoteIndex = index++;
                if (compatibilityMode != CompatibilityMode.OCEANBASE) {
                    // The quotes are then literal, and the next delimiter ends the field.
                    isQuoted = false;
                    fieldStart--;
                    return scanUnquoted(index);
                }
            }
        }
    }

    private int skipEscape(int index) {
        hasEscapes = true;
        return Math.min(index + 2, limit);
    }

    /// The end of the text counts as a line delimiter, since producers that split a CRLF file at LF leave the CR.
    private boolean consumeLineEnd(int index) {
        int delimiterStart = index < limit && text[index] == ignoredBeforeLineEnd ? index + 1 : index;
        if (delimiterStart < limit && !lineDelimiter.isPrefixOf(text, delimiterStart, limit)) {
            return false;
        }
        position = Math.min(delimiterStart + lineDelimiter.getLength(), limit);
        return true;
    }

    private boolean consumeFieldDelimiter(int index) {
        if (!fieldDelimiter.isPrefixOf(text, index, limit)) {
            return false;
        }
        position = index + fieldDelimiter.getLength();
        return true;
    }

    byte[] getText() {
        return text;
    }

    /// The index at which the next field starts.
    int getPosition() {
        return position;
    }

    /// The index at which the current field starts, after any opening quote.
    int getFieldStart() {
        return fieldStart;
    }

    /// The index at which the current field ends, before any closing quote.
    int getFieldEnd() {
        return fieldEnd;
    }

    /// The index at which the current field's delimiter starts.
    int getDelimiterStart() {
        return isQuoted ? afterQuoteIndex : fieldEnd;
    }

    /// Whether a quoted field has had a quote after `index` that was neither a closing quote nor doubled.
    boolean hasUnescapedQuoteAfter(int index) {
        return unescapedQuoteIndex > index;
    }

    /// Whether a quoted field has started after `index`.
    boolean hasQuotedFieldAfter(int index) {
        return lastQuotedStart > index;
    }

    /// Whether the current field contains only spaces.
    boolean isBlank() {
        int index = fieldStart;
        while (index < fieldEnd && text[index] == ' ') {
            index++;
        }
        return index == fieldEnd;
    }

    boolean isQuoted() {
        return isQuoted;
    }

    /// Whether the current field contains an escape character or a doubled quote.
    boolean hasEscapes() {
        return hasEscapes;
    }
}
