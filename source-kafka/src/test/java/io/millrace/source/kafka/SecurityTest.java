package io.millrace.source.kafka;

import static io.millrace.sandbox.KafkaSandbox.PASSWORD;
import static io.millrace.sandbox.KafkaSandbox.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.millrace.api.InvalidJobException;
import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// SASL, TLS and ACLs.
final class SecurityTest {
    private static final String WRONG_PASSWORD = "not-the-password";

    @AutoClose
    private static final KafkaSandbox KAFKA = KafkaSandbox.startSecured();

    private final String topic = KAFKA.newTopic(1);

    @BeforeEach
    void fillTopic() {
        KAFKA.send(topic, 0, "a");
    }

    @ParameterizedTest
    @CsvSource({
        "sasl_plaintext, PLAIN",
        "SASL_PLAINTEXT, scram-sha-256",
        "Sasl_Plaintext, SCRAM-SHA-512",
        "sasl_ssl, PLAIN",
        "SASL_SSL, SCRAM-SHA-512"
    })
    void authenticatesWithSasl(String protocol, String mechanism) {
        assertReads(createFixture(protocol).with("sasl.mechanism", mechanism));
    }

    @Test
    void readsOverTls() {
        assertReads(createFixture("ssl"));
    }

    @Test
    void acceptsLibrdkafkaTlsKeys() throws IOException {
        KafkaSourceFixture fixture =
                createFixture("SSL").without("ssl.truststore.type").without("ssl.truststore.location");

        assertReads(fixture.with("ssl.ca.location", "FILE:" + KAFKA.getCaCertificate())
                .with("ssl.endpoint.identification.algorithm", "none"));
        assertReads(fixture.with("ssl.ca.pem", Files.readString(KAFKA.getCaCertificate())));
        assertRejected(
                fixture.with("ssl.ca.location", "FILE:absent.pem"),
                "ssl.ca.location",
                "absent.pem",
                "specify its path");
        assertRejected(fixture.with("ssl.key.pem", "-----BEGIN RSA PRIVATE KEY-----"), "PKCS#8");
        assertRejected(fixture.with("enable.ssl.certificate.verification", "false"), "always verifies");
    }

    @Test
    void acceptsJaasConfig() {
        String jaas =
                "%s required username='%s' password='%s';".formatted(PlainLoginModule.class.getName(), USER, PASSWORD);

        assertReads(createFixture("SASL_PLAINTEXT")
                .without("sasl.username")
                .without("sasl.password")
                .with("sasl.jaas.config", jaas));
    }

    @Test
    void acceptsAnyCharacterInAPassword() throws Exception {
        String user = "o\"d,d=";
        String password = " \"; x='y' \\n\\\n\r\t/* ${env:HOME} é水🌊\\";
        var scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        KAFKA.getAdmin()
                .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, scram, password)))
                .all()
                .get();
        KafkaSourceFixture fixture = createFixture("SASL_PLAINTEXT")
                .with("sasl.mechanism", "SCRAM-SHA-256")
                .with("sasl.username", user)
                .with("sasl.password", password);

        await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                .ignoreException(InvalidJobException.class)
                .untilAsserted(() -> assertReads(fixture));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PLAIN", "SCRAM-SHA-512"})
    void explainsAWrongPassword(String mechanism) {
        assertRejected(
                createFixture("SASL_PLAINTEXT")
                        .with("sasl.mechanism", mechanism)
                        .with("sasl.password", WRONG_PASSWORD),
                "Authentication with Kafka at",
                "sasl.password");
    }

    @Test
    void explainsAWrongPasswordToAResumedJob() {
        KafkaSourceFixture fixture = createFixture("SASL_PLAINTEXT");

        assertThatThrownBy(() -> fixture.with("sasl.password", WRONG_PASSWORD).readFrom(fixture.resolveStart()))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("Authentication with Kafka at");
    }

    @Test
    void namesTheMechanismsThatTheBrokerHas() {
        String jaas = OAuthBearerLoginModule.class.getName() + " required unsecuredLoginStringClaim_sub=ann;";
        KafkaSourceFixture fixture = createFixture("SASL_PLAINTEXT")
                .without("sasl.username")
                .without("sasl.password")
                .with("sasl.mechanism", "OAUTHBEARER")
                .with("sasl.jaas.config", jaas);

        assertRejected(fixture, "SCRAM-SHA-512", "set sasl.mechanism");
    }

    @Test
    void explainsAnUntrustedCertificate() {
        assertRejected(
                createFixture("SSL").without("ssl.truststore.type").without("ssl.truststore.location"),
                "TLS handshake",
                "ssl.truststore.location");
    }

    @Test
    void explainsAnUnreadableTrustStore(@TempDir Path directory) throws Exception {
        Path store = directory.resolve("trust.p12");
        KafkaSourceFixture fixture = createFixture("SSL")
                .with("ssl.truststore.type", "PKCS12")
                .with("ssl.truststore.location", store.toString())
                .with("ssl.truststore.password", WRONG_PASSWORD);
        assertRejected(fixture, "cannot read " + store);

        var empty = KeyStore.getInstance("PKCS12");
        empty.load(null);
        try (var out = Files.newOutputStream(store)) {
            empty.store(out, PASSWORD.toCharArray());
        }
        assertRejected(fixture, store.toString(), "ssl.*");
    }

    @ParameterizedTest(name = "a job with {0} on a listener with {1}")
    @CsvSource({
        "PLAINTEXT, SSL",
        "PLAINTEXT, SASL_PLAINTEXT",
        "SASL_PLAINTEXT, PLAINTEXT",
        "SASL_PLAINTEXT, SASL_SSL",
        "SSL, PLAINTEXT",
        "SSL, SASL_SSL",
        "SASL_SSL, SSL",
        "SASL_SSL, SASL_PLAINTEXT"
    })
    void suggestsTheListenersProtocol(String jobProtocol, SecurityProtocol listenerProtocol) {
        assertRejected(
                createFixture(jobProtocol)
                        .with("bootstrap.servers", KAFKA.getBootstrapServers(listenerProtocol))
                        .withShortTimeout(),
                "set security.protocol = '" + listenerProtocol + "'");
    }

    @ParameterizedTest(name = "{0} may only describe")
    @ValueSource(strings = {USER, "another user"})
    void explainsAMissingReadPermission(String user) throws Exception {
        var resource = new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL);
        var entry = new AccessControlEntry("User:" + user, "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW);
        KAFKA.getAdmin()
                .createAcls(List.of(new AclBinding(resource, entry)))
                .all()
                .get();

        await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                .untilAsserted(() -> assertRejected(createFixture("SASL_PLAINTEXT"), topic, "Grant the user READ"));
    }

    /// A fixture with all the settings that the listener for `protocol` requires.
    private KafkaSourceFixture createFixture(String protocol) {
        KafkaSourceFixture fixture = KafkaSourceFixture.of(
                        KAFKA.getBootstrapServers(SecurityProtocol.forName(protocol)), topic)
                .with("security.protocol", protocol)
                .with("ssl.truststore.type", "PEM")
                .with("ssl.truststore.location", KAFKA.getCaCertificate().toString());
        return KafkaSecurityProtocol.parse(protocol).hasSasl()
                ? fixture.with("sasl.username", USER).with("sasl.password", PASSWORD)
                : fixture;
    }

    private static void assertReads(KafkaSourceFixture fixture) {
        assertThat(fixture.readAll().getValues()).containsExactly("a");
    }

    private static void assertRejected(KafkaSourceFixture fixture, String... reasons) {
        assertThatThrownBy(fixture::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll(reasons)
                .satisfies(failure -> assertThat(formatStackTrace(failure)).doesNotContain(PASSWORD, WRONG_PASSWORD));
    }

    private static String formatStackTrace(Throwable failure) {
        var text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
