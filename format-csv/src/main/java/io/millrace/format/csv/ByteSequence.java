package io.millrace.format.csv;

import static io.millrace.toolkit.ByteSearch.NO_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A short sequence of UTF-8 bytes, such as a delimiter, a quote character or a NULL marker.
final class ByteSequence {
    static final ByteSequence NONE = of("");
    static final ByteSequence BYTE_ORDER_MARK = of("\uFEFF");

    /// The format in which a plugin receives a hex literal: `X'0102'` becomes `\x01\x02`.
    static final HexFormat HEX = HexFormat.of().withPrefix("\\x").withUpperCase();

    private static final Pattern HEX_LITERAL = Pattern.compile("(?:\\\\x\\p{XDigit}{2})++");

    private final byte[] bytes;
    private final int firstByte;

    private ByteSequence(byte[] bytes) {
        this.bytes = bytes;
        this.firstByte = bytes.length == 0 ? NO_BYTE : bytes[0];
    }

    static ByteSequence of(String text) {
        return new ByteSequence(text.getBytes(UTF_8));
    }

    /// Parses an option's `value` into the bytes that it matches after a message in `encoding` is transcoded to UTF-8.
    ///
    /// @throws CharacterCodingException if `value` is a hex literal that is invalid in `encoding`
    static ByteSequence parse(String value, Charset encoding) throws CharacterCodingException {
        if (!HEX_LITERAL.matcher(value).matches()) {
            return of(value);
        }
        byte[] bytes = HEX.parseHex(value);
        boolean isAscii = IntStream.range(0, bytes.length).allMatch(i -> bytes[i] > 0);
        return isAscii || encoding.equals(UTF_8)
                ? new ByteSequence(bytes)
                : of(encoding.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
    }

    int getLength() {
        return bytes.length;
    }

    /// The first byte, or [io.millrace.toolkit.ByteSearch#NO_BYTE].
    int getFirstByte() {
        return firstByte;
    }

    /// Whether `text[startIndex, endIndex)` starts with this sequence. Always false for [#NONE].
    boolean isPrefixOf(byte[] text, int startIndex, int endIndex) {
        return startIndex < endIndex
                && text[startIndex] == firstByte
                && (bytes.length == 1
                        || (bytes.length <= endIndex - startIndex
                                && matches(text, startIndex, startIndex + bytes.length)));
    }

    boolean isSuffixOf(byte[] text) {
        return bytes.length <= text.length && matches(text, text.length - bytes.length, text.length);
    }

    /// Whether `text[startIndex, endIndex)` equals this sequence.
    boolean matches(byte[] text, int startIndex, int endIndex) {
        return endIndex - startIndex == bytes.length
                && Arrays.equals(bytes, 0, bytes.length, text, startIndex, endIndex);
    }

    /// Counts the non-overlapping occurrences of this sequence in `text[startIndex, endIndex)`.
    int countOccurrences(byte[] text, int startIndex, int endIndex) {
        int count = 0;
        int index = startIndex;
        while (index < endIndex) {
            if (isPrefixOf(text, index, endIndex)) {
                count++;
                index += bytes.length;
            } else {
                index++;
            }
        }
        return count;
    }

    boolean contains(ByteSequence other) {
        return other.countOccurrences(bytes, 0, bytes.length) > 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ByteSequence sequence && Arrays.equals(bytes, sequence.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
