package io.millrace.source.kafka;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.api.source.Source;
import io.millrace.api.source.SplitReader;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import io.millrace.testkit.RecordingFeed.ReceivedMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Logs with transactions, compaction and compression.
final class ReadingTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String topic = kafka.newTopic(1);
    private final TopicPartition partition = new TopicPartition(topic, 0);
    private final KafkaSourceFixture fixture = KafkaSourceFixture.of(kafka, topic);

    @Test
    void skipsAbortedMessagesAndAdvancesPastTheLastMarker() {
        try (var producer = createTransactionalProducer()) {
            sendInNewTransaction(producer, "committed");
            producer.commitTransaction();
            sendInNewTransaction(producer, "aborted");
            producer.abortTransaction();
        }
        awaitLastStableOffset(4);

        RecordingFeed feed = fixture.readAll();

        assertThat(feed.getValues()).containsExactly("committed");
        assertThat(feed.getPositions().values())
                .map(position -> KafkaPosition.decode(position).offset())
                .containsExactly(4L);
        assertThat(fixture.getLag(feed.getPositions()).values()).containsExactly(0L);
    }

    @Test
    void stopsBeforeAnOpenTransactionAndSoDoesOffsetEnd() {
        kafka.send(topic, 0, "before");
        try (var producer = createTransactionalProducer()) {
            sendInNewTransaction(producer, "open");
            kafka.send(topic, 0, "after");

            assertThat(fixture.readAll().getValues()).containsExactly("before");
            assertThat(fixture.with("kafka_offsets", "3").readAll().getValues()).isEmpty();
            assertThat(fixture.getLag(fixture.resolveStart()).values()).containsExactly(1L);
            assertThat(fixture.getLag(fixture.with("kafka_offsets", "3").resolveStart())
                            .values())
                    .containsExactly(0L);
            var atEnd = fixture.with("kafka_offsets", "OFFSET_END").resolveStart();

            producer.commitTransaction();
            awaitLastStableOffset(4);
            assertThat(fixture.readFrom(atEnd).getValues()).containsExactly("open", "after");
        }
    }

    @Test
    void continuesWhenOnlyReadMessagesHaveExpired() throws Exception {
        try (var producer = createTransactionalProducer()) {
            sendInNewTransaction(producer, "a");
            producer.commitTransaction();
        }
        awaitLastStableOffset(2);
        var committedPositions = fixture.readAll().getPositions();

        kafka.getAdmin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2)))
                .all()
                .get();

        assertThat(fixture.readFrom(committedPositions).getValues()).isEmpty();
        kafka.send(topic, 0, "b");
        assertThat(fixture.readFrom(committedPositions).getValues()).containsExactly("b");
    }

    @Test
    void skipsCompactionGaps() throws Exception {
        String compacted = topic + "-compacted";
        var settings = Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0", "segment.ms", "60000");
        kafka.getAdmin()
                .createTopics(List.of(new NewTopic(compacted, 1, (short) 1).configs(settings)))
                .all()
                .get();
        KafkaSourceFixture compactedFixture = KafkaSourceFixture.of(kafka, compacted);
        long anHourAgo = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
        try (var producer = kafka.createProducer()) {
            for (String key : "a b b b b b c c c c".split(" ", -1)) {
                var _ = producer.send(new ProducerRecord<>(compacted, 0, anHourAgo, toBytes(key), toBytes(key)));
            }
            producer.flush();
            // Only closed segments are compacted, and a much newer message closes one.
            producer.send(new ProducerRecord<>(compacted, toBytes("d"), toBytes("d")))
                    .get();
        }

        await().atMost(TIMEOUT)
                .untilAsserted(() -> assertThat(compactedFixture.readAll().getMessages())
                        .map(ReceivedMessage::location)
                        .containsExactly("offset 0", "offset 5", "offset 9", "offset 10"));
        assertThat(compactedFixture.with("kafka_offsets", "2").readAll().getValues())
                .containsExactly("b", "c", "d");
        assertThat(compactedFixture
                        .getLag(compactedFixture.readAll().getPositions())
                        .values())
                .containsExactly(0L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "snappy", "lz4", "zstd"})
    void readsCompressedBatchesFromAnyOffset(String codec) {
        List<String> values = IntStream.range(0, 500).mapToObj(i -> "row " + i).toList();
        try (var producer = kafka.createProducer(Map.of("compression.type", codec))) {
            for (String value : values) {
                var _ = producer.send(new ProducerRecord<>(topic, toBytes(value)));
            }
        }

        assertThat(fixture.with("kafka_offsets", "123").readAll().getValues()).isEqualTo(values.subList(123, 500));
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "lz4", "zstd"})
    void boundsAPollByItsSizeAfterDecompression(String codec) {
        kafka.increasePartitions(topic, 2);
        List<String> values =
                IntStream.range(0, 60).mapToObj(i -> i + " ".repeat(400_000)).toList();
        try (var producer = kafka.createProducer(Map.of("compression.type", codec, "transactional.id", topic))) {
            producer.initTransactions();
            // Polls end within batches, at markers, and between partitions.
            for (int i = 0; i < values.size(); i += 10) {
                producer.beginTransaction();
                for (String value : values.subList(i, i + 10)) {
                    var _ = producer.send(new ProducerRecord<>(topic, i / 30, null, toBytes(value)));
                }
                producer.commitTransaction();
            }
        }
        var feed = new RecordingFeed();

        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            assertThat(reader.poll(feed, TIMEOUT)).isFalse();
            assertThat(feed.getValues().size()).isEqualTo(3);
            await().atMost(TIMEOUT)
                    .pollInSameThread()
                    .until(() -> feed.catchUp(reader).getValues().size() >= values.size());
        }

        assertThat(feed.getValues())
                .map(value -> requireNonNull(value).strip())
                .containsExactlyInAnyOrderElementsOf(
                        values.stream().map(String::strip).toList());
    }

    @Test
    void resumesInsideAPartiallyPolledBatch() {
        kafka.send(topic, 0, "a", "b", "c", "d", "e");
        var feed = new RecordingFeed();
        try (Source source = fixture.with("max.poll.records", "2").createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            assertThat(reader.poll(feed, TIMEOUT)).isFalse();
        }

        assertThat(feed.getValues()).containsExactly("a", "b");
        assertThat(fixture.readFrom(feed.getPositions()).getValues()).containsExactly("c", "d", "e");
    }

    @Test
    void catchesUpUnderSteadyTraffic() throws Exception {
        var isSending = new AtomicBoolean(true);
        kafka.send(topic, 0, "first");
        var traffic = CompletableFuture.runAsync(() -> {
            while (isSending.get()) {
                kafka.send(topic, 0, "more");
            }
        });
        try {
            assertThat(fixture.readAll().getValues()).startsWith("first");
        } finally {
            isSending.set(false);
            traffic.get();
        }
    }

    private Producer<byte[], byte[]> createTransactionalProducer() {
        var producer = kafka.createProducer(Map.of("transactional.id", topic));
        producer.initTransactions();
        return producer;
    }

    private void sendInNewTransaction(Producer<byte[], byte[]> producer, String value) {
        producer.beginTransaction();
        var _ = producer.send(new ProducerRecord<>(topic, toBytes(value)));
        producer.flush();
    }

    /// A transaction's marker is written after the producer's commit has returned.
    private void awaitLastStableOffset(long offset) {
        var committed = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
        await().atMost(TIMEOUT)
                .until(() -> kafka.getAdmin()
                                .listOffsets(Map.of(partition, OffsetSpec.latest()), committed)
                                .partitionResult(partition)
                                .get()
                                .offset()
                        == offset);
    }

    private static byte[] toBytes(String text) {
        return text.getBytes(UTF_8);
    }
}
