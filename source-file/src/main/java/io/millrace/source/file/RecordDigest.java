package io.millrace.source.file;

import java.util.zip.CRC32C;

/// The location and the CRC-32C of one record, used to verify a file without reading all of it.
record RecordDigest(long offset, long length, long checksum) {
    /// No record has been read.
    static final RecordDigest NONE = new RecordDigest(0, 0, 0);
    /// The position was stored by a release that kept no digests.
    static final RecordDigest UNKNOWN = new RecordDigest(0, -1, 0);

    /// The digest of `bytes[startIndex, endIndex)`, which the file has at `offset`.
    static RecordDigest of(long offset, byte[] bytes, int startIndex, int endIndex) {
        var checksum = new CRC32C();
        checksum.update(bytes, startIndex, endIndex - startIndex);
        return new RecordDigest(offset, endIndex - startIndex, checksum.getValue());
    }

    /// Whether `bytes[startIndex, endIndex)` is only whitespace, which cannot identify a file.
    static boolean isBlank(byte[] bytes, int startIndex, int endIndex) {
        for (int index = startIndex; index < endIndex; index++) {
            if (Byte.toUnsignedInt(bytes[index]) > ' ') {
                return false;
            }
        }
        return true;
    }

    boolean isPresent() {
        return length > 0;
    }

    long getEndOffset() {
        return offset + length;
    }

    boolean hasSameContent(RecordDigest other) {
        return length == other.length && checksum == other.checksum;
    }

    String encode() {
        return offset + ":" + length + ":" + checksum;
    }
}
