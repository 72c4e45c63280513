package io.millrace.sandbox;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/// A client of the REST API of a Kafka Connect worker on loopback.
public final class ConnectClient implements AutoCloseable {
    private final Duration requestTimeout;
    private final int port = Ports.reservePort();
    private final HttpClient client =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    /// Reserves a port for the worker.
    public ConnectClient(Duration requestTimeout) {
        this.requestTimeout = requestTimeout;
    }

    /// Returns the port that is reserved for the worker.
    public int getPort() {
        return port;
    }

    /// Returns the value for the worker's `listeners` setting.
    public String getUrl() {
        return "http://%s:%d".formatted(SystemUtils.LOOPBACK, port);
    }

    /// Returns whether the worker has started and accepts requests.
    public boolean isHealthy() throws InterruptedException {
        try {
            return sendRequest("GET", "/health", "").statusCode() == 200;
        } catch (IOException _) {
            return false;
        }
    }

    /// Sends a request with a JSON `body`, and returns the response, whatever its status.
    public HttpResponse<String> sendRequest(String method, String path, String body)
            throws IOException, InterruptedException {
        return client.send(
                HttpRequest.newBuilder(URI.create(getUrl() + path))
                        .header("Content-Type", "application/json")
                        .timeout(requestTimeout)
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    /// Like [#sendRequest], but throws a [SandboxException] unless the request succeeds.
    public void sendCheckedRequest(String method, String path, String body) {
        HttpResponse<String> response = SandboxException.callUnchecked(
                "send %s %s".formatted(method, path), () -> sendRequest(method, path, body));
        if (response.statusCode() >= 300) {
            throw new SandboxException(
                    "Kafka Connect rejected %s %s: %s".formatted(method, path, response.body()), null);
        }
    }

    @Override
    public void close() {
        client.shutdownNow();
    }
}
