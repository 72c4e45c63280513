package io.millrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.sandbox.Ports;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

final class ServerTest extends ApiServerTestBase {
    @Test
    void healthRequiresNoTokenAndIsUpWhileJobIsPaused() throws Exception {
        fixture.loadUntilFailure("x");

        HttpResponse<String> response =
                sendRequest(HttpRequest.newBuilder(server.getUrl().resolve("/health")));

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.body()).isEqualTo("{\"status\":\"up\"}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "Bearer", "Bearer ke", "Bearer keys", "key"})
    void statementIsRejectedWithoutValidToken(String authorization) throws Exception {
        assertThat(postScript(authorization, "STOP ROUTINE LOAD FOR j").statusCode())
                .isEqualTo(401);
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");
    }

    @Test
    void readTokenPermitsShowAndMetrics() throws Exception {
        HttpResponse<String> response = postScript("Bearer read", """
                SHOW ROUTINE LOAD; SHOW ROUTINE LOAD TASK; SHOW CREATE ROUTINE LOAD FOR j;
                SHOW ROUTINE LOAD ERRORS FOR j; SHOW DATASOURCES""");
        var metrics =
                HttpRequest.newBuilder(server.getUrl().resolve("/metrics")).header("Authorization", "Bearer read");

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(sendRequest(metrics).statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"STOP ROUTINE LOAD FOR j", "PAUSE ALL ROUTINE LOAD", "SELECT 1", "SHOW TABLES"})
    void readTokenRejectsScriptWithWriteOrPassThroughStatement(String statement) throws Exception {
        HttpResponse<String> response = postScript("Bearer read", "SHOW ROUTINE LOAD; " + statement);

        assertThat(response.statusCode()).isEqualTo(403);
        assertThat(response.body()).startsWith("{\"answers\":[],").contains("\"errorCode\":\"ACCESS_DENIED\"");
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");
    }

    @Test
    void readTokenMustDifferFromApiToken() {
        assertThatThrownBy(
                        () -> new ServerAccess(ApiToken.of("key"), Optional.of(ApiToken.of("key")), Optional.empty()))
                .hasMessageContaining("MILLRACE_READ_TOKEN equals");
    }

    @Test
    void fileAccessIsDeniedByDefault() throws Exception {
        HttpResponse<String> response = postScript(
                "Bearer key",
                "CREATE ROUTINE LOAD f ON t FROM STREAM (TYPE = 'file', 'path' = '%s/*')".formatted(directory));

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).contains("--file-root");
    }

    @Test
    void errorResponseIncludesPrecedingResults() throws Exception {
        HttpResponse<String> response =
                postScript("Bearer key", "SELECT 1 AS n;\nPAUSE ROUTINE LOAD FOR k; STOP ROUTINE LOAD FOR j");

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).startsWith("""
                {"answers":[{"result":{"columns":["n"],"rows":[["1"]],"notices":[]},"vertical":false}],\
                "error":"Line 2: \
                """).contains("'k'", "\"errorCode\":\"JOB_NOT_FOUND\"");
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");
    }

    @Test
    void errorResponseIncludesRemediations() throws Exception {
        fixture.execute("CREATE TABLE u (id INT PRIMARY KEY); CREATE ROUTINE LOAD r ON u REPLACE"
                + MillraceFixture.FROM_MEMORY);

        JsonNode body = JsonMapper.shared()
                .readTree(postScript("Bearer key", "REPLAY ROUTINE LOAD ERRORS FOR r")
                        .body());

        assertThat(body.at("/remediations/0").propertyNames())
                .containsExactly("action", "purpose", "subject", "argument");
        assertThat(body.at("/remediations/0/action").asString()).isEqualTo("FORCE_REPLAY");
        assertThat(body.path("error").asString()).endsWith("REPLAY ROUTINE LOAD ERRORS FOR r FORCE");
    }

    @Test
    void successResponseHasNoErrorDetails() throws Exception {
        assertThat(postScript("Bearer key", "SELECT 1").body()).endsWith("],\"error\":null}");
    }

    @Test
    void clientThrowsErrorCodeOfServer() {
        try (var client = new ApiClient(server.getUrl().toString(), ApiToken.of("key"))) {
            assertThatThrownBy(() -> client.execute("PAUSE ROUTINE LOAD FOR k", _ -> {}))
                    .isInstanceOfSatisfying(
                            InvalidJobException.class,
                            e -> assertThat(e.getErrorCode()).isEqualTo(ErrorCode.JOB_NOT_FOUND));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "http://127.0.0.1", "http://localhost:PORT", "http://127.0.0.1:PORT0"})
    void crossOriginRequestIsRejectedDespiteValidToken(String origin) throws Exception {
        HttpResponse<String> response = sendRequest(HttpRequest.newBuilder(
                        server.getUrl().resolve("/api/sql"))
                .header("Authorization", "Bearer key")
                .header("Origin", origin.replace("PORT", "" + server.getUrl().getPort()))
                .POST(HttpRequest.BodyPublishers.ofString("STOP ROUTINE LOAD FOR j")));

        assertThat(response.statusCode()).isEqualTo(403);
        assertThat(fixture.showJob()).containsEntry("State", "RUNNING");
    }

    @Test
    void consoleHasStrictContentSecurityPolicy() throws Exception {
        HttpResponse<String> response = sendRequest(HttpRequest.newBuilder(server.getUrl()));

        assertThat(response.body()).contains("<title>Millrace</title>");
        assertThat(response.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void metricsRequireTokenUnlessPublic() throws Exception {
        var metricsRequest = HttpRequest.newBuilder(server.getUrl().resolve("/metrics"));
        assertThat(sendRequest(metricsRequest).statusCode()).isEqualTo(401);
        assertThat(sendRequest(metricsRequest.header("Authorization", "Bearer key"))
                        .statusCode())
                .isEqualTo(200);

        try (var metrics = new PrometheusExporter(true);
                var publicServer = new ApiServer(fixture.getMillrace(), ApiToken.of("key"), metrics, "127.0.0.1", 0)) {
            metrics.watch(fixture.getMillrace());
            MillraceFixture.waitUntilAsserted(() -> assertThat(sendRequest(
                                    HttpRequest.newBuilder(publicServer.getUrl().resolve("/metrics")))
                            .body())
                    .contains(
                            "millrace_state{job_name=\"j\",state=\"unattended\"} 1.0",
                            "millrace_rows_total{job_name=\"j\",outcome=\"loaded\"} 0.0",
                            "millrace_commit_latency_seconds_bucket{",
                            "millrace_ledger_silence_seconds "));
        }
    }

    @Test
    void portInUseIsReported() {
        assertThatThrownBy(() -> new ApiServer(
                        fixture.getMillrace(),
                        ApiToken.of("key"),
                        new PrometheusExporter(false),
                        "127.0.0.1",
                        server.getUrl().getPort()))
                .hasMessageContainingAll("Cannot listen", "--port");
    }

    @Test
    void clientReportsUnreachableServer() {
        String url = "http://127.0.0.1:" + Ports.reservePort();

        try (var client = new ApiClient(url, ApiToken.of("key"))) {
            assertThatThrownBy(() -> client.execute("SELECT 1", _ -> {}))
                    .isInstanceOf(OutageException.class)
                    .hasMessageContaining("Is millrace serve running");
        }
    }

    private HttpResponse<String> postScript(String authorization, String sql) throws Exception {
        var request = HttpRequest.newBuilder(server.getUrl().resolve("/api/sql"))
                .POST(HttpRequest.BodyPublishers.ofString(sql));
        return sendRequest(authorization.isEmpty() ? request : request.header("Authorization", authorization));
    }

    private HttpResponse<String> sendRequest(HttpRequest.Builder request) throws Exception {
        return httpClient.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
