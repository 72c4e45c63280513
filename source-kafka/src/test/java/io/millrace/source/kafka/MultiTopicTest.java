package io.millrace.source.kafka;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.millrace.api.source.Gauge;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/// Jobs that read a list or a pattern of topics.
final class MultiTopicTest {
    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String first = kafka.newTopic(1);
    private final String second = createTopic(first + "-b", 2);
    private final KafkaSourceFixture listFixture = KafkaSourceFixture.of(kafka, first + ", " + second);
    private final KafkaSourceFixture patternFixture =
            listFixture.with("kafka_topic", "").with("kafka_topic_pattern", first + "(-[a-z])?");

    @Test
    void readsAndMeasuresEachListedTopic() {
        var start = listFixture.resolveStart();
        kafka.send(first, 0, "a");
        kafka.send(second, 1, "b", "c");

        assertThat(listFixture.readFrom(start).getValues()).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(listFixture.getLag(start))
                .isEqualTo(Map.of(
                        new Split(first + "-0"), 1L, new Split(second + "-0"), 0L, new Split(second + "-1"), 2L));
        try (Source source = listFixture.createSource()) {
            var split = new Split(second + "-1");
            assertThat(start.entrySet())
                    .map(entry -> ((Gauge) source)
                            .mark(entry.getKey(), entry.getValue())
                            .split())
                    .containsExactly(first + "-0", second + "-0", second + "-1");
            assertThat(((Gauge) source).age(Map.of(split, Objects.requireNonNull(start.get(split)))))
                    .isPresent();
        }
    }

    @Test
    void partitionsAreQualifiedByTopic() {
        kafka.send(first, 0, "a");
        kafka.send(second, 0, "unselected");
        kafka.send(second, 1, "skipped", "b");

        assertThat(listFixture
                        .with("kafka_partitions", "%s-*,%s-1".formatted(first, second))
                        .with("kafka_offsets", "OFFSET_BEGINNING,1")
                        .readAll()
                        .getValues())
                .containsExactlyInAnyOrder("a", "b");
        assertThatThrownBy(listFixture.with("kafka_partitions", "0")::resolveStart)
                .hasMessageContaining("ambiguous");
        assertThatThrownBy(listFixture.with("kafka_offsets", "0")::resolveStart).hasMessageContaining("ambiguous");
        assertThatThrownBy(patternFixture.with("kafka_partitions", first + "-z-*")::resolveStart)
                .hasMessageContaining("has no topic '" + first + "-z'");
    }

    @Test
    void patternMatchesWholeNamesAndReadsLaterTopicsFromTheirBeginning() {
        kafka.send(first, 0, "skipped");
        KafkaSourceFixture fixture = patternFixture.with("kafka_offsets", "OFFSET_END");
        var positions = new HashMap<>(fixture.resolveStart());
        kafka.send(createTopic(first + "-c", 1), 0, "later");
        kafka.send(createTopic(first + "-cc", 1), 0, "unmatched");

        try (Source source = fixture.createSource()) {
            positions.putAll(source.discover(positions));
            assertThat(source.discover(positions)).isEmpty();
        }

        assertThat(fixture.readFrom(positions).getValues()).containsExactly("later");
        assertThat(fixture.warnings()).singleElement().asString().contains("skips 1 existing message in topic");
    }

    @Test
    void patternMatchesNoInternalTopicAndWarnsIfNothingMatches() throws Exception {
        // A commit creates the internal offsets topic.
        kafka.getAdmin()
                .alterConsumerGroupOffsets(first, Map.of(new TopicPartition(first, 0), new OffsetAndMetadata(0)))
                .all()
                .get();
        KafkaSourceFixture fixture = patternFixture.with("kafka_topic_pattern", "__.*");

        assertThat(fixture.resolveStart()).isEmpty();
        assertThat(fixture.warnings()).singleElement().asString().startsWith("No topic matches");
    }

    @Test
    void remediationOfExpiredMessagesNamesTheTopic() throws Exception {
        var start = listFixture.resolveStart();
        kafka.send(second, 1, "lost", "kept");
        kafka.getAdmin()
                .deleteRecords(Map.of(new TopicPartition(second, 1), RecordsToDelete.beforeOffset(1)))
                .all()
                .get();

        assertThatThrownBy(() -> listFixture.readFrom(start))
                .hasMessageContaining("('kafka_partitions' = '%s-1', 'kafka_offsets' = '1')", second);
    }

    @Test
    void detectsTheDeletionAndRecreationOfOneTopic() throws Exception {
        var start = patternFixture.resolveStart();
        String rewindOptions = "('kafka_partitions' = '%s-*', 'kafka_offsets' = 'OFFSET_BEGINNING')".formatted(second);
        try (Source source = patternFixture.createSource();
                SplitReader reader = source.open(start, BUFFER_BYTES)) {
            var feed = new RecordingFeed().catchUp(reader);
            kafka.getAdmin().deleteTopics(List.of(second)).all().get();
            await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                    .until(() -> !kafka.getAdmin().listTopics().names().get().contains(second));

            assertThatThrownBy(() -> source.discover(start)).hasMessageContaining(rewindOptions);
            // If the reader requests end offsets before its metadata is refreshed, it first reports an outage.
            await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                    .untilAsserted(() -> assertThatThrownBy(() -> feed.catchUp(reader))
                            .hasMessageContainingAll("has no topic '" + second + "'", rewindOptions));
        }
        assertThatThrownBy(() -> listFixture.readFrom(start)).hasMessageContaining("has no topic '" + second + "'");

        kafka.createTopic(second, 1);

        assertThatThrownBy(() -> listFixture.readFrom(start))
                .hasMessageContainingAll("Topic '" + second + "' was deleted and recreated", rewindOptions);
        try (Source source = listFixture.with("kafka_partitions", second + "-*").createSource()) {
            assertThat(source.findDeletedSplits(start.keySet())).containsExactly(new Split(second + "-1"));
        }
    }

    private String createTopic(String name, int partitionCount) {
        kafka.createTopic(name, partitionCount);
        return name;
    }
}
