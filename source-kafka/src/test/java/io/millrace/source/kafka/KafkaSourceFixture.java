package io.millrace.source.kafka;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.Settings;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// The Kafka source of a job named `orders`. Each call creates a new source, as a new process would.
record KafkaSourceFixture(Settings settings, List<String> warnings) {
    /// Awaitility's default of 10 seconds is too short on a busy machine.
    static final Duration ASYNC_TIMEOUT = Duration.ofMinutes(1);

    /// A job that reads the topic from its beginning.
    static KafkaSourceFixture of(KafkaSandbox kafka, String topic) {
        return of(kafka.getBootstrapServers(), topic);
    }

    static KafkaSourceFixture of(String bootstrapServers, String topic) {
        var values = Map.of(
                "bootstrap.servers", bootstrapServers, "kafka_topic", topic, "kafka_offsets", "OFFSET_BEGINNING");
        return new KafkaSourceFixture(Settings.of(values), new ArrayList<>());
    }

    static Factory<Source> createFactory() {
        return KafkaPlugin.createFactory(new LoginRetryPolicy.History(InstantSource.system()));
    }

    KafkaSourceFixture with(String key, String value) {
        return new KafkaSourceFixture(settings.with(key, value), new ArrayList<>());
    }

    KafkaSourceFixture without(String key) {
        var values = new HashMap<>(settings.values());
        values.remove(key);
        return new KafkaSourceFixture(new Settings(values), new ArrayList<>());
    }

    /// For a test that waits for the API timeout to expire.
    KafkaSourceFixture withShortTimeout() {
        return with("default.api.timeout.ms", "2500");
    }

    Source createSource() {
        return createSource(new LoginRetryPolicy.History(InstantSource.system()));
    }

    /// Creates a source in the process that has `loginHistory`.
    Source createSource(LoginRetryPolicy.History loginHistory) {
        return KafkaPlugin.createFactory(loginHistory).create(new Context("orders", settings, warnings::add));
    }

    Map<Split, Position> resolveStart() {
        try (Source source = createSource()) {
            return source.start(Set.of());
        }
    }

    Map<Split, Long> getLag(Map<Split, Position> positions) {
        try (Source source = createSource()) {
            return ((Gauge) source).lag(positions);
        }
    }

    RecordingFeed readAll() {
        return readFrom(resolveStart());
    }

    RecordingFeed readFrom(Map<Split, Position> positions) {
        try (Source source = createSource()) {
            return RecordingFeed.readAll(source, positions);
        }
    }
}
