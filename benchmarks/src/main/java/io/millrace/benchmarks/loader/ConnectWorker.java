package io.millrace.benchmarks.loader;

import com.google.common.collect.Maps;
import io.millrace.benchmarks.baseline.JdbcRowWriter;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.harness.BackgroundProcess;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.ProcessRunner;
import io.millrace.benchmarks.harness.ProgressWaiter;
import io.millrace.benchmarks.harness.Usage;
import io.millrace.sandbox.ConnectClient;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.databind.json.JsonMapper;

/// A standalone Kafka Connect worker.
///
/// @param peerName the module in `benchmarks/peers` that has the connector's plugin
record ConnectWorker(BenchmarkEnvironment environment, String peerName, List<String> extraJvmOptions) {
    static final String BYTE_ARRAY_CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /// Measures a connector from its creation on a new worker until it has committed the whole topic.
    Usage measureConnector(Scenario scenario, Map<String, Object> connectorSettings) throws Exception {
        var settings = new HashMap<>(connectorSettings);
        settings.put("topics", environment.datasets.getTopic(scenario.dataset()));
        settings.put("tasks.max", scenario.getWorkerCount());
        return measureConnector(scenario.dataset().getMessageCount(), settings);
    }

    /// Measures a connector from its creation on a new worker until it has committed `messageCount` messages.
    Usage measureConnector(long messageCount, Map<String, Object> connectorSettings) throws Exception {
        String name = UUID.randomUUID().toString();
        var settings = new HashMap<String, Object>(
                Map.of("name", name, "key.converter", BYTE_ARRAY_CONVERTER, "value.converter", BYTE_ARRAY_CONVERTER));
        settings.putAll(connectorSettings);
        var client = new ConnectClient(Duration.ofMinutes(2));
        ProcessBuilder command = ProcessRunner.buildJavaCommand(
                Stream.concat(BaselineLoaders.PEER_JVM_OPTIONS.stream(), extraJvmOptions.stream())
                        .toList(),
                BenchmarkEnvironment.getPeerDirectory("connect") + "/lib/*",
                "org.apache.kafka.connect.cli.ConnectStandalone",
                List.of(writeProperties(createWorkerSettings(name, client.getUrl()))));
        try (client;
                BackgroundProcess process = environment.processes.startProcess(command)) {
            ProgressWaiter.waitUntilAtLeast(1, POLL_INTERVAL, () -> client.isHealthy() ? 1 : 0);
            Supplier<Usage> timer = environment.startTimer();
            client.sendCheckedRequest(
                    "PUT",
                    "/connectors/%s/config".formatted(name),
                    JsonMapper.shared().writeValueAsString(Maps.transformValues(settings, Object::toString)));
            ProgressWaiter.waitUntilAtLeast(messageCount, POLL_INTERVAL, () -> {
                if (!process.getProcess().isAlive()
                        || environment.processes.readLog().contains("Task is being killed")) {
                    throw environment.processes.createFailure();
                }
                return sumCommittedOffsets(name);
            });
            return timer.get();
        }
    }

    private Map<String, Object> createWorkerSettings(String connectorName, String url) {
        return Map.ofEntries(
                Map.entry("bootstrap.servers", environment.kafka.getBootstrapServers()),
                Map.entry("listeners", url),
                Map.entry(
                        "plugin.path",
                        BenchmarkEnvironment.getPeerDirectory(peerName).resolve("plugins")),
                Map.entry("plugin.discovery", "service_load"),
                Map.entry("key.converter", BYTE_ARRAY_CONVERTER),
                Map.entry("value.converter", BYTE_ARRAY_CONVERTER),
                Map.entry("offset.storage.file.filename", environment.resolvePath(connectorName)),
                // The committed offsets indicate completion.
                Map.entry("offset.flush.interval.ms", 250),
                Map.entry("consumer.max.poll.records", JdbcRowWriter.BATCH_SIZE),
                Map.entry("consumer.max.partition.fetch.bytes", 4 << 20),
                Map.entry("consumer.receive.buffer.bytes", -1));
    }

    private long sumCommittedOffsets(String connectorName) throws InterruptedException, ExecutionException {
        Map<TopicPartition, OffsetAndMetadata> offsets = environment
                .kafka
                .getAdmin()
                .listConsumerGroupOffsets("connect-" + connectorName)
                .partitionsToOffsetAndMetadata()
                .get();
        return offsets.values().stream().mapToLong(OffsetAndMetadata::offset).sum();
    }

    private Path writeProperties(Map<String, Object> settings) throws IOException {
        var properties = new Properties();
        settings.forEach((key, value) -> properties.setProperty(key, value.toString()));
        Path file = environment.resolvePath("worker.properties");
        try (Writer out = Files.newBufferedWriter(file)) {
            properties.store(out, "");
        }
        return file;
    }
}
