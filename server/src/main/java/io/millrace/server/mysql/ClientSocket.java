package io.millrace.server.mysql;

import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/// A client's socket. A timeout closes it, so that it bounds a whole operation, however slowly the bytes arrive.
final class ClientSocket {
    private static final int WRITE_BUFFER_BYTES = 64 << 10;
    private static final Duration LINGER_TIMEOUT = Duration.ofSeconds(1);

    /// A running timeout, which [#close] cancels.
    interface Timeout extends AutoCloseable {
        @Override
        void close();
    }

    private final Socket plainSocket;
    private final ScheduledExecutorService timer;
    private final MySqlOptions.Limits limits;
    private Socket socket;

    ClientSocket(Socket socket, ScheduledExecutorService timer, MySqlOptions.Limits limits) {
        plainSocket = socket;
        this.socket = socket;
        this.timer = timer;
        this.limits = limits;
    }

    String getHost() {
        return plainSocket.getInetAddress().getHostAddress();
    }

    /// Returns an unbuffered stream, because bytes that were read ahead would be missing from the TLS handshake.
    InputStream getInput() throws IOException {
        return socket.getInputStream();
    }

    OutputStream openOutput() throws IOException {
        plainSocket.setTcpNoDelay(true);
        plainSocket.setKeepAlive(true);
        var timedOutput = new FilterOutputStream(socket.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                try (Timeout _ = startTimeout(limits.ioTimeout())) {
                    out.write(bytes, offset, length);
                }
            }
        };
        return new BufferedOutputStream(timedOutput, WRITE_BUFFER_BYTES);
    }

    /// Runs the TLS handshake. The previous streams must no longer be used.
    void startTls(SSLContext context) throws IOException {
        var tlsSocket = (SSLSocket) context.getSocketFactory().createSocket(plainSocket, null, true);
        tlsSocket.startHandshake();
        socket = tlsSocket;
    }

    Timeout startTimeout(Duration timeout) {
        Future<?> task = timer.schedule(this::abort, timeout.toNanos(), TimeUnit.NANOSECONDS);
        return () -> task.cancel(false);
    }

    /// Briefly discards the input, because closing with unread input resets the connection and loses the last error.
    void drainInput() throws IOException {
        try (Timeout _ = startTimeout(LINGER_TIMEOUT)) {
            socket.shutdownOutput();
            var _ = socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        }
    }

    /// Closes the socket without blocking, from any thread.
    void abort() {
        try {
            plainSocket.close();
        } catch (IOException _) {
            // The socket is released regardless.
        }
    }
}
