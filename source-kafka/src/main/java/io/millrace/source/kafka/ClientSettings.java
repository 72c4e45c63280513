package io.millrace.source.kafka;

import static java.util.stream.Collectors.joining;

import io.millrace.api.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler;

/// The configuration of a job's Kafka clients: the defaults, overridden by the user's keys, and then by the fixed
/// values.
final class ClientSettings {
    private static final String API_TIMEOUT_KEY = "default.api.timeout.ms";
    private static final String MAX_POLL_RECORDS_KEY = "max.poll.records";
    private static final int MAX_FETCH_WAIT_MILLIS = 5_000;
    private static final int MIN_FETCH_BYTES = 64 << 10;
    private static final int MAX_FETCH_BYTES = 32 << 20;
    private static final int MAX_PARTITION_FETCH_BYTES = 4 << 20;
    private static final int MIN_PARTITION_FETCH_BYTES = 32 << 10;
    private static final int PAUSING_FETCH_WAIT_MILLIS = 10;

    /// A partition that is paused between polls keeps its fetched records. One that is paused within a poll loses them.
    private static final int MAX_PAUSING_POLL_RECORD_COUNT = 500;
    /// Paused partitions retain a response across collections, so a small one is faster.
    private static final int MIN_PAUSING_FETCH_BYTES = 2 << 20;
    private static final int MAX_PAUSING_PARTITION_FETCH_BYTES = 256 << 10;

    private static final Map<String, String> DEFAULTS = Map.of(
            "client.id",
            "millrace",
            MAX_POLL_RECORDS_KEY,
            "10000",
            // The operating system then sizes the socket buffer automatically.
            "receive.buffer.bytes",
            "-1",

            // Telemetry and JMX cost start-up time, and nothing reads them.
            "enable.metrics.push",
            "false",
            "metric.reporters",
            "",
            API_TIMEOUT_KEY,
            "10000");

    private final List<BrokerAddress> brokers;
    private final KafkaSecurityProtocol protocol;
    private final PemSslConfig pemConfig;
    private final Map<String, String> values = new HashMap<>(DEFAULTS);

    ClientSettings(Settings settings) {
        brokers = settings.get(BrokerAddress.BOOTSTRAP_SERVERS);
        protocol = settings.get(SaslConfig.PROTOCOL);
        settings.values().forEach((key, texts) -> values.put(key, texts.getFirst()));
        values.keySet().retainAll(ConsumerConfig.configNames());
        values.put(
                "bootstrap.servers",
                brokers.stream().map(BrokerAddress::toString).collect(joining(",")));
        values.putAll(SaslConfig.toClientConfig(settings));
        // The Java client uses an empty string for librdkafka's "none".
        values.replace("ssl.endpoint.identification.algorithm", "none", "");
        if (findTokenUrl().isPresent()) {
            // The client's default handler ignores the endpoint, and creates an unsigned token.
            values.putIfAbsent(
                    SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS, OAuthBearerLoginCallbackHandler.class.getName());
        }
        pemConfig = new PemSslConfig(settings);
        ClientOptions.FIXED_VALUES.forEach((key, fixed) -> values.put(key, fixed.value()));
    }

    List<BrokerAddress> getBrokers() {
        return brokers;
    }

    KafkaSecurityProtocol getSecurityProtocol() {
        return protocol;
    }

    /// The OAuth token endpoint, if the mechanism uses one.
    Optional<String> findTokenUrl() {
        return Optional.ofNullable(values.get(SaslConfigs.SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL))
                .filter(_ -> "OAUTHBEARER".equals(values.get(SaslConfigs.SASL_MECHANISM)))
                .map(String::strip);
    }

    /// The timeout of a request to the cluster.
    Duration getApiTimeout() {
        return Duration.ofMillis(
                Long.parseLong(String.valueOf(values.get(API_TIMEOUT_KEY)).strip()));
    }

    /// The consumer group to which the job's offsets are copied for monitoring.
    Optional<String> getGroupId() {
        return Optional.ofNullable(values.get(ConsumerConfig.GROUP_ID_CONFIG))
                .map(String::strip)
                .filter(name -> !name.isEmpty());
    }

    Map<String, Object> createAdminConfig() {
        Map<String, Object> settings = createCommonConfig();
        settings.keySet().retainAll(AdminClientConfig.configNames());
        // The admin client rejects a request timeout that is longer than the API timeout.
        settings.put("request.timeout.ms", (int) getApiTimeout().toMillis());
        return settings;
    }

    /// Limits the total size of concurrent fetches, one from each of `leaderCount` brokers, to `totalFetchBytes`.
    Map<String, Object> createConsumerConfig(long totalFetchBytes, int leaderCount) {
        int fetchBytes = Math.clamp(totalFetchBytes / leaderCount, MIN_FETCH_BYTES, MAX_FETCH_BYTES);
        Map<String, Object> settings = createCommonConfig();
        // A consumer with a group id depends on the group coordinator, whose failure could fail the job.
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.putIfAbsent("fetch.max.bytes", fetchBytes);
        // A broker responds as soon as it has a message, so a long wait adds no latency and reduces idle requests.
        long requestTimeoutMillis = Long.parseLong(
                values.getOrDefault("request.timeout.ms", "30000").strip());
        settings.putIfAbsent("fetch.max.wait.ms", (int) Math.min(
                MAX_FETCH_WAIT_MILLIS,
                Math.min(requestTimeoutMillis, getApiTimeout().toMillis()) / 2));
        settings.putIfAbsent("max.partition.fetch.bytes", Math.min(fetchBytes, MAX_PARTITION_FETCH_BYTES));
        return settings;
    }

    /// Like [#createConsumerConfig], for a reader whose partitions are paused and resumed. Each of `partitionCount`
    /// partitions gets an equal share of a fetch, so that few records are fetched for a partition that is then
    /// paused.
    Map<String, Object> createPausingConsumerConfig(long totalFetchBytes, int leaderCount, int partitionCount) {
        long preferredBytes = Math.max(MIN_PAUSING_FETCH_BYTES, 2L * MIN_PARTITION_FETCH_BYTES * partitionCount);
        Map<String, Object> settings = createConsumerConfig(Math.min(totalFetchBytes, preferredBytes), leaderCount);
        settings.put("fetch.max.wait.ms", PAUSING_FETCH_WAIT_MILLIS);
        settings.compute(
                MAX_POLL_RECORDS_KEY,
                (_, count) -> Math.min(Integer.parseInt(String.valueOf(count).strip()), MAX_PAUSING_POLL_RECORD_COUNT));
        if (!values.containsKey("max.partition.fetch.bytes")) {
            settings.put(
                    "max.partition.fetch.bytes",
                    Math.clamp(
                            totalFetchBytes / partitionCount,
                            MIN_PARTITION_FETCH_BYTES,
                            MAX_PAUSING_PARTITION_FETCH_BYTES));
        }
        return settings;
    }

    /// Names the cluster in error messages.
    @Override
    public String toString() {
        return "Kafka at " + values.get("bootstrap.servers");
    }

    /// Secrets are validated here and no earlier, because a source that creates no client may have redacted values.
    private Map<String, Object> createCommonConfig() {
        Optional.ofNullable(values.get(SaslConfigs.SASL_JAAS_CONFIG)).ifPresent(SaslConfig::validateJaas);
        var settings = new HashMap<String, Object>(values);
        settings.putAll(pemConfig.toClientConfig());
        return settings;
    }
}
