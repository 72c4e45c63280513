package io.millrace.format.json;

import static io.millrace.toolkit.ByteWords.HIGH_BITS;
import static io.millrace.toolkit.ByteWords.LOW_BITS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.toolkit.ByteWords;
import io.millrace.toolkit.JsonBytes;
import java.util.HexFormat;

/// Validates and unescapes strings, eight bytes at a time. A string's range includes its quotes. Not thread-safe.
final class JsonStrings {
    static final int UNPAIRED_SURROGATE = -1;

    private static final int UNICODE_ESCAPE_LENGTH = 6;
    /// A job may have a scanner for each column of hundreds of tables.
    private static final int MAX_RETAINED_BYTES = 16 << 10;
    private static final byte[] NO_BYTES = {};

    /// By the byte after a backslash: the byte that the escape sequence represents, or zero.
    private static final byte[] UNESCAPED_BYTES = new byte[256];

    static {
        String escaped = "\"\\/bfnrt";
        for (int index = 0; index < escaped.length(); index++) {
            UNESCAPED_BYTES[escaped.charAt(index)] = (byte) "\"\\/\b\f\n\r\t".charAt(index);
        }
    }

    private byte[] buffer = NO_BYTES;
    private boolean hasEscape;

    /// Returns the end of the string whose opening quote is at `start`.
    ///
    /// @throws MalformedJsonException if it is not closed, or has a control character, an invalid escape sequence
    ///     or invalid UTF-8
    int findEnd(byte[] bytes, int start, int end) {
        hasEscape = false;
        int index = JsonBytes.findSpecialByte(bytes, start + 1, end);
        return index < end && bytes[index] == '"' ? index + 1 : findEndFromSpecialByte(bytes, index, end);
    }

    /// Returns whether the last string of [#findEnd] has an escape sequence.
    boolean hasEscape() {
        return hasEscape;
    }

    /// Writes the content of the valid string `bytes[start, end)` to [the buffer][#getBuffer], and returns its length
    /// or [#UNPAIRED_SURROGATE].
    int unescape(byte[] bytes, int start, int end) {
        if (buffer.length < end - start + Long.BYTES) {
            buffer = new byte[Math.max(end - start + Long.BYTES, Math.min(2 * buffer.length, MAX_RETAINED_BYTES))];
        }
        byte[] out = buffer;
        int length = 0;
        int index = start + 1;
        int contentEnd = end - 1;
        while (index < contentEnd) {
            long word = ByteWords.readWord(bytes, index);
            ByteWords.writeWord(out, length, word);
            long backslashes = ((word ^ ('\\' * LOW_BITS)) - LOW_BITS) & ~word & HIGH_BITS;
            if (backslashes == 0) {
                index += Long.BYTES;
                length += Long.BYTES;
                continue;
            }
            int plainCount = Long.numberOfTrailingZeros(backslashes) >>> 3;
            index += plainCount;
            length += plainCount;
            if (index >= contentEnd) {
                break;
            } else if (bytes[index + 1] != 'u') {
                out[length++] = UNESCAPED_BYTES[bytes[index + 1]];
                index += 2;
            } else {
                int codePoint = readCodePoint(bytes, index);
                if (codePoint == UNPAIRED_SURROGATE) {
                    return UNPAIRED_SURROGATE;
                }
                index += Character.charCount(codePoint) * UNICODE_ESCAPE_LENGTH;
                length = writeUtf8(codePoint, out, length);
            }
        }
        // The last word may extend beyond the string.
        return length - (index - contentEnd);
    }

    /// Returns the result of [#unescape], which the next call overwrites.
    byte[] getBuffer() {
        return buffer;
    }

    /// Returns the text of the valid key `bytes[start, end)`.
    String decodeKey(byte[] bytes, int start, int end) {
        int length = unescape(bytes, start, end);
        return new String(buffer, 0, length, UTF_8);
    }

    /// Frees the buffer if a large string has grown it.
    void trimBuffer() {
        if (buffer.length > MAX_RETAINED_BYTES) {
            buffer = NO_BYTES;
        }
    }

    private int findEndFromSpecialByte(byte[] bytes, int start, int end) {
        for (int index = start; index < end; index = JsonBytes.findSpecialByte(bytes, index, end)) {
            if (bytes[index] == '"') {
                return index + 1;
            } else if (bytes[index] == '\\') {
                hasEscape = true;
                index = findEscapeEnd(bytes, index, end);
            } else {
                do {
                    index = JsonBytes.findMultibyteEnd(bytes, index, end);
                    if (index == JsonBytes.INVALID) {
                        throw new MalformedJsonException();
                    }
                } while (index < end && bytes[index] < 0);
            }
        }
        throw new MalformedJsonException();
    }

    private static int findEscapeEnd(byte[] bytes, int start, int end) {
        if (end - start >= 2 && UNESCAPED_BYTES[bytes[start + 1] & 0xFF] != 0) {
            return start + 2;
        } else if (end - start >= UNICODE_ESCAPE_LENGTH && bytes[start + 1] == 'u' && readCodeUnit(bytes, start) >= 0) {
            return start + UNICODE_ESCAPE_LENGTH;
        }
        throw new MalformedJsonException();
    }

    /// Reads the valid Unicode escape at `start`, and the next one if they are a surrogate pair.
    private static int readCodePoint(byte[] bytes, int start) {
        char first = (char) readCodeUnit(bytes, start);
        if (!Character.isSurrogate(first)) {
            return first;
        }
        int next = start + UNICODE_ESCAPE_LENGTH;
        char second = bytes[next] == '\\' && bytes[next + 1] == 'u' ? (char) readCodeUnit(bytes, next) : 0;
        return Character.isSurrogatePair(first, second) ? Character.toCodePoint(first, second) : UNPAIRED_SURROGATE;
    }

    /// Returns the value of the Unicode escape at `start`, or a negative number if it has an invalid digit.
    private static int readCodeUnit(byte[] bytes, int start) {
        return (parseHexDigit(bytes[start + 2]) << 12)
                | (parseHexDigit(bytes[start + 3]) << 8)
                | (parseHexDigit(bytes[start + 4]) << 4)
                | parseHexDigit(bytes[start + 5]);
    }

    private static int parseHexDigit(byte digit) {
        return HexFormat.isHexDigit(digit & 0xFF) ? HexFormat.fromHexDigit(digit & 0xFF) : -1;
    }

    private static int writeUtf8(int codePoint, byte[] out, int start) {
        if (codePoint < 0x80) {
            out[start] = (byte) codePoint;
            return start + 1;
        }
        int continuationCount = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        int index = start;
        out[index++] = (byte) ((0xFF80 >> continuationCount) | (codePoint >> (6 * continuationCount)));
        for (int shift = 6 * (continuationCount - 1); shift >= 0; shift -= 6) {
            out[index++] = (byte) (0x80 | ((codePoint >> shift) & 0x3F));
        }
        return index;
    }
}
