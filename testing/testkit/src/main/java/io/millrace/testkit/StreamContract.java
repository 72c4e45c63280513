package io.millrace.testkit;

import static io.millrace.testkit.RecordingFeed.BUFFER_BYTES;
import static io.millrace.testkit.RecordingFeed.readAll;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.millrace.api.Settings;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.testkit.RecordingFeed.ReceivedMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/// The contract tests for a [Source] with unbounded splits. A subclass provides each test with a separate stream that
/// initially has no splits.
public abstract class StreamContract extends SourceContract {
    protected StreamContract() {}

    /// Returns the settings that read this test's stream from the beginning. It is called after the first [#addSplit].
    protected abstract Settings settings();

    /// Adds an empty split to the stream.
    protected abstract Split addSplit();

    /// Appends one message for each of `values`, and returns once they are readable. `null` is a tombstone.
    protected abstract void append(Split split, @Nullable String... values);

    /// Returns whether this source supports messages without a value.
    protected abstract boolean hasTombstones();

    @Override
    protected final Settings sample() {
        append(addSplit(), "a", "b", "c");
        return settings();
    }

    @Test
    protected void readsEachSplitCompletelyAndInOrder() {
        Split first = addSplit();
        Split second = addSplit();
        String[] firstValues = generateBacklog("first");
        String[] secondValues = generateBacklog("second");
        append(first, firstValues);
        append(second, secondValues);

        var bySplit = readFromStart(settings()).getMessages().stream()
                .collect(groupingBy(ReceivedMessage::split, mapping(ReceivedMessage::value, toList())));

        assertThat(bySplit).isEqualTo(Map.of(first, List.of(firstValues), second, List.of(secondValues)));
    }

    @Test
    protected void emitsValuesUnchanged() {
        @Nullable
        String[] values = {"", " naïve,\t水車 ", hasTombstones() ? null : "", "x".repeat(2 * (int) BUFFER_BYTES)};
        append(addSplit(), values);

        assertThat(readFromStart(settings()).getValues()).containsExactly(values);
    }

    @Test
    protected void givesEachMessageAUniqueLocation() {
        append(addSplit(), "same", "same", "same");

        assertThat(readFromStart(settings()).getMessages())
                .extracting(ReceivedMessage::location)
                .hasSize(3)
                .doesNotHaveDuplicates();
    }

    @Test
    protected void resumesWithNewMessages() {
        Split split = addSplit();
        append(split, "a", "b");
        Map<Split, Position> endPositions = readFromStart(settings()).getPositions();

        assertThat(resumeAt(settings(), endPositions).getValues()).isEmpty();
        append(split, "c");
        assertThat(resumeAt(settings(), endPositions).getValues()).containsExactly("c");
    }

    @Test
    protected void readsOnlyAssignedSplits() {
        Split assignedSplit = addSplit();
        append(assignedSplit, "assigned");
        append(addSplit(), "unassigned");
        try (Source source = createSource(settings())) {
            var positions = new HashMap<>(source.start(Set.of()));
            positions.keySet().retainAll(Set.of(assignedSplit));

            assertThat(readAll(source, positions).getValues()).containsExactly("assigned");
        }
    }

    @Test
    protected void isNotCaughtUpWhileLaterMessagesAreUnread() {
        Split split = addSplit();
        var feed = new RecordingFeed();
        try (Source source = createSource(settings());
                SplitReader reader = source.open(source.start(Set.of()), BUFFER_BYTES)) {
            assertThat(feed.catchUp(reader).getValues()).isEmpty();

            for (int sentCount = 1; sentCount <= 5; sentCount++) {
                append(split, "later");
                assertThat(feed.catchUp(reader).getValues()).hasSize(sentCount);
            }
        }
    }

    @Test
    protected void discoversNewSplitsAtTheirBeginning() {
        Split existing = addSplit();
        try (Source source = createSource(settings())) {
            Map<Split, Position> start = source.start(Set.of());
            assertThat(start).containsOnlyKeys(existing);
            assertThat(source.discover(start)).isEmpty();
            Split added = addSplit();
            append(added, "before discovery");

            Map<Split, Position> discovered = source.discover(start);

            assertThat(discovered).containsOnlyKeys(added);
            assertThat(readAll(source, discovered).getValues()).containsExactly("before discovery");
        }
    }

    @Test
    protected void startsOnlyUnknownSplitsAndCoversAllSplits() {
        Split known = addSplit();
        Split added = addSplit();
        try (Source source = createSource(settings())) {
            assertThat(source.start(Set.of(known))).containsOnlyKeys(added);
            assertThat(source.start(Set.of(known, added))).isEmpty();
            assertThat(List.of(known, added)).allMatch(source::covers);
        }
    }

    @Test
    protected void reportsLagAndDisplayPositions() {
        Split split = addSplit();
        append(split, "a", "b");
        try (Source source = createSource(settings())) {
            assumeTrue(source instanceof Gauge, "this source does not implement Gauge");
            var gauge = (Gauge) source;
            Map<Split, Position> start = source.start(Set.of());
            RecordingFeed feed = readAll(source, start);

            assertThat(gauge.lag(start).get(split)).isPositive();
            assertThat(gauge.lag(feed.getPositions())).isEqualTo(Map.of(split, 0L));
            assertThat(gauge.lag(Map.of())).isEmpty();
            assertThat(feed.getMessages())
                    .map(message -> gauge.mark(split, message.position()).next())
                    .doesNotHaveDuplicates();
        }
    }

    /// Returns more data than a reader's buffer holds.
    private static String[] generateBacklog(String label) {
        return IntStream.range(0, 3_000)
                .mapToObj(i -> "%s %0100d".formatted(label, i))
                .toArray(String[]::new);
    }
}
