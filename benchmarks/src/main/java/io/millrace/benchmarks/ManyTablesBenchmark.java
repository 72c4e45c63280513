package io.millrace.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.data.Scenario;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.Report;
import io.millrace.benchmarks.harness.Sql;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "tables",
        description =
                "Measures peak memory for one job that creates and loads a table for each of many topics with a small heap. Requires Linux.")
final class ManyTablesBenchmark implements Callable<Integer> {
    @Option(names = "--tables")
    private int tableCount = 500;

    @Option(names = "--partitions", description = "The number of partitions of each topic.")
    private int partitionCount = 1;

    @Option(names = "--rows", description = "The number of rows of each table.")
    private int rowCount = 2_000;

    @Override
    public Integer call() throws IOException, InterruptedException, ExecutionException {
        try (var environment = new BenchmarkEnvironment()) {
            createTopics(environment);
            Report.printLine(
                    "%,d tables of %,d rows in %,d partitions", tableCount, rowCount, tableCount * partitionCount);
            loadTables(environment, "Plain JSON", "json_root = '$.after'");
            loadTables(environment, "Change events in the source's order", "ENVELOPE = 'DEBEZIUM'");
        }
        return 0;
    }

    private void createTopics(BenchmarkEnvironment environment) throws InterruptedException, ExecutionException {
        List<NewTopic> topics = IntStream.range(0, tableCount)
                .mapToObj(table -> new NewTopic("t" + table, partitionCount, (short) 1))
                .toList();
        var _ = environment.kafka.getAdmin().createTopics(topics).all().get();
        try (Producer<byte[], byte[]> producer = environment.kafka.createProducer(
                Map.of("batch.size", 16 << 10, "buffer.memory", 128L << 20, "linger.ms", 2_000))) {
            long lsn = 0;
            for (int id = 0; id < rowCount; id++) {
                for (int table = 0; table < tableCount; table++) {
                    // Each event is a source transaction of its own, and the next one belongs to another table.
                    String event = """
            {"before":null,"after":{"id":%1$d,"name":"%2$s","amount":%1$d},"source":{"connector":"postgresql",\
            "name":"shop","ts_ms":%3$d,"db":"shop","sequence":"[\\"%4$d\\",\\"%5$d\\"]","schema":"public",\
            "table":"t%6$d","txId":%4$d,"lsn":%5$d},"op":"c","ts_ms":%3$d}""".formatted(
                            id, ("customer " + id).repeat(10), System.currentTimeMillis(), lsn + 1, lsn + 2, table);
                    lsn += 2;
                    var _ = producer.send(new ProducerRecord<>(
                            "t" + table,
                            id % partitionCount,
                            "{\"id\":%d}".formatted(id).getBytes(UTF_8),
                            event.getBytes(UTF_8)));
                }
            }
        }
    }

    private void loadTables(BenchmarkEnvironment environment, String title, String formatOption)
            throws IOException, InterruptedException {
        Report.printLine("%s", title);
        String url = environment.databases.createTable(Scenario.EMPTY_LINE_ITEMS);
        MemoryBenchmark.measureJob(
                environment, url, """
                CREATE ROUTINE LOAD j PROPERTIES ('create_tables' = 'true', 'infer_column_types' = 'true')
                FROM STREAM ('bootstrap.servers' = '%s',
                    'kafka_topic_pattern' = 't[0-9]+', 'kafka_offsets' = 'OFFSET_BEGINNING', FORMAT = (TYPE = 'JSON', %s))
                """.formatted(environment.kafka.getBootstrapServers(), formatOption));
        String completeTableQuery = IntStream.range(0, tableCount)
                .mapToObj(table -> "SELECT 1 FROM t%d HAVING count(*) = %d AND count(DISTINCT amount) = %<d"
                        .formatted(table, rowCount))
                .collect(Collectors.joining(" UNION ALL ", "SELECT count(*) FROM (", ") complete"));
        if (Sql.queryLong(url, completeTableQuery) != tableCount) {
            throw new IllegalStateException("A table does not have %d distinct rows".formatted(rowCount));
        }
    }
}
