package io.millrace.testkit;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static io.millrace.testkit.RecordingFeed.readAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.api.Context;
import io.millrace.api.Factory;
import io.millrace.api.InvalidJobException;
import io.millrace.api.Settings;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.RecordingFeed.ReceivedMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/// The contract tests for a [Source]. The test of a source with unbounded splits extends [StreamContract] instead.
public abstract class SourceContract {
    protected SourceContract() {}

    /// Returns the factory under test.
    protected abstract Factory<Source> factory();

    /// Creates a few messages that do not change afterward, and returns the settings that read them from the beginning.
    protected abstract Settings sample();

    @Test
    protected void resumesFromAnyMessage() {
        Settings settings = sample();
        List<ReceivedMessage> messages = readFromStart(settings).getMessages();
        assertThat(messages).hasSizeGreaterThan(1);

        for (int i = 0; i < messages.size(); i++) {
            ReceivedMessage first = messages.get(i);
            assertThat(resumeAt(settings, Map.of(first.split(), first.position()))
                            .getValues())
                    .isEqualTo(messages.stream()
                            .skip(i)
                            .filter(later -> later.split().equals(first.split()))
                            .<@Nullable String>map(ReceivedMessage::value)
                            .toList());
        }
    }

    /// A job resumes at this position if the reply to a successful commit was lost.
    @Test
    protected void emitsNoMessageAgainAfterItsLastPosition() {
        Settings settings = sample();

        assertThat(resumeAt(settings, readFromStart(settings).getPositions()).getMessages())
                .isEmpty();
    }

    @Test
    protected void rewindsWhenReopened() {
        try (Source source = createSource(sample())) {
            Map<Split, Position> start = source.start(Set.of());
            List<ReceivedMessage> first = readAll(source, start).getMessages();

            assertThat(readAll(source, start).getMessages()).isNotEmpty().containsExactlyInAnyOrderElementsOf(first);
        }
    }

    /// A stale reader may report its positions as committed, but only the ledger is authoritative.
    @Test
    protected void startPositionIgnoresReportedCommits() {
        Settings settings = sample();
        var staleFeed = new RecordingFeed();
        try (Source source = createSource(settings);
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            reader.committed(staleFeed.catchUp(reader).getPositions());
        }

        assertThat(readFromStart(settings).getMessages())
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(staleFeed.getMessages());
    }

    @Test
    protected void propagatesAnExceptionFromTheFeed() {
        var failure = new IllegalStateException("the feed failed");
        var failingFeed = new Feed() {
            @Override
            public void accept(Split split, Message message) {
                throw failure;
            }

            @Override
            public void advance(Split split, Position next) {}
        };

        try (Source source = createSource(sample());
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            assertThatThrownBy(() -> {
                        boolean isAtEnd = false;
                        while (!isAtEnd) {
                            isAtEnd = reader.poll(failingFeed, Duration.ofSeconds(1));
                        }
                    })
                    .isSameAs(failure);
        }
    }

    @Test
    protected void rejectsAMalformedPosition() {
        Settings settings = sample();
        Split split = readFromStart(settings).getMessages().getFirst().split();

        assertThatException().isThrownBy(() -> resumeAt(settings, Map.of(split, new Position("?"))));
    }

    @Test
    protected void rejectsAnUnknownOption() {
        Settings settings = sample().with("no_such_option", "1");

        assertThatThrownBy(() -> createSource(settings))
                .isInstanceOf(InvalidJobException.class)
                .hasMessageContaining("no_such_option");
    }

    final RecordingFeed readFromStart(Settings settings) {
        try (Source source = createSource(settings)) {
            return readAll(source, source.start(Set.of()));
        }
    }

    /// Reads as a new process would: from stored `positions`, without calling [Source#start].
    final RecordingFeed resumeAt(Settings settings, Map<Split, Position> positions) {
        try (Source source = createSource(settings)) {
            return readAll(source, positions);
        }
    }

    final Source createSource(Settings settings) {
        return factory().create(new Context("contract", settings, _ -> {}));
    }
}
