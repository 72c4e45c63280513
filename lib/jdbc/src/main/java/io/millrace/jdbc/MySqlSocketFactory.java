package io.millrace.jdbc;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Creates sockets on which MariaDB's driver does not negotiate session tracking with OceanBase.
///
/// OceanBase reports a changed character set by its collation id, and the driver then closes the connection. The
/// driver has no option that disables tracking, so the capability is removed from the server's greeting, which precedes
/// TLS. OceanBase is recognized by offering it without `CLIENT_DEPRECATE_EOF`: MySQL and MariaDB offer both or neither.
public final class MySqlSocketFactory extends AbortableSocketFactory {
    private static final int HEADER_BYTES = 4;
    private static final byte PROTOCOL_VERSION = 10;

    /// The distance from the terminator of the server's version to bits 16 to 31 of its capabilities.
    private static final int UPPER_CAPABILITIES_OFFSET = 19;

    /// `CLIENT_SESSION_TRACK`, in the first of those two bytes.
    private static final int SESSION_TRACK = 0x80;

    /// `CLIENT_DEPRECATE_EOF`, in the second.
    private static final int DEPRECATE_EOF = 0x01;

    @Override
    public Socket createSocket() throws IOException {
        return enableLinger(new Socket() {
            private @Nullable InputStream input;

            // TLS requests the stream again.
            @Override
            public InputStream getInputStream() throws IOException {
                if (input == null) {
                    input = new GreetingFilter(super.getInputStream());
                }
                return input;
            }
        });
    }

    /// Reads the greeting lazily, because the driver sets its connect timeout after it has requested the stream.
    private static final class GreetingFilter extends FilterInputStream {
        private @Nullable ByteArrayInputStream greeting;

        GreetingFilter(InputStream in) {
            super(in);
        }

        @Override
        public int read() throws IOException {
            return selectStream().read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return selectStream().read(bytes, offset, length);
        }

        @Override
        public int available() throws IOException {
            return (greeting == null ? 0 : greeting.available()) + in.available();
        }

        private InputStream selectStream() throws IOException {
            if (greeting == null) {
                greeting = new ByteArrayInputStream(readGreeting());
            }
            return greeting.available() > 0 ? greeting : in;
        }

        /// A greeting is shorter than 256 bytes and has the sequence id 0. Of anything else, only the header is read.
        private byte[] readGreeting() throws IOException {
            byte[] header = in.readNBytes(HEADER_BYTES);
            if (header.length < HEADER_BYTES || (header[1] | header[2] | header[3]) != 0) {
                return header;
            }
            byte[] payload = in.readNBytes(Byte.toUnsignedInt(header[0]));
            removeSessionTracking(payload);
            byte[] packet = Arrays.copyOf(header, HEADER_BYTES + payload.length);
            System.arraycopy(payload, 0, packet, HEADER_BYTES, payload.length);
            return packet;
        }

        private static void removeSessionTracking(byte[] payload) {
            int index = 0;
            while (index < payload.length && payload[index] != 0) {
                index++;
            }
            index += UPPER_CAPABILITIES_OFFSET;
            if (index + 1 < payload.length
                    && payload[0] == PROTOCOL_VERSION
                    && (payload[index + 1] & DEPRECATE_EOF) == 0) {
                payload[index] = (byte) (payload[index] & ~SESSION_TRACK);
            }
        }
    }
}
