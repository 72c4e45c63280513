package io.millrace.format.csv;

import static io.millrace.toolkit.ByteSearch.NO_BYTE;

import io.millrace.api.format.Fields;
import io.millrace.toolkit.ByteSearch;
import java.util.Arrays;
import java.util.stream.Stream;

/// Converts scanned fields to values: it unescapes, trims, and recognizes NULL.
final class FieldValueDecoder {
    private static final ByteSequence NULL_LITERAL = ByteSequence.of("NULL");
    private static final ByteSequence BACKSLASH_N = ByteSequence.of("\\N");
    private static final byte CONTROL_Z = 0x1A;

    private final Fields out;
    private final int quote;
    private final int escape;
    private final ByteSearch quoteOrEscapeSearch;
    private final ByteSequence[] nullIf;
    private final boolean readsUnquotedNull;
    private final CompatibilityMode compatibilityMode;
    private final boolean trimsSpace;
    private final boolean trimsInQuotes;
    private final boolean trimsDoubleQuotes;
    private final boolean isEmptyNull;
    private final boolean distinguishesEmptyValues;
    /// For each field index, whether an empty field is NULL.
    private final boolean[] isUnquotedEmptyNull;

    private final boolean[] isQuotedEmptyNull;

    /// Indexed by a field's first byte: a bit for each length (modulo 64) at which the field may need decoding. An
    /// empty field is indexed by the first byte of its delimiter.
    private final long[] specialValueLengths = new long[1 << Byte.SIZE];

    private byte[] unescaped = {};

    FieldValueDecoder(CsvDialect dialect, Fields out) {
        this.out = out;
        quote = dialect.enclosure().getFirstByte();
        escape = dialect.escape().getFirstByte();
        quoteOrEscapeSearch = new ByteSearch(quote, escape, NO_BYTE, NO_BYTE);
        nullIf = dialect.nullIf().toArray(ByteSequence[]::new);
        readsUnquotedNull = dialect.readsUnquotedNull() && quote != NO_BYTE;
        compatibilityMode = dialect.compatibilityMode();
        trimsSpace = dialect.trimsSpace();
        trimsInQuotes = trimsSpace && !dialect.trimsAroundQuotes();
        trimsDoubleQuotes = dialect.trimsDoubleQuotes();
        isEmptyNull = dialect.isEmptyNull();
        distinguishesEmptyValues = dialect.emptyFields().isUnquotedNull();
        isUnquotedEmptyNull = new boolean[out.names().size()];
        isQuotedEmptyNull = new boolean[out.names().size()];
        for (int fieldIndex = 0; fieldIndex < isQuotedEmptyNull.length; fieldIndex++) {
            isUnquotedEmptyNull[fieldIndex] =
                    dialect.emptyFields().isNull(out.names().get(fieldIndex), false);
            isQuotedEmptyNull[fieldIndex] =
                    dialect.emptyFields().isNull(out.names().get(fieldIndex), true);
        }
        Arrays.fill(specialValueLengths, trimsSpace || trimsDoubleQuotes ? -1 : 1);
        Stream.concat(Stream.of(NULL_LITERAL, BACKSLASH_N), Stream.of(nullIf))
                .forEach(marker -> specialValueLengths[marker.getFirstByte() & 0xFF] |= 1L << marker.getLength());
        if (quote != NO_BYTE) {
            specialValueLengths[quote & 0xFF] = -1;
        }
    }

    /// Whether a field without escapes certainly needs no decoding.
    boolean isVerbatim(byte[] text, int startIndex, int endIndex) {
        return (specialValueLengths[text[startIndex] & 0xFF] >>> (endIndex - startIndex) & 1) == 0;
    }

    /// Emits the scanner's current field at `fieldIndex`, or emits no value if the field is NULL.
    void emitField(int fieldIndex, FieldScanner field) {
        byte[] text = field.getText();
        int startIndex = field.getFieldStart();
        int endIndex = field.getFieldEnd();
        out.setSourceRange(fieldIndex, text, startIndex, endIndex);
        if (isNullMarker(field)) {
            return;
        }
        if (trimsDoubleQuotes
                && !field.isQuoted()
                && endIndex - startIndex > 1
                && text[startIndex] == '"'
                && text[endIndex - 1] == '"') {
            startIndex++;
            endIndex--;
        }
        if (field.hasEscapes()) {
            int length = unescape(text, startIndex, endIndex, field.isQuoted() ? quote : NO_BYTE);
            emitValue(fieldIndex, unescaped, 0, length, field.isQuoted());
        } else {
            emitValue(fieldIndex, text, startIndex, endIndex, field.isQuoted());
        }
    }

    /// An unquoted `NULL` is a marker only if a quote character is set, so that the text can be written in quotes.
    private boolean isNullMarker(FieldScanner field) {
        byte[] text = field.getText();
        int startIndex = field.getFieldStart();
        int endIndex = field.getFieldEnd();
        if (readsUnquotedNull && !field.isQuoted() && NULL_LITERAL.matches(text, startIndex, endIndex)) {
            return true;
        }
        if (compatibilityMode == CompatibilityMode.OCEANBASE) {
            return endIndex - startIndex == 2
                    && !field.isQuoted()
                    && text[startIndex] == escape
                    && text[startIndex + 1] == 'N';
        }
        int trimmedStart = trimsSpace ? skipLeadingSpaces(text, startIndex, endIndex) : startIndex;
        return BACKSLASH_N.matches(
                text, trimmedStart, trimsSpace ? skipTrailingSpaces(text, trimmedStart, endIndex) : endIndex);
    }

    private static int skipLeadingSpaces(byte[] text, int startIndex, int endIndex) {
        while (startIndex < endIndex && text[startIndex] == ' ') {
            startIndex++;
        }
        return startIndex;
    }

    private static int skipTrailingSpaces(byte[] text, int startIndex, int endIndex) {
        while (startIndex < endIndex && text[endIndex - 1] == ' ') {
            endIndex--;
        }
        return endIndex;
    }

    private void emitValue(int fieldIndex, byte[] value, int startIndex, int endIndex, boolean isQuoted) {
        if (isQuoted ? trimsInQuotes : trimsSpace) {
            startIndex = skipLeadingSpaces(value, startIndex, endIndex);
            endIndex = skipTrailingSpaces(value, startIndex, endIndex);
        }
        if (isNullValue(value, startIndex, endIndex)) {
            return;
        } else if (startIndex < endIndex) {
            out.text(fieldIndex, value, startIndex, endIndex);
        } else if (!(isQuoted ? isQuotedEmptyNull : isUnquotedEmptyNull)[fieldIndex]) {
            emitEmptyValue(fieldIndex, value, startIndex);
        }
    }

    /// If NULL is distinct from the empty string, an empty field is also a value of a type that only the database
    /// parses.
    private void emitEmptyValue(int fieldIndex, byte[] text, int index) {
        if (distinguishesEmptyValues && out.isText(fieldIndex)) {
            out.setCanonical(fieldIndex, text, index, index);
        } else {
            out.text(fieldIndex, text, index, index);
        }
    }

    private boolean isNullValue(byte[] value, int startIndex, int endIndex) {
        for (ByteSequence marker : nullIf) {
            if (marker.matches(value, startIndex, endIndex)) {
                return true;
            }
        }
        return isEmptyNull && startIndex == endIndex;
    }

    /// Unescapes into [#unescaped], and returns the length. Two consecutive `doubledQuote` bytes become one.
    private int unescape(byte[] text, int startIndex, int endIndex, int doubledQuote) {
        int capacity = endIndex - startIndex + Long.BYTES;
        if (unescaped.length < capacity) {
            unescaped = new byte[Math.max(capacity, 2 * unescaped.length)];
        }
        int length = 0;
        int index = startIndex;
        while (true) {
            int literalLength = quoteOrEscapeSearch.copyUntilMatch(text, index, endIndex, unescaped, length) - index;
            length += literalLength;
            index += literalLength;
            if (index == endIndex) {
                break;
            }
            byte nextByte = text[index++];
            if (index < endIndex && nextByte == escape) {
                nextByte =
                        compatibilityMode == CompatibilityMode.OCEANBASE ? decodeEscape(text[index++]) : text[index++];
            } else if (nextByte == escape && compatibilityMode == CompatibilityMode.DORIS) {
                // The escape character preceded a delimiter, which Doris does not escape.
                break;
            } else if (index < endIndex && nextByte == doubledQuote && text[index] == doubledQuote) {
                index++;
            }
            unescaped[length++] = nextByte;
        }
        return length;
    }

    private static byte decodeEscape(byte escapedByte) {
        return switch (escapedByte) {
            case '0' -> 0;
            case 'b' -> '\b';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'Z' -> CONTROL_Z;
            default -> escapedByte;
        };
    }
}
