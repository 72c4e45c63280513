package io.millrace.server.mysql;

import java.nio.ByteBuffer;

/// A client's response to the greeting.
///
/// @param database the initial database, or an empty string
/// @param isTlsRequest whether the packet ends before the user name, and a TLS handshake follows
record LoginRequest(
        int flags, String user, ByteBuffer authResponse, String database, String plugin, boolean isTlsRequest) {
    static final int MAX_BYTES = 64 << 10;
    /// The maximum packet size, the collation and 23 reserved bytes.
    private static final int IGNORED_BYTES = 28;

    static LoginRequest parse(byte[] payload) {
        var reader = new PayloadReader(payload);
        int flags = (int) reader.readInteger(4);
        if (!Capability.PROTOCOL_41.isSetIn(flags) || !Capability.SECURE_CONNECTION.isSetIn(flags)) {
            throw new MySqlException(
                    MySqlError.UNSUPPORTED_CLIENT, "The client does not support protocol 4.1. Use a newer client.");
        }
        var _ = reader.readBytes(IGNORED_BYTES);
        if (Capability.SSL.isSetIn(flags) && !reader.hasRemaining()) {
            return new LoginRequest(flags, "", ByteBuffer.allocate(0), "", "", true);
        }
        String user = reader.readTerminatedString();
        byte[] authResponse = reader.readBytes(
                Capability.PLUGIN_AUTH_LENENC_CLIENT_DATA.isSetIn(flags)
                        ? reader.readLengthEncodedInteger()
                        : reader.readInteger(1));
        String database = Capability.CONNECT_WITH_DB.isSetIn(flags) ? reader.readTerminatedString() : "";
        String plugin = Capability.PLUGIN_AUTH.isSetIn(flags)
                ? reader.readTerminatedString()
                : PasswordPlugin.NATIVE.protocolName;
        return new LoginRequest(flags, user, ByteBuffer.wrap(authResponse), database, plugin, false);
    }
}
