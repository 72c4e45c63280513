package io.millrace.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.ConnectClient;
import java.io.File;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/// A distributed Kafka Connect worker in a separate process, which loads Millrace only from the connector's archive.
record ConnectWorker(ManagedProcess process, ConnectClient client) implements AutoCloseable {
    static ConnectWorker start(Path directory, Path pluginDirectory, String bootstrapServers) throws IOException {
        var client = new ConnectClient(Duration.ofSeconds(20));
        Path properties = Files.writeString(directory.resolve(client.getPort() + ".properties"), """
                bootstrap.servers=%s
                listeners=%s
                rest.advertised.host.name=127.0.0.1
                plugin.path=%s
                plugin.discovery=service_load
                group.id=workers
                key.converter=org.apache.kafka.connect.storage.StringConverter
                value.converter=org.apache.kafka.connect.storage.StringConverter
                config.storage.topic=connect-configs
                offset.storage.topic=connect-offsets
                status.storage.topic=connect-status
                config.storage.replication.factor=1
                offset.storage.replication.factor=1
                status.storage.replication.factor=1
                offset.storage.partitions=1
                status.storage.partitions=1
                offset.flush.interval.ms=1000
                scheduled.rebalance.max.delay.ms=0
                session.timeout.ms=6000
                heartbeat.interval.ms=500
                consumer.metadata.max.age.ms=1000
                consumer.session.timeout.ms=6000
                consumer.heartbeat.interval.ms=500
                """.formatted(
                        bootstrapServers, client.getUrl(), pluginDirectory));
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> entry.endsWith(".jar") && !entry.matches(".*/(millrace|postgresql)-[^/]*"))
                .collect(joining(File.pathSeparator));
        var process = new ManagedProcess(
                directory,
                ManagedProcess.JAVA,
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-cp",
                classPath,
                "org.apache.kafka.connect.cli.ConnectDistributed",
                properties);
        return new ConnectWorker(process, client);
    }

    void awaitReady() {
        ManagedProcess.waitUntilAsserted(() -> assertThat(client.isHealthy()).isTrue());
    }

    /// Retries a request until it succeeds, because the cluster rejects requests during a rebalance.
    void sendUntilAccepted(String method, String path, String json) {
        ManagedProcess.waitUntilAsserted(() -> {
            HttpResponse<String> response = client.sendRequest(method, path, json);
            assertThat(response.statusCode()).as(response.body()).isLessThan(300);
        });
    }

    @Override
    public void close() {
        client.close();
        process.close();
    }
}
