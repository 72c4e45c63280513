package io.millrace.sql;

import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Translates the settings of Doris's `FROM KAFKA (...)` to the options of the Kafka source.
final class DorisKafkaOptionTranslator {
    private static final String PREFIX = "property.";
    private static final String OFFSETS = "kafka_offsets";
    private static final String DEFAULT_OFFSETS = "kafka_default_offsets";

    /// The Doris and librdkafka keys that cannot affect the loaded data, each with the reason why it is ignored.
    private static final Map<String, String> IGNORED_KEYS = JobPropertiesParser.expandKeys(Map.of(
            "auto.offset.reset",
            "kafka_default_offsets sets the start position, and an out-of-range offset pauses the job",
            "enable.auto.commit auto.commit.enable auto.commit.interval.ms enable.auto.offset.store offset.store.method",
            "progress is committed with the rows",
            "kafka_table_name_location kafka_table_name_format kafka_text_table_name_field_delimiter"
                    + " kafka_text_table_name_field_index",
            "as in Doris, the table name is the text before the first '|'. Use ROUTE BY for another location",
            "partition.assignment.strategy enable.partition.eof",
            "the job does not join a consumer group, and queries the end offsets itself",
            "api.version.request api.version.request.timeout.ms api.version.fallback.ms broker.version.fallback",
            "the Java client negotiates the API version with the broker",
            "queued.min.messages queued.max.messages.kbytes message.max.bytes receive.message.max.bytes"
                    + " socket.receive.buffer.bytes socket.send.buffer.bytes socket.keepalive.enable socket.nagle.disable"
                    + " broker.address.family broker.address.ttl fetch.error.backoff.ms topic.metadata.refresh.interval.ms"
                    + " metadata.request.timeout.ms topic.metadata.refresh.fast.interval.ms socket.max.fails max.in.flight"
                    + " max.in.flight.requests.per.connection compression.codec compression.type coordinator.query.interval.ms"
                    + " statistics.interval.ms debug log_level log.connection.close",
            "it is specific to librdkafka, and Millrace uses the Java client"));

    private static final String OAUTH_ADVICE =
            "Specify the Java client's keys instead: sasl.jaas.config and sasl.login.callback.handler.class.";
    private static final Map<String, String> UNSUPPORTED_KEYS = JobPropertiesParser.expandKeys(Map.of(
            "sasl.oauthbearer.method sasl.oauthbearer.client.id sasl.oauthbearer.client.secret sasl.oauthbearer.scope"
                    + " sasl.oauthbearer.config sasl.oauthbearer.extensions",
            OAUTH_ADVICE,
            "ssl.crl.location",
            "The Java client does not support certificate revocation lists."));

    private final StatementParser parser;
    private final SettingsCollector source;
    private final Consumer<String> warnings;
    private SettingsCollector.@Nullable Setting defaultOffsets;

    DorisKafkaOptionTranslator(StatementParser parser, SettingsCollector source, Consumer<String> warnings) {
        this.parser = parser;
        this.source = source;
        this.warnings = warnings;
    }

    /// Removes the `property.` prefix from the key. Also used for `FROM KINESIS`.
    static SettingsCollector.Setting removePrefix(SettingsCollector.Setting rawSetting) {
        boolean hasPrefix = rawSetting.key().regionMatches(true, 0, PREFIX, 0, PREFIX.length());
        return rawSetting.withKey(rawSetting.key().substring(hasPrefix ? PREFIX.length() : 0));
    }

    void addSetting(SettingsCollector.Setting rawSetting) {
        SettingsCollector.Setting setting = removePrefix(rawSetting);
        String name = setting.key().toLowerCase(Locale.ROOT);
        if (IGNORED_KEYS.containsKey(name)) {
            warnings.accept("%s has no effect: %s.".formatted(rawSetting.key(), IGNORED_KEYS.get(name)));
        } else if (UNSUPPORTED_KEYS.containsKey(name)) {
            throw parser.createValidationError(
                    setting.node(), "%s%s is not supported. %s".formatted(PREFIX, name, UNSUPPORTED_KEYS.get(name)));
        } else {
            source.add(setting);
            defaultOffsets = name.equals(DEFAULT_OFFSETS) ? setting : defaultOffsets;
        }
    }

    /// The default offset is the start position of a new job. In Doris it later applies only to new partitions, so an
    /// `ALTER` must not move the job.
    void applyDefaultOffsets(boolean isCreate) {
        if (defaultOffsets == null) {
            return;
        }
        String startOffsets = source.remove(DEFAULT_OFFSETS).orElseThrow();
        boolean discoversPartitions =
                source.contains("kafka_partition_discovery") && source.contains("kafka_partitions");
        if (!isCreate || source.contains(OFFSETS) || discoversPartitions) {
            warnings.accept(
                    "%s has no effect on a partition that is discovered later, which is read from the beginning."
                            .formatted(DEFAULT_OFFSETS));
        }
        if (isCreate) {
            source.addDefault(OFFSETS, startOffsets);
        }
    }
}
