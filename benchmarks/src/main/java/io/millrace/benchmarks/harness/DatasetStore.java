package io.millrace.benchmarks.harness;

import io.millrace.benchmarks.data.DatabaseKind;
import io.millrace.benchmarks.data.Dataset;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.data.Workload;
import io.millrace.sandbox.KafkaSandbox;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/// Generates each dataset's topic, files and source table on first use, and shares them between scenarios.
public final class DatasetStore implements AutoCloseable {
    private interface FileWriter {
        void writeTo(OutputStream out) throws IOException;
    }

    private final KafkaSandbox kafka;
    private final DatabaseServers databases;
    private final Path directory;
    private final SchemaRegistry registry = new SchemaRegistry();
    private final Map<Dataset, String> topics = new HashMap<>();
    private final Map<Dataset, String> sourceTableUrls = new HashMap<>();

    DatasetStore(KafkaSandbox kafka, DatabaseServers databases, Path directory) {
        this.kafka = kafka;
        this.databases = databases;
        this.directory = directory;
    }

    public String getTopic(Dataset dataset) throws IOException, InterruptedException {
        String topic = topics.get(dataset);
        if (topic == null) {
            topic = writeTopic(dataset);
            topics.put(dataset, topic);
        }
        return topic;
    }

    /// Returns the options of Millrace's format for the messages of a topic.
    public Map<String, String> getFormatOptions(MessageEncoding encoding) {
        return encoding.getFormatOptions(registry::getUrl);
    }

    /// Returns the URL of the registry's own API, which Apicurio's converter uses.
    public String getNativeRegistryUrl() {
        return registry.getNativeUrl();
    }

    /// Returns the file that [Dataset#writeFile] writes.
    public Path getFile(Dataset dataset, Dataset.Shard shard) throws IOException {
        String extension = dataset.encoding().name().toLowerCase(Locale.ROOT);
        return getFile(dataset, shard, extension, out -> dataset.writeFile(shard, out));
    }

    public Path getBinaryCopyFile(Dataset dataset, Dataset.Shard shard) throws IOException {
        return getFile(dataset, shard, "bin", out -> dataset.writeBinaryCopyFile(shard, out));
    }

    /// Returns the URL of a MariaDB database whose table `target` has the rows of `dataset` and a primary key.
    public String getSourceTableUrl(Dataset dataset) throws IOException {
        String url = sourceTableUrls.get(dataset);
        if (url == null) {
            url = databases.createTable(
                    Scenario.of(DatabaseKind.MARIADB, dataset).with(Workload.INSERT_WITH_KEY));
            DatabaseServers.loadDataFile(url, getFile(dataset, Dataset.Shard.ALL));
            // Otherwise the first loader would compete for CPU with the flushing of these pages.
            Sql.executeStatements(url, List.of("FLUSH TABLES target FOR EXPORT"));
            sourceTableUrls.put(dataset, url);
        }
        return url;
    }

    @Override
    public void close() {
        registry.close();
    }

    private String writeTopic(Dataset dataset) throws IOException, InterruptedException {
        Iterator<byte[]> messages = dataset.generateMessages(registry.registerSchema(dataset.encoding()));
        String topic = kafka.newTopic(dataset.partitionCount());
        // The producer has a batch open for each partition.
        int batchBytes = Math.min(512 << 10, (16 << 20) / dataset.partitionCount());
        try (Producer<byte[], byte[]> producer =
                kafka.createProducer(Map.of("batch.size", batchBytes, "compression.type", dataset.compression()))) {
            for (int index = 0; messages.hasNext(); index++) {
                var _ = producer.send(
                        new ProducerRecord<>(topic, index % dataset.partitionCount(), null, messages.next()));
            }
        }
        flushPageCache();
        return topic;
    }

    private Path getFile(Dataset dataset, Dataset.Shard shard, String extension, FileWriter writer) throws IOException {
        Path file = directory.resolve("%s-%d-%d-of-%d.%s"
                .formatted(dataset.schema(), dataset.rowCount(), shard.index(), shard.count(), extension));
        if (Files.notExists(file)) {
            try (var out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
                writer.writeTo(out);
            }
            flushPageCache();
        }
        return file;
    }

    /// Pending writes would slow down the next loader's commits.
    private static void flushPageCache() throws IOException {
        var _ = new ProcessBuilder("/bin/sync").start().onExit().join();
    }
}
