package io.millrace.source.kafka;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.api.source.Source;
import io.millrace.api.source.SplitReader;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

/// The offsets that a job with a `group.id` commits for monitoring.
final class GroupOffsetCommitterTest {
    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String topic = kafka.newTopic(1);
    private final String groupId = topic + "-monitoring";
    private final KafkaSourceFixture fixture =
            KafkaSourceFixture.of(kafka, topic).with("group.id", groupId);

    @Test
    void groupHasCommittedOffsetsRatherThanReadOffsets() throws Exception {
        kafka.send(topic, 0, "committed", "committed");
        var feed = new RecordingFeed();
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            reader.committed(feed.catchUp(reader).getPositions());
            await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                    .until(() -> fetchGroupOffsets().equals(List.of(2L)));
            kafka.send(topic, 0, "only read");
            feed.catchUp(reader);
        }

        assertThat(fetchGroupOffsets()).containsExactly(2L);
        assertThat(fixture.readAll().getValues())
                .as("a start that ignores the group")
                .hasSize(3);
    }

    @Test
    void closeFlushesTheLastCommit() throws Exception {
        // The first commit to a cluster waits for it to create its offsets topic.
        kafka.getAdmin()
                .alterConsumerGroupOffsets(groupId, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(0)))
                .all()
                .get();
        kafka.send(topic, 0, "a", "b", "c", "d");
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            var feed = new RecordingFeed().catchUp(reader);
            feed.getMessages().forEach(message -> reader.committed(Map.of(message.split(), message.position())));
            reader.committed(feed.getPositions());
        }

        assertThat(fetchGroupOffsets()).containsExactly(4L);
    }

    @Test
    void readingContinuesWhenTheGroupRejectsOffsets() throws Exception {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", kafka.getBootstrapServers(), "group.id", groupId, "enable.auto.commit", false);
        var feed = new RecordingFeed();
        try (var member = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            member.subscribe(List.of(topic));
            await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                    .until(() -> member.poll(Duration.ofMillis(100)).isEmpty()
                            && !member.assignment().isEmpty());
            try (Source source = fixture.createSource();
                    SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
                for (String value : List.of("a", "b")) {
                    kafka.send(topic, 0, value);
                    reader.committed(feed.catchUp(reader).getPositions());
                }
            }
        }

        assertThat(feed.getValues()).containsExactly("a", "b");
        assertThat(fetchGroupOffsets()).isEmpty();
    }

    private List<Long> fetchGroupOffsets() throws Exception {
        return kafka
                .getAdmin()
                .listConsumerGroupOffsets(groupId)
                .partitionsToOffsetAndMetadata()
                .get()
                .values()
                .stream()
                .map(OffsetAndMetadata::offset)
                .toList();
    }
}
