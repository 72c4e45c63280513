package io.millrace.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Context;
import io.millrace.api.FileAccess;
import io.millrace.api.InvalidJobException;
import io.millrace.api.OutageException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// OAUTHBEARER, and logins that fail temporarily.
final class LoginTest {
    private static final String ALLOWED_URLS_PROPERTY = "org.apache.kafka.sasl.oauthbearer.allowed.urls";
    private static final String JAAS = OAuthBearerLoginModule.class.getName() + " required;";

    private static FakeIdentityProvider provider;
    private static KafkaSandbox kafka;

    private volatile Instant now = Instant.EPOCH;
    private final LoginRetryPolicy.History history = new LoginRetryPolicy.History(() -> now);
    private KafkaSourceFixture fixture;

    @BeforeAll
    static void startServers() throws Exception {
        provider = new FakeIdentityProvider();
        System.setProperty(ALLOWED_URLS_PROPERTY, provider.getUrl("/keys") + "," + provider.getUrl("/token"));
        String listener = "listener.name.sasl_plaintext.";
        kafka = KafkaSandbox.startSecured(Map.of(
                listener + "sasl.enabled.mechanisms",
                "OAUTHBEARER",
                listener + "oauthbearer.sasl.jaas.config",
                JAAS,
                listener + "oauthbearer.sasl.server.callback.handler.class",
                OAuthBearerValidatorCallbackHandler.class.getName(),
                "sasl.oauthbearer.jwks.endpoint.url",
                provider.getUrl("/keys"),
                "sasl.oauthbearer.expected.issuer",
                "fake",
                "sasl.oauthbearer.expected.audience",
                "kafka"));
    }

    @AfterAll
    static void stopServers() {
        kafka.close();
        provider.close();
        System.clearProperty(ALLOWED_URLS_PROPERTY);
    }

    @BeforeEach
    void createTopic() {
        provider.isAvailable = true;
        provider.audience = "kafka";
        String topic = kafka.newTopic(1);
        kafka.send(topic, 0, "a");
        fixture = KafkaSourceFixture.of(kafka.getBootstrapServers(SecurityProtocol.SASL_PLAINTEXT), topic)
                .with("security.protocol", "SASL_PLAINTEXT")
                .with("sasl.mechanism", "OAUTHBEARER")
                .with("sasl.jaas.config", JAAS)
                .with("sasl.oauthbearer.token.endpoint.url", provider.getUrl("/token"))
                .with("sasl.oauthbearer.client.credentials.client.id", FakeIdentityProvider.CLIENT_ID)
                .with("sasl.oauthbearer.client.credentials.client.secret", FakeIdentityProvider.CLIENT_SECRET)
                .with("sasl.login.retry.backoff.ms", "10")
                .with("sasl.login.retry.backoff.max.ms", "20");
    }

    @Test
    void endpointThatIsNotAllowedNamesTheSystemProperty() {
        assertThatThrownBy(
                        fixture.with("sasl.oauthbearer.token.endpoint.url", provider.getUrl("/token2"))::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("-D" + ALLOWED_URLS_PROPERTY + "=");
    }

    @Test
    void wrongClientSecretFailsANewOrAlteredJobImmediately() {
        Map<Split, Position> start = fixture.resolveStart();
        KafkaSourceFixture invalid = fixture.with("sasl.oauthbearer.client.credentials.client.secret", "wrong-secret");

        assertThatThrownBy(invalid::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll("Cannot obtain the credentials", "invalid_client")
                .hasMessageNotContainingAny("wrong-secret", "OAuthBearerLoginModule.java");
        try (Source source = invalid.createSource(history)) {
            source.restorePositions(start);
            assertThatThrownBy(() -> source.discover(start)).isInstanceOf(InvalidJobException.class);
        }
    }

    @Test
    void outageOfTheIdentityProviderIsRetriedUntilTheTimeout() {
        Map<Split, Position> start = fixture.resolveStart();
        provider.isAvailable = false;
        assertThatThrownBy(() -> readValues(start))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("503");
        now = now.plus(LoginRetryPolicy.TIMEOUT.minusSeconds(1));
        assertThatThrownBy(() -> readValues(start)).isInstanceOf(OutageException.class);
        now = now.plusSeconds(1);
        assertThatThrownBy(() -> readValues(start)).isInstanceOf(InvalidJobException.class);

        provider.isAvailable = true;
        assertThat(readValues(start)).containsExactly("a");

        provider.isAvailable = false;
        assertThatThrownBy(() -> readValues(start)).isInstanceOf(OutageException.class);
    }

    @Test
    void loginThatTheBrokerRejectsIsRetried() {
        Map<Split, Position> start = fixture.resolveStart();
        provider.audience = "other";
        assertThatThrownBy(() -> readValues(start))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("Authentication with Kafka at");

        provider.audience = "kafka";
        assertThat(readValues(start)).containsExactly("a");
    }

    @Test
    void rotatedSecretIsNotRetriedWithItsOldValue() {
        var context = new Context(
                "orders",
                fixture.settings(),
                _ -> {},
                ZoneOffset.UTC,
                1,
                FileAccess.UNRESTRICTED,
                () -> fixture.settings().with("sasl.oauthbearer.client.credentials.client.secret", "rotated"));
        var policy = new LoginRetryPolicy(context, history);
        policy.recordLogin();

        assertThat(policy.createLoginError("", "", new IOException())).isInstanceOf(InvalidJobException.class);
    }

    private List<String> readValues(Map<Split, Position> start) {
        try (Source source = fixture.createSource(history)) {
            return RecordingFeed.readAll(source, start).getValues();
        }
    }
}
