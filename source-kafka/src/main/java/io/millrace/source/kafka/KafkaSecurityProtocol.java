package io.millrace.source.kafka;

import java.util.Arrays;

/// A value of `security.protocol`: whether TLS and SASL are used.
enum KafkaSecurityProtocol {
    PLAINTEXT,
    SSL,
    SASL_PLAINTEXT,
    SASL_SSL;

    static KafkaSecurityProtocol parse(String text) {
        return Arrays.stream(values())
                .filter(protocol -> protocol.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"));
    }

    static KafkaSecurityProtocol of(boolean hasTls, boolean hasSasl) {
        if (hasSasl) {
            return hasTls ? SASL_SSL : SASL_PLAINTEXT;
        }
        return hasTls ? SSL : PLAINTEXT;
    }

    boolean hasTls() {
        return this == SSL || this == SASL_SSL;
    }

    boolean hasSasl() {
        return this == SASL_PLAINTEXT || this == SASL_SSL;
    }
}
