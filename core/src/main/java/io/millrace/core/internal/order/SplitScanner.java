package io.millrace.core.internal.order;

import io.millrace.api.source.Feed;
import io.millrace.api.source.Message;
import io.millrace.api.source.Position;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeReader;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/// Reads splits with a reader of its own, to find the events that full queues hide.
final class SplitScanner {
    /// Limits the time for which one call blocks the worker.
    private static final Duration SCAN_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);
    private static final long BUFFER_BYTES = 4 << 20;

    /// Receives the messages of a scan.
    interface Visitor {
        /// Returns whether the scan of `split` continues after `message`, which is valid only during the call.
        boolean visitEvent(Split split, Message message, ChangeEvent event);
    }

    private final MergeContext context;
    private final EnvelopeReader envelope;
    private final Map<Split, Position> positions;

    SplitScanner(MergeContext context, EnvelopeReader envelope, Map<Split, Position> startPositions) {
        this.context = context;
        this.envelope = envelope;
        positions = new LinkedHashMap<>(startPositions);
    }

    /// Returns the positions of the first messages that have not been taken from `queues`.
    static Map<Split, Position> getTakenPositions(Collection<SplitQueue> queues) {
        return queues.stream().collect(Collectors.toMap(SplitQueue::getSplit, SplitQueue::getTakenPosition));
    }

    /// Continues after the previous call, and returns whether it has reached the current end of each split that
    /// `visitor` has not finished.
    boolean scanSplits(Visitor visitor) {
        if (positions.isEmpty()) {
            return true;
        }
        var finishedSplits = new HashSet<Split>();
        var feed = new Feed() {
            @Override
            public void accept(Split split, Message message) {
                if (positions.containsKey(split) && !visitor.visitEvent(split, message, envelope.readEvent(message))) {
                    positions.remove(split);
                    finishedSplits.add(split);
                }
            }

            @Override
            public void advance(Split split, Position next) {
                positions.replace(split, next);
            }
        };
        Duration startTime = context.scheduler().getMonotonicTime();
        try (SplitReader reader = context.source().open(Map.copyOf(positions), BUFFER_BYTES)) {
            while (!context.scheduler().hasElapsed(SCAN_TIMEOUT, startTime)) {
                if (reader.poll(feed, POLL_TIMEOUT) || positions.isEmpty()) {
                    return true;
                }
                reader.setPausedSplits(finishedSplits);
            }
        }
        return false;
    }
}
