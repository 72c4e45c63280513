package io.millrace.source.kinesis;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.InvalidJobException;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KinesisSandbox;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/// Splits and merges, on kinesalite.
final class ReshardingTest {
    private final KinesisSandbox kinesis = KinesisSandbox.getShared();
    private final String stream = kinesis.newStream(2);
    private final KinesisSourceFixture fixture = KinesisSourceFixture.of(stream);

    @Test
    void aMergedShardWaitsUntilBothParentsAreCommitted() {
        Map<Split, Position> committed = new HashMap<>(fixture.resolveStart());
        kinesis.send(stream, 0, "left");
        kinesis.send(stream, 1, "right");
        kinesis.mergeShards(stream, 0, 1);
        kinesis.send(stream, 2, "merged");
        Map<Split, Position> readPositions = fixture.readFrom(committed).getPositions();

        assertThat(fixture.discoverSplits(committed)).isEmpty();
        committed.put(fixture.getSplit(0), readPositions.get(fixture.getSplit(0)));
        assertThat(fixture.discoverSplits(committed)).isEmpty();
        assertThat(fixture.readFrom(fixture.discoverSplits(readPositions)).getValues())
                .containsExactly("merged");
        assertThat(fixture.getDisplayPosition(fixture.getSplit(0), readPositions.get(fixture.getSplit(0)))
                        .next())
                .isEqualTo("SHARD_END");
    }

    @Test
    void aJobThatIsCreatedAfterReshardingKeepsTheOrder() {
        kinesis.send(stream, 0, "first");
        kinesis.splitShard(stream, 0);
        kinesis.send(stream, 3, "second");
        kinesis.mergeShards(stream, 3, 1);
        kinesis.send(stream, 4, "third");

        assertThat(fixture.resolveStart()).containsOnlyKeys(fixture.getSplit(0), fixture.getSplit(1));
        assertThat(fixture.readWithDiscovery(fixture.resolveStart())).containsExactly("first", "second", "third");
    }

    @Test
    void latestIsResolvedAtTheStartAndLaterChildrenAreReadCompletely() {
        KinesisSourceFixture latest = fixture.without("kinesis_default_pos");
        kinesis.send(stream, 0, "old");
        kinesis.send(stream, 1, "old");
        kinesis.splitShard(stream, 0);
        Map<Split, Position> start = latest.resolveStart();
        kinesis.send(stream, 1, "new");
        kinesis.splitShard(stream, 1);
        kinesis.send(stream, 4, "newer");

        assertThat(latest.warnings()).singleElement().asString().contains("LATEST skips", "TRIM_HORIZON");
        assertThat(latest.resolveStart(start.keySet().toArray(Split[]::new))).isEmpty();
        assertThat(latest.readWithDiscovery(start)).containsExactly("new", "newer");
    }

    @Test
    void childThatReplacesItsParentInTheListStartsAtItsBeginning() {
        kinesis.splitShard(stream, 0);
        kinesis.send(stream, 2, "early");
        KinesisSourceFixture changed = fixture.without("kinesis_default_pos").with("kinesis_shards", formatShardId(2));

        assertThat(changed.readFrom(changed.resolveStart(fixture.getSplit(0))).getValues())
                .containsExactly("early");
    }

    @Test
    void closedListedShardFailsTheJobUnlessItFollowsResharding() {
        KinesisSourceFixture listedShard = fixture.with("kinesis_shards", formatShardId(0));
        Map<Split, Position> start = listedShard.resolveStart();
        kinesis.send(stream, 1, "not listed");
        kinesis.splitShard(stream, 0);
        kinesis.send(stream, 2, "child");

        assertThatThrownBy(() -> listedShard.readWithDiscovery(start))
                .hasMessageContainingAll(
                        formatShardId(2), formatShardId(3), "FROM KINESIS ('kinesis_follow_resharding' = 'true')");
        assertThat(listedShard.with("kinesis_follow_resharding", "true").readWithDiscovery(start))
                .containsExactly("child");
    }

    @Test
    void aChildHasAPositionOfItsOwnOnlyAfterItsParentsEnd() {
        kinesis.send(stream, 0, "parent");
        kinesis.splitShard(stream, 0);
        kinesis.send(stream, 2, "child");
        KinesisSourceFixture both = fixture.with("kinesis_shards", formatShardId(0) + "," + formatShardId(2));

        assertThatThrownBy(both.with("kinesis_shards_pos", "TRIM_HORIZON, LATEST")::resolveStart)
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining(formatShardId(2) + " is a child of " + formatShardId(0));
        assertThat(both.readFrom(both.with("kinesis_shards_pos", "SHARD_END, TRIM_HORIZON")
                                .resolveStart())
                        .getValues())
                .containsExactly("child");
    }
}
