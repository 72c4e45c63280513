package io.millrace.release;

import static io.millrace.release.ManagedProcess.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/// Starts two distributed Connect workers with the connector's archive. Each test has its own topic and database.
abstract class ConnectTestBase {
    static final String BYTE_ARRAY_CONVERTER = "org.apache.kafka.connect.converters.ByteArrayConverter";
    static final ObjectMapper JSON = new ObjectMapper();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path directory;

    static Path launcher;
    static ConnectWorker firstWorker;
    static ConnectWorker secondWorker;

    KafkaPostgresFixture fixture;

    @BeforeAll
    static void startWorkers() throws IOException {
        Path plugins = Files.createDirectory(directory.resolve("plugins"));
        Path archive =
                ManagedProcess.ROOT.resolve("connect/target/millrace-connect-%s.zip".formatted(ManagedProcess.VERSION));
        ManagedProcess.runCommand(
                directory,
                Path.of(ManagedProcess.JAVA).resolveSibling("jar"),
                "--extract",
                "--file=" + archive,
                "--dir=" + plugins);
        firstWorker =
                ConnectWorker.start(directory, plugins, KafkaSandbox.getShared().getBootstrapServers());
        secondWorker =
                ConnectWorker.start(directory, plugins, KafkaSandbox.getShared().getBootstrapServers());
        launcher = ManagedProcess.unpackCli(directory);
        firstWorker.awaitReady();
        secondWorker.awaitReady();
    }

    @AfterAll
    static void stopWorkers() {
        Stream.of(firstWorker, secondWorker).filter(Objects::nonNull).forEach(ConnectWorker::close);
    }

    @BeforeEach
    void openFixture() throws SQLException {
        fixture = KafkaPostgresFixture.open(4);
    }

    /// Waits until exactly `workers` run the tasks, and then until every partition has made progress.
    void awaitLoadingOn(ConnectWorker... workers) throws SQLException {
        awaitTasksOn(workers);
        String maxId = fixture.queryValue("SELECT coalesce(max(id), 0) FROM orders");
        waitUntilAsserted(
                () -> assertThat(fixture.queryValue("SELECT count(DISTINCT id % 4) FROM orders WHERE id > " + maxId))
                        .isEqualTo("4"));
    }

    void awaitTasksOn(ConnectWorker... workers) {
        waitUntilAsserted(() -> {
            JsonNode tasks = getConnectorStatus().path("tasks");
            assertThat(tasks.findValuesAsText("state")).containsOnly("RUNNING");
            assertThat(tasks.findValuesAsText("worker_id"))
                    .hasSameElementsAs(Stream.of(workers)
                            .map(worker -> "127.0.0.1:" + worker.client().getPort())
                            .toList());
        });
    }

    /// Creates the connector from the unmodified output of `connect-config`. The target is a reference.
    void putGeneratedConfig(String statement) throws IOException {
        Path script = Files.writeString(directory.resolve("connector.sql"), statement);
        Path targetFile = Files.writeString(directory.resolve(fixture.topic() + ".url"), fixture.url());
        Path config = directory.resolve("connector.json");
        ManagedProcess.runCommand(
                directory,
                "sh",
                "-c",
                "\"$@\" > \"$0\"",
                config,
                launcher,
                "connect-config",
                script,
                "--target",
                "${file:%s}".formatted(targetFile));
        firstWorker.sendUntilAccepted("PUT", getConnectorPath() + "/config", Files.readString(config));
    }

    /// Waits until the job has created `table`, and its ids add up to `expectedSum`.
    void awaitIdSum(String table, int expectedSum) {
        waitUntilAsserted(() -> {
            assertThat(fixture.queryValue("SELECT to_regclass('%s')".formatted(table)))
                    .isNotNull();
            assertThat(fixture.queryValue("SELECT sum(id) FROM " + table)).isEqualTo(String.valueOf(expectedSum));
        });
    }

    void awaitFailure(String... expectedFragments) {
        waitUntilAsserted(() ->
                assertThat(getConnectorStatus().at("/tasks/0/trace").asText()).contains(expectedFragments));
    }

    JsonNode getConnectorStatus() throws IOException, InterruptedException {
        return JSON.readTree(firstWorker
                .client()
                .sendRequest("GET", getConnectorPath() + "/status", "")
                .body());
    }

    void executeWithCli(String statement) throws IOException {
        ManagedProcess.runCommand(directory, launcher, "sql", "--target", fixture.url(), "-e", statement);
    }

    void putConfig(Map<String, String> config) throws IOException {
        firstWorker.sendUntilAccepted("PUT", getConnectorPath() + "/config", JSON.writeValueAsString(config));
    }

    String getConnectorPath() {
        return "/connectors/" + fixture.topic();
    }

    /// Returns the statement of a job without `ON`, with two workers.
    String formatPatternJob(String properties, String formatOptions) {
        return """
                CREATE ROUTINE LOAD j PROPERTIES ('parallel' = '2', %s) FROM STREAM ('bootstrap.servers' = '%s',
                    'kafka_topic_pattern' = '%s(_.*)?', 'kafka_offsets' = 'OFFSET_BEGINNING', FORMAT = (%s))""".formatted(properties, fixture.kafka().getBootstrapServers(), fixture.topic(), formatOptions);
    }

    Map<String, String> createConfig(String clauses, int taskCount) {
        var config = new HashMap<>(Map.of(
                "connector.class", "io.millrace.connect.MillraceSinkConnector",
                "tasks.max", String.valueOf(taskCount),
                "statement", fixture.formatCreateJob(clauses),
                "target", fixture.url(),
                "topics", fixture.topic(),
                "consumer.override.bootstrap.servers", fixture.kafka().getBootstrapServers(),
                "consumer.override.isolation.level", "read_committed",
                "consumer.override.metadata.max.age.ms", "1000"));
        List.of("key", "value", "header").forEach(part -> config.put(part + ".converter", BYTE_ARRAY_CONVERTER));
        return config;
    }
}
