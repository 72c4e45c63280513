package io.millrace.source.kinesis;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.OutageException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.RecordingFeed;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.kinesis.model.ExpiredIteratorException;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;

/// Throttling, pagination and other service behavior that kinesalite does not simulate.
final class ReadingTest {
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);

    private final FakeKinesis fake = new FakeKinesis(2);
    private final KinesisSourceFixture fixture = KinesisSourceFixture.of(fake);
    private final RecordingFeed feed = new RecordingFeed();

    @AutoClose
    final Source source = fixture.createSource();

    @Test
    void findsTheShardsOnEveryPage() {
        assertThat(KinesisSourceFixture.of(new FakeKinesis(5)).resolveStart()).hasSize(5);
    }

    @Test
    void everyRequestHasTheStreamArn() {
        var otherAccount = new FakeKinesis(3);
        otherAccount.requiredArn = "arn:aws:kinesis:us-east-1:123456789012:stream/s";
        otherAccount.send(2, "a");
        KinesisSourceFixture byArn =
                KinesisSourceFixture.of(otherAccount).with("kinesis_stream", otherAccount.requiredArn);

        assertThat(byArn.resolveStart()).containsKey(fixture.getSplit(2));
        assertThat(byArn.readFrom(byArn.resolveStart()).getValues()).containsExactly("a");
    }

    @Test
    void workersShareOneDescriptionOfTheStream() {
        Map<Split, Position> start = source.start(Set.of());
        List<SplitReader> readers =
                Stream.generate(() -> source.open(start, 0)).limit(20).toList();
        assertThat(fake.describeCount).hasValue(1);

        fake.advanceClock(Duration.ofSeconds(11));
        readers.forEach(reader -> reader.poll(feed, Duration.ZERO));
        readers.forEach(SplitReader::close);

        assertThat(fake.describeCount).hasValue(2);
    }

    @Test
    void shardThatIsNewerThanTheSharedDescriptionIsNotDataLoss() {
        assertThat(source.start(Set.of())).hasSize(2);
        fake.replaceWithChild(0);
        fake.send(2, "child");

        assertThat(RecordingFeed.readAll(
                                source,
                                fixture.with("kinesis_shards", formatShardId(2)).resolveStart())
                        .getValues())
                .containsExactly("child");
    }

    @Test
    void readsMoreShardsThanTheConcurrencyLimit() {
        var manyShards = new FakeKinesis(40);
        IntStream.range(0, 40).forEach(shard -> manyShards.send(shard, "from " + shard));

        assertThat(KinesisSourceFixture.of(manyShards)
                        .readFrom(KinesisSourceFixture.of(manyShards).resolveStart())
                        .getValues())
                .hasSize(40)
                .doesNotHaveDuplicates();
    }

    @Test
    void throttledShardBlocksNoOtherAndLosesNoRecords() {
        fake.send(0, "late");
        fake.send(1, "a", "b", "c");
        fake.throttledShardIds.add(formatShardId(0));
        try (SplitReader reader = openReader()) {
            while (feed.getValues().size() < 3) {
                assertThat(reader.poll(feed, POLL_TIMEOUT)).isFalse();
            }
            fake.throttledShardIds.clear();

            assertThat(feed.catchUp(reader).getValues()).containsExactly("a", "b", "c", "late");
            assertThat(fake.iteratorTypes).hasSize(2);
        }
    }

    @Test
    void anExpiredIteratorIsOpenedAgainAfterTheLastRecord() {
        fake.send(0, "a");
        try (SplitReader reader = openReader()) {
            feed.catchUp(reader);
            fake.failures.addAll(
                    Collections.nCopies(2, ExpiredIteratorException.builder().build()));
            fake.send(0, "b");

            assertThat(feed.catchUp(reader).getValues()).containsExactly("a", "b");
            assertThat(fake.iteratorTypes).contains(ShardIteratorType.AFTER_SEQUENCE_NUMBER);
        }
    }

    @Test
    void anEmptyPageIsNotTheEnd() {
        KinesisSourceFixture singleShard = fixture.with("kinesis_shards", formatShardId(0));
        fake.send(0, "far away");
        fake.emptyPageCount.set(4);

        assertThat(singleShard.getLag(singleShard.resolveStart())).containsEntry(fixture.getSplit(0), 7_000L);
        assertThat(singleShard.readFrom(singleShard.resolveStart()).getValues()).containsExactly("far away");
    }

    @Test
    void openShardDoesNotEndAtAPageWithoutAnIterator() {
        KinesisSourceFixture singleShard = fixture.with("kinesis_shards", formatShardId(0));
        fake.send(0, "before");
        fake.missingIteratorCount.set(1);
        var committedPositions =
                singleShard.readFrom(singleShard.resolveStart()).getPositions();
        fake.send(0, "after");

        assertThat(singleShard.readFrom(committedPositions).getValues()).containsExactly("after");
    }

    @Test
    void pageSizeIsLimitedByTheBuffer() {
        fake.send(0, Collections.nCopies(12, "x".repeat(30_000)).toArray(String[]::new));

        assertThat(fixture.readFrom(fixture.resolveStart()).getValues()).hasSize(12);
        assertThat(Collections.max(fake.pageSizes) * 30_000L).isBetween(90_000L, RecordingFeed.BUFFER_BYTES / 2);
    }

    @Test
    void requestsStayWithinTheShardQuota() {
        var rateController = new FetchRateController(Duration.ofMillis(700), 1 << 20);
        var large = new KinesisRecord("1", Instant.EPOCH, "key", ByteBuffer.allocate(4 << 20));

        rateController.onResponse(0, List.of(), false);
        assertThat(Duration.ofNanos(rateController.getNextFetchNanos())).hasMillis(200);
        rateController.onResponse(0, List.of(), true);
        assertThat(Duration.ofNanos(rateController.getNextFetchNanos())).hasMillis(700);
        rateController.onResponse(0, List.of(large), false);
        assertThat(Duration.ofNanos(rateController.getNextFetchNanos())).hasSeconds(2);
        rateController.onThrottled(0);
        assertThat(Duration.ofNanos(rateController.getNextFetchNanos())).hasSeconds(1);
        IntStream.range(0, 9).forEach(_ -> rateController.onThrottled(0));
        assertThat(Duration.ofNanos(rateController.getNextFetchNanos())).hasSeconds(5);
    }

    @Test
    void latestUsesTheServiceClockAndScansNoBacklog() {
        fake.send(0, Collections.nCopies(50, "old").toArray(String[]::new));
        fake.advanceClock(Duration.ofHours(1));
        fake.clientClockSkew = Duration.ofSeconds(40);
        Map<Split, Position> start =
                fixture.with("kinesis_shards_pos", "LATEST").resolveStart();
        fake.advanceClock(Duration.ofSeconds(2));
        fake.send(0, "new");

        assertThat(fixture.readFrom(start).getValues()).containsExactly("new");
        assertThat(fake.pageSizes.stream().mapToInt(size -> size).sum()).isEqualTo(3);
    }

    @Test
    void timestampAppliesToTheChildrenOfAShardThatEndedBeforeIt() {
        fake.send(0, "too early");
        fake.replaceWithChild(0);
        fake.send(2, "too early");
        fake.advanceClock(Duration.ofHours(2));
        fake.send(2, "in time");

        assertThat(fixture.readWithDiscovery(fixture.with("kinesis_default_pos", "2024-01-31 01:00:00")
                        .resolveStart()))
                .containsExactly("in time");
    }

    @Test
    void lagIsTheAgeOfTheFirstUnreadRecord() {
        fake.send(0, "a");
        fake.advanceClock(Duration.ofSeconds(90));
        fake.send(0, "b");

        assertThat(fixture.getLag(fixture.resolveStart()))
                .isEqualTo(Map.of(fixture.getSplit(0), 90_000L, fixture.getSplit(1), 0L));
    }

    @Test
    void serviceFailureIsTransient() {
        fake.failures.add(AwsServiceException.builder()
                .statusCode(503)
                .awsErrorDetails(AwsErrorDetails.builder()
                        .errorCode("ServiceUnavailable")
                        .build())
                .build());

        assertThatThrownBy(() -> fixture.readFrom(fixture.resolveStart()))
                .isInstanceOf(OutageException.class)
                .hasMessageContainingAll("us-east-1", "ServiceUnavailable");
    }

    private SplitReader openReader() {
        return source.open(fixture.resolveStart(), RecordingFeed.BUFFER_BYTES);
    }
}
