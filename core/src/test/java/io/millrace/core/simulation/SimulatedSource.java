package io.millrace.core.simulation;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// A process's connection to the log. It fetches a random number of messages at a time, and any fetch may fail.
record SimulatedSource(SimulatedProcess process, MessageLog log) implements Source {
    private static final int MAX_FETCH_SIZE = 6;

    @Override
    public Map<Split, Position> start(Set<Split> known) {
        process.executeStep("listing splits");
        var found = new LinkedHashMap<Split, Position>();
        log.listSplits().stream()
                .filter(split -> !known.contains(split))
                .forEach(split -> found.put(split, MessageLog.toPosition(0)));
        return found;
    }

    @Override
    public Map<Split, Position> discover(Map<Split, Position> committed) {
        return start(committed.keySet());
    }

    @Override
    public SplitReader open(Map<Split, Position> positions, long bufferBytes) {
        var offsets = new LinkedHashMap<Split, Integer>();
        positions.forEach((split, position) -> offsets.put(split, MessageLog.offset(position)));
        return (feed, timeout) -> {
            process.await(() -> !isAtEnd(offsets), timeout);
            offsets.replaceAll((split, offset) ->
                    offset == log.getEntries(split).size() ? offset : fetchMessages(split, offset, feed));
            return isAtEnd(offsets);
        };
    }

    private int fetchMessages(Split split, int startOffset, Feed feed) {
        process.executeStep("fetch");
        int endOffset = Math.min(
                log.getEntries(split).size(),
                startOffset + 1 + process.getRandom().nextInt(MAX_FETCH_SIZE));
        List.copyOf(log.getEntries(split).subList(startOffset, endOffset)).forEach(entry -> feed.accept(split, entry));
        feed.advance(split, MessageLog.toPosition(endOffset));
        return endOffset;
    }

    private boolean isAtEnd(Map<Split, Integer> offsets) {
        return offsets.entrySet().stream()
                .allMatch(offset ->
                        offset.getValue() == log.getEntries(offset.getKey()).size());
    }
}
