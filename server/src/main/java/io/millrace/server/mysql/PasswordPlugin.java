package io.millrace.server.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Optional;
import java.util.stream.Stream;

/// The challenge-response methods. The server knows the token, so it never needs the password in clear text.
enum PasswordPlugin {
    CACHING_SHA2("caching_sha2_password", "SHA-256"),
    NATIVE("mysql_native_password", "SHA-1");

    final String protocolName;
    private final String algorithm;

    PasswordPlugin(String protocolName, String algorithm) {
        this.protocolName = protocolName;
        this.algorithm = algorithm;
    }

    static Optional<PasswordPlugin> findByName(String name) {
        return Stream.of(values())
                .filter(plugin -> plugin.protocolName.equals(name))
                .findFirst();
    }

    /// Returns what a client that knows `password` responds to `nonce`.
    byte[] computeResponse(String password, byte[] nonce) {
        byte[] response = computeDigest(password.getBytes(UTF_8));
        byte[] doubleDigest = computeDigest(response);
        byte[] mask =
                computeDigest(this == NATIVE ? Bytes.concat(nonce, doubleDigest) : Bytes.concat(doubleDigest, nonce));
        for (int index = 0; index < response.length; index++) {
            response[index] ^= mask[index];
        }
        return response;
    }

    private byte[] computeDigest(byte[] input) {
        try {
            return MessageDigest.getInstance(algorithm).digest(input);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
