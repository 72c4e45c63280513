package io.millrace.sink.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.api.OutageException;
import io.millrace.api.sink.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// An HTTP client for a Doris or StarRocks cluster. Any outage makes it use the next frontend. A redirect URL contains
/// the password, so it is never displayed. Thread-safe.
final class DorisHttpClient implements AutoCloseable {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(30);
    private static final int MAX_REDIRECTS = 3;
    private static final int MAX_RESPONSE_BYTES = 1 << 20;

    private final List<URI> addresses;
    private final Supplier<String> credentials;
    private final AtomicInteger frontendIndex = new AtomicInteger();
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /// Authenticates each request with the `user:password` that `credentials` returns at that time.
    DorisHttpClient(List<URI> addresses, Supplier<String> credentials) {
        this.addresses = addresses;
        this.credentials = credentials;
    }

    /// Parses a comma-separated list of `host:port`.
    static List<URI> parseAddresses(String text) {
        return Stream.of(text.split("[,;]", -1))
                .map(String::strip)
                .map(address -> {
                    if (!address.matches("(https?://)?([\\w.-]+|\\[[\\w:]+]):\\d{1,5}/?")) {
                        throw new IllegalArgumentException(
                                "expected host:port of a frontend's HTTP server, such as fe:8030");
                    }
                    return URI.create(address.contains("://") ? address : "http://" + address);
                })
                .toList();
    }

    /// Encodes `name` for use in a URL's path or query.
    static String encodeName(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    static String formatTablePath(TableName table, String action) {
        return "/api/%s/%s/%s".formatted(encodeName(requireNonNull(table.schema())), encodeName(table.name()), action);
    }

    /// Tries each frontend until `parser`, which throws [OutageException] for a transient error, accepts a response.
    <T> T sendGet(String path, Function<DorisResponse, T> parser) {
        for (int attempt = 1; ; attempt++) {
            try {
                return sendToFrontend(path, HttpRequest.newBuilder().timeout(REQUEST_TIMEOUT), parser);
            } catch (OutageException e) {
                if (attempt >= addresses.size()) {
                    throw e;
                }
            }
        }
    }

    /// Like [#sendGet], but makes only one attempt, because a failed request may have taken effect.
    <T> T sendPut(
            String path,
            Map<String, String> headers,
            BodyPublisher body,
            Duration timeout,
            Function<DorisResponse, T> parser) {
        HttpRequest.Builder request = HttpRequest.newBuilder()
                .timeout(timeout.plus(REQUEST_TIMEOUT))
                .expectContinue(true)
                .PUT(body);
        headers.forEach(request::header);
        return sendToFrontend(path, request, parser);
    }

    /// Returns the start of the error log at a backend's `url`, or an empty string if it cannot be read.
    String readErrorLog(String url) {
        try {
            return readBody(
                    sendRequest(URI.create(url), HttpRequest.newBuilder().timeout(REQUEST_TIMEOUT)));
        } catch (IOException | IllegalArgumentException _) {
            return "";
        }
    }

    private <T> T sendToFrontend(String path, HttpRequest.Builder request, Function<DorisResponse, T> parser) {
        int index = frontendIndex.get();
        try {
            return parser.apply(fetchResponse(addresses.get(index), path, request));
        } catch (OutageException e) {
            frontendIndex.compareAndSet(index, (index + 1) % addresses.size());
            throw e;
        }
    }

    private DorisResponse fetchResponse(URI frontend, String path, HttpRequest.Builder request) {
        try {
            // Redirects are followed manually, because the client would omit the Authorization header.
            request.header(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString(credentials.get().getBytes(UTF_8)));
            HttpResponse<InputStream> response = sendRequest(frontend.resolve(path), request);
            for (int redirectCount = 0;
                    response.statusCode() == 307 && redirectCount < MAX_REDIRECTS;
                    redirectCount++) {
                response.body().close();
                String location = response.headers().firstValue("Location").orElse("");
                response = sendRequest(URI.create(location.replaceFirst("//.*@", "//")), request);
            }
            return DorisResponse.of(response.statusCode(), readBody(response));
        } catch (IOException | IllegalArgumentException e) {
            throw new OutageException("Frontend %s, or the backend that it redirects to, does not respond (%s)."
                    .formatted(frontend.getAuthority(), e.getClass().getSimpleName()));
        }
    }

    private HttpResponse<InputStream> sendRequest(URI address, HttpRequest.Builder request) throws IOException {
        try {
            return client.send(request.uri(address).build(), HttpResponse.BodyHandlers.ofInputStream());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        }
    }

    private static String readBody(HttpResponse<InputStream> response) throws IOException {
        try (InputStream body = response.body()) {
            return new String(body.readNBytes(MAX_RESPONSE_BYTES), UTF_8);
        }
    }

    @Override
    public void close() {
        client.shutdownNow();
    }
}
