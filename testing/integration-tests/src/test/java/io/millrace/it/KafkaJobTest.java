package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.Millrace;
import io.millrace.core.job.Job;
import io.millrace.core.runtime.DryRunResult;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.source.kafka.Kafka;
import io.millrace.sql.StatementResult;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/// End-to-end jobs on a real broker: offsets, lag, and the remediations of their errors.
final class KafkaJobTest extends PostgresTableTestBase {
    private final TestTopic topic = TestTopic.of(2);
    private final KafkaSandbox kafka = topic.kafka();

    @Test
    void jobIsCreatedAndRunWithTheJavaApi() {
        topic.send(0, "1,apple", "2,pear");
        String brokers = kafka.getBootstrapServers();

        try (Millrace millrace = Millrace.open(fixture.url)) {
            millrace.create(Job.builder("orders", "t")
                    .source(
                            "kafka",
                            Map.of(
                                    "bootstrap.servers",
                                    brokers,
                                    "kafka_topic",
                                    topic.name(),
                                    "kafka_offsets",
                                    "OFFSET_BEGINNING"))
                    .format("csv", Map.of("FIELD_DELIMITER", ","))
                    .build());
            assertThat(millrace.catchUp("orders").loaded()).isEqualTo(2);
        }

        assertThat(fixture.selectRows()).containsExactly("1|apple", "2|pear");
    }

    @Test
    void lagIsAccurateAndReachesZeroAfterMarkersAndAbortedMessages() {
        try (Producer<byte[], byte[]> producer = kafka.createProducer(Map.of("transactional.id", topic.name()))) {
            producer.initTransactions();
            producer.beginTransaction();
            var _ = producer.send(new ProducerRecord<>(topic.name(), 0, null, "1,kept".getBytes(UTF_8)));
            producer.commitTransaction();
            producer.beginTransaction();
            var _ = producer.send(new ProducerRecord<>(topic.name(), 0, null, "2,aborted".getBytes(UTF_8)));
            producer.flush();
            producer.abortTransaction();
        }
        createJob();
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(fixture.showJob()).containsEntry("Lag", "{\"0\":4,\"1\":0}"));

        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|kept");
        assertThat(fixture.showJob())
                .containsEntry("Lag", "{\"0\":0,\"1\":0}")
                .containsEntry("Progress", "{\"0\":\"3\",\"1\":\"-1\"}")
                .containsEntry("NextOffsets", "{\"0\":\"4\",\"1\":\"0\"}");
    }

    @Test
    void theEndIsResolvedAtCreateAndANewPartitionStartsAtItsBeginning() {
        topic.send(0, "0,before");
        StatementResult created = fixture.execute(
                "CREATE ROUTINE LOAD j ON t" + topic.formatFromClause().replace("OFFSET_BEGINNING", "OFFSET_END"));
        topic.send(1, "1,after");
        fixture.openInstance().startAll();
        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.countRows()).isEqualTo(1));

        kafka.increasePartitions(topic.name(), 3);
        topic.send(2, "2,new");

        MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.selectRows()).containsExactly("1|after", "2|new"));
        assertThat(created.notices()).anyMatch(notice -> notice.contains("skips 1 existing message"));
    }

    @Test
    void alterMovesOnlyTheNamedPartitionsAndTheSameTopicKeepsTheProgress() {
        topic.send(0, "1,a", "2,b");
        topic.send(1, "3,c");
        createJob();
        fixture.load();

        fixture.execute("""
                PAUSE ROUTINE LOAD FOR j;
                ALTER ROUTINE LOAD FOR j FROM STREAM ('kafka_topic' = '%s');
                ALTER ROUTINE LOAD FOR j FROM STREAM ('kafka_partitions' = '0', 'kafka_offsets' = '1');
                RESUME ROUTINE LOAD FOR j""".formatted(topic.name()));
        topic.send(1, "4,d");
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "2|b", "3|c", "4|d");
    }

    @Test
    void topicsAreAddedByAlterAndRemediatedSeparately() throws Exception {
        String secondTopic = topic.name() + "-b";
        kafka.createTopic(secondTopic, 2);
        topic.send(0, "1,a");
        kafka.send(secondTopic, 1, "2,b");
        createJob();
        fixture.load();
        fixture.execute("""
                PAUSE ROUTINE LOAD FOR j;
                ALTER ROUTINE LOAD FOR j FROM STREAM ('kafka_topic' = '', 'kafka_topic_pattern' = '%s(-b)?');
                RESUME ROUTINE LOAD FOR j""".formatted(topic.name()));
        fixture.load();

        deleteTopic(secondTopic);
        kafka.createTopic(secondTopic, 1);
        kafka.send(secondTopic, 0, "3,recreated");
        applyRemediation(fixture.loadUntilFailure());
        fixture.load();
        deleteTopic(secondTopic);
        applyRemediation(fixture.loadUntilFailure());
        topic.send(1, "4,d");
        fixture.load();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|b", "3|recreated", "4|d");
        assertThat(fixture.showJob()).containsEntry("Lag", "{\"%s-0\":0,\"%<s-1\":0}".formatted(topic.name()));
    }

    @Test
    void dryRunSamplesManyPartitionsEvenlyAndUsesTheQuotaOfEmptyOnes() {
        kafka.increasePartitions(topic.name(), 12);
        for (int partition = 0; partition < 3; partition++) {
            topic.send(partition, Collections.nCopies(100, partition + ",a").toArray(String[]::new));
        }

        Job job = Job.builder("j", "t")
                .source(Kafka.topics(kafka.getBootstrapServers(), topic.name()).fromBeginning())
                .format("csv", Map.of("FIELD_DELIMITER", ","))
                .build();

        DryRunResult result = fixture.getMillrace().check(job, 30, 30);

        assertThat(result.getRows(DryRunResult.Outcome.WRITTEN).stream()
                        .collect(Collectors.groupingBy(
                                row -> String.valueOf(row.values().getFirst()), Collectors.counting())))
                .isEqualTo(Map.of("0", 10L, "1", 10L, "2", 10L));
    }

    private void deleteTopic(String name) throws Exception {
        kafka.getAdmin().deleteTopics(List.of(name)).all().get();
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(kafka.getAdmin().listTopics().names().get()).doesNotContain(name));
    }

    @Test
    void expiredMessagesPauseTheJobAndTheRemediationResumesIt() throws Exception {
        createJob();
        topic.send(0, "1,lost", "2,lost", "3,c");
        topic.send(1, "4,d");
        kafka.getAdmin()
                .deleteRecords(Map.of(new TopicPartition(topic.name(), 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();

        applyRemediation(fixture.loadUntilFailure());

        assertThat(fixture.selectRows()).containsExactly("3|c", "4|d");
    }

    @Test
    void recreatedTopicPausesTheJobAndTheRemediationResumesIt() throws Exception {
        topic.send(0, "1,old");
        createJob();
        fixture.load();
        kafka.getAdmin().deleteTopics(List.of(topic.name())).all().get();
        kafka.createTopic(topic.name(), 1);
        topic.send(0, "2,new", "3,new");

        applyRemediation(fixture.loadUntilFailure());

        assertThat(fixture.selectRows()).containsExactly("1|old", "2|new", "3|new");
    }

    @Test
    void offsetsAreCopiedToTheGroup() throws Exception {
        topic.send(1, "1,a", "2,b");
        createJob("'group.id' = '%s'".formatted(topic.name()));

        // A bounded run waits only briefly for the commit, and the cluster may first have to create its offsets topic.
        fixture.getMillrace().startAll();

        MillraceFixture.waitUntilAsserted(() -> assertThat(kafka.getAdmin()
                        .listConsumerGroupOffsets(topic.name())
                        .partitionsToOffsetAndMetadata()
                        .get())
                .hasEntrySatisfying(
                        new TopicPartition(topic.name(), 1),
                        next -> assertThat(next.offset()).isEqualTo(2)));
    }

    @Test
    void loadingResumesAutomaticallyAfterTheBrokerRestarts() {
        try (KafkaSandbox dedicatedBroker = KafkaSandbox.start()) {
            var dedicatedTopic = new TestTopic(dedicatedBroker, dedicatedBroker.newTopic(1), 1);
            // Sending first warms the broker up, so that CREATE completes within the short timeout.
            dedicatedTopic.send(0, "1,a");
            fixture.execute("CREATE ROUTINE LOAD j ON t"
                    + dedicatedTopic.formatFromClause("'default.api.timeout.ms' = '4000'"));
            fixture.getMillrace().startAll();
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.countRows()).isEqualTo(1));

            dedicatedBroker.stop();
            MillraceFixture.waitUntilAsserted(() -> assertThat(
                            fixture.getMillrace().getJobRecord("j").lease().lastError())
                    .contains("has not responded"));
            dedicatedBroker.restart();
            dedicatedTopic.send(0, "2,b");

            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(fixture.selectRows()).containsExactly("1|a", "2|b"));
            MillraceFixture.waitUntilAsserted(() -> assertThat(fixture.showJob())
                    .containsEntry("State", "RUNNING")
                    .containsEntry("OtherMsg", ""));
            fixture.getMillrace().close();
        }
    }

    private void createJob(String... settings) {
        fixture.execute("CREATE ROUTINE LOAD j ON t" + topic.formatFromClause(settings));
    }

    /// Executes the statements at the end of `reason`, and runs the job until it has caught up.
    private void applyRemediation(String reason) {
        fixture.execute(reason.substring(reason.indexOf("ALTER ROUTINE LOAD")));
        fixture.load();
    }
}
