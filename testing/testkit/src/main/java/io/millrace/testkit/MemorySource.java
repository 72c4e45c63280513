package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.millrace.api.Factory;
import io.millrace.api.MillraceException;
import io.millrace.api.OutageException;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Gauge;
import io.millrace.api.source.Message;
import io.millrace.api.source.MessageMetadata;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// An in-memory stream for tests. Jobs read it from the beginning, and any thread may append to it concurrently. The
/// token of a position is the 0-based offset.
///
/// ```java
/// var orders = new MemorySource();
/// orders.append("east", "1,apple", "2,pear");
/// Plugin plugin = () -> List.of(orders.factory());
/// ```
public final class MemorySource implements Source, Gauge {
    private static final int MAX_FETCH_SIZE = 1_000;

    private final Map<Split, List<Entry>> logs = new LinkedHashMap<>();
    private final Queue<RuntimeException> failures = new ArrayDeque<>();

    /// Returns the factory for the source type `memory`, which has no options. It always returns this source.
    public Factory<Source> factory() {
        return new Factory<>(Source.class, "memory", List.of(), _ -> this);
    }

    /// Atomically appends one UTF-8 message for each of `values`; `null` is a tombstone. It creates `split` if it does
    /// not exist, even if `values` is empty.
    public synchronized void append(String split, @Nullable String... values) {
        List<Entry> log = getOrCreateLog(split);
        for (String value : values) {
            addEntry(log, null, encodeUtf8(value));
        }
    }

    /// Appends one message with a copy of `value`.
    public synchronized void append(String split, byte[] value) {
        addEntry(getOrCreateLog(split), null, ByteBuffer.wrap(value.clone()));
    }

    /// Appends one message without a key or a value.
    public synchronized void appendTombstone(String split) {
        addEntry(getOrCreateLog(split), null, null);
    }

    /// Appends one message with a UTF-8 `key`. If `value` is `null`, the message is a tombstone.
    public synchronized void appendKeyed(String split, String key, @Nullable String value) {
        addEntry(getOrCreateLog(split), encodeUtf8(key), encodeUtf8(value));
    }

    /// Appends messages of `topic` with the UTF-8 `key` to the split that has the topic's name.
    public synchronized void appendToTopic(String topic, @Nullable String key, @Nullable String... values) {
        List<Entry> log = getOrCreateLog(topic);
        for (String value : values) {
            log.add(new Entry(log.size(), topic, encodeUtf8(key), Map.of(), encodeUtf8(value)));
        }
        notifyAll();
    }

    /// Appends one message with the topic, key and headers of `metadata`. If `value` is `null`, it is a tombstone.
    public synchronized void appendMessage(String split, MessageMetadata metadata, byte @Nullable [] value) {
        List<Entry> log = getOrCreateLog(split);
        ByteBuffer bytes = value == null ? null : ByteBuffer.wrap(value.clone());
        log.add(new Entry(log.size(), metadata.topic(), metadata.key(), metadata.headers(), bytes));
        notifyAll();
    }

    /// Appends a message to the split `topic-partition`. If `value` is `null`, the message is a tombstone.
    public synchronized void appendToPartition(
            String topic, int partition, @Nullable String key, @Nullable String value) {
        List<Entry> log = getOrCreateLog(topic + "-" + partition);
        log.add(new Entry(log.size(), topic, encodeUtf8(key), Map.of(), encodeUtf8(value)));
        notifyAll();
    }

    /// Makes the next poll of any reader throw `failure`. Several failures are thrown in order, one for each poll.
    public synchronized void failNextPoll(RuntimeException failure) {
        failures.add(failure);
        notifyAll();
    }

    @Override
    public Map<Split, Position> discover(Map<Split, Position> committed) {
        return start(committed.keySet());
    }

    @Override
    public synchronized Map<Split, Position> start(Set<Split> known) {
        var found = new LinkedHashMap<Split, Position>();
        logs.keySet().stream()
                .filter(split -> !known.contains(split))
                .forEach(split -> found.put(split, toPosition(0)));
        return found;
    }

    @Override
    public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
        var offsets = new LinkedHashMap<Split, Integer>();
        positions.forEach((split, position) -> offsets.put(split, toOffset(position)));
        return new Reader(offsets);
    }

    @Override
    public boolean canPauseSplits() {
        return true;
    }

    /// Returns the id of `split` without a trailing partition number.
    @Override
    public Optional<String> findTopic(Split split) {
        return Optional.of(split.id().replaceFirst("-\\d+$", ""));
    }

    @Override
    public synchronized Map<Split, Position> findTailPositions(int messageCount) {
        var positions = new LinkedHashMap<Split, Position>();
        logs.forEach((split, log) ->
                positions.put(split, toPosition(Math.max(0, log.size() - Math.ceilDiv(messageCount, logs.size())))));
        return positions;
    }

    @Override
    public Mark mark(Split split, Position next) {
        return new Mark(split.id(), Integer.toString(toOffset(next) - 1), next.token());
    }

    @Override
    public synchronized Map<Split, Long> lag(Map<Split, Position> positions) {
        var lags = new LinkedHashMap<Split, Long>();
        positions.forEach((split, next) ->
                lags.put(split, Math.max(0L, logs.getOrDefault(split, List.of()).size() - toOffset(next))));
        return lags;
    }

    private final class Reader implements SplitReader {
        private final Map<Split, Integer> offsets;
        private Set<Split> pausedSplits = Set.of();

        Reader(Map<Split, Integer> offsets) {
            this.offsets = offsets;
        }

        /// Holds no lock while the feed runs, since the feed may block.
        @Override
        public boolean poll(Feed feed, Duration timeout) {
            awaitMessages(getUnpausedOffsets(), timeout);
            offsets.replaceAll((split, offset) -> {
                int nextOffset = offset;
                for (Entry entry : fetchEntries(split, offset)) {
                    if (pausedSplits.contains(split)) {
                        break;
                    }
                    feed.accept(split, entry);
                    nextOffset++;
                }
                if (nextOffset > offset) {
                    feed.advance(split, toPosition(nextOffset));
                }
                return nextOffset;
            });
            return MemorySource.this.isAtEnd(getUnpausedOffsets());
        }

        @Override
        public boolean isAtEnd(Split split, boolean areAllAtEnd) {
            return MemorySource.this.isAtEnd(Map.of(split, Objects.requireNonNull(offsets.get(split))));
        }

        @Override
        public void setPausedSplits(Set<Split> splits) {
            pausedSplits = Set.copyOf(splits);
        }

        private Map<Split, Integer> getUnpausedOffsets() {
            var unpaused = new HashMap<>(offsets);
            unpaused.keySet().removeAll(pausedSplits);
            return unpaused;
        }
    }

    private synchronized void awaitMessages(Map<Split, Integer> offsets, Duration timeout) {
        long deadlineNanos = System.nanoTime() + timeout.toNanos();
        try {
            while (failures.isEmpty() && isAtEnd(offsets) && deadlineNanos - System.nanoTime() > 0) {
                NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutageException("Interrupted while waiting for messages.", e);
        }
        if (!failures.isEmpty()) {
            throw failures.remove();
        }
    }

    private synchronized List<Entry> fetchEntries(Split split, int offset) {
        List<Entry> log = getOrCreateLog(split.id());
        if (offset > log.size()) {
            throw new MillraceException("Split '%s' ends before offset %s.".formatted(split.id(), offset));
        }
        return List.copyOf(log.subList(offset, Math.min(log.size(), offset + MAX_FETCH_SIZE)));
    }

    private synchronized boolean isAtEnd(Map<Split, Integer> offsets) {
        return offsets.entrySet().stream()
                .allMatch(offset -> offset.getValue()
                        == getOrCreateLog(offset.getKey().id()).size());
    }

    private List<Entry> getOrCreateLog(String split) {
        return logs.computeIfAbsent(new Split(split), _ -> new ArrayList<>());
    }

    private static @Nullable ByteBuffer encodeUtf8(@Nullable String text) {
        return text == null ? null : ByteBuffer.wrap(text.getBytes(UTF_8));
    }

    private void addEntry(List<Entry> log, @Nullable ByteBuffer key, @Nullable ByteBuffer bytes) {
        log.add(new Entry(log.size(), null, key, Map.of(), bytes));
        notifyAll();
    }

    private static Position toPosition(int offset) {
        return new Position(Integer.toString(offset));
    }

    private static int toOffset(Position position) {
        return Integer.parseInt(position.token());
    }

    private record Entry(
            int offset,
            @Nullable String topic,
            @Nullable ByteBuffer key,
            Map<String, ByteBuffer> headers,
            @Nullable ByteBuffer bytes)
            implements Message {
        @Override
        public MessageMetadata envelope() {
            return new MessageMetadata(topic, null, (long) offset, null, key, headers, bytes == null);
        }

        @Override
        public @Nullable ByteBuffer value() {
            return bytes == null ? null : bytes.duplicate();
        }

        @Override
        public Position position() {
            return toPosition(offset);
        }

        @Override
        public String location() {
            return "offset " + offset;
        }
    }
}
