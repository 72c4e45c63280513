package io.millrace.core.internal.order;

import io.millrace.api.source.Message;
import io.millrace.core.internal.envelope.EnvelopeReader;
import io.millrace.core.internal.envelope.EventOrder;
import io.millrace.core.internal.envelope.TransactionMetadata;
import io.millrace.core.internal.envelope.TransactionMetadata.End;
import io.millrace.core.internal.envelope.TransactionMetadata.Sequence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Finds the repetition of a lost change that has no key. The connector may write it to another split than the
/// original, behind later transactions, which the merge cannot take before it.
///
/// Once a split shows that the connector has restarted at or before the incomplete transaction, the changes in front
/// of that offset are superseded: the connector sends all of them again.
final class RestartScanner {
    private static final long SCAN_INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();

    /// The first change of a run, in one split.
    private record Restart(long offset, Sequence sequence) {}

    private static final class SplitScan {
        final SplitScanner scanner;
        final List<Restart> restarts = new ArrayList<>();
        long lastOffset = -1;

        @Nullable
        Sequence lastSequence;

        SplitScan(SplitScanner scanner) {
            this.scanner = scanner;
        }
    }

    private final MergeContext context;
    private final String connector;
    private final SplitQueues queues;
    private final EnvelopeReader envelope;
    private final Map<SplitQueue, SplitScan> scans = new HashMap<>();
    private final Map<SplitQueue, Long> restartOffsets = new HashMap<>();
    private String transactionId = "";
    private long nextScanNanos;

    RestartScanner(MergeContext context, String connector, SplitQueues queues, EnvelopeReader envelope) {
        this.context = context;
        this.connector = connector;
        this.queues = queues;
        this.envelope = envelope;
    }

    /// Returns whether the connector has sent `change` again, after a change that precedes it.
    boolean isSuperseded(QueuedMessage change) {
        return hasRestart(change.getQueue()) && getOffset(change) < restartOffsets.getOrDefault(change.getQueue(), 0L);
    }

    /// Returns whether a change of `queue` has been superseded.
    boolean hasRestart(SplitQueue queue) {
        return !restartOffsets.isEmpty() && restartOffsets.containsKey(queue);
    }

    /// Searches the splits of `heads` for a restart at or before the transaction of `end`, and returns `false` if a
    /// scan has to be continued.
    ///
    /// @param collection the table of which the transaction lacks a change
    boolean scanSplits(End end, String collection, Collection<QueuedMessage> heads) {
        if (end.id().equals(transactionId) && queues.getNanoTime() < nextScanNanos) {
            return true;
        }
        for (QueuedMessage head : heads) {
            if (head.getOrder().transaction() instanceof TransactionMetadata.Change change
                    && (change.collection().equals(collection)
                            || head.envelope().key() == null)
                    && !scanSplit(end, head, change.sequence())) {
                return false;
            }
        }
        transactionId = end.id();
        nextScanNanos = queues.getNanoTime() + SCAN_INTERVAL_NANOS;
        return true;
    }

    private boolean scanSplit(End end, QueuedMessage head, Sequence headSequence) {
        SplitQueue queue = head.getQueue();
        long headOffset = getOffset(head);
        SplitScan scan = scans.get(queue);
        if (scan == null || scan.lastOffset < headOffset) {
            scan = new SplitScan(new SplitScanner(context, envelope, Map.of(queue.getSplit(), head.position())));
            scans.put(queue, scan);
        }
        SplitScan currentScan = scan;
        boolean isAtEnd = scan.scanner.scanSplits((_, message, event) -> {
            recordEvent(currentScan, message, event.order());
            return true;
        });
        // A change with a lower position but a later time is from another log.
        Optional<Restart> restart = scan.restarts.stream()
                .filter(candidate -> candidate.offset() > headOffset
                        && candidate.sequence().compareOrder(end.sequence()) < 0
                        && candidate.sequence().timeMillis() <= headSequence.timeMillis())
                .findFirst();
        restart.ifPresent(found -> restartOffsets.put(queue, found.offset()));
        return isAtEnd || restart.isPresent();
    }

    private void recordEvent(SplitScan scan, Message message, EventOrder order) {
        scan.lastOffset = getOffset(message);
        if (order.connector().equals(connector) && order.transaction() instanceof TransactionMetadata.Change change) {
            if (scan.lastSequence != null && change.sequence().compareOrder(scan.lastSequence) < 0) {
                scan.restarts.add(new Restart(scan.lastOffset, change.sequence()));
            }
            scan.lastSequence = change.sequence();
        }
    }

    private static long getOffset(Message message) {
        return Objects.requireNonNullElse(message.envelope().offset(), 0L);
    }
}
