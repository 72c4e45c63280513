package io.millrace.server.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/// Builds a payload.
final class PayloadWriter {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    /// Writes a little-endian integer of `byteCount` bytes.
    PayloadWriter writeInteger(long value, int byteCount) {
        for (int index = 0; index < byteCount; index++) {
            bytes.write((int) (value >>> (8 * index)));
        }
        return this;
    }

    PayloadWriter writeLengthEncodedInteger(long value) {
        if (value < 0xFB) {
            return writeInteger(value, 1);
        } else if (value <= 0xFFFF) {
            return writeInteger(0xFC, 1).writeInteger(value, 2);
        } else if (value <= 0xFFFFFF) {
            return writeInteger(0xFD, 1).writeInteger(value, 3);
        }
        return writeInteger(0xFE, 1).writeInteger(value, 8);
    }

    /// Writes `text` after its length, or the marker of NULL.
    PayloadWriter writeLengthEncodedString(@Nullable String text) {
        if (text == null) {
            return writeInteger(0xFB, 1);
        }
        byte[] utf8 = text.getBytes(UTF_8);
        return writeLengthEncodedInteger(utf8.length).writeBytes(utf8);
    }

    PayloadWriter writeTerminatedString(String text) {
        return writeString(text).writeInteger(0, 1);
    }

    PayloadWriter writeString(String text) {
        return writeBytes(text.getBytes(UTF_8));
    }

    PayloadWriter writeBytes(byte[] value) {
        bytes.writeBytes(value);
        return this;
    }

    byte[] toByteArray() {
        return bytes.toByteArray();
    }
}
