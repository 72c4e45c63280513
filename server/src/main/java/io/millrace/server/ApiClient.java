package io.millrace.server;

import static java.util.Objects.requireNonNullElse;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/// Executes statements on an [ApiServer].
public final class ApiClient implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RESPONSE_TIMEOUT = Duration.ofHours(1);
    /// A newer server may send error codes and remediations that this client does not know.
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(tools.jackson.databind.cfg.EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL)
            .build();

    private final URI url;
    private final ApiToken token;
    private final HttpClient httpClient;

    /// @param serverUrl such as `http://127.0.0.1:7450`
    public ApiClient(String serverUrl, ApiToken token) {
        if (!serverUrl.matches("(https?://)?(\\[[\\w:]+]|[A-Za-z0-9.-]+)(:\\d{1,5})?(/[\\w/-]*)?")) {
            throw new InvalidJobException("The server URL is invalid. Expected a URL such as http://127.0.0.1:7450.");
        }
        this.url = URI.create(
                (serverUrl.contains("://") ? "" : "http://") + serverUrl.replaceFirst("/$", "") + ApiServer.SQL_PATH);
        this.token = token;
        httpClient = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(CONNECT_TIMEOUT)
                .build();
    }

    /// Executes the statements in `sql` until one fails, and throws that statement's error.
    public void execute(String sql, Consumer<StatementResponse> responseConsumer) {
        HttpResponse<byte[]> response = sendRequest(sql);
        ScriptResponse body;
        try {
            body = MAPPER.readValue(response.body(), ScriptResponse.class);
        } catch (JacksonException _) {
            body = null;
        }
        if (body == null || body.answers() == null) {
            throw new MillraceException("The response from %s (HTTP %d) is not from a Millrace server. Check the URL."
                    .formatted(url, response.statusCode()));
        }
        body.answers().forEach(responseConsumer);
        if (body.error() != null) {
            ErrorCode errorCode = requireNonNullElse(body.errorCode(), ErrorCode.GENERIC_ERROR);
            throw switch (response.statusCode()) {
                case HttpURLConnection.HTTP_BAD_REQUEST,
                        HttpURLConnection.HTTP_ENTITY_TOO_LARGE,
                        HttpURLConnection.HTTP_FORBIDDEN,
                        HttpURLConnection.HTTP_UNAUTHORIZED -> new InvalidJobException(errorCode, body.error());
                case HttpURLConnection.HTTP_UNAVAILABLE -> new OutageException(body.error());
                default -> new MillraceException(errorCode, body.error());
            };
        }
    }

    @Override
    public void close() {
        httpClient.close();
    }

    private HttpResponse<byte[]> sendRequest(String sql) {
        try {
            HttpRequest request = HttpRequest.newBuilder(url)
                    .timeout(RESPONSE_TIMEOUT)
                    .header("Authorization", token.getAuthorizationHeader())
                    .header("Content-Type", "text/plain; charset=utf-8")
                    .POST(HttpRequest.BodyPublishers.ofString(sql))
                    .build();
            return httpClient.send(request, HttpResponse.BodyHandlers.ofByteArray());
        } catch (IOException | IllegalArgumentException e) {
            throw new OutageException(
                    "No response from %s (%s). Is millrace serve running there?".formatted(url, e), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("Interrupted while waiting for " + url, e);
        }
    }
}
