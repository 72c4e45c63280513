package io.millrace.schema.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.toolkit.ByteWords;
import io.millrace.toolkit.JsonBytes;
import java.util.Arrays;

/// A reusable buffer of bounded size, to which the tokens of JSON are appended without allocation.
final class JsonBuffer {
    static final int MAX_LENGTH = 16 << 20;

    private static final int INITIAL_CAPACITY = 256;
    /// A larger array is released after use, because each column of each worker has a buffer.
    private static final int MAX_RETAINED_CAPACITY = 32 << 10;

    private static final int MAX_LONG_DIGITS = 19;
    private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(UTF_8);

    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int length;

    static void putHexDigits(byte[] target, int index, byte value) {
        target[index] = HEX_DIGITS[value >> 4 & 0xF];
        target[index + 1] = HEX_DIGITS[value & 0xF];
    }

    byte[] getBytes() {
        return bytes;
    }

    int getLength() {
        return length;
    }

    void reset() {
        length = 0;
        if (bytes.length > MAX_RETAINED_CAPACITY) {
            bytes = new byte[INITIAL_CAPACITY];
        }
    }

    void append(char ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
    }

    void append(byte[] source, int start, int end) {
        reserve(end - start);
        System.arraycopy(source, start, bytes, length, end - start);
        length += end - start;
    }

    void appendAscii(CharSequence text) {
        reserve(text.length());
        for (int index = 0; index < text.length(); index++) {
            bytes[length++] = (byte) text.charAt(index);
        }
    }

    /// Appends a comma, unless the next member or element is the first.
    void appendSeparator() {
        if (bytes[length - 1] != '{' && bytes[length - 1] != '[') {
            append(',');
        }
    }

    /// Appends a separator and the key of `field` a word at a time, which is faster than a copy of a few bytes.
    void appendKey(RecordType.Field field) {
        long[] words = field.getJsonKeyWords();
        reserve(1 + field.getJsonKeyLength());
        byte[] target = bytes;
        int index = length;
        target[index] = ',';
        index += target[index - 1] == '{' ? 0 : 1;
        length = index + field.getJsonKeyLength();
        for (long word : words) {
            ByteWords.writeWord(target, index, word);
            index += Long.BYTES;
        }
    }

    /// Appends the non-negative `value`, padded with zeros to `minDigitCount`.
    void appendDigits(long value, int minDigitCount) {
        int digitCount = 1;
        for (long bound = 10; digitCount < MAX_LONG_DIGITS && value >= bound; bound *= 10) {
            digitCount++;
        }
        digitCount = Math.max(digitCount, minDigitCount);
        reserve(digitCount);
        long remainder = value;
        for (int index = length + digitCount - 1; index >= length; index--, remainder /= 10) {
            bytes[index] = (byte) ('0' + remainder % 10);
        }
        length += digitCount;
    }

    /// Inserts a decimal point before the last `digitCount` bytes.
    void insertDecimalPoint(int digitCount) {
        reserve(1);
        System.arraycopy(bytes, length - digitCount, bytes, length - digitCount + 1, digitCount);
        bytes[length++ - digitCount] = '.';
    }

    void appendHex(byte[] source, int start, int end) {
        reserve(2L * (end - start));
        for (int index = start; index < end; index++, length += 2) {
            putHexDigits(bytes, length, source[index]);
        }
    }

    /// Appends `utf8[start, end)` as a string, after validating it.
    void appendString(byte[] utf8, int start, int end) {
        reserve(end - start + 2L);
        bytes[length++] = '"';
        for (int index = copyOrdinaryBytes(utf8, start, end);
                index < end;
                index = copyOrdinaryBytes(utf8, index, end)) {
            if (utf8[index] < 0) {
                int characterEnd = skipCharacter(utf8, index, end);
                ByteWords.writeWord(bytes, length, ByteWords.readWord(utf8, index));
                length += characterEnd - index;
                index = characterEnd;
            } else {
                appendEscape(utf8, index++);
                reserve(end - index + 1L);
            }
        }
        bytes[length++] = '"';
    }

    /// Copies bytes into reserved space until `end` or a [special byte][JsonBytes#findSpecialByte], and returns that
    /// index.
    private int copyOrdinaryBytes(byte[] utf8, int start, int end) {
        byte[] target = bytes;
        int offset = length - start;
        int index = start;
        int count;
        do {
            long word = ByteWords.readWord(utf8, index);
            ByteWords.writeWord(target, offset + index, word);
            count = JsonBytes.countOrdinaryBytes(word);
            index += count;
        } while (count == Long.BYTES && index < end);
        index = Math.min(index, end);
        length = offset + index;
        return index;
    }

    /// Returns the index after the multi-byte character at `start`.
    ///
    /// @throws InvalidMessageException if it is malformed, overlong, a surrogate or out of range
    static int skipCharacter(byte[] utf8, int start, int end) {
        int characterEnd = JsonBytes.findMultibyteEnd(utf8, start, end);
        if (characterEnd == JsonBytes.INVALID) {
            throw new InvalidMessageException("A string is not valid UTF-8.");
        }
        return characterEnd;
    }

    private void appendEscape(byte[] utf8, int index) {
        append('\\');
        switch (utf8[index]) {
            case '"', '\\' -> append((char) utf8[index]);
            case '\n' -> append('n');
            case '\r' -> append('r');
            case '\t' -> append('t');
            default -> {
                appendAscii("u00");
                appendHex(utf8, index, index + 1);
            }
        }
    }

    /// Ensures space for `byteCount` bytes, and for a word that is written at their end.
    private void reserve(long byteCount) {
        if (byteCount > bytes.length - Long.BYTES - length) {
            grow(length + byteCount);
        }
    }

    private void grow(long capacity) {
        if (capacity > MAX_LENGTH) {
            throw new InvalidMessageException(
                    "A nested value has more than %d MiB as JSON.".formatted(MAX_LENGTH >> 20));
        }
        bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, (int) capacity, MAX_LENGTH) + Long.BYTES);
    }
}
