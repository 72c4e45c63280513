package io.millrace.sink.jdbc.store;

import java.nio.ByteBuffer;
import java.util.function.IntPredicate;

/// The maximum size of one statement with its parameters.
///
/// @param name the name of the limit in error messages
/// @param isEscaped tests whether the driver may send a byte of a parameter as two bytes
public record StatementLimit(String name, long maxBytes, IntPredicate isEscaped) {
    /// PostgreSQL and SQLite allow 1 GB, but PostgreSQL returns binary values as hexadecimal text within the same
    /// limit.
    static final StatementLimit DEFAULT = new StatementLimit("the ledger's limit", 256 << 20, _ -> false);

    /// Returns the size of `bytes` after escaping.
    public long measureBytes(ByteBuffer bytes) {
        long size = 0;
        for (int index = bytes.position(); index < bytes.limit(); index++) {
            size += measureByte(bytes.get(index));
        }
        return size;
    }

    /// Returns the longest prefix of `bytes` whose escaped size is at most `maxSize` and that does not split a UTF-8
    /// character.
    public ByteBuffer truncateBytes(ByteBuffer bytes, long maxSize) {
        int end = bytes.position();
        for (long size = 0; end < bytes.limit(); end++) {
            size += measureByte(bytes.get(end));
            if (size > maxSize) {
                break;
            }
        }
        int minEnd = Math.max(bytes.position(), end - 3);
        while (end > minEnd && end < bytes.limit() && (bytes.get(end) & 0xC0) == 0x80) {
            end--;
        }
        return bytes.duplicate().limit(end);
    }

    private int measureByte(byte value) {
        return isEscaped.test(value) ? 2 : 1;
    }
}
