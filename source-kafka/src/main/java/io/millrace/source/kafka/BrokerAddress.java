package io.millrace.source.kafka;

import io.millrace.api.Option;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// One entry of `bootstrap.servers`.
record BrokerAddress(String host, int port) {
    static final Option<List<BrokerAddress>> BOOTSTRAP_SERVERS = Option.text("bootstrap.servers")
            .map(text ->
                    Arrays.stream(text.split(",", -1)).map(BrokerAddress::parse).toList())
            .alias("kafka_broker_list", "metadata.broker.list")
            .required()
            .help("The brokers to contact first, such as 'broker1:9092,broker2:9092'.");

    /// Kafka's own tools print a listener's name before the address, and its clients ignore that name.
    private static final Pattern ADDRESS_PATTERN =
            Pattern.compile("(?:\\w+://)?(?<host>[\\w.-]+|\\[[\\w:.%]+]):(?<port>\\d{1,5})");

    BrokerAddress {
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("expected a port from 1 to 65535");
        }
    }

    private static BrokerAddress parse(String text) {
        Matcher matcher = ADDRESS_PATTERN.matcher(text.strip());
        if (!matcher.matches()) {
            throw new IllegalArgumentException("expected host:port, or a comma-separated list of them");
        }
        return new BrokerAddress(matcher.group("host"), Integer.parseInt(matcher.group("port")));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
