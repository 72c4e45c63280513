package io.millrace.source.kafka;

import static java.util.stream.Collectors.joining;

import io.millrace.api.PluginDescriptor;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.IntStream;

/// Configures Kafka topics as the source of a job. By default, reading starts at their ends.
public record Kafka(Settings settings) implements PluginDescriptor<Source> {
    /// The topic `name` of the cluster at `bootstrapServers`, a comma-separated list of `host:port`.
    public static Kafka topic(String bootstrapServers, String name) {
        return topics(bootstrapServers, name);
    }

    /// The topics `names` of the cluster at `bootstrapServers`.
    public static Kafka topics(String bootstrapServers, String... names) {
        return forCluster(bootstrapServers).option(TopicFilter.TOPIC.name(), String.join(",", names));
    }

    /// The current and future topics whose whole names match the RE2 expression `pattern`.
    public static Kafka topicPattern(String bootstrapServers, String pattern) {
        return forCluster(bootstrapServers).option(TopicFilter.PATTERN.name(), pattern);
    }

    private static Kafka forCluster(String bootstrapServers) {
        return new Kafka(Settings.NONE).option(BrokerAddress.BOOTSTRAP_SERVERS.name(), bootstrapServers);
    }

    /// The comma-separated topics, or an empty string if there is a pattern.
    public String getTopic() {
        return String.join(",", TopicFilter.of(settings).names());
    }

    /// The pattern of the topics, or an empty string if they are listed.
    public String getTopicPattern() {
        return settings.find(TopicFilter.PATTERN)
                .map(com.google.re2j.Pattern::pattern)
                .orElse("");
    }

    /// The comma-separated addresses of the cluster.
    public String getBootstrapServers() {
        return settings.get(BrokerAddress.BOOTSTRAP_SERVERS).stream()
                .map(BrokerAddress::toString)
                .collect(joining(","));
    }

    /// Reads only the specified partitions of a single topic.
    public Kafka partitions(int... partitionNumbers) {
        return option(
                TopicSubscription.PARTITIONS.name(),
                IntStream.of(partitionNumbers).mapToObj(String::valueOf).collect(joining(",")));
    }

    public Kafka fromBeginning() {
        return option(TopicSubscription.OFFSETS.name(), "OFFSET_BEGINNING");
    }

    /// Starts at the first messages whose timestamp is at or after `time`, in the job's time zone.
    public Kafka from(LocalDateTime time) {
        return option(TopicSubscription.OFFSETS.name(), time.toString());
    }

    /// Finishes the job at the end offsets that the partitions have when it is created.
    public Kafka untilEnd() {
        return option(EndOffsetResolver.END_OFFSETS.name(), "OFFSET_END");
    }

    /// Finishes the job before the first messages whose timestamp is at or after `time`, in the job's time zone.
    public Kafka until(LocalDateTime time) {
        return option(EndOffsetResolver.END_OFFSETS.name(), time.toString());
    }

    /// Whether the job finishes at end offsets.
    public boolean hasEndOffsets() {
        return !settings.find(EndOffsetResolver.END_OFFSETS).orElse(List.of()).isEmpty();
    }

    /// Authenticates over TLS with a SASL `mechanism` such as `SCRAM-SHA-512`.
    public Kafka login(String mechanism, String user, String password) {
        return option(SaslConfig.PROTOCOL.name(), "SASL_SSL")
                .option(SaslConfig.MECHANISM.name(), mechanism)
                .option(SaslConfig.USERNAME.name(), user)
                .option(SaslConfig.PASSWORD.name(), password);
    }

    /// Sets the option `key`, as the `FROM` clause does.
    public Kafka option(String key, String... values) {
        return new Kafka(settings.with(key, values));
    }

    @Override
    public String type() {
        return "kafka";
    }
}
