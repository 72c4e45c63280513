package io.millrace.source.kafka;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static java.util.Collections.nCopies;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.millrace.api.ErrorCode;
import io.millrace.api.InvalidJobException;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Messages are deleted before the job has read them.
final class DataLossTest {
    private static final String REWIND_STATEMENTS =
            "ALTER ROUTINE LOAD FOR orders FROM STREAM ('kafka_offsets' = 'OFFSET_BEGINNING'); RESUME ROUTINE LOAD FOR orders";

    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String topic = kafka.newTopic(2);
    private final KafkaSourceFixture fixture = KafkaSourceFixture.of(kafka, topic);

    @Test
    void countsExpiredMessagesAndSuggestsAdvancing() throws Exception {
        sendMessages(1, 10, "read");
        var committedPositions = fixture.readAll().getPositions();
        sendMessages(1, 40, "lost");
        sendMessages(1, 1, "kept");
        deleteRecords(1, 50);

        assertThatThrownBy(() -> fixture.readFrom(committedPositions))
                .isExactlyInstanceOf(MillraceException.class)
                .satisfies(error -> assertDataLoss(error, Remediation.Action.ADVANCE_SPLITS))
                .hasMessageStartingWith(topic + "-1 lost 40 messages")
                .hasMessageEndingWith(
                        "ALTER ROUTINE LOAD FOR orders FROM STREAM ('kafka_partitions' = '1', 'kafka_offsets' = '50');"
                                + " RESUME ROUTINE LOAD FOR orders");
        KafkaSourceFixture altered = fixture.with("kafka_partitions", "1").with("kafka_offsets", "50");
        assertThat(altered.readAll().getValues()).containsExactly("kept");
    }

    @Test
    void namesEveryPartitionThatLostMessages() throws Exception {
        var start = fixture.resolveStart();
        sendMessages(0, 1, "lost");
        sendMessages(1, 3, "lost");
        deleteRecords(0, 1);
        deleteRecords(1, 3);

        assertThatThrownBy(() -> fixture.readFrom(start))
                .hasMessageContainingAll(
                        "-0 lost 1 message ",
                        "-1 lost 3 messages",
                        "'kafka_partitions' = '0,1', 'kafka_offsets' = '1,3'");
    }

    @ParameterizedTest(name = "5 messages read, and the new topic has {0}")
    @ValueSource(ints = {2, 5, 8})
    void detectsATopicRecreatedWhileTheJobWasStopped(int newMessageCount) throws Exception {
        sendMessages(0, 5, "old");
        var committedPositions = fixture.readAll().getPositions();
        recreateTopic();
        sendMessages(0, newMessageCount, "new");

        try (Source source = fixture.createSource();
                SplitReader reader = source.open(committedPositions, BUFFER_BYTES)) {
            assertRejectsRecreatedTopic(reader);
        }
    }

    @Test
    void detectsATopicRecreatedBetweenPolls() throws Exception {
        sendMessages(0, 5, "old");
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            assertThat(new RecordingFeed().catchUp(reader).getValues()).hasSize(5);
            recreateTopic();
            sendMessages(0, 8, "new");

            assertRejectsRecreatedTopic(reader);
        }
    }

    @Test
    void detectsAnUnknownLeaderEpochBeforeReportingCaughtUp() {
        sendMessages(0, 5, "restored");
        var split = new Split(topic + "-0");
        Position inLaterEpoch = KafkaPosition.decode(
                        requireNonNull(fixture.resolveStart().get(split)))
                .withOffset(5, Optional.of(7))
                .encode();

        try (Source source = fixture.createSource();
                SplitReader reader = source.open(Map.of(split, inLaterEpoch), BUFFER_BYTES)) {
            assertThatThrownBy(() -> reader.poll(new RecordingFeed(), Duration.ZERO))
                    .isExactlyInstanceOf(MillraceException.class)
                    .hasMessageContainingAll(
                            "truncated at an unknown offset before", "'kafka_partitions' = '0', 'kafka_offsets' = '5'");
        }
    }

    @Test
    void positionWithoutATopicIdAdoptsTheIdOfAnUpgradedBroker() throws Exception {
        sendMessages(0, 1, "unread");
        var positionsWithoutId = new HashMap<>(fixture.resolveStart());
        positionsWithoutId.replaceAll((_, _) -> new KafkaPosition(0, KafkaPosition.NO_EPOCH, Uuid.ZERO_UUID).encode());

        RecordingFeed feed = fixture.readFrom(positionsWithoutId);

        assertThat(feed.getValues()).containsExactly("unread");
        var idleSplit = new Split(topic + "-1");
        var idlePosition = Map.of(idleSplit, requireNonNull(feed.getPositions().get(idleSplit)));
        recreateTopic();
        assertThatThrownBy(() -> fixture.readFrom(idlePosition)).hasMessageContaining("was deleted and recreated");
    }

    @Test
    void brokerWithoutTopicIdsMatchesAnyPosition() {
        assertThat(new KafkaPosition(0, 0, Uuid.randomUuid()).matchesTopicId(Uuid.ZERO_UUID))
                .isTrue();
    }

    @Test
    void detectsADeletedTopic() throws Exception {
        var start = fixture.resolveStart();
        deleteTopic();

        assertThatThrownBy(() -> fixture.readFrom(start))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("has no topic '" + topic + "'");
    }

    @Test
    void detectsATopicDeletedBetweenPolls() throws Exception {
        var feed = new RecordingFeed();
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            feed.catchUp(reader);
            deleteTopic();

            assertThatThrownBy(() -> feed.catchUp(reader))
                    .isInstanceOf(InvalidJobException.class)
                    .hasMessageContaining("has no topic '" + topic + "'");
        }
    }

    private void assertRejectsRecreatedTopic(SplitReader reader) {
        var feed = new RecordingFeed();
        assertThatThrownBy(() -> feed.catchUp(reader))
                .isExactlyInstanceOf(MillraceException.class)
                .satisfies(error -> assertDataLoss(error, Remediation.Action.REWIND_SPLITS))
                .hasMessageContaining("was deleted and recreated")
                .hasMessageEndingWith(REWIND_STATEMENTS);
        assertThat(feed.getMessages()).isEmpty();
        assertThat(feed.getPositions()).isEmpty();
    }

    private static void assertDataLoss(Throwable failure, Remediation.Action expectedAction) {
        var error = (MillraceException) failure;
        assertThat(error.getErrorCode()).isEqualTo(ErrorCode.SOURCE_DATA_LOSS);
        assertThat(error.getReason()).doesNotContain("ROUTINE LOAD");
        assertThat(error.getRemediations()).extracting(Remediation::action).containsExactly(expectedAction);
    }

    private void sendMessages(int partition, int count, String value) {
        kafka.send(topic, partition, nCopies(count, value).toArray(String[]::new));
    }

    private void deleteRecords(int partition, long endOffset) throws Exception {
        kafka.getAdmin()
                .deleteRecords(Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(endOffset)))
                .all()
                .get();
    }

    private void deleteTopic() throws Exception {
        kafka.getAdmin().deleteTopics(List.of(topic)).all().get();
        await().atMost(KafkaSourceFixture.ASYNC_TIMEOUT)
                .until(() -> !kafka.getAdmin().listTopics().names().get().contains(topic));
    }

    private void recreateTopic() throws Exception {
        deleteTopic();
        kafka.createTopic(topic, 2);
    }
}
