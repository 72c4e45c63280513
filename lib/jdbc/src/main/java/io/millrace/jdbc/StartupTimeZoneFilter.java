package io.millrace.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/// Removes `TimeZone` from PostgreSQL's startup message. The driver always sends the JVM's time zone, which hides the
/// database's default from the session: `RESET` restores the client's value, and only a superuser can read the server's
/// configuration files.
final class StartupTimeZoneFilter extends FilterOutputStream {
    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final short PROTOCOL_MAJOR_VERSION = 3;

    /// Only a request for TLS or GSS encryption can come before the startup message.
    private int remainingMessageCount = 3;

    StartupTimeZoneFilter(OutputStream out) {
        super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (remainingMessageCount > 0) {
            remainingMessageCount--;
            var message = ByteBuffer.wrap(bytes, offset, length);
            if (length > HEADER_BYTES && message.getInt() == length && message.getShort() == PROTOCOL_MAJOR_VERSION) {
                remainingMessageCount = 0;
                out.write(removeTimeZone(bytes, offset, length));
                return;
            }
        }
        out.write(bytes, offset, length);
    }

    /// The header is followed by null-terminated names and values.
    private static byte[] removeTimeZone(byte[] message, int offset, int length) {
        byte[] parameters = new String(message, offset + HEADER_BYTES, length - HEADER_BYTES, ISO_8859_1)
                .replaceFirst("^((?:[^\\x00]++\\x00[^\\x00]*+\\x00)*?)TimeZone\\x00[^\\x00]*+\\x00", "$1")
                .getBytes(ISO_8859_1);
        return ByteBuffer.allocate(HEADER_BYTES + parameters.length)
                .putInt(HEADER_BYTES + parameters.length)
                .put(message, offset + Integer.BYTES, Integer.BYTES)
                .put(parameters)
                .array();
    }
}
