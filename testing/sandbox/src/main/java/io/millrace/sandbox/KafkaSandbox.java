package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/// A Kafka broker inside this JVM, with transactions enabled and automatic topic creation disabled. Thread-safe.
///
/// ```java
/// try (var kafka = KafkaSandbox.start()) {
///     kafka.createTopic("orders", 3);
///     kafka.send("orders", 0, "1,apple", "2,pear");
/// }
/// ```
public final class KafkaSandbox implements AutoCloseable {
    /// The user of a secured sandbox, for PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
    public static final String USER = "miller";

    public static final String PASSWORD = "sandbox-secret";

    private static final Duration LEADER_TIMEOUT = Duration.ofSeconds(30);

    private static @Nullable KafkaSandbox shared;

    private final Path directory = SystemUtils.createTempDirectory("kafka");
    private final ProcessReaper reaper = new ProcessReaper(directory, List.of("true"));
    private final Map<SecurityProtocol, String> listeners = new EnumMap<>(SecurityProtocol.class);
    private final AtomicInteger topicCount = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final KafkaBroker broker;
    private final Admin admin;
    private final Producer<byte[], byte[]> sharedProducer;

    private KafkaSandbox(boolean secured, Map<String, String> securityOverrides) {
        for (var protocol : secured ? EnumSet.allOf(SecurityProtocol.class) : EnumSet.of(SecurityProtocol.PLAINTEXT)) {
            listeners.put(protocol, SystemUtils.LOOPBACK + ":" + Ports.reservePort());
        }
        try {
            broker = new KafkaBroker(
                    directory.resolve("data"),
                    listeners,
                    secured ? KafkaSecurity.createBrokerSettings(directory, securityOverrides) : Map.of());
            broker.formatStorage(secured ? KafkaSecurity.SCRAM_USERS : List.of());
            broker.start();
        } catch (RuntimeException e) {
            reaper.close();
            throw e;
        }
        admin = Admin.create(createClientSettings());
        sharedProducer = createProducer(Map.of("batch.size", 16 << 10));
    }

    /// Starts a broker with one plaintext listener.
    public static KafkaSandbox start() {
        return new KafkaSandbox(false, Map.of());
    }

    /// Starts a broker with a listener for every [SecurityProtocol]. It enforces ACLs on authenticated users, and
    /// allows access to resources that have no ACL.
    public static KafkaSandbox startSecured() {
        return startSecured(Map.of());
    }

    /// Like [#startSecured()], with `overrides` of the broker's settings, as for another SASL mechanism.
    public static KafkaSandbox startSecured(Map<String, String> overrides) {
        return new KafkaSandbox(true, overrides);
    }

    /// Returns the broker that all tests in this JVM share. It is closed at exit; do not stop or close it.
    public static synchronized KafkaSandbox getShared() {
        if (shared == null) {
            shared = start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close, "kafka-sandbox-exit"));
        }
        return shared;
    }

    /// Returns the address of the plaintext listener.
    public String getBootstrapServers() {
        return getBootstrapServers(SecurityProtocol.PLAINTEXT);
    }

    public String getBootstrapServers(SecurityProtocol protocol) {
        String address = listeners.get(protocol);
        if (address == null) {
            throw new IllegalStateException("Only startSecured() creates a listener for " + protocol);
        }
        return address;
    }

    /// Returns the PEM file that a client must trust to use the TLS listeners of a secured sandbox.
    public Path getCaCertificate() {
        if (!listeners.containsKey(SecurityProtocol.SSL)) {
            throw new IllegalStateException("Only startSecured() creates a certificate");
        }
        return KafkaSecurity.getCertificatePath(directory);
    }

    /// Creates a topic, and returns when all its partitions can be read and written.
    public void createTopic(String name, int partitionCount) {
        callUnchecked("create the topic " + name, () -> {
            admin.createTopics(List.of(new NewTopic(name, partitionCount, (short) 1)))
                    .all()
                    .get();
            awaitLeaders(name, partitionCount);
            return null;
        });
    }

    /// Creates a topic with a unique name, and returns the name.
    public String newTopic(int partitionCount) {
        String name = "topic" + topicCount.incrementAndGet();
        createTopic(name, partitionCount);
        return name;
    }

    /// Increases the partitions of topic `name` to `partitionCount`, and waits until they have a leader.
    public void increasePartitions(String name, int partitionCount) {
        callUnchecked("add partitions to " + name, () -> {
            admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitionCount)))
                    .all()
                    .get();
            awaitLeaders(name, partitionCount);
            return null;
        });
    }

    /// Sends `values` in order as UTF-8 messages, and waits for the acknowledgements. A null value is a tombstone.
    public void send(String topic, int partition, @Nullable String... values) {
        var acknowledgements = new ArrayList<Future<?>>();
        for (String value : values) {
            byte[] bytes = value == null ? null : value.getBytes(UTF_8);
            acknowledgements.add(sharedProducer.send(new ProducerRecord<>(topic, partition, null, bytes)));
        }
        sharedProducer.flush();
        acknowledgements.forEach(acknowledgement -> callUnchecked("send to " + topic, acknowledgement::get));
    }

    /// Creates a producer that is tuned for throughput. The caller closes it.
    public Producer<byte[], byte[]> createProducer() {
        return createProducer(Map.of());
    }

    /// Creates a producer with `overrides`, such as `transactional.id`. The caller closes it.
    public Producer<byte[], byte[]> createProducer(Map<String, ?> overrides) {
        Map<String, Object> settings = createClientSettings();
        settings.put("batch.size", 512 << 10);
        settings.put("linger.ms", 20);
        settings.put("send.buffer.bytes", -1);
        // The first batch for a new partition may be rejected; later batches must not overtake its retry.
        settings.put("max.in.flight.requests.per.connection", 1);
        settings.putAll(overrides);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /// Returns the shared admin client. Do not close it.
    public Admin getAdmin() {
        return admin;
    }

    /// Stops the broker and keeps its data.
    public void stop() {
        broker.stop();
    }

    /// Restarts the broker with the same ports and data. It may be running or stopped.
    public void restart() {
        broker.stop();
        broker.start();
    }

    /// Stops the broker and deletes its data.
    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            sharedProducer.close(Duration.ZERO);
            admin.close(Duration.ZERO);
            broker.stop();
            reaper.close();
        }
    }

    private Map<String, Object> createClientSettings() {
        var settings = new HashMap<String, Object>();
        settings.put("bootstrap.servers", getBootstrapServers());
        settings.put("retry.backoff.ms", 10);
        settings.put("reconnect.backoff.max.ms", 100);
        settings.put("enable.metrics.push", false);
        return settings;
    }

    /// The controller confirms a topic before the broker has its metadata. Only a leader can list offsets.
    private void awaitLeaders(String topic, int partitionCount) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> endOffsets = IntStream.range(0, partitionCount)
                .boxed()
                .collect(toMap(partition -> new TopicPartition(topic, partition), _ -> OffsetSpec.latest()));
        Instant deadline = Instant.now().plus(LEADER_TIMEOUT);
        while (true) {
            try {
                admin.listOffsets(endOffsets).all().get();
                return;
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof RetriableException)
                        || Instant.now().isAfter(deadline)) {
                    throw e;
                }
                Thread.sleep(10);
            }
        }
    }
}
