package io.millrace.sink.jdbc.postgres;

import static io.millrace.sink.jdbc.postgres.CopyBuffer.putInt;
import static io.millrace.sink.jdbc.postgres.CopyBuffer.putLong;
import static io.millrace.toolkit.ByteWords.HIGH_BITS;
import static io.millrace.toolkit.ByteWords.LOW_BITS;
import static io.millrace.toolkit.ByteWords.readWord;

/// The [LiteralEncoder] of `uuid`. It parses eight hexadecimal digits at a time.
final class UuidEncoder {
    private static final int UUID_BYTES = 16;
    private static final long LOW_HALF = 0xFFFF_FFFFL;

    private UuidEncoder() {}

    /// Accepts 32 digits, with either all four hyphens or none.
    static boolean encodeUuid(CopyBuffer out, byte[] text, int start, int end) {
        boolean isHyphenated = end - start == 36
                && text[start + 8] == '-'
                && text[start + 13] == '-'
                && text[start + 18] == '-'
                && text[start + 23] == '-';
        if (!isHyphenated && end - start != 32) {
            return false;
        }
        int hyphenLength = isHyphenated ? 1 : 0;
        long first = readWord(text, start);
        long second = readGroupPair(text, start + 8 + hyphenLength, hyphenLength);
        long third = readGroupPair(text, start + 16 + 3 * hyphenLength, hyphenLength);
        long fourth = readWord(text, end - Long.BYTES);
        byte[] bytes = out.ensureCapacity(out.size() + Integer.BYTES + UUID_BYTES);
        int offset = putInt(bytes, out.size(), UUID_BYTES);
        offset = putLong(bytes, offset, parseDigits(first) << Integer.SIZE | parseDigits(second));
        out.setSize(putLong(bytes, offset, parseDigits(third) << Integer.SIZE | parseDigits(fourth)));
        return (markDigits(first) & markDigits(second) & markDigits(third) & markDigits(fourth)) == HIGH_BITS;
    }

    /// Returns the four characters at `index`, followed by the four after the next `hyphenLength` characters.
    private static long readGroupPair(byte[] text, int index, int hyphenLength) {
        return (readWord(text, index) & LOW_HALF) | (readWord(text, index + hyphenLength) & ~LOW_HALF);
    }

    /// Returns the highest bit of each byte of `word` that is a hexadecimal digit. A byte that is not ASCII is never
    /// marked, so its carry into the next byte cannot make all eight valid.
    private static long markDigits(long word) {
        return (markRange(word, '0', '9') | markRange(word | (0x20 * LOW_BITS), 'a', 'f')) & ~word & HIGH_BITS;
    }

    private static long markRange(long word, char min, char max) {
        return (word + (0x80 - min) * LOW_BITS) & ~(word + (0x7F - max) * LOW_BITS);
    }

    /// Returns the 32-bit value of the eight hexadecimal digits in `word`.
    private static long parseDigits(long word) {
        // Only letters have bit 6 set, and the low four bits of `a` are 1.
        long nibbles = Long.reverseBytes((word & (0x0F * LOW_BITS)) + 9 * ((word >>> 6) & LOW_BITS));
        long octets = (nibbles | (nibbles >>> 4)) & 0x00FF_00FF_00FF_00FFL;
        long pairs = (octets | (octets >>> 8)) & 0x0000_FFFF_0000_FFFFL;
        return (pairs | (pairs >>> 16)) & LOW_HALF;
    }
}
