package io.millrace.jdbc;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import javax.net.SocketFactory;

/// Creates sockets that can be closed while a write is blocked. Without `SO_LINGER`, TLS waits indefinitely to send
/// `close_notify`. The drivers instantiate this factory by class name, and connect its sockets themselves.
public class AbortableSocketFactory extends SocketFactory {
    private static final int LINGER_SECONDS = 1;

    @Override
    public Socket createSocket() throws IOException {
        return enableLinger(new Socket());
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return enableLinger(new Socket(host, port));
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return enableLinger(new Socket(host, port));
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return enableLinger(new Socket(host, port, localHost, localPort));
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) throws IOException {
        return enableLinger(new Socket(host, port, localHost, localPort));
    }

    static Socket enableLinger(Socket socket) throws SocketException {
        socket.setSoLinger(true, LINGER_SECONDS);
        return socket;
    }
}
