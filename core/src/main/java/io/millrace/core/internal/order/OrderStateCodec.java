package io.millrace.core.internal.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import io.millrace.core.internal.envelope.EventOrder.Effect;
import io.millrace.core.internal.envelope.SourcePosition;
import io.millrace.core.internal.envelope.TransactionMetadata.Sequence;
import io.millrace.core.internal.order.OrderState.EndMark;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Collectors;

/// Converts an [OrderState] to and from ASCII tokens that spaces separate. A list starts with its length.
final class OrderStateCodec {
    private static final int ENTRY_NUMBER_COUNT = 8;

    private OrderStateCodec() {}

    static String encodeState(OrderState state) {
        var tokens = new ArrayList<Object>(List.of(state.start(), state.marks().size()));
        for (TableMark mark : state.marks()) {
            addNames(tokens, mark.connector(), mark.sourceTable(), mark.targetTable());
            addPosition(tokens, mark.last());
            Collections.addAll(tokens, mark.maxTimeMillis(), mark.lastByEffect().size());
            mark.lastByEffect().forEach((effect, position) -> {
                tokens.add(effect);
                addPosition(tokens, position);
            });
            addRecentChanges(tokens, mark.recentChanges());
        }
        tokens.add(state.snapshotMarks().size());
        for (SnapshotMark mark : state.snapshotMarks().values()) {
            addNames(tokens, mark.connector(), mark.sourceTable(), mark.targetTable());
            Collections.addAll(tokens, mark.snapshotId(), mark.runId(), mark.timeMillis());
        }
        tokens.add(state.runStart() != null);
        if (state.runStart() instanceof OrderState.RunStart(ConnectorRun run, SourcePosition position)) {
            Collections.addAll(tokens, run.id(), run.sendMillis());
            addPosition(tokens, position);
        }
        Optional.ofNullable(state.endMark()).ifPresent(mark -> addEndMark(tokens, mark));
        return tokens.stream().map(Object::toString).collect(Collectors.joining(" "));
    }

    /// Decodes `text`, which is empty for a split that has no state.
    ///
    /// @throws IllegalArgumentException if `text` is malformed
    static OrderState decodeState(String text) {
        if (text.isEmpty()) {
            return OrderState.INITIAL;
        }
        Iterator<String> tokens = Splitter.on(' ').split(text).iterator();
        try {
            var start = OrderState.Start.valueOf(tokens.next());
            var marks = new ArrayList<TableMark>();
            for (long count = readLong(tokens); count > 0; count--) {
                marks.add(readMark(tokens));
            }
            var snapshotMarks = new HashMap<String, SnapshotMark>();
            for (long count = readLong(tokens); count > 0; count--) {
                var mark = new SnapshotMark(
                        readName(tokens),
                        readName(tokens),
                        readName(tokens),
                        readLong(tokens),
                        readLong(tokens),
                        readLong(tokens));
                snapshotMarks.put(mark.sourceTable(), mark);
            }
            OrderState.RunStart runStart = Boolean.parseBoolean(tokens.next())
                    ? new OrderState.RunStart(
                            new ConnectorRun(readLong(tokens), readLong(tokens)), readPosition(tokens))
                    : null;
            return new OrderState(start, marks, snapshotMarks, runStart, tokens.hasNext() ? readEndMark(tokens) : null);
        } catch (NoSuchElementException e) {
            throw new IllegalArgumentException("The order state is truncated", e);
        }
    }

    private static TableMark readMark(Iterator<String> tokens) {
        String connector = readName(tokens);
        String sourceTable = readName(tokens);
        String targetTable = readName(tokens);
        SourcePosition last = readPosition(tokens);
        long maxTimeMillis = readLong(tokens);
        var lastByEffect = new EnumMap<Effect, SourcePosition>(Effect.class);
        for (long count = readLong(tokens); count > 0; count--) {
            lastByEffect.put(Effect.valueOf(tokens.next()), readPosition(tokens));
        }
        return new TableMark(
                connector, sourceTable, targetTable, last, maxTimeMillis, lastByEffect, readRecentChanges(tokens));
    }

    /// The numbers of an entry are the differences to the preceding entry, which are short.
    private static void addRecentChanges(List<Object> tokens, RecentChanges recent) {
        SourcePosition completePosition = recent.findCompletePosition();
        tokens.add(completePosition != null);
        if (completePosition != null) {
            addPosition(tokens, completePosition);
        }
        var entries = new ArrayList<>(recent.listEntries());
        Optional.ofNullable(recent.findOverflow()).ifPresent(entries::addFirst);
        Collections.addAll(tokens, recent.findOverflow() != null, entries.size());
        var previous = new long[ENTRY_NUMBER_COUNT];
        for (RecentChanges.Entry entry : entries) {
            SourcePosition position = entry.position();
            long[] numbers = {
                position.major(),
                position.minor(),
                position.transactionId(),
                position.totalOrder(),
                position.timeMillis(),
                entry.runId(),
                entry.sendMillis(),
                entry.isRepeated() ? 1 : 0
            };
            for (int index = 0; index < numbers.length; index++) {
                tokens.add(numbers[index] - previous[index]);
            }
            tokens.add(entry.fingerprint().get());
            previous = numbers;
        }
    }

    private static RecentChanges readRecentChanges(Iterator<String> tokens) {
        SourcePosition completePosition = Boolean.parseBoolean(tokens.next()) ? readPosition(tokens) : null;
        boolean hasOverflow = Boolean.parseBoolean(tokens.next());
        var entries = new ArrayList<RecentChanges.Entry>();
        var numbers = new long[ENTRY_NUMBER_COUNT];
        for (long count = readLong(tokens); count > 0; count--) {
            for (int index = 0; index < numbers.length; index++) {
                numbers[index] += readLong(tokens);
            }
            var position = new SourcePosition(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
            entries.add(new RecentChanges.Entry(
                    position, Suppliers.ofInstance(readLong(tokens)), numbers[5], numbers[6], numbers[7] == 1));
        }
        RecentChanges.Entry overflow = hasOverflow ? entries.removeFirst() : null;
        return new RecentChanges(entries, completePosition, overflow);
    }

    private static void addEndMark(List<Object> tokens, EndMark mark) {
        addNames(tokens, mark.connector());
        addSequence(tokens, mark.last());
        tokens.add(mark.lastPartial() != null);
        Optional.ofNullable(mark.lastPartial()).ifPresent(sequence -> addSequence(tokens, sequence));
        Collections.addAll(tokens, mark.hasCompleteTransaction(), mark.runId());
    }

    private static EndMark readEndMark(Iterator<String> tokens) {
        return new EndMark(
                readName(tokens),
                readSequence(tokens),
                Boolean.parseBoolean(tokens.next()) ? readSequence(tokens) : null,
                Boolean.parseBoolean(tokens.next()),
                readLong(tokens));
    }

    private static void addSequence(List<Object> tokens, Sequence sequence) {
        addNames(tokens, sequence.domain());
        Collections.addAll(tokens, sequence.major(), sequence.minor(), sequence.timeMillis());
    }

    private static Sequence readSequence(Iterator<String> tokens) {
        return new Sequence(readName(tokens), readLong(tokens), readLong(tokens), readLong(tokens));
    }

    private static void addPosition(List<Object> tokens, SourcePosition position) {
        Collections.addAll(
                tokens,
                position.major(),
                position.minor(),
                position.transactionId(),
                position.totalOrder(),
                position.timeMillis(),
                position.tieOrder());
    }

    private static SourcePosition readPosition(Iterator<String> tokens) {
        return new SourcePosition(
                readLong(tokens),
                readLong(tokens),
                readLong(tokens),
                readLong(tokens),
                readLong(tokens),
                readLong(tokens));
    }

    private static void addNames(List<Object> tokens, String... names) {
        for (String name : names) {
            tokens.add(URLEncoder.encode(name, UTF_8));
        }
    }

    private static String readName(Iterator<String> tokens) {
        return URLDecoder.decode(tokens.next(), UTF_8);
    }

    private static long readLong(Iterator<String> tokens) {
        return Long.parseLong(tokens.next());
    }
}
