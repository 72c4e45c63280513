package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Factory;
import io.millrace.api.OutageException;
import io.millrace.api.Settings;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.RecordingFeed.ReceivedMessage;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

final class MemorySourceTest extends StreamContract {
    private final MemorySource source = new MemorySource();
    private int splitCount;

    @Override
    protected Factory<Source> factory() {
        return source.factory();
    }

    @Override
    protected Settings settings() {
        return Settings.NONE;
    }

    @Override
    protected Split addSplit() {
        var split = new Split("split" + splitCount++);
        source.append(split.id());
        return split;
    }

    @Override
    protected void append(Split split, String... values) {
        source.append(split.id(), values);
    }

    @Override
    protected boolean hasTombstones() {
        return true;
    }

    @Test
    void emitsBytesAndTombstones() {
        source.append("s", new byte[] {'a'});
        source.appendTombstone("s");

        var feed = RecordingFeed.readAll(source, source.start(Set.of()));

        assertThat(feed.getValues()).containsExactly("a", null);
        assertThat(feed.getMessages()).extracting(ReceivedMessage::location).containsExactly("offset 0", "offset 1");
    }

    @Test
    void failsOnePollOnRequest() {
        source.append("s", "a");
        var failure = new OutageException("down");
        source.failNextPoll(failure);

        assertThatThrownBy(() -> RecordingFeed.readAll(source, source.start(Set.of())))
                .isSameAs(failure);
        assertThat(RecordingFeed.readAll(source, source.start(Set.of())).getValues())
                .containsExactly("a");
    }

    @Test
    void wakesAWaitingReader() {
        source.append("s");
        var feed = new RecordingFeed();
        try (SplitReader reader = source.open(source.start(Set.of()), 1)) {
            var poll = CompletableFuture.supplyAsync(() -> reader.poll(feed, Duration.ofHours(1)));
            source.append("s", "a");

            assertThat(poll).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(true);
            assertThat(feed.getValues()).containsExactly("a");
        }
    }
}
