package io.millrace.source.kinesis;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.ErrorCode;
import io.millrace.api.MillraceException;
import io.millrace.api.Remediation;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.RecordingFeed;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Records that expire before they are read, and idle shards that must not be reported as data loss.
final class DataLossTest {
    private static final String EXPIRED = "may have lost records";

    private final FakeKinesis fake = new FakeKinesis(2);
    private final KinesisSourceFixture fixture = KinesisSourceFixture.of(fake);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void expiredCheckpointsFailTheJobWithOneRemediation(boolean rejectsExpiredSequenceNumbers) {
        fake.rejectsExpiredSequenceNumbers = rejectsExpiredSequenceNumbers;
        fake.send(0, "read");
        Map<Split, Position> committedPositions =
                fixture.readFrom(fixture.resolveStart()).getPositions();
        fake.send(0, "lost");
        fake.advanceClock(Duration.ofHours(25));
        fake.send(0, "kept");

        assertThatThrownBy(() -> fixture.readFrom(committedPositions))
                .isExactlyInstanceOf(MillraceException.class)
                .isInstanceOfSatisfying(MillraceException.class, error -> {
                    assertThat(error.getErrorCode()).isEqualTo(ErrorCode.SOURCE_DATA_LOSS);
                    assertThat(error.getRemediations())
                            .extracting(Remediation::action)
                            .containsExactly(Remediation.Action.ADVANCE_SPLITS);
                })
                .hasMessageContaining(EXPIRED)
                .hasMessageEndingWith(
                        "ALTER ROUTINE LOAD FOR orders FROM KINESIS ('kinesis_shards' = '%s, %s', 'kinesis_shards_pos' = 'TRIM_HORIZON'); RESUME ROUTINE LOAD FOR orders",
                        formatShardId(0), formatShardId(1));
        assertThat(fixture.getLag(committedPositions)).isEmpty();
    }

    @Test
    void raisingTheRetentionAfterwardsHidesNoLoss() {
        Map<Split, Position> start = fixture.resolveStart();
        fake.send(0, "lost");
        fake.advanceClock(Duration.ofHours(25));
        fake.setRetentionHours(168);

        assertThatThrownBy(() -> fixture.readFrom(start)).hasMessageContaining(EXPIRED);
    }

    @Test
    void oldCheckpointIsValidWhileItsRecordIsRetained() {
        KinesisSourceFixture singleShard = fixture.with("kinesis_shards", formatShardId(0));
        fake.send(0, "read");
        Map<Split, Position> committedPositions =
                singleShard.readFrom(singleShard.resolveStart()).getPositions();
        fake.send(0, "a", "b", "c");
        fake.setRetentionHours(168);
        fake.advanceClock(Duration.ofHours(25));
        fake.emptyPageCount.set(1);

        assertThat(singleShard.readFrom(committedPositions).getValues()).containsExactly("a", "b", "c");
    }

    @Test
    void startAfterTheLastRecordOfAClosedShardContinuesInItsChild() {
        fake.send(0, "last");
        fake.replaceWithChild(0);
        fake.send(2, "child");
        KinesisSourceFixture after =
                fixture.with("kinesis_shards", formatShardId(0)).with("kinesis_shards_pos", "98");

        assertThat(fixture.readWithDiscovery(after.resolveStart())).containsExactly("child");
    }

    @Test
    void startAtAMovingTrimHorizonIsNotDataLoss() {
        KinesisSourceFixture singleShard = fillRetentionPeriod(Duration.ofMillis(20));
        fake.requestDuration = Duration.ofMillis(200);

        assertThat(singleShard.readFrom(singleShard.resolveStart()).getValues())
                .startsWith("10", "11")
                .endsWith("98", "99")
                .doesNotHaveDuplicates();
    }

    @Test
    void readerThatStaysAtTheTrimHorizonReportsDataLoss() {
        KinesisSourceFixture singleShard = fillRetentionPeriod(Duration.ofSeconds(5));
        var feed = new RecordingFeed();
        try (Source source = singleShard.createSource();
                SplitReader reader = source.open(singleShard.resolveStart(), 0)) {
            fake.requestDuration = Duration.ofSeconds(40);

            assertThatThrownBy(() -> feed.catchUp(reader)).hasMessageContaining(EXPIRED);
        }
    }

    @Test
    void readerReportsRecordsThatExpireWhileItReads() {
        KinesisSourceFixture singleShard = fixture.with("kinesis_shards", formatShardId(0));
        fake.send(0, "a", "b", "lost");
        fake.advanceClock(Duration.ofHours(23));
        fake.send(0, "kept");
        var feed = new RecordingFeed();
        try (Source source = singleShard.createSource();
                SplitReader reader = source.open(singleShard.resolveStart(), RecordingFeed.BUFFER_BYTES)) {
            while (feed.getValues().isEmpty()) {
                reader.poll(feed, Duration.ofSeconds(1));
            }
            fake.advanceClock(Duration.ofHours(2));

            assertThatThrownBy(() -> feed.catchUp(reader)).hasMessageContaining(EXPIRED);
            assertThat(feed.getValues()).containsExactly("a", "b");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idleShardRefreshesItsCheckpointPeriodicallyWithoutLoss(boolean rejectsExpiredSequenceNumbers) {
        fake.rejectsExpiredSequenceNumbers = rejectsExpiredSequenceNumbers;
        fake.send(0, "last for days");
        Map<Split, Position> committedPositions =
                fixture.readFrom(fixture.resolveStart()).getPositions();
        fake.advanceClock(Duration.ofMinutes(30));
        assertThat(fixture.readFrom(committedPositions).getPositions()).isEqualTo(committedPositions);

        for (int day = 0; day < 3; day++) {
            fake.advanceClock(Duration.ofHours(20));
            committedPositions = fixture.readFrom(committedPositions).getPositions();
        }
        fake.send(0, "at last");

        assertThat(fixture.readFrom(committedPositions).getValues()).containsExactly("at last");
    }

    @Test
    void missingShardFailsTheJobUntilItIsSkipped() {
        var committedPositions = new HashMap<>(fixture.resolveStart());
        fake.replaceWithChild(0);
        fake.send(2, "child");
        fake.expireShard(0);

        assertThat(fixture.discoverSplits(committedPositions)).isEmpty();
        assertThatThrownBy(() -> fixture.readFrom(committedPositions))
                .hasMessageContainingAll("no longer has " + formatShardId(0), "'kinesis_shards_pos' = 'SHARD_END'");

        committedPositions.putAll(fixture.with("kinesis_shards", formatShardId(0))
                .with("kinesis_shards_pos", "SHARD_END")
                .resolveStart());
        assertThat(fixture.readWithDiscovery(committedPositions)).containsExactly("child");
    }

    @Test
    void shardThatExpiredBeforeDiscoveryIsDataLoss() {
        KinesisSourceFixture listedShard =
                fixture.with("kinesis_shards", formatShardId(0)).with("kinesis_follow_resharding", "true");
        fake.replaceWithChild(0);
        Map<Split, Position> committedPositions =
                fixture.readFrom(fixture.resolveStart()).getPositions();
        fake.replaceWithChild(2);
        fake.expireShard(0);
        fake.expireShard(2);

        assertThatThrownBy(() -> fixture.readWithDiscovery(committedPositions))
                .hasMessageContainingAll(EXPIRED, formatShardId(3));
        assertThatThrownBy(() -> listedShard.discoverSplits(
                        Map.of(fixture.getSplit(0), committedPositions.get(fixture.getSplit(0)))))
                .hasMessageContainingAll("their child shards have expired", formatShardId(3));
    }

    @Test
    void timestampBeforeTheRetentionPeriodProducesAWarning() {
        fake.send(0, "oldest");
        KinesisSourceFixture early = fixture.with("kinesis_shards_pos", "2024-01-02 00:00:00");

        assertThat(early.readFrom(early.resolveStart()).getValues()).containsExactly("oldest");
        assertThat(early.warnings()).singleElement().asString().contains("24 hours", "starts at the oldest");
    }

    /// Sends 100 records at `interval`, and advances the clock until the first one is about to expire.
    private KinesisSourceFixture fillRetentionPeriod(Duration interval) {
        for (int index = 0; index < 100; index++) {
            fake.send(0, String.valueOf(index));
            fake.advanceClock(interval);
        }
        fake.advanceClock(Duration.ofHours(24).minus(interval.multipliedBy(100)));
        return fixture.with("kinesis_shards", formatShardId(0));
    }
}
