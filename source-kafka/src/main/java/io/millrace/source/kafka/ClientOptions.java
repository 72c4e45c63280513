package io.millrace.source.kafka;

import io.millrace.api.FileAccess;
import io.millrace.api.Option;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/// Declares the Java client's configuration keys as options, so that they are validated, redacted and suggested like
/// any other option.
final class ClientOptions {
    private static final FixedValue BYTE_DESERIALIZER =
            new FixedValue(ByteBufferDeserializer.class.getName(), "the job's FORMAT decodes the message's bytes");

    /// The keys that cannot be changed, because the reader's guarantees depend on them.
    static final Map<String, FixedValue> FIXED_VALUES = Map.of(
            "auto.offset.reset",
                    new FixedValue("none", "a reset skips messages silently; kafka_offsets sets the start"),
            "enable.auto.commit", new FixedValue("false", "progress is committed with the rows, not to Kafka"),
            "isolation.level", new FixedValue("read_committed", "aborted transactions must not be loaded"),
            "allow.auto.create.topics", new FixedValue("false", "a misspelled or deleted topic must not be created"),
            "group.protocol", new FixedValue("classic", "the reader joins no consumer group"),
            "interceptor.classes", new FixedValue("", "an interceptor can drop messages silently"),
            "config.providers", new FixedValue("", "a secret is written as ${env:NAME} or ${file:PATH}"),
            "key.deserializer", BYTE_DESERIALIZER,
            "value.deserializer", BYTE_DESERIALIZER);

    /// The names of the same keys in librdkafka, the client of Doris, StarRocks and OceanBase.
    private static final Map<String, String> ALIASES = Map.of(
            "fetch.max.wait.ms", "fetch.wait.max.ms",
            "max.partition.fetch.bytes", "fetch.message.max.bytes",
            "request.timeout.ms", "socket.timeout.ms");

    record FixedValue(String value, String reason) {}

    private ClientOptions() {}

    /// Returns an option without a default for each client key that is not in `declared`.
    static List<Option<?>> listUndeclaredOptions(List<Option<?>> declared) {
        return ConsumerConfig.configDef().configKeys().values().stream()
                .filter(key -> !key.internalConfig)
                .filter(key -> declared.stream().noneMatch(option -> option.matchesKey(key.name)))
                .sorted(Comparator.comparing(key -> key.name))
                .<Option<?>>map(ClientOptions::createOption)
                .toList();
    }

    private static Option<String> createOption(ConfigKey key) {
        Option<String> option = Option.text(key.name)
                .alias(Stream.ofNullable(ALIASES.get(key.name)).toArray(String[]::new));
        FixedValue fixed = FIXED_VALUES.get(key.name);
        if (fixed != null) {
            return option.map(text -> validateFixedValue(fixed, text))
                    .help("Cannot be changed: " + fixed.reason() + ".");
        }
        option = option.help(
                key.name.equals(ConsumerConfig.GROUP_ID_CONFIG)
                        ? "A consumer group to copy the job's offsets to, for tools that monitor lag. They are never read back."
                        : "Passed to the Kafka client.");
        if (key.name.matches(".*[.](location|file)")) {
            option = option.namesFile();
        } else if (key.name.endsWith(".url")) {
            option = option.namesFiles(ClientOptions::findUrlPaths);
        } else if (key.name.endsWith(".cmd")) {
            option = option.namesFiles(_ -> List.of(FileAccess.ANY_FILE));
        }
        return key.type == ConfigDef.Type.PASSWORD ? option.secret() : option.map(text -> validateValue(key, text));
    }

    /// OAuth's endpoints may be `file:` URLs.
    private static List<Path> findUrlPaths(String url) {
        return url.strip().matches("(?is)https?://.*") ? List.of() : List.of(FileAccess.ANY_FILE);
    }

    private static String validateFixedValue(FixedValue fixed, String text) {
        if (!text.strip().equalsIgnoreCase(fixed.value())) {
            throw new IllegalArgumentException(fixed.reason() + ". Omit this option");
        }
        return text;
    }

    private static String validateValue(ConfigKey key, String text) {
        Object value;
        try {
            value = ConfigDef.parseType(key.name, text, key.type);
        } catch (ConfigException e) {
            throw new IllegalArgumentException("expected a value of type " + key.type, e);
        }
        try {
            if (key.validator != null) {
                key.validator.ensureValid(key.name, value);
            }
        } catch (ConfigException e) {
            throw new IllegalArgumentException("the valid values are " + key.validator, e);
        }
        return text;
    }
}
