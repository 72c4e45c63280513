package io.millrace.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;

/// An OAuth server on loopback. It issues signed tokens for client credentials at `/token`, and has its key at `/keys`.
final class FakeIdentityProvider implements AutoCloseable {
    static final String CLIENT_ID = "loader";
    static final String CLIENT_SECRET = "client-secret";

    volatile boolean isAvailable = true;

    /// The broker accepts only `kafka`.
    volatile String audience = "kafka";

    private final KeyPair keyPair;
    private final HttpServer server;

    FakeIdentityProvider() throws IOException, GeneralSecurityException {
        var generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        keyPair = generator.generateKeyPair();
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/keys", exchange -> sendResponse(exchange, 200, formatKeySet()));
        server.createContext("/token", this::handleTokenRequest);
        server.start();
    }

    String getUrl(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handleTokenRequest(HttpExchange exchange) throws IOException {
        String expectedLogin =
                "Basic " + Base64.getEncoder().encodeToString((CLIENT_ID + ":" + CLIENT_SECRET).getBytes(UTF_8));
        if (!isAvailable) {
            sendResponse(exchange, 503, "{\"error\": \"temporarily_unavailable\"}");
        } else if (expectedLogin.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            sendResponse(exchange, 200, "{\"access_token\": \"%s\"}".formatted(createToken()));
        } else {
            sendResponse(exchange, 400, "{\"error\": \"invalid_client\"}");
        }
    }

    private String createToken() {
        long now = Instant.now().getEpochSecond();
        String claims = "{\"iss\": \"fake\", \"sub\": \"%s\", \"aud\": \"%s\", \"iat\": %s, \"exp\": %s}"
                .formatted(CLIENT_ID, audience, now, now + 3600);
        String content = encodeBytes("{\"alg\": \"RS256\", \"kid\": \"1\"}".getBytes(UTF_8)) + "."
                + encodeBytes(claims.getBytes(UTF_8));
        try {
            var signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keyPair.getPrivate());
            signature.update(content.getBytes(UTF_8));
            return content + "." + encodeBytes(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private String formatKeySet() {
        var key = (RSAPublicKey) keyPair.getPublic();
        return "{\"keys\": [{\"kty\": \"RSA\", \"kid\": \"1\", \"n\": \"%s\", \"e\": \"%s\"}]}"
                .formatted(
                        encodeBytes(key.getModulus().toByteArray()),
                        encodeBytes(key.getPublicExponent().toByteArray()));
    }

    private static String encodeBytes(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static void sendResponse(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}
