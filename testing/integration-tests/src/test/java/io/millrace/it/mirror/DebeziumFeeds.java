package io.millrace.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.sandbox.DebeziumSandbox;
import io.millrace.sandbox.KafkaSandbox;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// The connectors that capture one source, with the configuration of [MirroringPage].
final class DebeziumFeeds implements AutoCloseable {
    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final DebeziumSandbox worker = DebeziumSandbox.start(kafka);
    private final KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
            Map.<String, Object>of("bootstrap.servers", kafka.getBootstrapServers()),
            new StringDeserializer(),
            new StringDeserializer());

    private final Path directory;
    private final boolean hasTransactionMetadata;
    private final List<String> topicPrefixes = new ArrayList<>();

    DebeziumFeeds(Path directory, boolean hasTransactionMetadata) {
        this.directory = directory;
        this.hasTransactionMetadata = hasTransactionMetadata;
    }

    boolean hasTransactionMetadata() {
        return hasTransactionMetadata;
    }

    DebeziumSandbox getWorker() {
        return worker;
    }

    /// Starts a connector with `extraSettings`, waits for its snapshot, and returns the statement that mirrors it.
    String startConnector(ShopDatabase source, String topicPrefix, Map<String, String> extraSettings)
            throws SQLException {
        URI address = getAddress(source);
        var settings = new HashMap<>(MirroringPage.readSettings(
                source.product() == TestDatabase.POSTGRES ? "PostgreSQL connector" : "MariaDB connector"));
        settings.putAll(extraSettings);
        settings.put("signal.enabled.channels", "file");
        settings.put("signal.file", getSignalFile(topicPrefix).toString());
        settings.put("signal.poll.interval.ms", "100");
        topicPrefixes.add(topicPrefix);
        if (!hasTransactionMetadata) {
            settings.remove("provide.transaction.metadata");
        }
        settings.replace("database.hostname", address.getHost());
        settings.replace("database.port", Integer.toString(address.getPort()));
        settings.replace("database.dbname", address.getPath().substring(1));
        settings.replace("database.include.list", address.getPath().substring(1));
        settings.replace("schema.history.internal.kafka.bootstrap.servers", kafka.getBootstrapServers());
        settings.replace("slot.name", topicPrefix);
        settings.replace("topic.prefix", topicPrefix);
        worker.createConnector(topicPrefix, JsonMapper.shared().writeValueAsString(settings));
        waitForSnapshot(source, topicPrefix);
        return MirroringPage.readBlock("3. Start the mirror", "sql")
                .replace("localhost:9092", kafka.getBootstrapServers())
                .replace("shop[.]", topicPrefix + "[.]");
    }

    /// Makes each connector write a blocking snapshot of one row of `branches`, and waits for that row.
    void writeFilteredSnapshots(ShopDatabase source) throws IOException, SQLException {
        String schema = source.product() == TestDatabase.POSTGRES
                ? "public"
                : getAddress(source).getPath().substring(1);
        String signal = """
                {"id": "1", "type": "execute-snapshot", "data": {"type": "BLOCKING", "data-collections": ["%1$s"], \
                "additional-conditions": [{"data-collection": "%1$s", "filter": "SELECT * FROM %1$s WHERE id = %2$d"}]}}
                """.formatted(
                        schema + ".branches",
                        source.queryLongs("SELECT min(id) FROM branches").getFirst());
        for (String topicPrefix : topicPrefixes) {
            String topic = "%s.%s.branches".formatted(topicPrefix, schema);
            long expectedCount = countMessages(topic) + 1;
            Path newFile = Files.writeString(directory.resolve("signal"), signal);
            Files.move(newFile, getSignalFile(topicPrefix), StandardCopyOption.ATOMIC_MOVE);
            MillraceFixture.waitUntilAsserted(() ->
                    assertThat(countMessages(topic)).as(worker::readErrors).isEqualTo(expectedCount));
        }
    }

    /// Asserts that the connector with `topicPrefix` has written some change twice.
    void assertEventsWereRepeated(String topicPrefix) {
        List<TopicPartition> partitions = listPartitions(topicPrefix + ".").stream()
                .filter(partition -> partition.topic().endsWith(".branches"))
                .toList();
        assertThat(partitions).hasSize(6);
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        Map<TopicPartition, Long> endOffsets = consumer.endOffsets(partitions);
        var changes = new ArrayList<String>();
        while (endOffsets.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            for (var message : consumer.poll(Duration.ofMillis(100))) {
                JsonNode event = JsonMapper.shared().readTree(message.value());
                changes.add(message.key() + event.at("/payload/source/lsn") + event.at("/payload/source/pos"));
            }
        }
        assertThat(changes.stream().distinct().count()).as("distinct changes").isLessThan(changes.size());
    }

    @Override
    public void close() {
        consumer.close();
        worker.close();
    }

    private void waitForSnapshot(ShopDatabase source, String topicPrefix) throws SQLException {
        long rowCount = 0;
        for (String table : ShopDatabase.TABLES) {
            rowCount += source.queryLongs("SELECT count(*) FROM " + table).getFirst();
        }
        long expectedCount = rowCount;
        MillraceFixture.waitUntilAsserted(() -> assertThat(countMessages(topicPrefix + "."))
                .as(worker::readErrors)
                .isEqualTo(expectedCount));
    }

    private long countMessages(String namePrefix) {
        return consumer.endOffsets(listPartitions(namePrefix)).values().stream().reduce(0L, Long::sum);
    }

    private Path getSignalFile(String topicPrefix) {
        return directory.resolve(topicPrefix + ".signals");
    }

    private static URI getAddress(ShopDatabase source) {
        return URI.create(source.url().substring("jdbc:".length()));
    }

    private List<TopicPartition> listPartitions(String namePrefix) {
        return consumer.listTopics().values().stream()
                .flatMap(List::stream)
                .filter(partition -> partition.topic().startsWith(namePrefix))
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList();
    }
}
