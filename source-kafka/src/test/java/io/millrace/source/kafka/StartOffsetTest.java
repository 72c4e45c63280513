package io.millrace.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed.ReceivedMessage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/// The partitions that a job reads, and their start offsets.
final class StartOffsetTest {
    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String topic = kafka.newTopic(3);
    private final KafkaSourceFixture fixture = KafkaSourceFixture.of(kafka, topic);

    @Test
    void startsAtTheEndByDefaultAndReportsSkippedMessages() {
        kafka.send(topic, 0, "old", "old");
        kafka.send(topic, 2, "old");
        KafkaSourceFixture atEnd = fixture.without("kafka_offsets");

        var start = atEnd.resolveStart();
        kafka.send(topic, 0, "new");

        assertThat(atEnd.readFrom(start).getValues()).containsExactly("new");
        assertThat(atEnd.warnings())
                .singleElement()
                .asString()
                .contains("skips 3 existing messages", "OFFSET_BEGINNING");
    }

    @Test
    void readsAllThatFollowsTheEndOfAnEmptyTopic() {
        KafkaSourceFixture atEnd = fixture.with("kafka_offsets", "OFFSET_END");

        var start = atEnd.resolveStart();
        kafka.send(topic, 1, "a", "b", "c");

        assertThat(atEnd.readFrom(start).getValues()).containsExactly("a", "b", "c");
        assertThat(atEnd.warnings()).isEmpty();
    }

    @Test
    void pairsOffsetsWithPartitionsAsListed() {
        for (int partition = 0; partition < 3; partition++) {
            kafka.send(topic, partition, partition + "a", partition + "b");
        }

        var feed = fixture.with("kafka_partitions", "2, 0, 1")
                .with("kafka_offsets", "1, offset_beginning, OFFSET_END")
                .readAll();

        assertThat(feed.getValues()).containsExactlyInAnyOrder("2b", "0a", "0b");
    }

    @Test
    void namesSplitsPositionsAndLocations() throws Exception {
        kafka.send(topic, 1, "a", "b");
        var topicId = kafka.getAdmin()
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .topicId();

        ReceivedMessage last = fixture.readAll().getMessages().getLast();

        assertThat(last.split().id()).isEqualTo(topic + "-1");
        assertThat(last.position().token()).isEqualTo("1:0:" + topicId);
        assertThat(last.location()).isEqualTo("offset 1");
    }

    @Test
    void readsALaterPartitionFromItsBeginningEvenIfTheJobBeganAtTheEnd() {
        try (Source source = fixture.with("kafka_offsets", "OFFSET_END").createSource()) {
            var start = source.start(Set.of());
            kafka.increasePartitions(topic, 4);
            kafka.send(topic, 3, "early");

            assertThat(fixture.readFrom(source.discover(start)).getValues()).containsExactly("early");
        }
    }

    @Test
    void discoversNoPartitionsIfTheyAreListed() {
        try (Source source = fixture.with("kafka_partitions", "1").createSource()) {
            var start = source.start(Set.of());

            assertThat(start).containsOnlyKeys(new Split(topic + "-1"));
            assertThat(source.discover(start)).isEmpty();
        }
    }

    @Test
    void neitherChecksNorCountsTheStartOfAKnownPartition() {
        kafka.send(topic, 0, "old");
        KafkaSourceFixture altered = fixture.with("kafka_partitions", "0,1,2").with("kafka_offsets", "OFFSET_END,99,0");
        try (Source source = altered.createSource()) {
            assertThat(source.start(Set.of(new Split(topic + "-0"), new Split(topic + "-1"))))
                    .containsOnlyKeys(new Split(topic + "-2"));
        }

        assertThat(altered.warnings()).isEmpty();
    }

    @Test
    void suggestsTheNearestTopic() {
        kafka.createTopic("shipments", 1);

        assertRejected(fixture.with("kafka_topic", "shipmnets"), "no topic 'shipmnets'", "Did you mean 'shipments'?");
    }

    @Test
    void rejectsAMissingPartition() {
        assertRejected(fixture.with("kafka_partitions", "0,3"), "no partition 3; its last partition is 2");
    }

    @Test
    void acceptsOnlyOffsetsBetweenTheWatermarks() throws Exception {
        kafka.send(topic, 0, "a", "b", "c");
        kafka.getAdmin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
                .all()
                .get();
        KafkaSourceFixture singlePartition = fixture.with("kafka_partitions", "0");

        assertRejected(singlePartition.with("kafka_offsets", "0"), topic + "-0 is below the low watermark, 1");
        assertThat(singlePartition.readAll().getValues()).containsExactly("b", "c");
        assertThat(singlePartition.with("kafka_offsets", "1").readAll().getValues())
                .containsExactly("b", "c");
        assertThat(singlePartition.with("kafka_offsets", "3").readAll().getValues())
                .isEmpty();
        assertRejected(singlePartition.with("kafka_offsets", "4"), topic + "-0 is above the high watermark, 3");
    }

    private static void assertRejected(KafkaSourceFixture fixture, String... reasons) {
        assertThatThrownBy(fixture::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContainingAll(reasons);
    }
}
