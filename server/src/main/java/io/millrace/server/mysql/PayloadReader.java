package io.millrace.server.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/// Reads the fields of a payload. Reading past its end throws a [MySqlException].
final class PayloadReader {
    private final byte[] payload;
    private int offset;

    PayloadReader(byte[] payload) {
        this.payload = payload;
    }

    boolean hasRemaining() {
        return offset < payload.length;
    }

    /// Reads a little-endian integer of `byteCount` bytes.
    long readInteger(int byteCount) {
        byte[] bytes = readBytes(byteCount);
        long value = 0;
        for (int index = byteCount - 1; index >= 0; index--) {
            value = (value << 8) | (bytes[index] & 0xFF);
        }
        return value;
    }

    long readLengthEncodedInteger() {
        int prefix = (int) readInteger(1);
        return switch (prefix) {
            case 0xFC -> readInteger(2);
            case 0xFD -> readInteger(3);
            case 0xFE -> readInteger(8);
            default -> prefix;
        };
    }

    byte[] readBytes(long length) {
        if (length < 0 || length > payload.length - offset) {
            throw new MySqlException(
                    MySqlError.MALFORMED_PACKET,
                    "The packet is malformed: the field at offset %d exceeds its %d bytes."
                            .formatted(offset, payload.length));
        }
        int start = offset;
        offset += (int) length;
        return Arrays.copyOfRange(payload, start, offset);
    }

    byte[] readRemainingBytes() {
        return readBytes(payload.length - offset);
    }

    /// Reads up to a NUL, or up to the end, where some clients omit it.
    String readTerminatedString() {
        int start = offset;
        while (offset < payload.length && payload[offset] != 0) {
            offset++;
        }
        var text = new String(payload, start, offset - start, UTF_8);
        offset = Math.min(payload.length, offset + 1);
        return text;
    }
}
