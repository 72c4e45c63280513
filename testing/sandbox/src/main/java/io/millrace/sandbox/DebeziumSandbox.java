package io.millrace.sandbox;

import static io.millrace.sandbox.SandboxException.callUnchecked;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// A standalone Kafka Connect worker with Debezium's PostgreSQL, MySQL and MariaDB connectors and Apicurio's Avro
/// converter. It runs in its own JVM, whose libraries are downloaded on first use. Not thread-safe.
///
/// The worker stores source offsets only in [#flushOffsets], so [#crashAndRestart] repeats all later events.
public final class DebeziumSandbox implements AutoCloseable {
    private static final Duration STATE_TIMEOUT = Duration.ofMinutes(2);
    private static final Pattern RUNNING_TASK = Pattern.compile("\"tasks\":\\[\\{[^}]*\"state\":\"RUNNING\"");
    private static final Pattern STOPPED_CONNECTOR = Pattern.compile("\"state\":\"STOPPED\".*\"tasks\":\\[]");

    private final Path directory = SystemUtils.createTempDirectory("debezium");
    private final ConnectClient client = new ConnectClient(STATE_TIMEOUT);
    private final Map<String, String> connectorConfigs = new LinkedHashMap<>();
    private final ProcessReaper reaper =
            new ProcessReaper(directory, List.of("sh", "-c", "kill -KILL \"$(cat worker.pid)\""));
    private Process worker;

    private DebeziumSandbox(KafkaSandbox kafka) {
        String settings = """
                bootstrap.servers=%s
                listeners=%s
                rest.advertised.host.name=%s
                plugin.discovery=service_load
                key.converter=org.apache.kafka.connect.json.JsonConverter
                value.converter=org.apache.kafka.connect.json.JsonConverter
                offset.storage.file.filename=offsets
                offset.flush.interval.ms=86400000
                """.formatted(kafka.getBootstrapServers(), client.getUrl(), SystemUtils.LOOPBACK);
        callUnchecked(
                "configure Kafka Connect", () -> Files.writeString(directory.resolve("worker.properties"), settings));
        worker = startWorker();
    }

    /// Starts a worker that writes to `kafka`. The first request waits until it is ready.
    public static DebeziumSandbox start(KafkaSandbox kafka) {
        return new DebeziumSandbox(kafka);
    }

    /// Creates the connector `name` from the JSON object `config`, and waits until its task runs.
    public void createConnector(String name, String config) {
        connectorConfigs.put(name, config);
        SystemUtils.awaitListener(client.getPort());
        waitForResponse("/health", Pattern.compile("\"healthy\""));
        client.sendCheckedRequest("PUT", "/connectors/%s/config".formatted(name), config);
        waitForStatus(name, RUNNING_TASK);
    }

    /// Stores the source offsets of all connectors, by stopping and resuming them.
    public void flushOffsets() {
        for (String name : connectorConfigs.keySet()) {
            stopConnector(name);
            resumeConnector(name);
        }
    }

    /// Stops all connectors, runs `action`, and starts them without offsets, so that they write a new snapshot.
    public void resetConnectors(Runnable action) {
        for (String name : connectorConfigs.keySet()) {
            stopConnector(name);
            client.sendCheckedRequest("DELETE", "/connectors/%s/offsets".formatted(name), "");
        }
        action.run();
        connectorConfigs.keySet().forEach(this::resumeConnector);
    }

    /// Kills the worker, and starts it with the same connectors at their stored offsets.
    public void crashAndRestart() {
        worker.destroyForcibly().onExit().join();
        worker = startWorker();
        new LinkedHashMap<>(connectorConfigs).forEach(this::createConnector);
    }

    /// Returns the errors that the worker has logged.
    public String readErrors() {
        return callUnchecked("read Kafka Connect's log", () -> Files.readString(directory.resolve("worker.log")));
    }

    @Override
    public void close() {
        client.close();
        reaper.close();
    }

    private Process startWorker() {
        String pom = Installations.readResource("debezium-pom.xml");
        Path libraries = Installations.install("debezium-%08x".formatted(pom.hashCode()), "mvn", target -> {
            Files.writeString(target.resolve("pom.xml"), pom);
            Installations.runDependencyGoal(target, "copy-dependencies", "-DincludeScope=runtime");
        });
        var command = new ArrayList<>(List.of(Installations.JAVA));
        command.addAll(Installations.JAVA_FLAGS);
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + directory,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                libraries + "/*",
                "org.apache.kafka.connect.cli.ConnectStandalone",
                "worker.properties"));
        return callUnchecked("start Kafka Connect", () -> {
            Process process = new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            directory.resolve("worker.log").toFile()))
                    .start();
            Files.writeString(directory.resolve("worker.pid"), Long.toString(process.pid()));
            return process;
        });
    }

    private void stopConnector(String name) {
        client.sendCheckedRequest("PUT", "/connectors/%s/stop".formatted(name), "");
        waitForStatus(name, STOPPED_CONNECTOR);
    }

    private void resumeConnector(String name) {
        client.sendCheckedRequest("PUT", "/connectors/%s/resume".formatted(name), "");
        waitForStatus(name, RUNNING_TASK);
    }

    private void waitForStatus(String name, Pattern expected) {
        waitForResponse("/connectors/%s/status".formatted(name), expected);
    }

    private void waitForResponse(String path, Pattern expected) {
        Instant deadline = Instant.now().plus(STATE_TIMEOUT);
        callUnchecked("wait for Kafka Connect's " + path, () -> {
            while (true) {
                String body = client.sendRequest("GET", path, "").body();
                if (expected.matcher(body).find()) {
                    return null;
                }
                if (body.contains("\"FAILED\"") || Instant.now().isAfter(deadline)) {
                    throw new SandboxException(body + "\n" + readErrors(), null);
                }
                Thread.sleep(50);
            }
        });
    }
}
