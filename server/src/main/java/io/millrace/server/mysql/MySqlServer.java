package io.millrace.server.mysql;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.api.MillraceException;
import io.millrace.core.Millrace;
import io.millrace.server.ServerAccess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/// Accepts MySQL clients, and serves each on a virtual thread.
public final class MySqlServer implements AutoCloseable {
    private static final Duration ACCEPT_RETRY_DELAY = Duration.ofMillis(100);

    private final MySqlOptions options;
    private final ServerContext context;
    private final ServerSocket listener;
    private final Thread acceptor;
    private final ExecutorService connectionExecutor = Executors.newVirtualThreadPerTaskExecutor();
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("millrace-mysql-timer").daemon().factory());

    /// Starts listening.
    public MySqlServer(Millrace millrace, ServerAccess access, MySqlOptions options) {
        this.options = options;
        context = new ServerContext(
                millrace, access, millrace.createClientPolicy(access.fileRoot()), options, new ConcurrentHashMap<>());
        timer.setRemoveOnCancelPolicy(true);
        try {
            listener = new ServerSocket(options.port(), options.limits().maxConnections(), options.address());
        } catch (IOException e) {
            throw new MillraceException(
                    "Cannot listen for MySQL clients on %s, port %d (%s). Choose another --mysql-bind or --mysql-port."
                            .formatted(options.address().getHostAddress(), options.port(), e.getMessage()),
                    e);
        }
        acceptor = Thread.ofVirtual().name("millrace-mysql").start(this::acceptConnections);
    }

    public int getPort() {
        return listener.getLocalPort();
    }

    /// Returns the address and the port, such as `127.0.0.1:9030`.
    public String formatAddress() {
        return HostAndPort.fromParts(options.address().getHostAddress(), getPort())
                .toString();
    }

    /// Cancels the running statements, disconnects all clients and waits for their threads.
    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Uninterruptibles.joinUninterruptibly(acceptor);
        context.connections().values().forEach(MySqlConnection::abort);
        var _ = connectionExecutor.shutdownNow();
        connectionExecutor.close();
        var _ = timer.shutdownNow();
    }

    private void acceptConnections() {
        for (int connectionId = 1; !listener.isClosed(); connectionId = connectionId % Integer.MAX_VALUE + 1) {
            try {
                startConnection(connectionId, listener.accept());
            } catch (IOException _) {
                // The process may be out of file descriptors, or the listener was closed.
                if (!listener.isClosed()) {
                    Uninterruptibles.sleepUninterruptibly(ACCEPT_RETRY_DELAY);
                }
            }
        }
    }

    private void startConnection(int connectionId, Socket socket) {
        var connection = new MySqlConnection(connectionId, new ClientSocket(socket, timer, options.limits()), context);
        if (context.connections().size() >= options.limits().maxConnections()) {
            connection.refuse();
            return;
        }
        context.connections().put(connectionId, connection);
        connectionExecutor.execute(() -> {
            try {
                connection.serve();
            } finally {
                context.connections().remove(connectionId);
            }
        });
    }
}
