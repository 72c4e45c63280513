package io.millrace.source.kinesis;

import static java.util.stream.Collectors.toSet;

import io.millrace.api.Context;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/// A Kinesis data stream, with a split for each shard.
final class KinesisSource implements Source, Gauge {
    private static final Duration PREVIEW_LOOKBACK = Duration.ofMinutes(10);

    private final Context context;
    private final StreamSubscription subscription;
    private final KinesisStreamClient client;
    private final DataLossDetector dataLossDetector;

    KinesisSource(Context context) {
        this(context, () -> KinesisClientHandle.of(context.settings()), InstantSource.system());
    }

    KinesisSource(Context context, Supplier<KinesisClientHandle> clientFactory, InstantSource clock) {
        this.context = context;
        subscription = StreamSubscription.of(context.settings());
        client = new KinesisStreamClient(
                context.settings().get(StreamSubscription.STREAM),
                new AwsConfig(context.settings()),
                clientFactory,
                clock);
        dataLossDetector = new DataLossDetector(context.job(), subscription);
    }

    @Override
    public Map<Split, Position> start(Set<Split> knownSplits) {
        Set<String> knownShardIds = knownSplits.stream()
                .filter(subscription::belongsToStream)
                .map(StreamSubscription::getShardId)
                .collect(toSet());
        return mapToSplits(
                new StartPositionResolver(context, subscription, client, Duration.ZERO)
                        .resolveCheckpoints(knownShardIds),
                ShardCheckpoint::encode);
    }

    /// Starts at a recent time, because Kinesis cannot seek backwards by a record count.
    @Override
    public Map<Split, Position> preview(int messageCount) {
        return mapToSplits(
                new StartPositionResolver(context, subscription, client, PREVIEW_LOOKBACK).resolveCheckpoints(Set.of()),
                ShardCheckpoint::encode);
    }

    @Override
    public boolean covers(Split split) {
        return subscription.belongsToStream(split) && subscription.coversShard(StreamSubscription.getShardId(split));
    }

    @Override
    public Map<Split, Position> discover(Map<Split, Position> committed) {
        Map<String, ShardCheckpoint> checkpoints = decodeCheckpoints(committed);
        StreamSnapshot snapshot = client.describeStream();
        if (!DataLossDetector.isSameStream(snapshot, checkpoints)) {
            // The readers report that. Failing here would also fail every ALTER of the source's settings.
            return Map.of();
        }
        var lineage = new ShardLineage(subscription, snapshot);
        dataLossDetector.checkChildShardsSelected(lineage, checkpoints);
        return mapToSplits(lineage.findReadyShards(checkpoints), ShardCheckpoint::encode);
    }

    @Override
    public SplitReader open(Map<Split, Position> startPositions, long bufferBytes) {
        return new KinesisReader(
                client,
                dataLossDetector,
                decodeCheckpoints(startPositions),
                context.settings().get(FetchRateController.POLL_INTERVAL),
                bufferBytes);
    }

    @Override
    public Mark mark(Split split, Position next) {
        ShardCheckpoint checkpoint = ShardCheckpoint.decode(next);
        String position = checkpoint.position().toOptionValue();
        return new Mark(
                StreamSubscription.getShardId(split),
                position,
                checkpoint.isFinished() ? StartPosition.SHARD_END : position);
    }

    @Override
    public Unit unit() {
        return Unit.MILLISECONDS;
    }

    @Override
    public Map<Split, Long> lag(Map<Split, Position> positions) {
        return mapToSplits(new LagProbe(client).measureLags(decodeCheckpoints(positions)), millis -> millis);
    }

    @Override
    public void close() {
        client.close();
    }

    private static Map<String, ShardCheckpoint> decodeCheckpoints(Map<Split, Position> positions) {
        var checkpoints = new HashMap<String, ShardCheckpoint>();
        positions.forEach((split, position) ->
                checkpoints.put(StreamSubscription.getShardId(split), ShardCheckpoint.decode(position)));
        return checkpoints;
    }

    private <T, R> Map<Split, R> mapToSplits(Map<String, T> valuesByShard, Function<T, R> mapper) {
        var values = new LinkedHashMap<Split, R>();
        valuesByShard.forEach((shardId, value) -> values.put(subscription.toSplit(shardId), mapper.apply(value)));
        return values;
    }
}
