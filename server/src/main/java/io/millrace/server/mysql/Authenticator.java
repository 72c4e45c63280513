package io.millrace.server.mysql;

import io.millrace.server.ServerAccess.Permission;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/// Runs the greeting, the TLS upgrade and the password challenge of one connection.
final class Authenticator {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int PROTOCOL_VERSION = 10;
    private static final int NONCE_BYTES = 20;
    private static final int AUTH_SWITCH = 0xFE;
    private static final byte[] FAST_AUTH_SUCCESS = {1, 3};

    /// An authenticated client.
    ///
    /// @param user the name and the host, as `USER()` returns them
    record Login(int connectionId, String user, Permission permission, LoginRequest request) {}

    private final ClientSocket socket;
    private final PacketChannel channel;
    private final ServerContext context;
    private final byte[] nonce = new byte[NONCE_BYTES];

    Authenticator(ClientSocket socket, PacketChannel channel, ServerContext context) {
        this.socket = socket;
        this.channel = channel;
        this.context = context;
        for (int index = 0; index < nonce.length; index++) {
            // Some clients decode the nonce as text.
            nonce[index] = (byte) RANDOM.nextInt('!', '~' + 1);
        }
    }

    /// Authenticates the client. The caller sends the final OK or ERR packet.
    Login authenticate(int connectionId) throws IOException {
        LoginRequest request = readRequest(connectionId);
        PasswordPlugin plugin = PasswordPlugin.findByName(request.plugin()).orElse(PasswordPlugin.CACHING_SHA2);
        // A client may name its own default plugin, and leave the response empty until the server confirms it.
        byte[] response = plugin.protocolName.equals(request.plugin())
                        && request.authResponse().hasRemaining()
                ? request.authResponse().array()
                : exchangePackets(new PayloadWriter()
                        .writeInteger(AUTH_SWITCH, 1)
                        .writeTerminatedString(plugin.protocolName)
                        .writeBytes(nonce)
                        .writeInteger(0, 1));
        Permission permission = context.access()
                .authenticate(token -> MessageDigest.isEqual(plugin.computeResponse(token, nonce), response));
        if (permission == Permission.NONE) {
            // The user name is omitted, because it may be a misplaced token.
            throw new MySqlException(
                    MySqlError.LOGIN_DENIED,
                    "Access denied: the password is missing or invalid. Use the server's MILLRACE_TOKEN, or the file token in its home directory.");
        }
        if (plugin == PasswordPlugin.CACHING_SHA2) {
            channel.writePayload(new PayloadWriter().writeBytes(FAST_AUTH_SUCCESS));
        }
        return new Login(connectionId, request.user() + "@" + socket.getHost(), permission, request);
    }

    private LoginRequest readRequest(int connectionId) throws IOException {
        Optional<SSLContext> tlsContext = context.options().tlsContext();
        LoginRequest request =
                LoginRequest.parse(exchangePackets(createGreeting(connectionId, tlsContext.isPresent())));
        if (request.isTlsRequest() != tlsContext.isPresent()) {
            throw tlsContext.isPresent()
                    ? new MySqlException(MySqlError.TLS_REQUIRED, "The server requires TLS. Enable it in the client.")
                    : new MySqlException(
                            MySqlError.UNSUPPORTED_CLIENT,
                            "The server has no TLS certificate. Disable TLS in the client, or start millrace serve with --mysql-tls-cert.");
        }
        if (tlsContext.isEmpty()) {
            return request;
        }
        socket.startTls(tlsContext.orElseThrow());
        channel.replaceStreams(socket.getInput(), socket.openOutput());
        return LoginRequest.parse(channel.readPayload(LoginRequest.MAX_BYTES));
    }

    private PayloadWriter createGreeting(int connectionId, boolean hasTls) {
        int flags = Capability.getServerFlags(hasTls);
        return new PayloadWriter()
                .writeInteger(PROTOCOL_VERSION, 1)
                .writeTerminatedString(SessionVariables.VERSION)
                .writeInteger(connectionId, 4)
                .writeBytes(Arrays.copyOf(nonce, 8))
                .writeInteger(0, 1)
                .writeInteger(flags, 2)
                .writeInteger(ResponseWriter.UTF8MB4_COLLATION, 1)
                .writeInteger(ResponseWriter.STATUS_AUTOCOMMIT, 2)
                .writeInteger(flags >>> 16, 2)
                .writeInteger(NONCE_BYTES + 1, 1)
                .writeBytes(new byte[10])
                .writeBytes(Arrays.copyOfRange(nonce, 8, NONCE_BYTES))
                .writeInteger(0, 1)
                .writeTerminatedString(PasswordPlugin.CACHING_SHA2.protocolName);
    }

    private byte[] exchangePackets(PayloadWriter request) throws IOException {
        channel.writePayload(request);
        channel.flush();
        return channel.readPayload(LoginRequest.MAX_BYTES);
    }
}
