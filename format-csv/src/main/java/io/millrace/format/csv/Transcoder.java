package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Transcodes one message at a time to UTF-8, and maps indexes in that text back to the message's bytes.
final class Transcoder {
    /// Replaces each sequence that is invalid in the encoding. This byte never occurs in UTF-8.
    static final byte INVALID_BYTE = (byte) 0xFF;

    /// The intermediate replacement character: an unpaired surrogate. Valid text may contain U+FFFD.
    private static final char INVALID_CHAR = '\uDC00';

    private static final int MAX_BYTES_PER_CHAR = 3;
    private static final int CHUNK_CHARS = 4096;
    private static final ByteBuffer EMPTY_MESSAGE = ByteBuffer.allocate(0);

    private final CharsetDecoder decoder;
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private final int bytesPerCodeUnit;

    private ByteBuffer message = EMPTY_MESSAGE;
    /// The characters are transcoded in chunks, to avoid a third copy of a long message.
    private final CharBuffer chars = CharBuffer.allocate(CHUNK_CHARS);

    private byte[] text = {};
    private int length;
    private boolean isValid;
    private @Nullable ByteBuffer cursor;
    private int cursorTextIndex;

    /// For each character's index in the text, its index in the message. Computed lazily.
    private int @Nullable [] offsets;

    Transcoder(Charset encoding) {
        decoder = encoding.newDecoder();
        // The subtraction excludes a byte order mark.
        bytesPerCodeUnit = "  ".getBytes(encoding).length - " ".getBytes(encoding).length;
    }

    /// Transcodes `bytes[startIndex, endIndex)` into [#getText].
    void open(byte[] bytes, int startIndex, int endIndex) {
        message = ByteBuffer.wrap(bytes, startIndex, endIndex - startIndex).slice();
        cursor = null;
        offsets = null;
        length = 0;
        isValid = true;
        chars.clear();
        decoder.reset();
        ByteBuffer input = message.duplicate();
        boolean isLast;
        do {
            decodeChunk(input);
            isLast = !input.hasRemaining() && decoder.flush(chars).isUnderflow();
            chars.flip();
            encodeChunk(input.remaining(), isLast);
            chars.compact();
        } while (!isLast);
    }

    /// Releases the reference to the message.
    void close() {
        message = EMPTY_MESSAGE;
        offsets = null;
    }

    /// The message as UTF-8, up to [#getLength].
    byte[] getText() {
        return text;
    }

    int getLength() {
        return length;
    }

    /// The index of the first [#INVALID_BYTE] in `text[startIndex, endIndex)`, or -1.
    int findInvalidByte(int startIndex, int endIndex) {
        for (int index = startIndex; !isValid && index < endIndex; index++) {
            if (text[index] == INVALID_BYTE) {
                return index;
            }
        }
        return -1;
    }

    /// The bytes of the message that were transcoded to `text[startIndex, endIndex)`.
    byte[] copyOriginalRange(int startIndex, int endIndex) {
        var original = new byte[getMessageOffset(endIndex) - getMessageOffset(startIndex)];
        message.get(getMessageOffset(startIndex), original);
        return original;
    }

    /// The bytes of the message before `text[endIndex]`, including any byte order mark.
    byte[] copyOriginalPrefix(int endIndex) {
        var original = new byte[getMessageOffset(endIndex)];
        message.get(0, original);
        return original;
    }

    /// Maps `index` in the text to its index in the message. Successive indexes must not decrease. It is much faster
    /// than [#copyOriginalRange], and the two must not be used for the same message.
    int advanceCursor(int index) {
        if (cursor == null) {
            cursor = message.duplicate();
            cursorTextIndex = 0;
            decoder.reset();
        }
        int charCount = 0;
        for (; cursorTextIndex < index; cursorTextIndex++) {
            charCount += countCharsStartedBy(text[cursorTextIndex]);
        }
        do {
            chars.clear().limit(Math.min(charCount, CHUNK_CHARS));
            decodeChunk(cursor);
            charCount -= chars.position();
        } while (charCount > 0 && chars.position() > 0);
        return cursor.position();
    }

    private int getMessageOffset(int index) {
        if (offsets == null) {
            offsets = computeOffsets();
        }
        return offsets[index];
    }

    /// Decodes until `input` is exhausted or [#chars] is full.
    private void decodeChunk(ByteBuffer input) {
        while (true) {
            CoderResult result = decoder.decode(input, chars, input.limit() == input.capacity());
            if (!result.isError() || !chars.hasRemaining()) {
                return;
            }
            chars.put(INVALID_CHAR);
            // Some decoders include the next code unit in a malformed sequence, although it may be a delimiter.
            int skippedBytes = result.isMalformed() ? Math.min(result.length(), bytesPerCodeUnit) : result.length();
            input.position(input.position() + skippedBytes);
        }
    }

    private void encodeChunk(int remainingBytes, boolean isLast) {
        int requiredCapacity = length + chars.remaining() * MAX_BYTES_PER_CHAR;
        if (text.length < requiredCapacity) {
            text = Arrays.copyOf(
                    text, requiredCapacity + Math.max(remainingBytes + CHUNK_CHARS * MAX_BYTES_PER_CHAR, length / 4));
        }
        ByteBuffer out = ByteBuffer.wrap(text).position(length);
        while (encoder.reset().encode(chars, out, isLast).isError()) {
            chars.position(chars.position() + 1);
            out.put(INVALID_BYTE);
            isValid = false;
        }
        length = out.position();
    }

    /// Decodes the message again, one character at a time, supplying only the bytes that each character needs.
    private int[] computeOffsets() {
        var messageOffsets = new int[length + 1];
        ByteBuffer input = message.duplicate();
        chars.limit(0);
        decoder.reset();
        if (bytesPerCodeUnit > 1) {
            decoder.decode(input, chars, false); // With a full output buffer, it consumes only the byte order mark.
        }
        input.limit(input.position());
        for (int index = 0; index < length; index++) {
            messageOffsets[index] = input.position();
            int charCount = countCharsStartedBy(text[index]);
            if (charCount > 0) {
                chars.clear().limit(charCount);
                decodeChunk(input);
                while (chars.hasRemaining() && input.limit() < input.capacity()) {
                    decodeChunk(input.limit(input.limit() + 1));
                }
            }
        }
        messageOffsets[length] = input.capacity();
        return messageOffsets;
    }

    private static int countCharsStartedBy(byte utf8) {
        boolean isContinuation = (utf8 & 0xC0) == 0x80;
        boolean startsFourBytes = (utf8 & 0xF8) == 0xF0;
        return isContinuation ? 0 : startsFourBytes ? 2 : 1;
    }
}
