package io.millrace.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// The messages of every split, generated while the scenario runs.
final class MessageLog {
    /// The job's `WHERE` filters out one of the tags in `[0, TAG_COUNT)`.
    static final int TAG_COUNT = 4;

    /// A row of JSON.
    ///
    /// @param amount a negative value violates the table's constraint, and `null` is written as non-numeric text
    /// @param hasNote whether the key `note` is present, with a number or with null
    record Line(long id, long tag, Long amount, boolean hasNote, Long note, boolean isDeletion) {
        String formatJson() {
            return "{\"id\":%d,\"tag\":%d,\"amount\":%s%s,\"op\":%d}"
                    .formatted(
                            id,
                            tag,
                            amount == null ? "\"x\"" : amount,
                            hasNote ? ",\"note\":" + note : "",
                            isDeletion ? 1 : 0);
        }
    }

    /// A message without lines is a tombstone.
    record Entry(int offset, List<Line> lines, String json) implements Message {
        @Override
        public ByteBuffer value() {
            return lines.isEmpty() ? null : ByteBuffer.wrap(json.getBytes(UTF_8));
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

    private final DeterministicScheduler scheduler;
    private final Map<Split, List<Entry>> splits = new LinkedHashMap<>();
    private final boolean hasConstraintViolations;
    private long lineCount;

    MessageLog(DeterministicScheduler scheduler, boolean hasConstraintViolations) {
        this.hasConstraintViolations = hasConstraintViolations;
        this.scheduler = scheduler;
    }

    static Position toPosition(int offset) {
        return new Position(Integer.toString(offset));
    }

    static int offset(Position position) {
        return Integer.parseInt(position.token());
    }

    List<Split> listSplits() {
        return List.copyOf(splits.keySet());
    }

    List<Entry> getEntries(Split split) {
        return splits.get(split);
    }

    void addSplit() {
        splits.put(new Split("s" + splits.size()), new ArrayList<>());
    }

    /// Appends a random message. Each split has a small, separate key range, so keys repeat in a defined order.
    void appendMessage() {
        int splitIndex = scheduler.random.nextInt(splits.size());
        List<Line> lines = Stream.generate(() -> generateLine(splitIndex * 100L + scheduler.random.nextInt(8)))
                .limit(scheduler.pickRandom(List.of(0, 1, 1, 1, 1, 2, 3)))
                .toList();
        List<Entry> entries = getEntries(listSplits().get(splitIndex));
        entries.add(new Entry(
                entries.size(), lines, lines.stream().map(Line::formatJson).collect(joining("\n"))));
    }

    private Line generateLine(long id) {
        lineCount++;
        boolean hasNote = scheduler.isOneIn(2);
        Long note = scheduler.isOneIn(4) ? null : Long.valueOf(lineCount);
        return switch (scheduler.random.nextInt(30)) {
            case 0 -> new Line(id, TAG_COUNT + lineCount, null, hasNote, note, false);
            case 1 -> new Line(id, TAG_COUNT, hasConstraintViolations ? -lineCount : lineCount, hasNote, note, false);
            default ->
                new Line(
                        id, scheduler.random.nextInt(TAG_COUNT), generateAmount(), hasNote, note, scheduler.isOneIn(5));
        };
    }

    /// Unique and roughly ascending, so that as versions some arrive out of order.
    private long generateAmount() {
        return (lineCount + scheduler.random.nextInt(40)) * 1000 + lineCount;
    }
}
