package io.millrace.source.kinesis;

import io.millrace.api.InvalidJobException;
import io.millrace.api.Option;
import io.millrace.api.Settings;
import io.millrace.api.source.Split;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// The stream and shards that a job reads, and their start positions.
///
/// @param listedShardIds the value of `kinesis_shards`; empty if the job reads all current and future shards
/// @param startPositions one for each listed shard, or one for all
/// @param followsResharding whether the descendants of the listed shards are also read
record StreamSubscription(
        String stream, List<String> listedShardIds, List<StartPosition> startPositions, boolean followsResharding) {
    static final Option<StreamId> STREAM = Option.text("kinesis_stream")
            .map(StreamId::parse)
            .alias("aws.kinesis_stream")
            .required()
            .help("The name or the ARN of the stream to read.");
    private static final Option<List<String>> SHARDS = Option.text("kinesis_shards")
            .map(StreamSubscription::parseShards)
            .alterEffect(Option.AlterEffect.SPLIT_FILTER)
            .help(
                    "The ids of the shards to read. By default, all shards are read, including those created by resharding.");
    private static final Option<List<StartPosition>> POSITIONS = Option.text("kinesis_shards_pos")
            .map(text -> splitList(text).map(StartPosition::parse).toList())
            .alterEffect(Option.AlterEffect.START_POSITION)
            .help("Where to start: TRIM_HORIZON, LATEST, a time, the sequence number to start after, or SHARD_END,"
                    + " for each listed shard or one for all.");
    static final Option<StartPosition> DEFAULT_POSITION = Option.text("kinesis_default_pos")
            .map(text -> StartPosition.parse(text.strip()))
            .orElse("LATEST")
            .help("Where to start without kinesis_shards_pos. Changing it does not change existing positions.");
    private static final Option<Boolean> FOLLOW_RESHARDING = Option.flag("kinesis_follow_resharding")
            .help("Also reads the descendants of the shards in kinesis_shards.");

    static final List<Option<?>> OPTIONS = List.of(STREAM, SHARDS, POSITIONS, DEFAULT_POSITION, FOLLOW_RESHARDING);

    StreamSubscription {
        if (startPositions.size() > 1 && startPositions.size() != listedShardIds.size()) {
            throw new InvalidJobException(("kinesis_shards_pos has %s values, but kinesis_shards %s."
                            + " List a shard for each position, or specify one position for all.")
                    .formatted(
                            startPositions.size(),
                            listedShardIds.isEmpty() ? "is not specified" : "has " + listedShardIds.size()));
        }
    }

    static StreamSubscription of(Settings settings) {
        return new StreamSubscription(
                settings.get(STREAM).name(),
                settings.find(SHARDS).orElse(List.of()),
                settings.find(POSITIONS).orElse(List.of(settings.get(DEFAULT_POSITION))),
                settings.find(FOLLOW_RESHARDING).orElse(false));
    }

    boolean hasListedShards() {
        return !listedShardIds.isEmpty();
    }

    boolean hasStartPosition(String shardId) {
        return !hasListedShards() || listedShardIds.contains(shardId);
    }

    StartPosition getStartPosition(String shardId) {
        return startPositions.size() == 1
                ? startPositions.getFirst()
                : startPositions.get(listedShardIds.indexOf(shardId));
    }

    /// Whether the job reads `shardId` once it has a position in it.
    boolean coversShard(String shardId) {
        return followsResharding || hasStartPosition(shardId);
    }

    boolean belongsToStream(Split split) {
        return split.id().startsWith(stream + "/");
    }

    Split toSplit(String shardId) {
        return new Split(stream + "/" + shardId);
    }

    static String getShardId(Split split) {
        return split.id().substring(split.id().indexOf('/') + 1);
    }

    private static List<String> parseShards(String text) {
        List<String> shardIds = splitList(text).toList();
        if (!shardIds.stream().allMatch(id -> id.matches("[\\w.-]{1,128}"))) {
            throw new IllegalArgumentException("expected a comma-separated list of ids such as shardId-000000000000");
        } else if (Set.copyOf(shardIds).size() < shardIds.size()) {
            throw new IllegalArgumentException("expected each shard once");
        }
        return shardIds;
    }

    private static Stream<String> splitList(String text) {
        return Arrays.stream(text.split(",", -1)).map(String::strip);
    }
}
