package io.millrace.server.mysql;

import io.millrace.api.InvalidJobException;
import io.millrace.sql.Script;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/// The configuration of a [MySqlServer].
///
/// @param port the port, or 0 for any free port
/// @param tlsContext if present, every client must use TLS; otherwise `address` must be a loopback address
public record MySqlOptions(InetAddress address, int port, Optional<SSLContext> tlsContext, Limits limits) {

    /// Bounds the resources of clients.
    ///
    /// @param maxConnections includes the connections that have not logged in yet
    /// @param loginTimeout the time from connecting until the end of authentication
    /// @param ioTimeout the time to receive a packet that has started, or to send a buffer
    /// @param idleTimeout the time between commands
    /// @param maxPacketBytes the size of a command
    public record Limits(
            int maxConnections, Duration loginTimeout, Duration ioTimeout, Duration idleTimeout, int maxPacketBytes) {
        public static final Limits DEFAULT =
                new Limits(151, Duration.ofSeconds(10), Duration.ofSeconds(60), Duration.ofHours(8), Script.MAX_BYTES);
    }

    public MySqlOptions {
        if (port < 0 || port > 0xFFFF) {
            throw new InvalidJobException("--mysql-port must be from 0 to 65535, but is %d.".formatted(port));
        }
        if (tlsContext.isEmpty() && !address.isLoopbackAddress()) {
            throw new InvalidJobException(
                    "--mysql-bind %s is not a loopback address, and statements contain passwords. Enable TLS with --mysql-tls-cert and --mysql-tls-key."
                            .formatted(address.getHostAddress()));
        }
    }
}
