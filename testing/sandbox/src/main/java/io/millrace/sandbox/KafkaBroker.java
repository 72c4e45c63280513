package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/// A KRaft node in this JVM that is both broker and controller. Only this class uses Kafka's server internals.
final class KafkaBroker {
    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private final Path dataDirectory;
    private final Map<String, String> settings = new HashMap<>();
    private @Nullable KafkaRaftServer server;

    KafkaBroker(Path dataDirectory, Map<SecurityProtocol, String> listeners, Map<String, String> securitySettings) {
        this.dataDirectory = dataDirectory;
        String controller = SystemUtils.LOOPBACK + ":" + Ports.reservePort();
        String clientListeners = listeners.entrySet().stream()
                .map(listener -> listener.getKey() + "://" + listener.getValue())
                .collect(joining(","));
        String protocols = listeners.keySet().stream()
                .map(protocol -> protocol + ":" + protocol)
                .collect(joining(","));

        settings.put("node.id", String.valueOf(NODE_ID));
        settings.put("process.roles", "broker,controller");
        settings.put("log.dirs", dataDirectory.toString());
        settings.put("listeners", clientListeners + "," + CONTROLLER + "://" + controller);
        settings.put("listener.security.protocol.map", protocols + "," + CONTROLLER + ":PLAINTEXT");
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
        settings.put("auto.create.topics.enable", "false");

        // A single node cannot replicate the internal topics.
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");

        // A single node needs no coordination delays, and it shares a small heap with the application.
        settings.put("broker.heartbeat.interval.ms", "100");
        settings.put("controller.quorum.append.linger.ms", "0");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.backoff.ms", "200");
        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(2 << 20));
        settings.putAll(securitySettings);
    }

    /// Formats the empty data directory and registers `scramUsers`.
    void formatStorage(List<String> scramUsers) {
        callUnchecked("format the Kafka broker's data directory", () -> {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(NODE_ID)
                    .setClusterId(Uuid.randomUuid().toString())
                    .addDirectory(dataDirectory.toString())
                    .setMetadataLogDirectory(dataDirectory.toString())
                    .setControllerListenerName(CONTROLLER)
                    .setScramArguments(scramUsers)
                    .run();
            return null;
        });
    }

    synchronized void start() {
        server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
        server.startup();
    }

    synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }
}
