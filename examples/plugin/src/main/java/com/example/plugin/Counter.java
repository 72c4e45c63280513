package com.example.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.api.Context;
import io.millrace.api.Option;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/// A bounded source of the messages `id=1`, `id=2` and so on, in one split.
final class Counter implements Source {
    static final Option<Long> LAST =
            Option.integer("last", 1, 1_000_000_000).orElse("10").help("The last number.");
    private static final Split NUMBERS = new Split("numbers");

    private record NumberMessage(long number) implements Message {
        @Override
        public ByteBuffer value() {
            return ByteBuffer.wrap(("id=" + number).getBytes(UTF_8));
        }

        @Override
        public Position position() {
            return new Position(Long.toString(number));
        }

        @Override
        public String location() {
            return "number " + number;
        }
    }

    private final long last;

    Counter(Context context) {
        last = context.settings().get(LAST);
    }

    @Override
    public boolean isBounded() {
        return true;
    }

    @Override
    public Map<Split, Position> start(Set<Split> known) {
        return known.contains(NUMBERS) ? Map.of() : Map.of(NUMBERS, new NumberMessage(1).position());
    }

    @Override
    public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
        var next = new AtomicLong(
                Long.parseLong(requireNonNull(positions.get(NUMBERS)).token()));
        return (feed, _) -> {
            for (int emittedCount = 0; emittedCount < 1000 && next.get() <= last; emittedCount++) {
                feed.accept(NUMBERS, new NumberMessage(next.getAndIncrement()));
            }
            feed.advance(NUMBERS, new NumberMessage(next.get()).position());
            return next.get() > last;
        };
    }
}
