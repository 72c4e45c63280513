package io.millrace.source.kinesis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// kinesalite accepts any credentials, so stub HTTP servers simulate authentication.
final class CredentialsTest {
    private static final String TOKEN = "dummy-token";
    private static final String ASSUME_ROLE_RESPONSE = """
            <AssumeRoleResponse><AssumeRoleResult><Credentials>
            <AccessKeyId>role-access</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>
            <SessionToken>role-token</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
            </Credentials></AssumeRoleResult></AssumeRoleResponse>""";

    private final HttpServer kinesis = startServer();
    private final HttpServer sts = startServer();
    private final String url = getUrl(kinesis);
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final KinesisSourceFixture fixture =
            KinesisSourceFixture.of("s").with("aws.endpoint", url).with("aws.session_token", TOKEN);

    @AfterEach
    void stopServers() {
        sts.stop(0);
        kinesis.stop(0);
    }

    @ParameterizedTest
    @CsvSource({
        "InvalidSignatureException, rejected the credentials",
        "UnrecognizedClientException, Check aws.access_key",
        "ExpiredTokenException, aws.session_token",
        "AccessDeniedException, needs kinesis:DescribeStreamSummary",
        "KMSAccessDeniedException, needs kms:Decrypt"
    })
    void rejectionIncludesAdviceAndNoSecret(String code, String advice) {
        stubResponse(kinesis, 400, "{\"__type\":\"%s\",\"message\":\"dummy-access sent %s\"}".formatted(code, TOKEN));

        assertThatThrownBy(fixture::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll(url, advice)
                .hasMessageNotContaining("dummy")
                .hasNoCause();
        assertThat(requests).singleElement().asString().contains("Credential=dummy-access/", TOKEN);
    }

    @Test
    void aRoleIsAssumedWithTheKeysAndSignsTheCalls() {
        stubResponse(sts, 200, ASSUME_ROLE_RESPONSE);
        stubResponse(kinesis, 200, "{}");

        assertThatThrownBy(withRole()::resolveStart).hasMessageContaining("is not Kinesis");
        assertThat(requests).hasSize(2);
        assertThat(requests.getFirst()).contains("Credential=dummy-access/", "loader", "ExternalId=dummy-id");
        assertThat(requests.getLast()).contains("Credential=role-access/", "role-token");
    }

    @Test
    void aRoleThatIsDeniedIsNamedAsTheCause() {
        stubResponse(sts, 403, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>");

        assertThatThrownBy(withRole()::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll("STS returned AccessDenied", "aws.role_arn");
    }

    @Test
    void serverErrorIsRetriedAndThenReportedAsTransient() {
        stubResponse(kinesis, 500, "{}");

        assertThatThrownBy(fixture::resolveStart).isInstanceOf(OutageException.class);
        assertThat(requests).hasSize(3);
    }

    @Test
    void sdkDoesNotRetryAThrottledRequest() {
        stubResponse(kinesis, 400, "{\"__type\":\"ProvisionedThroughputExceededException\"}");

        assertThatThrownBy(fixture::resolveStart).isInstanceOf(OutageException.class);
        assertThat(requests).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "400, ResourceInUseException",
        "400, ExpiredNextTokenException",
        "400, RequestTimeoutException",
        "408, Any"
    })
    void temporaryClientErrorIsTransient(int status, String code) {
        stubResponse(kinesis, status, "{\"__type\":\"%s\"}".formatted(code));

        assertThatThrownBy(fixture::resolveStart)
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("returned");
    }

    @Test
    void expiredRoleTokenIsTransient() {
        stubResponse(sts, 200, ASSUME_ROLE_RESPONSE);
        stubResponse(kinesis, 400, "{\"__type\":\"ExpiredTokenException\"}");

        assertThatThrownBy(withRole()::resolveStart)
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("expired");
    }

    @Test
    void unreachableEndpointIsTransient() {
        kinesis.stop(0);

        assertThatThrownBy(fixture::resolveStart)
                .isInstanceOf(OutageException.class)
                .hasMessageContainingAll("Cannot reach Kinesis at " + url, "aws.endpoint");
    }

    private KinesisSourceFixture withRole() {
        return fixture.with("aws.role_arn", "arn:aws:iam::000000000000:role/loader")
                .with("aws.external_id", "dummy-id")
                .with("aws.sts_endpoint", getUrl(sts));
    }

    private void stubResponse(HttpServer server, int status, String body) {
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(exchange.getRequestHeaders().values()
                        + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                exchange.sendResponseHeaders(status, body.length());
                exchange.getResponseBody().write(body.getBytes(UTF_8));
            }
        });
    }

    private static HttpServer startServer() {
        try {
            var server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
            server.start();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String getUrl(HttpServer server) {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }
}
