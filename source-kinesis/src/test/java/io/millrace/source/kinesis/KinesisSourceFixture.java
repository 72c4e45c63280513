package io.millrace.source.kinesis;

import static io.millrace.sandbox.KinesisSandbox.formatShardId;

import io.millrace.api.Context;
import io.millrace.api.Settings;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.sandbox.KinesisSandbox;
import io.millrace.testkit.RecordingFeed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/// The Kinesis source of a job named `orders`. Each call creates a new source, as a new process would.
record KinesisSourceFixture(Settings settings, Function<Context, Source> sourceConstructor, List<String> warnings) {
    /// A job that reads a stream of the sandbox from its beginning.
    static KinesisSourceFixture of(String stream) {
        return of(KinesisSandbox.getShared().getSourceSettings(stream), KinesisSource::new);
    }

    static KinesisSourceFixture of(FakeKinesis fake) {
        return of(
                Map.of("kinesis_stream", "s", "aws.region", "us-east-1"),
                context -> new KinesisSource(
                        context, () -> new KinesisClientHandle(fake, List.of()), fake::getClientTime));
    }

    private static KinesisSourceFixture of(Map<String, String> settings, Function<Context, Source> sourceConstructor) {
        return new KinesisSourceFixture(Settings.of(settings), sourceConstructor, new ArrayList<>())
                .with("kinesis_default_pos", "TRIM_HORIZON")
                .with("kinesis_poll_interval_ms", "200");
    }

    KinesisSourceFixture with(String key, String value) {
        return new KinesisSourceFixture(settings.with(key, value), sourceConstructor, new ArrayList<>());
    }

    KinesisSourceFixture without(String key) {
        var values = new HashMap<>(settings.values());
        values.remove(key);
        return new KinesisSourceFixture(new Settings(values), sourceConstructor, new ArrayList<>());
    }

    Source createSource() {
        return KinesisPlugin.createFactory(sourceConstructor).create(new Context("orders", settings, warnings::add));
    }

    Split getSplit(int shard) {
        return StreamSubscription.of(settings).toSplit(formatShardId(shard));
    }

    Map<Split, Position> resolveStart(Split... knownSplits) {
        return withSource(source -> source.start(Set.of(knownSplits)));
    }

    Map<Split, Position> discoverSplits(Map<Split, Position> committed) {
        return withSource(source -> source.discover(committed));
    }

    Map<Split, Long> getLag(Map<Split, Position> positions) {
        return withSource(source -> ((Gauge) source).lag(positions));
    }

    Gauge.Mark getDisplayPosition(Split split, Position position) {
        return withSource(source -> ((Gauge) source).mark(split, position));
    }

    RecordingFeed readFrom(Map<Split, Position> startPositions) {
        return withSource(source -> RecordingFeed.readAll(source, startPositions));
    }

    /// Alternates reading and discovery, as a job that runs until it has caught up does.
    List<String> readWithDiscovery(Map<Split, Position> startPositions) {
        var values = new ArrayList<String>();
        var committed = new HashMap<>(startPositions);
        Map<Split, Position> newSplits = Map.of();
        do {
            committed.putAll(newSplits);
            RecordingFeed feed = readFrom(committed);
            values.addAll(feed.getValues());
            committed.putAll(feed.getPositions());
            newSplits = discoverSplits(committed);
        } while (!newSplits.isEmpty());
        return values;
    }

    private <T> T withSource(Function<Source, T> action) {
        try (Source source = createSource()) {
            return action.apply(source);
        }
    }
}
