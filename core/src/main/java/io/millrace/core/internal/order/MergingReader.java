package io.millrace.core.internal.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import io.millrace.api.ledger.SplitProgress;
import io.millrace.api.source.Feed;
import io.millrace.api.source.Position;
import io.millrace.api.source.Source;
import io.millrace.api.source.Split;
import io.millrace.api.source.SplitReader;
import io.millrace.core.internal.envelope.ChangeEvent;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder;
import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.load.ChangeFeed;
import io.millrace.core.job.Job;
import io.millrace.json.JsonValue;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Emits the change events of another reader in the source's order, in whole source transactions, and marks the
/// repeated ones.
///
/// Each split has a queue, and only the head of a queue is ever emitted, so the order within a split is kept. A head
/// with a position is emitted once it is the earliest, and each empty queue's split has been at its end since the
/// head's [ready time][QueuedMessage#getReadyNanos].
public final class MergingReader implements SplitReader {

    private final MergeContext context;
    private final SplitReader reader;
    private final ChangeFeed feed;
    private final EnvelopeReader envelope;
    private final SplitQueues queues;
    private final SplitDiscovery discovery;
    private final GroupEmitter emitter;
    private final Map<String, ConnectorMerge> mergesByConnector = new LinkedHashMap<>();
    private final List<ConnectorMerge> merges = new ArrayList<>();
    private final Function<String, ConnectorMerge> mergeFactory = this::addMerge;
    /// The messages that have become heads, and that no connector's merge has yet.
    private final ArrayDeque<QueuedMessage> newHeads = new ArrayDeque<>();
    private final List<QueuedMessage> arrivals = new ArrayList<>();
    private final Set<String> connectors = new HashSet<>();
    private final WaitMonitor waitMonitor;
    private long caughtUpNanos = Long.MAX_VALUE;
    private boolean isDrained;
    private boolean hasWarned;

    /// Creates a merge of the splits in `progress`, and opens a reader at their positions.
    ///
    /// @param feed the feed that will be passed to [#poll]
    public MergingReader(
            MergeContext context,
            List<SplitProgress> progress,
            Function<Map<Split, Position>, SplitReader> readerFactory,
            ChangeFeed feed) {
        this.context = context;
        this.feed = feed;
        envelope = context.envelope().openReader();
        try {
            queues = new SplitQueues(context, progress, readerFactory, envelope, feed, arrivals::add);
        } catch (RuntimeException e) {
            envelope.close();
            throw e;
        }
        reader = queues.getReader();
        waitMonitor = new WaitMonitor(context, feed);
        discovery = new SplitDiscovery(context, progress, queues);
        emitter = new GroupEmitter(context, feed, progress.size());
        for (SplitQueue queue : queues.listQueues()) {
            queue.getState().marks().forEach(mark -> connectors.add(mark.connector()));
        }
    }

    /// Returns whether a job with `source` merges its splits.
    public static boolean isUsedBy(Job job, Source source) {
        return job.preservesSourceOrder() && source.canPauseSplits();
    }

    /// Like [SplitReader#poll]. Messages may still wait in the merge when it returns `true`; see [#isDrained].
    @Override
    public boolean poll(Feed output, Duration timeout) {
        Preconditions.checkArgument(feed.equals(output), "output is not the feed of the constructor");

        boolean isAtEnd = queues.readMessages(timeout);
        queues.drainPositions(emitter::emitPosition);
        registerArrivals();
        if (hasWaitingMessages()) {
            discovery.checkIfDue();
        }
        do {
            dispatchNewHeads();
        } while (tryAdvanceConnector());
        long nowNanos = queues.getNanoTime();
        caughtUpNanos = isAtEnd ? Math.min(caughtUpNanos, nowNanos) : caughtUpNanos;
        boolean isBlocked =
                waitMonitor.checkWaits(merges, discovery.getNewSplits(), Math.min(nowNanos, queues.getIdleNanos()));
        isDrained = context.isBounded() && (isBlocked || hasEmittedBacklog());
        return isAtEnd || isBlocked;
    }

    /// Returns whether the merge has messages that it has not emitted.
    public boolean hasWaitingMessages() {
        return !queues.isEmpty() || emitter.isInGroup();
    }

    /// Returns whether a bounded run has emitted all complete transactions that existed when it first caught up.
    public boolean isDrained() {
        return isDrained;
    }

    /// Returns whether the merge cannot continue, because the source has splits that it does not read.
    public boolean hasNewSplits() {
        return !discovery.getNewSplits().isEmpty();
    }

    @Override
    public void committed(Map<Split, Position> positions) {
        reader.committed(positions);
    }

    @Override
    public void close() {
        try (envelope;
                reader) {
            waitMonitor.reportReason("");
        }
    }

    private void registerArrivals() {
        // An END event may belong to a connector whose first change was read in the same poll.
        arrivals.stream()
                .filter(QueuedMessage::isOrdered)
                .forEach(change -> connectors.add(change.getOrder().connector()));
        for (QueuedMessage message : arrivals) {
            ConnectorMerge merge = findMerge(message);
            if (merge != null) {
                merge.recordArrival(message);
            }
            if (message.equals(message.getQueue().peekFirst())) {
                newHeads.add(message);
            }
        }
        arrivals.clear();
    }

    /// Passes each new head to its connector's merge, or emits it if it has no order.
    private void dispatchNewHeads() {
        while (!newHeads.isEmpty()) {
            QueuedMessage head = newHeads.remove();
            ConnectorMerge merge = findMerge(head);
            if (merge != null) {
                merge.addHead(head);
            } else {
                warnIfPositionMissing(head);
                removeHead(head);
                emitter.emitMessage(head, false);
            }
        }
    }

    private boolean tryAdvanceConnector() {
        if (merges.size() > 1) {
            merges.sort(Comparator.comparing((ConnectorMerge merge) -> !merge.hasOpenGroup())
                    .thenComparingLong(merge -> {
                        QueuedMessage change = merge.peekChange();
                        return change == null ? 0 : change.getSourcePosition().timeMillis();
                    }));
        }
        for (ConnectorMerge merge : merges) {
            // Another connector joins an open group only where its change may hide the rest of that group.
            QueuedMessage change = merge.peekChange();
            boolean mayAdvance = !emitter.isInGroup()
                    || merge.hasOpenGroup()
                    || (change != null && change.getQueue().isShared());
            if (mayAdvance && merge.tryAdvance()) {
                return true;
            }
        }
        return false;
    }

    private void removeHead(QueuedMessage head) {
        QueuedMessage next = queues.removeHead(head);
        if (next != null) {
            newHeads.add(next);
        }
    }

    private void warnIfPositionMissing(QueuedMessage message) {
        if (!hasWarned
                && message.getEvent().kind() == ChangeEvent.Kind.ROWS
                && message.getOrder().equals(EventOrder.NONE)) {
            hasWarned = true;
            OrderWarnings.describeMissingPosition(
                            context.job(),
                            message.formatLocation(),
                            queues.listQueues().size())
                    .ifPresent(context.warningListener());
        }
    }

    private boolean hasEmittedBacklog() {
        if (caughtUpNanos == Long.MAX_VALUE) {
            return false;
        }
        long readyNanos = caughtUpNanos + context.getReorderNanos();
        return emitter.getFirstReadyNanos() > readyNanos
                && queues.listQueues().stream()
                        .map(SplitQueue::peekFirst)
                        .noneMatch(head -> head != null && head.getReadyNanos() <= readyNanos);
    }

    /// Returns the merge of the connector of `message`, or `null` if the message has no order.
    private @Nullable ConnectorMerge findMerge(QueuedMessage message) {
        if (message.isOrdered()) {
            return getMerge(message.getOrder().connector());
        }
        return message.getOrder().transaction() instanceof TransactionMetadata.End
                ? getMerge(findConnectorOfEnd(message))
                : null;
    }

    /// An `END` event names its connector only in a header, and in the default name of its topic.
    private String findConnectorOfEnd(QueuedMessage end) {
        ByteBuffer header = end.findHeader("__debezium.context.connectorLogicalName");
        if (header != null) {
            // With a JSON header converter, the name is quoted or is the payload of a schema.
            String text = UTF_8.decode(header.duplicate()).toString();
            JsonValue json = text.startsWith("\"") || text.startsWith("{")
                    ? JsonValue.parse(text).orElse(null)
                    : null;
            return json instanceof JsonValue.Scalar scalar
                    ? scalar.text()
                    : json == null ? text : json.findText("payload").orElse(text);
        }
        String topic = end.getQueue().getTopic();
        String prefix = topic.substring(0, Math.max(0, topic.lastIndexOf('.')));
        if (connectors.contains(prefix)) {
            return prefix;
        }
        // A replicator may have added another prefix, or the topic has been renamed.
        return connectors.stream()
                .filter(name ->
                        prefix.endsWith("." + name) || (connectors.size() == 1 && !topic.endsWith(".transaction")))
                .findFirst()
                .orElse(prefix);
    }

    private ConnectorMerge getMerge(String connector) {
        return mergesByConnector.computeIfAbsent(connector, mergeFactory);
    }

    private ConnectorMerge addMerge(String connector) {
        var coordinator = new ConnectorMerge.Coordinator() {
            @Override
            public boolean isReady(long readyNanos) {
                return readyNanos <= Math.min(queues.getIdleNanos(), discovery.getReadyNanos());
            }

            @Override
            public void removeHead(QueuedMessage head) {
                MergingReader.this.removeHead(head);
            }
        };
        merges.add(new ConnectorMerge(context, connector, queues, envelope, feed, emitter, coordinator));
        return merges.getLast();
    }
}
