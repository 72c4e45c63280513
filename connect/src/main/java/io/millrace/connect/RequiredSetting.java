package io.millrace.connect;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.Wording;
import io.millrace.core.internal.config.SecretResolver;
import io.millrace.core.job.Home;
import io.millrace.core.job.Job;
import io.millrace.core.job.JobOptions;
import io.millrace.source.kafka.Kafka;
import io.millrace.source.kafka.KafkaPlugin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/// A setting of Connect that makes a task receive exactly the bytes that the job would read itself. A connector can
/// neither set these keys nor read the worker's values for them.
///
/// @param value a valid value, or an empty string if the key must be absent
/// @param isDefault whether Connect uses that value if the key is absent
record RequiredSetting(String key, String value, boolean isDefault, String reason, Predicate<String> validator) {
    private static final String BYTE_ARRAY_CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final String CONSUMER_OVERRIDE_PREFIX = "consumer.override.";

    /// Connect assigns a new partition only after a metadata refresh, which by default takes 5 minutes.
    private static final long MAX_METADATA_AGE_MILLIS = 10_000;

    /// Accepts only `value`, ignoring spaces.
    RequiredSetting(String key, String value, boolean isDefault, String reason) {
        this(key, value, isDefault, reason, actual -> actual.replace(" ", "").equals(value.replace(" ", "")));
    }

    /// Returns the settings that a connector of `job` requires.
    ///
    /// @throws InvalidJobException if no configuration can run `job`
    static List<RequiredSetting> listForJob(Job job) {
        if (!job.source().type().equalsIgnoreCase("kafka")) {
            throw new InvalidJobException("Kafka Connect reads only Kafka. Run this job with millrace serve.");
        } else if (job.properties().find(JobOptions.DATASOURCE).isPresent()) {
            throw new InvalidJobException(
                    "A connector has no datasources. Remove the property 'datasource', and specify the database as 'target'.");
        }
        Kafka source = resolveKafkaSettings(job);
        if (source.getTopicPattern().contains("[:")) {
            throw new InvalidJobException(
                    "Connect does not support classes such as [:alpha:] in kafka_topic_pattern. Use ranges such as a-z.");
        } else if (source.hasEndOffsets()) {
            throw new InvalidJobException(
                    "A connector never finishes, so it does not support kafka_end_offsets. Run this job with millrace run.");
        }
        var settings = new ArrayList<>(listForSource(source));
        if (ConnectorConfigValidator.preservesSourceOrder(job)) {
            settings.add(new RequiredSetting(
                    CONSUMER_OVERRIDE_PREFIX + "metadata.max.age.ms",
                    String.valueOf(MAX_METADATA_AGE_MILLIS),
                    false,
                    "a job that preserves the source's order waits for new partitions. A lower value is also valid",
                    actual -> requireNonNullElse(Longs.tryParse(actual.strip()), Long.MAX_VALUE)
                            <= MAX_METADATA_AGE_MILLIS));
        }
        return settings;
    }

    /// Returns the error if the connector's `config` does not have this setting.
    Optional<String> findError(Map<String, String> config) {
        if (validator.test(requireNonNullElse(config.get(key), isDefault ? value : ""))) {
            return Optional.empty();
        }
        String instruction =
                value.isEmpty() ? "Remove '%s'".formatted(key) : "Set '%s' to %s".formatted(key, Wording.quote(value));
        return Optional.of("%s: %s.".formatted(instruction, reason));
    }

    private static List<RequiredSetting> listForSource(Kafka source) {
        String topicReason = "the connector must read exactly the job's topics";
        return List.of(
                new RequiredSetting(
                        "topics",
                        source.getTopic(),
                        false,
                        topicReason,
                        actual -> parseTopics(actual).equals(parseTopics(source.getTopic()))),
                new RequiredSetting(
                        "topics.regex", source.getTopicPattern(), false, topicReason, source.getTopicPattern()::equals),
                new RequiredSetting(
                        CONSUMER_OVERRIDE_PREFIX + "bootstrap.servers",
                        source.getBootstrapServers(),
                        false,
                        "the job's offsets are those of that cluster"),
                new RequiredSetting(
                        CONSUMER_OVERRIDE_PREFIX + "isolation.level",
                        "read_committed",
                        false,
                        "aborted messages would be loaded"),
                new RequiredSetting("key.converter", BYTE_ARRAY_CONVERTER, false, "the job reads keys as bytes"),
                new RequiredSetting("value.converter", BYTE_ARRAY_CONVERTER, false, "the job's FORMAT reads the bytes"),
                new RequiredSetting("header.converter", BYTE_ARRAY_CONVERTER, false, "the job reads headers as bytes"),
                new RequiredSetting(
                        "errors.tolerance",
                        "none",
                        true,
                        "Connect would drop messages without counting them. Use max_error_number"),
                new RequiredSetting(
                        "transforms",
                        "",
                        true,
                        "a transform can drop messages without counting them. Use COLUMNS and WHERE"));
    }

    /// Returns the job's source without its secrets, and with references such as `${env:NAME}` resolved.
    private static Kafka resolveKafkaSettings(Job job) {
        List<Option<?>> options = new KafkaPlugin().factories().getFirst().options();
        Set<String> nonSecretNames = options.stream()
                .filter(option -> !option.isSecret())
                .map(Option::name)
                .collect(toSet());
        var settings = new Settings(
                Maps.filterKeys(job.source().settings().normalizeKeys(options).values(), nonSecretNames::contains));
        return new Kafka(new SecretResolver(Home.inMemory()).resolve(settings, options));
    }

    private static Set<String> parseTopics(String text) {
        return Set.copyOf(Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text));
    }
}
