package io.millrace.source.kafka;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.sandbox.KafkaSandbox;
import io.millrace.testkit.RecordingFeed;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// What a caller that merges partitions requires of the reader.
final class PausingTest {
    private final KafkaSandbox kafka = KafkaSandbox.getShared();
    private final String topic = kafka.newTopic(2);
    private final Split first = new Split(topic + "-0");
    private final Split second = new Split(topic + "-1");
    private final KafkaSourceFixture fixture = KafkaSourceFixture.of(kafka, topic);

    @Test
    void pausedSplitIsNeitherEmittedNorAtItsEnd() {
        kafka.send(topic, 0, "paused");
        kafka.send(topic, 1, "active");
        try (Source source = fixture.createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            reader.setPausedSplits(Set.of(first));
            var feed = new RecordingFeed().catchUp(reader);

            assertThat(feed.getValues()).containsExactly("active");
            assertThat(reader.isAtEnd(first, true)).isFalse();
            assertThat(reader.isAtEnd(second, true)).isTrue();

            reader.setPausedSplits(Set.of());

            assertThat(feed.catchUp(reader).getValues()).containsExactly("active", "paused");
            assertThat(reader.isAtEnd(first, true)).isTrue();
        }
    }

    @Test
    void idleSplitIsAtItsEndWhileAnotherHasABacklog() {
        kafka.send(topic, 0, "a", "b", "c");
        var feed = new RecordingFeed();
        try (Source source = fixture.with("max.poll.records", "1").createSource();
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            assertThat(reader.poll(feed, KafkaSourceFixture.ASYNC_TIMEOUT)).isFalse();
            assertThat(reader.isAtEnd(second, false)).isTrue();
            assertThat(reader.isAtEnd(first, false)).isFalse();

            kafka.send(topic, 1, "unread");

            assertThat(reader.poll(feed, KafkaSourceFixture.ASYNC_TIMEOUT)).isFalse();
            assertThat(reader.isAtEnd(second, false)).isFalse();
        }
    }

    /// A resume must not wait for the idle partition's fetch. The messages exceed what is retained while paused.
    @Test
    void pausingFromTheFeedStopsAtTheNextMessageAndLosesNone() {
        String[] values = IntStream.range(0, 3_000)
                .mapToObj(index -> "%1000d".formatted(index))
                .toArray(String[]::new);
        kafka.send(topic, 0, values);
        var recorder = new RecordingFeed();
        try (Source source = fixture.with("fetch.max.wait.ms", "100000")
                        .with("request.timeout.ms", "200000")
                        .createSource();
                SplitReader reader = source.open(source.start(Set.of()), 3 << 20)) {
            var feed = new Feed() {
                int messageCount;

                @Override
                public void accept(Split split, Message message) {
                    recorder.accept(split, message);
                    if (++messageCount % 300 == 0) {
                        reader.setPausedSplits(Set.of(first));
                    }
                }

                @Override
                public void advance(Split split, Position next) {
                    recorder.advance(split, next);
                }
            };
            for (int expectedCount = 300; expectedCount <= values.length; expectedCount += 300) {
                reader.setPausedSplits(Set.of());
                while (feed.messageCount < expectedCount) {
                    var _ = reader.poll(feed, Duration.ofMillis(20));
                }
                assertThat(recorder.catchUp(reader).getMessages()).hasSize(expectedCount);
                assertThat(ExternalConsumerAdapter.getOffset(
                                Objects.requireNonNull(recorder.getPositions().get(first))))
                        .isEqualTo(expectedCount);
            }
        }

        assertThat(recorder.getValues()).containsExactly(values);
    }
}
