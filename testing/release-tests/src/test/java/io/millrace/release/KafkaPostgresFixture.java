package io.millrace.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.sandbox.KafkaSandbox;
import io.millrace.sandbox.PostgresSandbox;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/// A new topic and a new PostgreSQL database. The table `orders` has no key, so duplicate rows are visible.
record KafkaPostgresFixture(KafkaSandbox kafka, String topic, int partitionCount, String url) {
    static KafkaPostgresFixture open(int partitionCount) throws SQLException {
        KafkaSandbox kafka = KafkaSandbox.getShared();
        var fixture = new KafkaPostgresFixture(
                kafka,
                kafka.newTopic(partitionCount),
                partitionCount,
                PostgresSandbox.getShared().newDatabase());
        fixture.executeSql("CREATE TABLE orders (id BIGINT, amount INT CHECK (amount <> 13))");
        return fixture;
    }

    String formatCreateJob(String clauses) {
        return """
                CREATE ROUTINE LOAD j ON orders %s FROM STREAM ('bootstrap.servers' = '%s', 'kafka_topic' = '%s',
                    'kafka_offsets' = 'OFFSET_BEGINNING', FORMAT = (FIELD_DELIMITER = ','))""".formatted(clauses, kafka.getBootstrapServers(), topic);
    }

    /// Sends the orders from `startId` to `endId` (exclusive), round-robin across the partitions.
    void sendOrders(int startId, int endId) {
        try (Producer<byte[], byte[]> producer = kafka.createProducer()) {
            for (int id = startId; id < endId; id++) {
                var _ = producer.send(
                        new ProducerRecord<>(topic, id % partitionCount, null, (id + ",1").getBytes(UTF_8)));
            }
        }
    }

    long countOrders() throws SQLException {
        return Long.parseLong(queryValue("SELECT count(*) FROM orders"));
    }

    void assertLoadedExactlyOnce(long orderCount) throws SQLException {
        assertThat(queryValue("SELECT count(*) || ' ' || count(DISTINCT id) FROM orders"))
                .isEqualTo("%d %<d".formatted(orderCount));
    }

    void executeSql(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /// Returns the first value of the first row of `sql`.
    String queryValue(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            assertThat(rows.next()).as(sql).isTrue();
            return rows.getString(1);
        }
    }
}
