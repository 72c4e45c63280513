package io.millrace.source.kafka;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLSocketFactory;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/// Detects what listens at the bootstrap addresses. The Kafka client reports the same timeout for a closed port, a
/// wrong security protocol and a wrong advertised address.
///
/// The probe sends a SASL handshake request, which contains no credentials and to which each kind of listener responds
/// differently.
record BrokerProbe(ClientSettings clientSettings) {
    private static final int TIMEOUT_MILLIS = 800;
    private static final short SASL_HANDSHAKE = 17;
    private static final short ILLEGAL_SASL_STATE = 34;
    private static final int CORRELATION_ID = 1;
    private static final int TLS_ALERT = 0x15;

    private sealed interface ProbeResult {
        record Unreachable(String reason) implements ProbeResult {}

        record Tls() implements ProbeResult {}

        record Kafka(KafkaSecurityProtocol protocol) implements ProbeResult {}

        record Inconclusive() implements ProbeResult {}
    }

    /// Fails fast if no broker is reachable. It also stops a plaintext client from connecting to a TLS listener, whose
    /// alert the client would parse as the length of a 350 MB response, and allocate.
    void checkBeforeConnecting() {
        if (clientSettings.getSecurityProtocol().hasTls()) {
            return;
        }
        switch (probeBrokers()) {
            case ProbeResult.Unreachable(String reason) -> throw createUnreachableError(reason);
            case ProbeResult.Tls _ ->
                throw createProtocolError(
                        "uses TLS",
                        KafkaSecurityProtocol.of(
                                true, clientSettings.getSecurityProtocol().hasSasl()));
            case ProbeResult.Kafka _, ProbeResult.Inconclusive _ -> {}
        }
    }

    /// Returns the cause of `timeout`, or `timeout` itself if the probe finds none.
    MillraceException diagnoseTimeout(OutageException timeout) {
        return switch (probeBrokers()) {
            case ProbeResult.Unreachable(String reason) -> createUnreachableError(reason);
            case ProbeResult.Kafka(KafkaSecurityProtocol brokerProtocol)
            when brokerProtocol != clientSettings.getSecurityProtocol() ->
                createProtocolError("uses another security protocol", brokerProtocol);
            case ProbeResult.Kafka _ ->
                new OutageException(
                        ("%s accepts connections, but its brokers do not respond."
                                        + " Check that their advertised.listeners are reachable from this host.")
                                .formatted(clientSettings),
                        timeout);
            case ProbeResult.Tls _, ProbeResult.Inconclusive _ -> timeout;
        };
    }

    /// Returns the result for the first reachable address.
    private ProbeResult probeBrokers() {
        var reasons = new ArrayList<String>();
        for (BrokerAddress broker : clientSettings.getBrokers()) {
            switch (probeBroker(broker)) {
                case ProbeResult.Unreachable(String reason) -> reasons.add(reason);
                case ProbeResult other -> {
                    return other;
                }
            }
        }
        return new ProbeResult.Unreachable(String.join(", ", reasons));
    }

    private ProbeResult probeBroker(BrokerAddress broker) {
        ProbeResult result = sendHandshake(broker, null);
        return result instanceof ProbeResult.Tls && clientSettings.getSecurityProtocol() == KafkaSecurityProtocol.SSL
                ? sendHandshake(broker, createTlsSocketFactory())
                : result;
    }

    private static ProbeResult sendHandshake(BrokerAddress broker, @Nullable SSLSocketFactory tlsFactory) {
        try (var tcpSocket = new Socket()) {
            tcpSocket.connect(new InetSocketAddress(broker.host(), broker.port()), TIMEOUT_MILLIS);
            tcpSocket.setSoTimeout(TIMEOUT_MILLIS);
            Socket socket = tlsFactory == null
                    ? tcpSocket
                    : tlsFactory.createSocket(tcpSocket, broker.host(), broker.port(), true);
            socket.getOutputStream().write(createSaslHandshake());
            var response = new DataInputStream(socket.getInputStream());
            if (response.readInt() >>> 24 == TLS_ALERT) {
                return new ProbeResult.Tls();
            }
            return response.readInt() == CORRELATION_ID
                    ? new ProbeResult.Kafka(
                            KafkaSecurityProtocol.of(tlsFactory != null, response.readShort() != ILLEGAL_SASL_STATE))
                    : new ProbeResult.Inconclusive();
        } catch (UnknownHostException _) {
            return new ProbeResult.Unreachable("the host " + broker.host() + " is unknown");
        } catch (ConnectException _) {
            return new ProbeResult.Unreachable("nothing listens at " + broker);
        } catch (IOException _) {
            return new ProbeResult.Inconclusive();
        }
    }

    /// Encodes the length, the API key, the version, the correlation id, an empty client id, and the mechanism.
    private static byte[] createSaslHandshake() {
        byte[] mechanism = "PLAIN".getBytes(US_ASCII);
        ByteBuffer request = ByteBuffer.allocate(16 + mechanism.length);
        return request.putInt(request.capacity() - Integer.BYTES)
                .putShort(SASL_HANDSHAKE)
                .putShort((short) 1)
                .putInt(CORRELATION_ID)
                .putShort((short) 0)
                .putShort((short) mechanism.length)
                .put(mechanism)
                .array();
    }

    /// Uses the job's trust store and key store.
    private SSLSocketFactory createTlsSocketFactory() {
        try (var engineFactory = new DefaultSslEngineFactory()) {
            engineFactory.configure(new AdminClientConfig(clientSettings.createAdminConfig()).values());
            return engineFactory.sslContext().getSocketFactory();
        }
    }

    private OutageException createUnreachableError(String reason) {
        return new OutageException(
                "Cannot reach Kafka: %s. Check bootstrap.servers, and that the broker is up.".formatted(reason));
    }

    private InvalidJobException createProtocolError(String description, KafkaSecurityProtocol requiredProtocol) {
        return new InvalidJobException(
                "%s %s, but the job uses %s."
                        .formatted(clientSettings, description, clientSettings.getSecurityProtocol()),
                List.of(SaslConfig.createProtocolRemediation(requiredProtocol)));
    }
}
