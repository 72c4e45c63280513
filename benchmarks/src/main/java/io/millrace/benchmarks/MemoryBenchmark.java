package io.millrace.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.data.DatabaseKind;
import io.millrace.benchmarks.data.Dataset;
import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.data.TableSchema;
import io.millrace.benchmarks.data.TableVerifier;
import io.millrace.benchmarks.harness.BackgroundProcess;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.MillraceLauncher;
import io.millrace.benchmarks.harness.Report;
import io.millrace.benchmarks.harness.Sql;
import io.millrace.benchmarks.harness.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "memory",
        description =
                "Measures peak memory for large, many-partition and compressed topics with a small heap. Requires Linux.")
final class MemoryBenchmark implements Callable<Integer> {
    private static final int LARGE_PARTITION_COUNT = 1000;
    private static final int COMPRESSED_MESSAGE_COUNT = 20_000;
    private static final int ROWS_PER_MESSAGE = 500;

    @Option(names = "--rows")
    private int rowCount = 20_000_000;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (var environment = new BenchmarkEnvironment()) {
            Dataset smallDataset = Dataset.ofLineItems(rowCount / 10);
            for (Dataset dataset : List.of(
                    smallDataset,
                    Dataset.ofLineItems(rowCount),
                    smallDataset.withPartitionCount(LARGE_PARTITION_COUNT))) {
                Report.printLine("%,d rows in %,d partitions", dataset.rowCount(), dataset.partitionCount());
                String url = loadTopic(environment, environment.datasets.getTopic(dataset));
                new TableVerifier(Scenario.of(DatabaseKind.POSTGRES, dataset).getExpectedTable()).verifyTable(url);
                environment.databases.dropTable(url);
            }
            String url = loadTopic(environment, createCompressedTopic(environment));
            if (Sql.queryLong(url, "SELECT count(*) FROM target") != (long) COMPRESSED_MESSAGE_COUNT * ROWS_PER_MESSAGE
                    || Sql.queryLong(url, "SELECT count(DISTINCT id) FROM target") != COMPRESSED_MESSAGE_COUNT) {
                throw new IllegalStateException("Unexpected row count after loading the compressed topic");
            }
        }
        return 0;
    }

    /// Each message repeats one row, so that it compresses well.
    private static String createCompressedTopic(BenchmarkEnvironment environment) {
        String topic = environment.kafka.newTopic(Dataset.DEFAULT_PARTITION_COUNT);
        try (Producer<byte[], byte[]> producer = environment.kafka.createProducer(Map.of("compression.type", "zstd"))) {
            long uncompressedBytes = 0;
            for (int id = 0; id < COMPRESSED_MESSAGE_COUNT; id++) {
                byte[] value = (TableSchema.LINEITEM.formatCsvRow(id) + "\n")
                        .repeat(ROWS_PER_MESSAGE)
                        .getBytes(UTF_8);
                uncompressedBytes += value.length;
                var _ = producer.send(new ProducerRecord<>(topic, id % Dataset.DEFAULT_PARTITION_COUNT, null, value));
            }
            producer.flush();
            double sentBytes = producer.metrics().entrySet().stream()
                    .filter(metric -> metric.getKey().name().equals("byte-total"))
                    .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                    .sum();
            Report.printLine(
                    "%,d MB in messages of %d rows, compression ratio %.0f",
                    uncompressedBytes / 1_000_000, ROWS_PER_MESSAGE, uncompressedBytes / sentBytes);
        }
        return topic;
    }

    /// Loads `topic` into a new database, and returns the database's URL.
    private static String loadTopic(BenchmarkEnvironment environment, String topic)
            throws IOException, InterruptedException {
        String url = environment.databases.createTable(Scenario.EMPTY_LINE_ITEMS);
        measureJob(environment, url, environment.formatCreateJob("j", topic, "PARALLEL 2", MessageEncoding.CSV));
        return url;
    }

    /// Runs `createStatement` until its job has caught up, and prints the time and the peak memory.
    static void measureJob(BenchmarkEnvironment environment, String url, String createStatement)
            throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        ProcessBuilder command =
                environment.getLauncher().buildScriptCommand(url, createStatement, "run", "--until-caught-up");
        long peakMib = 0;
        try (BackgroundProcess loader = environment.processes.startProcess(command)) {
            while (!loader.waitForExit(Duration.ofMillis(50))) {
                peakMib = ProcessResourceUsage.of(loader.getProcess())
                        .map(ProcessResourceUsage::peakMib)
                        .orElse(peakMib);
            }
            if (loader.getProcess().exitValue() != 0) {
                throw environment.processes.createFailure();
            }
        }
        Report.printLine(
                "  %.1f s with %s; peak resident memory %d MiB",
                Usage.getElapsedSeconds(startNanos), MillraceLauncher.HEAP_OPTION, peakMib);
    }
}
