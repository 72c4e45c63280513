package io.millrace.server.mysql;

import java.util.stream.Stream;

/// The capability flags that the server offers. Each of MySQL's other flags would add a packet layout or an exchange.
enum Capability {
    LONG_PASSWORD(0x1),
    LONG_FLAG(0x4),
    CONNECT_WITH_DB(0x8),
    PROTOCOL_41(0x200),
    SSL(0x800),
    TRANSACTIONS(0x2000),
    SECURE_CONNECTION(0x8000),
    MULTI_STATEMENTS(0x10000),
    MULTI_RESULTS(0x20000),
    PLUGIN_AUTH(0x80000),
    CONNECT_ATTRS(0x100000),
    PLUGIN_AUTH_LENENC_CLIENT_DATA(0x200000);

    private final int mask;

    Capability(int mask) {
        this.mask = mask;
    }

    static int getServerFlags(boolean hasTls) {
        return Stream.of(values())
                .filter(capability -> hasTls || capability != SSL)
                .mapToInt(capability -> capability.mask)
                .sum();
    }

    boolean isSetIn(int flags) {
        return (flags & mask) != 0;
    }
}
