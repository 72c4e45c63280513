package io.millrace.sink.jdbc.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

/// A loopback proxy that replaces text in a PostgreSQL server's messages, to imitate a server that derives from it.
final class RewritingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final String serverUrl;
    private final int serverPort;
    private final String original;
    private final String replacement;

    RewritingProxy(String serverUrl, String original, String replacement) throws IOException {
        this.serverUrl = serverUrl;
        this.original = original;
        this.replacement = replacement;
        serverPort = URI.create(serverUrl.substring("jdbc:".length())).getPort();
        startThread(listener, () -> {
            while (true) {
                Socket client = listener.accept();
                var server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                startThread(server, () -> client.getInputStream().transferTo(server.getOutputStream()));
                startThread(client, () -> rewriteMessages(server, client));
            }
        });
    }

    String getUrl() {
        return serverUrl.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/") + "&sslmode=disable";
    }

    private void rewriteMessages(Socket server, Socket client) throws IOException {
        var in = new DataInputStream(new BufferedInputStream(server.getInputStream()));
        var out = new DataOutputStream(new BufferedOutputStream(client.getOutputStream()));
        while (true) {
            out.writeByte(in.readByte());
            String body =
                    new String(in.readNBytes(in.readInt() - Integer.BYTES), ISO_8859_1).replace(original, replacement);
            out.writeInt(body.length() + Integer.BYTES);
            out.writeBytes(body);
            out.flush();
        }
    }

    private interface IoRunnable {
        void run() throws IOException;
    }

    private static void startThread(Closeable socket, IoRunnable action) {
        Thread.ofVirtual().start(() -> {
            try (socket) {
                action.run();
            } catch (IOException _) {
                // A peer has closed its socket.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
