package io.millrace.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.api.Factory;
import io.millrace.api.OutageException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.Millrace;
import io.millrace.core.runtime.Run;
import io.millrace.fixtures.MillraceFixture;
import io.millrace.fixtures.TestDatabase;
import io.millrace.fixtures.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class MetricsTest {
    @TempDir
    Path directory;

    final MeterRegistry registry = new SimpleMeterRegistry();
    final JobMetrics metrics = new JobMetrics(registry, Duration.ofMillis(50));
    private final BlockingLagSource source = new BlockingLagSource();
    MillraceFixture fixture;
    Millrace millrace;

    @BeforeEach
    void setUp() {
        fixture = new MillraceFixture(TestDatabase.SQLITE.createDatabase(directory));
        millrace = fixture.createBuilder(fixture.url)
                .plugin(() -> List.of(new Factory<>(Source.class, "blocking", List.of(), _ -> source.createSource())))
                .listener(metrics)
                .open();
        fixture.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        metrics.watch(millrace);
    }

    @AfterEach
    void assertCloseRemovesAllMeters() {
        metrics.close();
        millrace.close();
        fixture.close();

        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void rowsAreCountedByOutcome() {
        fixture.createJob("IGNORE WHERE id > 0 PROPERTIES ('max_error_number' = '1')");
        fixture.memorySource.append("s", "1", "2", "3", "4", "0", "0", "0", "1", "2", "x");

        long batches = millrace.catchUp("j").batches();

        assertThat(List.of("loaded", "filtered", "ignored", "rejected"))
                .map(outcome -> registry.get("millrace.rows")
                        .tags("job_name", "j", "outcome", outcome)
                        .counter()
                        .count())
                .containsExactly(4.0, 3.0, 2.0, 1.0);
        assertThat(registry.get("millrace.read.bytes").counter().count()).isEqualTo(10);
        assertThat(registry.get("millrace.commit.latency").timer().count()).isEqualTo(batches);
    }

    @Test
    void rowsAreCountedByTable() {
        fixture.execute(
                "CREATE TABLE u (id INT); CREATE ROUTINE LOAD j PROPERTIES ('table_prefix' = 'true', 'max_error_number' = '1')"
                        + MillraceFixture.FROM_MEMORY);

        fixture.load("t|1", "u|1", "u|2", "u|x");

        MillraceFixture.waitUntilAsserted(() -> assertThat(registry.find("millrace.table.rows")
                        .tags("job_name", "j")
                        .functionCounters())
                .filteredOn(counter -> counter.count() > 0)
                .map(counter -> "%s %s %d"
                        .formatted(
                                counter.getId().getTag("table"), counter.getId().getTag("outcome"), (long)
                                        counter.count()))
                .containsExactlyInAnyOrder("t loaded 1", "u loaded 2", "u rejected 1"));
    }

    @Test
    void stateGaugeReflectsLedger() {
        fixture.createJob("");
        awaitState("unattended");

        try (Run _ = millrace.startAll()) {
            awaitState("running");
            fixture.memorySource.failNextPoll(new OutageException("The stream is down."));
            fixture.memorySource.failNextPoll(new OutageException("The stream is down."));
            MillraceFixture.waitUntilAsserted(
                    () -> assertThat(registry.get("millrace.retries").counter().count())
                            .isEqualTo(2));
            fixture.memorySource.append("s", "x");
            awaitState("halted");
        }
        fixture.execute("PAUSE ROUTINE LOAD FOR j");
        awaitState("paused");

        fixture.execute("STOP ROUTINE LOAD FOR j");
        MillraceFixture.waitUntilAsserted(() ->
                assertThat(registry.getMeters()).allMatch(meter -> meter.getId().getTag("job_name") == null));
    }

    @Test
    void kafkaLagIsReportedInMessagesAndSeconds() {
        TestTopic topic = TestTopic.of(2);
        fixture.execute("CREATE ROUTINE LOAD j ON t" + topic.formatFromClause());
        sendMessage(topic, 0, Duration.ofHours(9), "1");
        millrace.catchUp("j");
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(getLagValues("seconds")).containsExactly(0.0));

        sendMessage(topic, 0, Duration.ofHours(1), "2");
        sendMessage(topic, 1, Duration.ofHours(2), "3");
        sendMessage(topic, 1, Duration.ZERO, "4");

        MillraceFixture.waitUntilAsserted(() -> {
            assertThat(getLagValues("messages")).containsExactly(3.0);
            assertThat(getLagValues("seconds")).singleElement().matches(age -> age > 1.8 * 3600 && age < 2.2 * 3600);
        });
        assertThat(getLagValues("bytes")).isEmpty();
    }

    @Test
    void fileLagIsReportedOnlyInBytes() throws IOException {
        Path file = Files.writeString(directory.resolve("ids.csv"), "1\n22\n");
        fixture.execute("CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'FILE', 'path' = '%s')".formatted(file));

        MillraceFixture.waitUntilAsserted(
                () -> assertThat(getLagValues("bytes")).containsExactly(5.0));
        assertThat(getLagValues("messages")).isEmpty();
        assertThat(getLagValues("seconds")).isEmpty();
    }

    @Test
    void sourceIsReusedAndLagIsAbsentWhileSourceIsUnresponsive() {
        MillraceFixture.execute(millrace, "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'blocking')");
        source.lagPermits.release(Integer.MAX_VALUE / 2);
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(getLagValues("seconds")).containsExactly(1.5));
        assertThat(getLagValues("messages")).isEmpty();
        int creationCount = source.creationCount.get();

        source.lagPermits.drainPermits();
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(getLagValues("seconds")).isEmpty());
        awaitState("unattended");

        source.lagPermits.release(Integer.MAX_VALUE / 2);
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(getLagValues("seconds")).containsExactly(1.5));
        assertThat(source.creationCount).hasValue(creationCount);
    }

    @Test
    void showNeitherWaitsForASourceNorOpensOne() {
        MillraceFixture.execute(millrace, "CREATE ROUTINE LOAD j ON t FROM STREAM (TYPE = 'blocking')");

        assertThat(millrace.report("j").splits())
                .hasSize(2)
                .allMatch(split -> split.lag().isEmpty());
        source.lagPermits.release(Integer.MAX_VALUE / 2);
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(getLagValues("seconds")).containsExactly(1.5));
        int creationCount = source.creationCount.get();

        assertThat(MillraceFixture.getOnlyRow(MillraceFixture.execute(millrace, "SHOW ROUTINE LOAD")))
                .containsEntry("TotalLag", "1500");
        assertThat(source.creationCount).hasValue(creationCount);
    }

    private void awaitState(String state) {
        MillraceFixture.waitUntilAsserted(
                () -> assertThat(registry.find("millrace.state").gauges())
                        .filteredOn(gauge -> gauge.value() == 1)
                        .extracting(gauge -> gauge.getId().getTag("state"))
                        .containsExactly(state));
    }

    private List<Double> getLagValues(String unit) {
        return registry.find("millrace.lag." + unit).gauges().stream()
                .map(Gauge::value)
                .toList();
    }

    private static void sendMessage(TestTopic topic, int partition, Duration age, String value) {
        try (var producer = topic.kafka().createProducer()) {
            var _ = producer.send(new ProducerRecord<>(
                    topic.name(), partition, Instant.now().minus(age).toEpochMilli(), null, value.getBytes(UTF_8)));
        }
    }

    /// A source that reports its lag in milliseconds, and blocks until it acquires one of `lagPermits`.
    private static final class BlockingLagSource implements Source, io.millrace.api.source.Gauge {
        final AtomicInteger creationCount = new AtomicInteger();
        final Semaphore lagPermits = new Semaphore(0);

        Source createSource() {
            creationCount.incrementAndGet();
            return this;
        }

        @Override
        public Map<Split, Position> start(Set<Split> known) {
            return Map.of(new Split("a"), new Position("0"), new Split("b"), new Position("0"));
        }

        @Override
        public SplitReader open(Map<Split, Position> from, long bufferBytes) {
            return (_, _) -> true;
        }

        @Override
        public Mark mark(Split split, Position next) {
            return new Mark(split.id(), "", "");
        }

        @Override
        public Unit unit() {
            return Unit.MILLISECONDS;
        }

        @Override
        public Map<Split, Long> lag(Map<Split, Position> positions) {
            try {
                lagPermits.acquire();
            } catch (InterruptedException e) {
                throw new OutageException("Interrupted.", e);
            }
            return Map.of(new Split("a"), 1_500L, new Split("b"), 700L);
        }
    }
}
