package io.millrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.TestTopic;
import io.millrace.sandbox.KafkaSandbox;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/// Jobs with `kafka_end_offsets`, on a real broker.
final class EndOffsetTest extends PostgresTableTestBase {
    private final TestTopic topic = TestTopic.of(2);
    private final KafkaSandbox kafka = topic.kafka();

    @Test
    void offsetEndIsResolvedOnceAndTheJobFinishesThere() {
        topic.send(0, "1,a", "2,a");
        topic.send(1, "3,a");
        String statement = formatCreate("'kafka_end_offsets' = 'OFFSET_END'");
        fixture.execute(statement);
        topic.send(0, "4,late");
        kafka.increasePartitions(topic.name(), 3);
        fixture.restart();
        fixture.execute(statement);
        assertThat(fixture.getMillrace().report("j").splits())
                .extracting(split -> split.lag().orElseThrow())
                .containsExactly(2L, 1L);
        fixture.execute("PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j RESET; RESUME ROUTINE LOAD j");

        runUntilFinished();

        assertThat(fixture.selectRows()).containsExactly("1|a", "2|a", "3|a");
    }

    @Test
    void listedOffsetsAreExclusiveAndSurviveAMoveOfOnePartition() {
        topic.send(0, "1,a", "2,a", "3,a");
        topic.send(1, "4,a", "5,a", "6,a");
        fixture.execute(formatCreate("'kafka_partitions' = '1,0'", "'kafka_end_offsets' = '1,2'"));
        fixture.execute("""
                PAUSE ROUTINE LOAD j;
                ALTER ROUTINE LOAD j FROM KAFKA ('kafka_partitions' = '0', 'kafka_offsets' = '1');
                RESUME ROUTINE LOAD j""");

        runUntilFinished();

        assertThat(fixture.selectRows()).containsExactly("2|a", "4|a");
    }

    @Test
    void backfillAndLiveJobMeetAtOneTimeForAPattern() {
        Instant boundary = Instant.now().minusSeconds(60).truncatedTo(ChronoUnit.SECONDS);
        try (Producer<byte[], byte[]> producer = kafka.createProducer(Map.of("transactional.id", topic.name()))) {
            producer.initTransactions();
            for (int id = 0; id < 4; id++) {
                producer.beginTransaction();
                var _ = producer.send(new ProducerRecord<>(
                        topic.name(),
                        id % 2,
                        boundary.plusSeconds(id - 2L).toEpochMilli(),
                        null,
                        (id + ",a").getBytes(UTF_8)));
                producer.commitTransaction();
            }
        }
        String from =
                " ON t COLUMNS TERMINATED BY ',' FROM KAFKA ('kafka_broker_list' = '%s', 'kafka_topic_pattern' = '%s', "
                        .formatted(kafka.getBootstrapServers(), topic.name());
        LocalDateTime time = LocalDateTime.ofInstant(boundary, ZoneOffset.UTC);
        fixture.execute("CREATE ROUTINE LOAD live" + from + "'kafka_offsets' = '%s')".formatted(time));
        fixture.execute("CREATE ROUTINE LOAD j" + from
                + "'kafka_offsets' = 'OFFSET_BEGINNING', 'kafka_end_offsets' = '%s')".formatted(time));

        runUntilFinished();
        assertThat(fixture.selectRows()).containsExactly("0|a", "1|a");
        fixture.getMillrace().catchUp("live");
        assertThat(fixture.selectRows()).containsExactly("0|a", "1|a", "2|a", "3|a");
    }

    @Test
    void endOffsetsCanBeRemovedAndAdded() {
        topic.send(0, "1,a", "2,a");
        fixture.execute(formatCreate("'kafka_partitions' = '0'", "'kafka_end_offsets' = '1'"));
        fixture.execute(
                "PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j FROM KAFKA ('kafka_end_offsets' = ''); RESUME ROUTINE LOAD j");
        assertThat(fixture.load().loaded()).isEqualTo(2);
        topic.send(0, "3,a", "4,a");

        assertThatThrownBy(() -> fixture.execute(
                        "PAUSE ROUTINE LOAD j; ALTER ROUTINE LOAD j FROM KAFKA ('kafka_end_offsets' = '1')"))
                .hasMessageContaining("precedes the job's next offset, 2");
        fixture.execute(formatCreate("'kafka_partitions' = '0'", "'kafka_end_offsets' = '3'")
                .replace("CREATE", "CREATE OR REPLACE"));
        fixture.execute("RESUME ROUTINE LOAD j");

        runUntilFinished();
        assertThat(fixture.selectRows()).containsExactly("1|a", "2|a", "3|a");
    }

    @Test
    void invalidEndOffsetsAreRefused() {
        Map.of(
                        "OFFSET_BEGINNING", "expected OFFSET_END, a non-negative integer",
                        "1,2", "kafka_end_offsets has 2 values, but kafka_partitions is not specified",
                        "5", "above the high watermark, 0",
                        "2999-01-01 00:00:00", "is in the future")
                .forEach((value, expected) ->
                        assertRefused(formatCreate("'kafka_end_offsets' = '%s'".formatted(value)), expected));
        String statement = formatCreate("'kafka_end_offsets' = 'OFFSET_END'");
        assertRefused(statement.replace("OFFSET_BEGINNING", "OFFSET_END"), "would load nothing");
        fixture.execute("ALTER TABLE t ADD PRIMARY KEY (id)");
        assertRefused(
                statement.replaceFirst("FORMAT = \\(.*?\\)", "FORMAT = (TYPE = 'JSON', ENVELOPE = 'DEBEZIUM')"),
                "could divide a source transaction");
    }

    private String formatCreate(String... settings) {
        return "CREATE ROUTINE LOAD j ON t" + topic.formatFromClause(settings);
    }

    private void assertRefused(String statement, String expected) {
        assertThatThrownBy(() -> fixture.execute(statement))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(expected);
    }

    private void runUntilFinished() {
        try (Run run = fixture.getMillrace().start(List.of("j"))) {
            assertThat(run.await(Duration.ofMinutes(1))).isTrue();
        }
        assertThat(fixture.getMillrace().getJobRecord("j").status().isFinished())
                .isTrue();
    }
}
