package io.millrace.sandbox;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/// Allocates loopback ports for servers that cannot bind port 0, or that restart on the same port.
///
/// The ports are below the ephemeral range, so neither an outgoing connection nor a bind to port 0 can use one while
/// its server is down. A UDP socket with the same number reserves each port against other JVMs until this JVM exits.
public final class Ports {
    private static final int MIN_PORT = 20_000;
    private static final int MAX_PORT = 32_767;

    private static final List<DatagramSocket> RESERVATIONS = new ArrayList<>();

    private Ports() {}

    /// Returns a TCP port that is free, and that no other call in any process returns.
    public static synchronized int reservePort() {
        InetAddress loopback = InetAddress.ofLiteral(SystemUtils.LOOPBACK);
        for (int port = MIN_PORT; port <= MAX_PORT; port++) {
            try {
                RESERVATIONS.add(new DatagramSocket(port, loopback));
                new ServerSocket(port, 1, loopback).close();
                return port;
            } catch (IOException _) {
                // The port is reserved or in use.
            }
        }
        throw new SandboxException("No loopback port from %d to %d is free.".formatted(MIN_PORT, MAX_PORT), null);
    }
}
