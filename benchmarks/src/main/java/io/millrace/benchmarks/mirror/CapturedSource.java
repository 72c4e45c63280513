package io.millrace.benchmarks.mirror;

import io.millrace.benchmarks.data.MessageEncoding;
import io.millrace.benchmarks.harness.BenchmarkEnvironment;
import io.millrace.benchmarks.harness.JdbcUrl;
import io.millrace.benchmarks.harness.ProgressWaiter;
import io.millrace.benchmarks.harness.Sql;
import io.millrace.benchmarks.loader.ConnectLoaders;
import io.millrace.sandbox.DebeziumSandbox;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/// A PostgreSQL server with the shop's tables, whose changes Debezium writes to topics of 6 partitions.
final class CapturedSource implements AutoCloseable {
    /// Without the rare cancellations.
    static final int EVENTS_PER_ORDER = 10;

    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final BenchmarkEnvironment environment;
    private final String topicPrefix;
    private final MessageEncoding encoding;
    private final PostgresSandbox server = PostgresSandbox.start();
    private final String url = server.newDatabase();
    private final DebeziumSandbox worker;
    private final KafkaConsumer<String, String> consumer;
    private final Handle session;
    private int orderCount;

    /// Starts the source and its connector, and waits for the snapshot.
    CapturedSource(BenchmarkEnvironment environment, String topicPrefix, MessageEncoding encoding) throws Exception {
        KafkaSandbox kafka = environment.kafka;
        this.environment = environment;
        this.encoding = encoding;
        this.topicPrefix = topicPrefix;
        worker = DebeziumSandbox.start(kafka);
        consumer = new KafkaConsumer<>(
                Map.<String, Object>of("bootstrap.servers", kafka.getBootstrapServers()),
                new StringDeserializer(),
                new StringDeserializer());
        Sql.executeStatements(url, List.of("ALTER SYSTEM SET wal_level = logical", "ALTER SYSTEM SET fsync = off"));
        server.restart();
        ShopTables.createTables(url, true);
        ShopTables.executeResource(url, "workload.sql");
        session = Jdbi.open(url);
        worker.createConnector(topicPrefix, formatConnectorConfig());
        ProgressWaiter.waitUntilAtLeast(1, POLL_INTERVAL, this::countTableMessages);
    }

    String getUrl() {
        return url;
    }

    MessageEncoding getEncoding() {
        return encoding;
    }

    /// Returns the pattern of the tables' topics, which excludes the transaction metadata.
    String getTableTopicPattern() {
        return topicPrefix + "[.]public[.].*";
    }

    String formatCreateJob() {
        return """
                CREATE ROUTINE LOAD mirror FROM STREAM (
                    'bootstrap.servers' = '%s', 'kafka_topic_pattern' = '%s[.].*', 'kafka_offsets' = 'OFFSET_BEGINNING',
                    %s);
                """.formatted(
                        environment.kafka.getBootstrapServers(),
                        topicPrefix,
                        environment.formatFormatClause(encoding, "ENVELOPE = 'DEBEZIUM'"));
    }

    /// Commits the transactions of the next order, and returns its id. The first id is 1.
    int placeOrder() {
        session.execute("CALL place_order(%d)".formatted(++orderCount));
        return orderCount;
    }

    /// Waits until Kafka has the beginning and the end of both transactions of every order.
    void waitForEvents() throws Exception {
        ProgressWaiter.waitUntilAtLeast(
                4L * orderCount, POLL_INTERVAL, () -> countMessages(topicPrefix + "[.]transaction"));
    }

    /// Stops the connector's worker, after it has written all of its pending messages.
    void stopCapture() {
        worker.flushOffsets();
        worker.close();
    }

    long countTableMessages() {
        return countMessages(getTableTopicPattern());
    }

    /// Returns the time at which the connector sent each order's first message, in epoch milliseconds by id.
    Map<Integer, Long> readSendTimes() {
        List<TopicPartition> partitions = listPartitions(topicPrefix + "[.]public[.]orders");
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        var sendTimes = new HashMap<Integer, Long>();
        while (sendTimes.size() < orderCount) {
            for (ConsumerRecord<String, String> message : consumer.poll(POLL_INTERVAL)) {
                int id = Integer.parseInt(message.key().replaceFirst(".*\"id\":(\\d+).*", "$1"));
                sendTimes.putIfAbsent(id, message.timestamp());
            }
        }
        return sendTimes;
    }

    @Override
    public void close() {
        session.close();
        consumer.close();
        worker.close();
        server.close();
    }

    private long countMessages(String topicPattern) {
        return consumer.endOffsets(listPartitions(topicPattern)).values().stream()
                .reduce(0L, Long::sum);
    }

    private List<TopicPartition> listPartitions(String topicPattern) {
        return consumer.listTopics().values().stream()
                .flatMap(List::stream)
                .filter(partition -> partition.topic().matches(topicPattern))
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList();
    }

    private String formatConnectorConfig() {
        JdbcUrl login = JdbcUrl.parse(url);
        String config = """
                {"connector.class": "io.debezium.connector.postgresql.PostgresConnector", "plugin.name": "pgoutput",
                 "database.hostname": "%s", "database.port": %d, "database.dbname": "%s",
                 "database.user": "%s", "database.password": "%s",
                 "topic.prefix": "%s", "topic.creation.default.partitions": 6,
                 "topic.creation.default.replication.factor": 1, "provide.transaction.metadata": true,
                 "schema.name.adjustment.mode": "avro", "poll.interval.ms": 50, "producer.override.batch.size": 262144}
                """.formatted(
                        login.host(), login.port(), login.database(), login.user(), login.password(), topicPrefix);
        JsonMapper mapper = JsonMapper.shared();
        ObjectNode converters = mapper.valueToTree(ConnectLoaders.createConverterSettings(environment, encoding));
        return converters.setAll(mapper.readValue(config, ObjectNode.class)).toString();
    }
}
