package io.millrace.source.file;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/// A sliding buffer over a file's decompressed content, with a running checksum of the consumed bytes.
final class FileReadBuffer {
    static final int INITIAL_CAPACITY = 1 << 20;
    /// The polynomial of CRC-32C, with its bits reversed.
    private static final int POLYNOMIAL = 0x82F63B78;

    private final FileContent content;
    private final CRC32C checksum = new CRC32C();
    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private long baseOffset;
    private int checksumEndIndex;
    private int startIndex;
    private int endIndex;
    private boolean isEndOfFile;

    FileReadBuffer(FileContent content) {
        this.content = content;
    }

    /// Starts at the end of `prefix` without reading it. The content must not be compressed.
    void skipPrefix(FilePosition.Prefix prefix) throws IOException {
        content.seek(prefix.offset());
        baseOffset = prefix.offset();
        // CRC32C accepts no initial value, so run it backwards to find the four bytes that have the prefix's checksum.
        int state = ~(int) prefix.checksum();
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            state = state < 0 ? (state ^ POLYNOMIAL) << 1 | 1 : state << 1;
        }
        checksum.update(ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(0, ~state));
    }

    /// The backing array. The unconsumed bytes range from [#getStartIndex] to [#getEndIndex].
    byte[] getBytes() {
        return bytes;
    }

    int getStartIndex() {
        return startIndex;
    }

    int getEndIndex() {
        return endIndex;
    }

    /// Whether the content has no bytes after [#getEndIndex].
    boolean isEndOfFile() {
        return isEndOfFile;
    }

    /// The number of consumed bytes.
    long getOffset() {
        return baseOffset + startIndex;
    }

    /// The approximate on-disk size of the consumed bytes.
    long getStoredOffset() {
        try {
            return content.isCompressed()
                    ? content.getStoredOffset() * getOffset() / Math.max(1, baseOffset + endIndex)
                    : getOffset();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /// The checksum of the consumed bytes.
    long getChecksum() {
        checksum.update(bytes, checksumEndIndex, startIndex - checksumEndIndex);
        checksumEndIndex = startIndex;
        return checksum.getValue();
    }

    void consumeTo(int index) {
        startIndex = index;
    }

    /// Discards the consumed bytes and reads more. If the buffer is full and none were consumed, its capacity doubles.
    void fillBuffer() throws IOException {
        var _ = getChecksum();
        byte[] next = startIndex == 0 && endIndex == bytes.length ? new byte[2 * bytes.length] : bytes;
        System.arraycopy(bytes, startIndex, next, 0, endIndex - startIndex);
        bytes = next;
        baseOffset += startIndex;
        endIndex -= startIndex;
        startIndex = 0;
        checksumEndIndex = 0;
        endIndex += content.getStream().readNBytes(bytes, endIndex, bytes.length - endIndex);
        isEndOfFile = endIndex < bytes.length;
    }
}
