package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.api.ledger.LoadCounters;
import io.millrace.core.Millrace;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.KafkaSandbox;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/// Produces a continuous change stream on a dedicated broker, and defines three jobs that each load it into a table.
///
/// Message `n` is `key,n,op`. Most messages have a new key, so a lost message is detected in every table. The others
/// replace or delete a recent or an old row of the same partition.
final class ChangeStreamGenerator implements AutoCloseable {
    private static final int PARTITION_COUNT = 4;
    private static final int BURST_SIZE = 100;
    private static final Duration BURST_INTERVAL = Duration.ofMillis(50);
    private static final long ABSENT = -1;

    /// A job, whose table and consumer group have the same name as the job.
    enum JobVariant {
        INSERTED("", "COLUMNS (k, n, op)"),
        REPLACED("PRIMARY KEY", "REPLACE COLUMNS (k, n, op)"),
        MERGED("PRIMARY KEY", "WITH MERGE COLUMNS (k, n, op), DELETE ON op = 1");

        private final String keyConstraint;
        private final String clauses;

        JobVariant(String keyConstraint, String clauses) {
            this.keyConstraint = keyConstraint;
            this.clauses = clauses;
        }

        String getTableName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    final KafkaSandbox kafka = KafkaSandbox.start();
    private final TestTopic topic = new TestTopic(kafka, kafka.newTopic(PARTITION_COUNT), PARTITION_COUNT);
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final Thread sender = Thread.ofPlatform().unstarted(this::sendMessages);
    private volatile boolean isRunning = true;
    private volatile int sentCount;

    ChangeStreamGenerator() {
        sender.start();
    }

    String formatScript() {
        return Stream.of(JobVariant.values())
                .map(variant -> """
                        CREATE TABLE IF NOT EXISTS %s (k BIGINT %s, n BIGINT, op INT);
                        CREATE ROUTINE LOAD %1$s ON %1$s %s PARALLEL 2 %s;
                        """.formatted(
                                variant.getTableName(),
                                variant.keyConstraint,
                                variant.clauses,
                                topic.formatFromClause("'group.id' = '%s'".formatted(variant.getTableName()))))
                .collect(joining());
    }

    int getSentCount() {
        return sentCount;
    }

    /// Returns the length of the stream prefix that every job has committed. It queries the consumer groups, so that it
    /// needs no database connection.
    long getCommittedCount() throws ExecutionException, InterruptedException {
        long minOffset = Long.MAX_VALUE;
        for (JobVariant variant : JobVariant.values()) {
            Collection<OffsetAndMetadata> offsets = kafka.getAdmin()
                    .listConsumerGroupOffsets(variant.getTableName())
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .values();
            minOffset = Math.min(
                    minOffset,
                    offsets.size() < PARTITION_COUNT
                            ? 0
                            : offsets.stream()
                                    .mapToLong(OffsetAndMetadata::offset)
                                    .min()
                                    .orElseThrow());
        }
        return minOffset * PARTITION_COUNT;
    }

    /// Stops sending, and waits until the broker has every message.
    void stopSending() {
        isRunning = false;
        Uninterruptibles.joinUninterruptibly(sender);
        assertThat(failure.get()).isNull();
    }

    /// Verifies every row of every table, and the jobs' counters.
    void verifyTables(String url) throws SQLException {
        try (Millrace millrace = Millrace.open(url);
                Connection connection = DriverManager.getConnection(url)) {
            for (JobVariant variant : JobVariant.values()) {
                LoadCounters counters = millrace.getCounters(variant.getTableName());
                assertThat(List.of(counters.read(), counters.loaded()))
                        .as(variant.getTableName())
                        .containsOnly((long) sentCount);
                assertThat(Arrays.mismatch(readRows(connection, variant), computeExpectedRows(variant)))
                        .as("index of the first mismatching row of %s", variant.getTableName())
                        .isEqualTo(-1);
            }
        }
    }

    @Override
    public void close() {
        isRunning = false;
        Uninterruptibles.joinUninterruptibly(sender);
        kafka.close();
    }

    /// Returns the last message number for each key or, for [JobVariant#INSERTED], the key of each message.
    private long[] computeExpectedRows(JobVariant variant) {
        long[] rows = LongStream.generate(() -> ABSENT).limit(sentCount).toArray();
        for (int n = 0; n < sentCount; n++) {
            switch (variant) {
                case INSERTED -> rows[n] = getKey(n);
                case REPLACED -> rows[getKey(n)] = n;
                case MERGED -> rows[getKey(n)] = isDelete(n) ? ABSENT : n;
            }
        }
        return rows;
    }

    private long[] readRows(Connection connection, JobVariant variant) throws SQLException {
        long[] rows = LongStream.generate(() -> ABSENT).limit(sentCount).toArray();
        var duplicates = new IntSummaryStatistics();
        String query =
                "SELECT %s FROM %s".formatted(variant == JobVariant.INSERTED ? "n, k" : "k, n", variant.getTableName());
        try (var statement = connection.createStatement();
                ResultSet resultSet = statement.executeQuery(query)) {
            while (resultSet.next()) {
                if (rows[resultSet.getInt(1)] != ABSENT) {
                    duplicates.accept(resultSet.getInt(1));
                }
                rows[resultSet.getInt(1)] = resultSet.getLong(2);
            }
        }
        assertThat(duplicates.getCount())
                .as("duplicate rows in %s: %s", variant.getTableName(), duplicates)
                .isZero();
        return rows;
    }

    private static int getKey(int n) {
        int distance = n % 3 != 0 ? 0 : PARTITION_COUNT * (n % 5 == 0 ? 1 : n % 5000);
        return distance > n ? n : n - distance;
    }

    private static boolean isDelete(int n) {
        return n % 21 == 0;
    }

    private void sendMessages() {
        try (Producer<byte[], byte[]> producer = kafka.createProducer()) {
            while (isRunning) {
                int first = sentCount;
                for (int n = first; n < first + BURST_SIZE; n++) {
                    byte[] value = "%d,%d,%d"
                            .formatted(getKey(n), n, isDelete(n) ? 1 : 0)
                            .getBytes(UTF_8);
                    var _ = producer.send(
                            new ProducerRecord<>(topic.name(), n % PARTITION_COUNT, null, value),
                            (_, error) -> failure.compareAndSet(null, error));
                }
                sentCount = first + BURST_SIZE;
                Uninterruptibles.sleepUninterruptibly(BURST_INTERVAL);
            }
        }
    }
}
